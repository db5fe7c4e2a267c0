"""Real browsers, which ask nothing of the network. Without one its tests skip, except in CI."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # WebDriver's name for a reference to an element.
_FIREFOX_SETTINGS = {
    "marionette.port": 0,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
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


def _program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    need(path, names[0])
    return path


def eventually(probe, seconds=120):
    """Return the first true result of `probe`. The first alignment may have kernels to compile."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


@contextmanager
def chromium():
    program = _program("chromium", "chromium-browser", "google-chrome")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=program, args=["--disable-background-networking", "--disable-quic"]
        )


@contextmanager
def new_page(browser, **options):
    """Give a page in Chromium, and fail if a script on it throws or it asks another machine for anything."""
    context = browser.new_context(**options)
    context.set_default_timeout(60_000)
    problems = []
    context.on("weberror", lambda error: problems.append(error.error))
    local = ("file:", "blob:", "http://127.0.0.1:")
    context.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
    yield context.new_page()
    context.close()
    assert not problems


class Firefox:
    """A stock Firefox, which Playwright cannot drive, through Marionette: WebDriver's commands as `length:JSON`."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.call("NewSession")

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def call(self, command, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def find(self, selector):
        """Wait for an element."""
        return eventually(lambda: self.call("FindElements", using="css selector", value=selector))[0][_ELEMENT]

    def click(self, selector):
        self.call("ElementClick", id=self.find(selector))

    def type(self, selector, text):
        self.call("ElementSendKeys", id=self.find(selector), text=str(text))

    def text(self, selector):
        return self.call("GetElementText", id=self.find(selector))

    def press(self, *keys):
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])


@contextmanager
def firefox(folder):
    """Its profile and its downloads go into `folder`."""
    program = _program("firefox-esr", "firefox")
    profile = folder / "profile"
    profile.mkdir()
    settings = _FIREFOX_SETTINGS | {"browser.download.dir": str(folder)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | {"HOME": str(folder)}, **quiet) as process:
        try:
            port_file = profile / "MarionetteActivePort"
            port = eventually(lambda: port_file.exists() and port_file.read_text())
            with socket.create_connection(("127.0.0.1", int(port))) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
