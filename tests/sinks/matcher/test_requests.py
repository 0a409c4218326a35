import os
from contextlib import contextmanager

import msgpack
import pytest
import zmq
from hypothesis import given
from hypothesis import strategies as st

from irisgate import Gallery
from tools.rigs.identity_services import MatcherService
from tools.rigs.synthetic_templates import random_template as eye
from tools.rigs.synthetic_templates import seen_again


def record(template):
    return {"version": template.version, "code": template.code.tobytes(), "mask": template.mask.tobytes()}


def request(topic, **fields):
    return [topic.encode(), msgpack.packb({"protocol": 1, **fields})]


@contextmanager
def plain_socket(endpoint, kind=zmq.REQ):
    """What a client in any language has: ZeroMQ and msgpack."""
    with zmq.Context() as context, context.socket(kind) as socket:
        socket.rcvtimeo, socket.linger = 60_000, 0
        socket.connect(endpoint)

        def ask(parts):
            socket.send_multipart(parts)
            topic, reply = socket.recv_multipart()
            assert topic == b"reply"
            return msgpack.unpackb(reply)

        yield ask


@pytest.fixture(scope="module")
def ask(matcher):
    with plain_socket(matcher.endpoint) as asking:
        yield asking


def test_enroll_identify_verify_and_remove(ask, matcher):
    probe, eyes = [record(seen_again(eye(1)))], [{"side": "left", "templates": [record(eye(1))]}]
    assert ask(request("enroll", id="ann", eyes=eyes))["ok"]
    assert ask(request("enroll", id="bob", eyes=eyes))["error"] == "duplicate"
    found = ask(request("identify", templates=probe, key="mine"))
    assert [found[name] for name in ("outcome", "id", "side", "key")] == ["match", "ann", "left", "mine"]
    assert [ask(request("verify", id=who, templates=probe))["outcome"] for who in ("ann", "bob")] == [
        "match",
        "no_match",
    ]
    assert ask(request("remove", id="ann"))["removed"] == 1
    assert ask(request("identify", templates=probe))["outcome"] == "no_match"
    assert eye(1).code.tobytes()[:32] not in matcher.gallery.read_bytes()


def test_a_change_with_a_key_is_made_once(ask):
    enroll = request("enroll", key="k1", id="cy", eyes=[{"templates": [record(eye(2))]}])
    first = ask(enroll)
    assert first["ok"] and ask(enroll) == first
    assert ask(request("remove", key="k1", id="cy"))["error"] == "invalid"
    assert ask(request("remove", key="k2", id="cy"))["removed"] == 1
    assert ask(enroll) == first
    assert ask(request("identify", templates=[record(eye(2))]))["outcome"] == "no_match"


def test_it_sees_what_another_process_enrolls(ask, matcher):
    with Gallery(matcher.gallery) as gallery:
        gallery.enroll("dee", eye(3))
    assert ask(request("identify", templates=[record(eye(3))]))["id"] == "dee"


@pytest.mark.parametrize(
    ("parts", "error"),
    [
        ([b""], "malformed"),
        ([b"identify", b"\xc1"], "malformed"),
        ([b"identify", b"\x91" * 100_000], "malformed"),
        ([b"\xff", b"\x80"], "malformed"),
        (request("explode"), "malformed"),
        (request("status", protocol=2), "malformed"),
        (request("identify", templates=[]), "malformed"),
        (request("enroll", id="x", eyes=[{"templates": [record(eye(4))]}], replcae=True), "malformed"),
        (request("identify", templates=[record(eye(4)) | {"code": b"short"}]), "invalid"),
        (request("enroll", id="a\0b", eyes=[{"templates": [record(eye(4))]}]), "invalid"),
        ([b"identify", bytes(20 << 20)], "too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_gets_an_error_and_stops_nothing(matcher, ask, parts, error):
    with plain_socket(matcher.endpoint, zmq.DEALER) as ask_as_dealer:
        replies = [ask(parts), *([ask_as_dealer(parts)] if parts[0] else [])]
    assert all((reply["ok"], reply["error"]) == (False, error) for reply in replies)
    assert ask(request("status"))["ok"]


values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text() | st.binary(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["templates", "code", "side"]), inner),
    max_leaves=4,
)


@given(st.sampled_from(["id", "key", "lineage", "eyes", "replace"]), values)
def test_no_value_breaks_it(ask, name, value):
    reply = ask(request("enroll", **{"id": "x", "eyes": [{"templates": [record(eye(5))]}], name: value}))
    assert reply["ok"] or reply["error"] != "unavailable"


@pytest.mark.skipif(os.name != "posix", reason="owner-only sockets")
def test_by_default_only_its_owner_reaches_it_and_a_hasty_client_is_slowed_alone(tmp_path):
    (tmp_path / "slow.toml").write_text("[identity]\nrequest_rate = 2\n")
    with MatcherService(tmp_path / "g.db", "--config", tmp_path / "slow.toml") as service:
        assert (tmp_path / "g.db.sock").stat().st_mode & 0o077 == 0
        with plain_socket(service.endpoint) as hasty, plain_socket(service.endpoint) as calm:
            assert any(hasty(request("status")).get("error") == "too_fast" for _ in range(100))
            assert calm(request("status"))["ok"]
        service.process.terminate()
        assert service.process.wait() == 0
    assert [path.name for path in sorted(tmp_path.iterdir())] == ["g.db", "slow.toml"]
