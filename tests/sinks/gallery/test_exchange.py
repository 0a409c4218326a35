import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irisgate import Gallery, IrisgateError
from irisgate.errors import InputError
from irisgate.pipeline.templates.open_iris_format import VERSION, to_serialised
from irisgate.sinks.gallery.entries import EyeEntry
from irisgate.sinks.gallery.export import export_gallery, is_untouched, read_export
from irisgate.sinks.gallery.importing import files_to_import, import_files
from tools.rigs.synthetic_templates import random_template as eye
from tools.rigs.synthetic_templates import seen_again


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    with Gallery(folder / "first.db") as first:
        first.enroll_eyes("李雷", [EyeEntry((eye(1), seen_again(eye(1))), "left", {"focus": 61.5}, {"flip": "both"})])
        first.enroll("=bob", eye(2))
        export_gallery(first.database, folder / "eyes.jsonl", as_open_iris=False, overwrite=False)
        return folder / "eyes.jsonl", first.listing()


def test_the_commands_round_trip_and_never_overwrite(cli, exported, tmp_path):
    (file, listing), gallery = exported, ("--gallery", tmp_path / "second.db")
    cli("gallery", "import", file, *gallery)
    assert json.loads(cli("gallery", "list", "--json", *gallery).stdout) == [row._asdict() for row in listing]
    cli("gallery", "export", tmp_path / "again.jsonl", *gallery)
    assert (tmp_path / "again.jsonl").read_bytes() == file.read_bytes()
    cli("gallery", "remove", "李雷", *gallery)
    assert "not in" in cli("gallery", "remove", "李雷", *gallery, status=1).stderr
    with Gallery(gallery[1]) as second:
        assert list(second.people()) == ["=bob"]
        for path, overwrite in ((tmp_path / "again.jsonl", False), (gallery[1], True)):
            with pytest.raises(InputError):
                export_gallery(second.database, path, as_open_iris=False, overwrite=overwrite)


def test_an_export_saved_by_a_windows_editor_imports_once(gallery, exported, tmp_path):
    saved = tmp_path / "saved.jsonl"
    saved.write_bytes(b"\xef\xbb\xbf" + exported[0].read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert is_untouched(saved)
    assert [import_files(gallery, [saved]) for _ in range(2)] == [(2, 2), (2, 0)]
    assert gallery.listing() == exported[1]


def test_a_bad_import_stores_nothing_and_names_the_line(gallery, exported, tmp_path):
    heading, first, second, closing = exported[0].read_text("utf-8").splitlines()
    twin = json.dumps(json.loads(first) | {"id": "twin", "key": "another"})
    for lines, cause in (
        ([heading, first, twin, closing], "line 3: this eye is already enrolled as 李雷"),
        ([heading, first], "cut off"),
        ([heading, first, second[:900]], "line 3"),
        ([heading, first, second, closing, heading], "line 5"),
        ([heading.replace('"version":1', '"version":2'), first], "upgrade"),
        ([heading, first, second.replace("gabor-1", "gabor-0")], "line 3: unknown template version"),
        (["id,code"], "not JSON"),
        ([], "empty"),
    ):
        (tmp_path / "bad.jsonl").write_text("\n".join(lines), "utf-8")
        with pytest.raises(IrisgateError, match=cause):
            import_files(gallery, [tmp_path / "bad.jsonl"])
        assert (gallery.people(), gallery.load()) == ({}, 0)


def test_open_iris_templates_go_in_and_come_out_the_same(gallery, tmp_path):
    theirs = [to_serialised(eye(n, VERSION)) for n in range(3)]
    (folder := tmp_path / "theirs").mkdir()
    (folder / "ann.json").write_text(json.dumps(theirs[0], indent=2))
    (folder / "bob.JSON").write_text(json.dumps({"error": None, "iris_template": theirs[1]}))
    (folder / "many.jsonl").write_text(json.dumps({"id": 7, "side": "left", **theirs[2]}) + "\n")
    (folder / "._ann.json").write_bytes(b"\0")
    assert import_files(gallery, files_to_import([folder])) == (3, 3)
    assert gallery.identify(seen_again(eye(1, VERSION))).id == "bob"
    export_gallery(gallery.database, tmp_path / "out.jsonl", as_open_iris=True, overwrite=False)
    labels = [{"id": "ann", "side": None}, {"id": "bob", "side": None}, {"id": "7", "side": "left"}]
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == [label | one for label, one in zip(labels, theirs, strict=True)]


@given(place=st.integers(0, 400), junk=st.binary(max_size=6), dropped=st.integers(0, 6))
def test_a_damaged_export_gives_eyes_or_our_own_error(exported, place, junk, dropped):
    whole, damaged = exported[0].read_bytes(), exported[0].with_name("damaged.jsonl")
    damaged.write_bytes(whole[:place] + junk + whole[place + dropped :])
    try:
        eyes = list(read_export(damaged))
    except InputError as error:
        assert damaged.name in str(error)
    else:
        assert eyes[-1][2].templates[0].code.tobytes() == eye(2).code.tobytes()
