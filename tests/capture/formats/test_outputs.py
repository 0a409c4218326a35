import os
import stat
from pathlib import Path

import pytest

from irisgate.capture.formats.line_file import LineFile
from irisgate.capture.formats.outputs import open_output, spreadsheet_text
from irisgate.errors import InputError, IrisgateError


def test_a_file_is_replaced_only_on_request_and_is_then_owner_only(tmp_path):
    (path := tmp_path / "results").write_text("old")
    path.chmod(0o644)
    with pytest.raises(InputError, match="already exists"):
        open_output(path)
    assert path.read_text() == "old"
    with open_output(path, overwrite=True) as file:
        file.write(b"new")
    assert path.read_text() == "new" and (os.name != "posix" or stat.S_IMODE(path.stat().st_mode) == 0o600)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_names_the_file():
    file = LineFile(Path("/dev/full"))
    file.add_json({})
    with pytest.raises(IrisgateError, match="cannot write /dev/full: No space"):
        file.close()


def test_formulas_become_text_and_names_stay_as_they_are():
    assert [spreadsheet_text(text) for text in ("=1", " @a", "-x.png", "a=b")] == ["'=1", "' @a", "'-x.png", "a=b"]
