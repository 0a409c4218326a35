import pytest

from irisgate import Gallery
from irisgate.sinks.matcher.courier import as_request, deliver_oldest
from tools.checks.kill_identity import kill_and_check
from tools.rigs.synthetic_templates import random_template as eye


@pytest.fixture
def kiosks(tmp_path):
    with Gallery(tmp_path / "a.db") as first, Gallery(tmp_path / "b.db") as second:
        yield first, second


@pytest.fixture
def central(matcher):
    with Gallery(matcher.gallery) as gallery:
        yield gallery


@pytest.fixture
def deliver(client):
    return lambda gallery: sum(iter(lambda: deliver_oldest(gallery.outbox, client), False))


def test_changes_arrive_in_order(kiosks, central, deliver):
    kiosk = kiosks[0]
    kiosk.enroll("ann", eye(1), "left")
    deliver(kiosk)
    kiosk.enroll("ann", eye(2), "left", replace=True)
    kiosk.enroll("ann", eye(3), "left", replace=True)
    kiosk.enroll("ann", eye(4), "right")
    assert (kiosk.outbox.waiting(), deliver(kiosk), kiosk.outbox.waiting()) == (3, 3, 0)
    assert [central.identify(eye(n)).side for n in (1, 2, 3, 4)] == [None, None, "left", "right"]
    kiosk.remove("ann")
    deliver(kiosk)
    assert central.eyes("ann") == []


def test_a_late_copy_of_an_enrollment_does_not_undo_its_removal(kiosks, central, client, deliver):
    kiosk = kiosks[0]
    kiosk.enroll("bob", eye(5))
    late = as_request(kiosk.outbox.oldest())
    kiosk.remove("bob")
    assert eye(5).code.tobytes()[:32] not in kiosk.database.path.read_bytes()
    deliver(kiosk)
    client.ask(late)
    assert central.eyes("bob") == []


def test_one_id_given_at_two_kiosks_mixes_and_removes_nobody(kiosks, central, deliver):
    first, second = kiosks
    first.enroll("cy", eye(6), "left")
    second.enroll("cy", eye(7), "right")
    second.enroll("cy", eye(8), "right", replace=True)
    second.enroll("alias", eye(6))
    deliver(first)
    deliver(second)
    assert second.outbox.conflicts() == {
        "cy": "the ID cy was given to someone elsewhere",
        "alias": "this eye is already enrolled as cy",
    }
    second.remove("cy")
    second.remove("alias")
    deliver(second)
    assert second.outbox.conflicts() == {}
    assert [entry.key for entry in central.eyes("cy")] == [first.eyes("cy")[0].key]


def test_kills_lose_and_double_nothing(tmp_path):
    counts = kill_and_check(tmp_path, kills=4)
    assert counts.pop("acknowledged") >= 4
    assert not any(counts.values()), counts
