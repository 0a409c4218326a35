import json
import shutil
from contextlib import closing

import av
import pytest

from irisgate.capture.sources.demo import demo_eye
from irisgate.configs.settings import load_settings
from irisgate.errors import InputError, IrisgateError
from irisgate.evaluation.batch.ledger import Ledger
from irisgate.evaluation.batch.recipe import make_recipe
from irisgate.evaluation.batch.running import Batch
from tools.checks.batch import kill_then_resume, results_in, run_locally, run_on_dask

CLIPS, FRAMES, STILLS = 6, 30, 11
SETTINGS = load_settings(pipeline={"encoder": "gabor"})


@pytest.fixture(scope="module")
def archive(eye_set, tmp_path_factory):
    root = tmp_path_factory.mktemp("archive")
    shutil.copytree(eye_set / "images", root / "stills")
    with av.open(root / "0.mkv", "w") as video:
        stream = video.add_stream("ffv1", rate=30, width=640, height=480, pix_fmt="gray")
        for number in range(FRAMES):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(demo_eye(60 + number).pixels, format="gray")))
        video.mux(stream.encode())
    for clip in range(1, CLIPS):
        shutil.copy(root / "0.mkv", root / f"{clip}.MKV")
    return root


@pytest.fixture(scope="module")
def local(archive, tmp_path_factory):
    out = tmp_path_factory.mktemp("local")
    run_locally(archive, out)
    return out


def test_results_mirror_the_tree(local):
    results = results_in(local)
    assert len(results) == CLIPS + STILLS
    clip = [json.loads(line) for line in results["3.MKV.jsonl"].splitlines()]
    assert [(result["source"], result["frame"]) for result in clip] == [("3.MKV", number) for number in range(FRAMES)]
    assert clip[0]["eyes"][0]["pupil"]["x"] == pytest.approx(demo_eye(60).pupil.x, abs=2)
    assert clip[0]["eyes"][0]["template"]["version"].startswith("gabor")
    assert json.loads(results["stills/=1+1/broken.png.jsonl"])["reason"] == "unreadable"
    assert all(path.stat().st_mode & 0o077 == 0 for path in local.rglob("*.jsonl"))


def test_a_killed_batch_resumes_without_redoing_work(archive, local, tmp_path):
    kept, redone = kill_then_resume(archive, tmp_path, after=2)
    assert 2 <= kept < CLIPS + STILLS
    assert redone <= 1  # the kill may fall between a result and its entry in the ledger
    assert results_in(tmp_path) == results_in(local)
    assert not list(tmp_path.rglob("*.old"))


def test_dask_gives_the_same_results_though_a_worker_is_killed(archive, local, tmp_path):
    pytest.importorskip("distributed")
    done = run_on_dask(archive, tmp_path)
    assert done.returncode == 0, done.stderr
    assert results_in(tmp_path) == results_in(local)


def test_a_bad_scheduler_address_is_refused_at_once(archive, tmp_path):
    pytest.importorskip("distributed")
    with closing(Batch(archive, tmp_path, SETTINGS, False)) as batch, pytest.raises(InputError, match="such as"):
        next(batch.run("tpc://127.0.0.1"))


@pytest.mark.parametrize("changed", ["pipeline.method", "model segmentation/hybrid/network.onnx", "release"])
def test_other_settings_or_models_are_refused_unless_everything_is_redone(local, tmp_path, changed):
    out, recipe = shutil.copytree(local, tmp_path / "out"), make_recipe(SETTINGS)
    assert changed in recipe
    with pytest.raises(InputError, match=changed):
        Ledger(out, recipe | {changed: "other"}, overwrite=False)
    assert results_in(out) == results_in(local)
    Ledger(out, recipe | {changed: "other"}, overwrite=True).close()
    assert not results_in(out)


def test_a_changed_file_is_redone_and_a_cut_off_video_does_not_pass(cli, archive, local, tmp_path):
    root, out = shutil.copytree(archive, tmp_path / "moved"), shutil.copytree(local, tmp_path / "out")
    whole = (root / "0.mkv").read_bytes()
    (root / "0.mkv").write_bytes(whole[: len(whole) // 2])
    (out / "1.MKV.jsonl").unlink()
    said = cli("batch", root, "--out", out, "--encoder", "gabor", "--workers", 1, status=1).stderr
    assert f"{CLIPS + STILLS - 2} of them done before" in said
    assert "0.mkv" in said
    results, before = results_in(out), results_in(local)
    *read, last = results.pop("0.mkv.jsonl").splitlines()
    assert read
    assert read == before["0.mkv.jsonl"].splitlines()[: len(read)]
    assert json.loads(last)["reason"] == "unreadable"
    assert [path.read_bytes() for path in out.glob("*.old")] == [before.pop("0.mkv.jsonl")]
    assert results == before


def test_a_folder_in_use_or_with_other_files_is_refused(archive, tmp_path):
    with closing(Batch(archive, tmp_path, SETTINGS, False)), pytest.raises(IrisgateError, match="another batch"):
        Batch(archive, tmp_path, SETTINGS, False)
    with pytest.raises(InputError, match="not an empty folder"):
        Batch(archive, archive / "stills", SETTINGS, False)


def test_a_lost_scheduler_ends_the_batch_with_one_line(archive, tmp_path):
    pytest.importorskip("distributed")
    done = run_on_dask(archive, tmp_path, victim="scheduler")
    assert done.returncode == 1
    assert "run the same command to resume" in done.stderr
    assert "Traceback" not in done.stderr
