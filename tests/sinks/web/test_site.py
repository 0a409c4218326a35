import asyncio
import shutil
import socket
import ssl
import subprocess

import aiohttp
import pytest
from aiohttp import web
from yarl import URL

from irisgate.configs.pages import PageSettings
from irisgate.errors import InputError, IrisgateError
from irisgate.sinks.web.feed import MAX_PAGES, Feed
from irisgate.sinks.web.site import MAX_REQUEST_BYTES, MAX_REQUESTS_PER_SECOND, Site


async def echo(request):
    return web.Response(body=await request.read())


def visit(scenario, feed=None, **settings):
    async def run():
        site = Site(PageSettings(**settings))
        site.add_route("*", "/", echo, "person", "operator")
        site.add_route("*", "/operator", echo, "operator")
        site.add_route("GET", "/feed", (feed or Feed(dict)).handle, "person")
        async with site.serving(), aiohttp.ClientSession() as client:
            return await scenario(site, client)

    return asyncio.run(run())


def test_a_route_needs_the_token_of_one_of_its_roles():
    async def scenario(site, client):
        bare = URL(site.address("/", "person")).with_query(None)
        assert bare.host == "127.0.0.1"
        expected = {
            site.address("/", "person"): 200,
            site.address("/", "operator"): 200,
            site.address("/operator", "person"): 403,
            bare: 403,
            bare.with_query(token="é"): 403,
            bare.with_path("/feed"): 403,
            bare.with_path("/web/theme.css"): 200,
        }
        assert {address: (await client.get(address)).status for address in expected} == expected

    visit(scenario)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9"}, 200),  # through a forwarded port
        ({"Host": "kiosk.test"}, 200),
        ({"Host": "elsewhere.test"}, 403),
        ({"Host": "127.0.0.1.elsewhere.test"}, 403),
        ({"Origin": "http://elsewhere.test"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked_on_pages_and_sockets(headers, status):
    async def scenario(site, client):
        assert (await client.get(site.address("/", "person"), headers=headers)).status == status
        try:
            await (await client.ws_connect(site.address("/feed", "person"), headers=headers)).close()
        except aiohttp.WSServerHandshakeError as error:
            return error.status
        return 200

    assert visit(scenario, names=("Kiosk.test",)) == status


def test_requests_past_the_limits_are_refused(monkeypatch):
    monkeypatch.setattr("irisgate.sinks.web.site.MAX_REQUESTS_PER_SECOND", 2)

    async def scenario(site, client):
        person, operator = site.address("/", "person"), site.address("/", "operator")
        assert (await client.post(person, data=bytes(MAX_REQUEST_BYTES + 1))).status == 413
        assert 429 in [(await client.get(person)).status for _ in range(MAX_REQUESTS_PER_SECOND // 4)]
        assert (await client.get(operator)).status == 200

    visit(scenario)


def test_a_page_gets_only_the_newest_state_and_only_when_it_is_ready():
    state, described = {"number": 0}, []
    feed = Feed(lambda: described.append(state["number"]) or state)

    async def scenario(site, client):
        page = await client.ws_connect(site.address("/feed", "person"))
        assert await page.receive_json() == {"number": 0}
        for state["number"] in range(1, 6):
            feed.changed()
            await asyncio.sleep(0.01)
        await page.send_str("ready")
        assert await page.receive_json() == {"number": 5}
        others = [await client.ws_connect(site.address("/feed", "person")) for _ in range(MAX_PAGES - 1)]
        assert await others[-1].receive_json() == {"number": 5}
        with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
            await client.ws_connect(site.address("/feed", "person"))

    visit(scenario, feed)
    assert described == [0, 5]


def test_beyond_loopback_needs_tls():
    with pytest.raises(InputError, match="need TLS"):
        Site(PageSettings(host="0.0.0.0"))


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_pages_are_served_over_tls(tmp_path):
    certificate, key = str(tmp_path / "certificate.pem"), str(tmp_path / "key.pem")
    request = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=irisgate -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)

    async def scenario(site, client):
        address = site.address("/", "person")
        assert address.startswith("https://")
        return (await client.get(address, ssl=ssl.create_default_context(cafile=certificate))).status

    assert visit(scenario, certificate=certificate, key=key) == 200
    with pytest.raises(InputError, match="not a PEM certificate"):
        Site(PageSettings(certificate=key))


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(IrisgateError, match=r"port \d+: .*in use"):
        visit(None, port=taken.getsockname()[1])


def test_tokens_outlive_a_restart_only_with_a_secret_file(tmp_path):
    secret = tmp_path / "secret"
    kept, fresh = PageSettings(secret_file=str(secret)), PageSettings()
    assert Site(kept).address("/", "person") == Site(kept).address("/", "person")
    assert Site(fresh).address("/", "person") != Site(fresh).address("/", "person")
    assert secret.stat().st_mode & 0o077 == 0
    secret.write_text("short")
    with pytest.raises(InputError, match="fewer than"):
        Site(kept)
