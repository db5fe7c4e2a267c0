import socket
import threading

import pytest

from bitextkit.workspace.folder import Workspace
from bitextkit.workspace.server import make_server
from bitextkit.workspace.service import ReviewService


class Server:
    """A workspace on a free port, which can be stopped and started again on that port."""

    def __init__(self, folder):
        self.folder = folder
        self._port = 0
        self.start()

    def start(self):
        self.service = ReviewService(Workspace(self.folder))
        with socket.create_server(("127.0.0.1", self._port)) as listener:
            self._port = listener.getsockname()[1]
            self._server, self.address = make_server(self.service, listener)
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True)
        self._thread.start()

    def stop(self):
        self._server.shutdown()
        self._thread.join()

    def jobs(self):
        return self.service.workspace.jobs()


@pytest.fixture
def server(tmp_path):
    running = Server(tmp_path / "workspace")
    yield running
    running.stop()
