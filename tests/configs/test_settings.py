import pytest

from irisgate.configs.settings import PRESETS, Settings, load_settings
from irisgate.errors import InputError

TEXT = '# réglages\n[pipeline]\nmethod = "pull-push"\nscan_interval = 3\n'


@pytest.mark.parametrize("preset", [path.stem for path in PRESETS.glob("*.toml")])
def test_presets_load(preset):
    assert isinstance(load_settings(preset), Settings)


@pytest.mark.parametrize("saved", [TEXT.encode(), TEXT.replace("\n", "\r\n").encode("utf-8-sig")])
def test_options_override_the_file_and_absent_ones_do_not(tmp_path, saved):
    (path := tmp_path / "mine.toml").write_bytes(saved)
    pipeline = load_settings(str(path), pipeline={"method": None, "encoder": "ordinal"}).pipeline
    assert (pipeline.method, pipeline.encoder, pipeline.scan_interval) == ("pull-push", "ordinal", 3)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"[pipeline]\nmetod = 'hybrid'", "metod"),
        (b"workers = 2", r"belongs under \[stream\]"),
        (b"[pipelines]", "pipelines"),
        (b"[pipeline]\nscan_interval = 0", "pipeline.scan_interval"),
        (b"[pipeline]\nmethod = 'magic'", "one of .*pull-push"),
        (b"[pipeline]\nmethod = hybrid", "line 2"),
        (TEXT.encode("utf-16"), "UTF-8"),
        (TEXT.encode("cp1252"), "UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, saved, cause):
    (path := tmp_path / "mine.toml").write_bytes(saved)
    with pytest.raises(InputError, match=cause):
        load_settings(str(path))


def test_an_unknown_preset_lists_the_known_ones():
    with pytest.raises(InputError, match="kiosk, replay"):
        load_settings("kisok")
