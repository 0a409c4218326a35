import cv2
import pytest

from irisgate.capture.sources.rendered_eye import render_still


@pytest.fixture(scope="session")
def eye_set(tmp_path_factory):
    """Three eyes of three images with their true masks. The first eye also has a blank image and a broken one."""
    root = tmp_path_factory.mktemp("eye set")
    for person, folder in enumerate(("=1+1", "Zoë, <img src=x>", "眼")):
        for kind in ("images", "masks"):
            (root / kind / folder).mkdir(parents=True)
        for shot in range(3):
            eye = render_still(person, x=15 * shot, dilation=0.34 + 0.04 * shot, roll=3 * shot, seed=shot)
            name = f"{folder}/{person}-{shot}"
            (root / "images" / f"{name}.png").write_bytes(cv2.imencode(".png", eye.pixels)[1])
            (root / "masks" / f"{name}.bmp").write_bytes(cv2.imencode(".bmp", cv2.compare(eye.mask, 0, cv2.CMP_GT))[1])
    (root / "images/=1+1/blank.png").write_bytes(cv2.imencode(".png", eye.pixels * 0 + 128)[1])
    (root / "images/=1+1/broken.png").write_text("not a picture")
    (root / "images/Thumbs.db").write_text("clutter")
    return root
