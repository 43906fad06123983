"""Opening a report in headless Chromium, with no network."""

import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def offline_page(path):
    """Give Playwright's page. On leaving, assert that it asked for nothing, raised nothing and opened no dialog."""
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    address, requests, faults = path.resolve().as_uri(), [], []

    def refuse(route):
        requests.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        # WebGL in software, for machines with no GPU.
        browser = playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])
        page = browser.new_page(viewport={"width": 1200, "height": 900}, offline=True)
        page.set_default_timeout(180_000)
        page.route(lambda url: url != address, refuse)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        # A request that the page's own policy stops never reaches the route, but is logged as an error.
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.goto(address)
        yield page
        browser.close()
    assert requests == []
    assert faults == []
