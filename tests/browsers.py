"""Real browsers, which ask nothing of the network. Without one its tests skip, except in CI."""

import os
import shutil
from contextlib import contextmanager

import pytest

_PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}
_QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
}


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"there is no {what}")


@contextmanager
def launched(kind):
    program = next(filter(None, map(shutil.which, _PROGRAMS[kind])), None)
    need(program, kind)
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        if kind == "firefox":  # This channel drives a stock Firefox, through WebDriver BiDi.
            yield driver.firefox.launch(
                channel="moz-firefox", executable_path=program, firefox_user_prefs=_QUIET_FIREFOX
            )
        else:
            yield driver.chromium.launch(
                executable_path=program, args=["--disable-background-networking", "--disable-quic"]
            )


@contextmanager
def new_page(browser, **options):
    """Give a page, and fail if a script on it throws or it asks another machine for anything."""
    context = browser.new_context(**options)
    context.set_default_timeout(60_000)
    problems = []
    context.on("weberror", lambda error: problems.append(error.error))
    local = ("file:", "blob:", "data:", "about:", "http://127.0.0.1:")
    context.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
    yield context.new_page()
    context.close()
    assert not problems
