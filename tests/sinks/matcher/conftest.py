from contextlib import closing

import pytest

from irisgate.sinks.matcher.client import MatcherClient
from tools.rigs.identity_services import MatcherService


@pytest.fixture(scope="module")
def matcher(tmp_path_factory):
    gallery = tmp_path_factory.mktemp("matcher") / "central.db"
    with MatcherService(gallery, "--listen", "tcp://127.0.0.1:*") as service:
        service.gallery = gallery
        yield service
        assert service.process.poll() is None
        assert service.kill()[1] == ""


@pytest.fixture
def client(matcher):
    with closing(MatcherClient(matcher.endpoint)) as connected:
        yield connected
