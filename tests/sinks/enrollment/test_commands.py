import json

import cv2
import pytest

from irisgate import Gallery
from irisgate.capture.sources.images import read_image
from irisgate.capture.sources.rendered_eye import render_still
from tools.experiments.identity import clip_figures, lamp_figures


@pytest.fixture(scope="module")
def folder(cli, tmp_path_factory):
    """Ann is enrolled from the demo."""
    made = tmp_path_factory.mktemp("commands")
    options = ("--eye", "left", "--iso", made / "ann.iso", "--iso-form", "mosip", "--gallery", made / "g.db")
    assert "enrolled Ann <李>: left eye" in cli("enroll", "Ann <李>", "--source", "demo", *options).stdout
    return made


def test_a_later_part_and_the_iso_record_identify(cli, folder):
    found = json.loads(cli("identify", "demo", "--start", 1.7, "--gallery", folder / "g.db", "--json").stdout)
    assert (found["outcome"], found["id"], found["side"]) == ("match", "Ann <李>", "left")
    assert read_image(folder / "ann.iso").side == "left"
    assert cli("verify", "Ann <李>", folder / "ann.iso", "--gallery", folder / "g.db").stdout.startswith("match")


def test_json_is_printed_whatever_happens(cli, folder):
    for source, status, outcome in (("demo:1", 1, "no_match"), (folder / "missing.mp4", 2, "error")):
        printed = json.loads(cli("identify", source, "--gallery", folder / "g.db", "--json", status=status).stdout)
        assert (printed["outcome"], printed["id"]) == (outcome, None)


def test_a_duplicate_stores_and_writes_nothing(cli, folder):
    options = ("--source", folder / "ann.iso", "--gallery", folder / "g.db", "--iso", folder / "bob.iso")
    assert "already enrolled as Ann" in cli("enroll", "bob", *options, status=1).stderr
    assert not (folder / "bob.iso").exists()
    with Gallery(folder / "g.db") as gallery:
        assert gallery.eyes("bob") == []


def test_stills_enroll_with_their_orientation(cli, folder, tmp_path):
    for number in range(4):
        cv2.imwrite(
            str(tmp_path / f"{number}.png"), render_still(2, seed=number, dilation=0.3 + number / 20).pixels[::-1]
        )
    (tmp_path / "4.png").write_bytes(b"broken")
    done = cli("enroll", "cy", "--source", tmp_path, "--flip", "vertical", "--gallery", folder / "g.db")
    assert "4.png" in done.stderr
    with Gallery(folder / "g.db") as gallery:
        (entry,) = gallery.eyes("cy")
    assert (entry.side, entry.orientation) == (None, {"rotate": 0, "flip": "vertical"})


def test_the_real_clips(samples):
    figures = clip_figures(samples, starts=1)
    assert figures.pop("eyeloop, enrolled from its start") <= 2
    assert figures.pop("eyeloop, from 2.9 s on") == {"match": 1}
    assert all("stored" not in endings for endings in figures.values())


def test_real_stills(iris_data):
    figures = lamp_figures(iris_data / "lamp" / "test", eyes=6)
    assert figures["enrolling from ten stills"] == {"stored": 6}
    assert figures["identifying from the other ten"] == {"match": 6}
    assert set(figures["each probe alone, its eye left out"]) <= {"no_match", "no_usable_eye"}


def test_a_bad_source_or_record_path_stores_nothing(cli, tmp_path):
    cli("enroll", "cy", "--source", tmp_path / "missing.mp4", "--gallery", tmp_path / "new.db", status=2)
    assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    for record in ("file/a.iso", "new.db"):
        cli("enroll", "cy", "--source", "demo", "--gallery", tmp_path / "new.db", "--iso", tmp_path / record, status=2)
        assert not (tmp_path / "new.db").exists()
