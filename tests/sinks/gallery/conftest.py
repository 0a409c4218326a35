import pytest

from irisgate import Gallery


@pytest.fixture
def gallery(tmp_path):
    with Gallery(tmp_path / "gallery.db") as opened:
        yield opened
