import shutil

import pytest

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")


@pytest.fixture(scope="module")
def browser():
    """Per module: while Playwright is open it holds this thread's event loop, and `asyncio.run` would be refused."""
    playwright = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        pytest.skip("needs Chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser):
    """Open an address. The test fails if a script throws, breaks the page's policy or asks anything of another site."""
    contexts, faults = [], []

    def open_address(address, width=1280, height=800):
        site = "/".join(address.split("/")[:3])
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, ignore_https_errors=True))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith((site, "data:")) or faults.append(request.url))
        page.goto(address)
        return page

    yield open_address
    for context in contexts:
        context.close()
    assert not faults
