"""The workspace's addresses, served to this machine alone."""

import io
import logging
import secrets
import socket
import sys
from collections.abc import Callable
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bitextkit.core.errors import BitextkitError, require
from bitextkit.core.paths import PathLike
from bitextkit.results.review import Review
from bitextkit.text.languages import language_tag
from bitextkit.views.review.page import html_lines
from bitextkit.words.memory.memory import AlignmentMemory
from bitextkit.workspace.aligning import NamedModel
from bitextkit.workspace.folder import NoSuchJobError, Workspace
from bitextkit.workspace.job import READY, Job, Languages, StaleRevisionError
from bitextkit.workspace.messages import for_screen
from bitextkit.workspace.service import Answer, ReviewService
from bitextkit.workspace.uploads import Upload

_HOST = "127.0.0.1"
_MOST_BYTES = 500_000_000
_MOST_FILES = 10_000
_TOO_MUCH = f"That is too much at once. A job takes up to {_MOST_BYTES // 10**6} MB in {_MOST_FILES:,} files."
_WRONG_ADDRESS = "This is not the address of your workspace. Use its bookmark, or the address that bitextkit printed."
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Routes:
    """Each method reads a request, and calls the service."""

    def __init__(self, service: ReviewService, flask: Any) -> None:
        self._service = service
        self._flask = flask
        self._request = flask.request
        self._home = f"/{service.workspace.key}/"

    def table(self) -> list[tuple[str, str, Callable[..., Any]]]:
        return [
            ("GET", "", self.start_page),
            ("GET", "jobs", self._service.overview),
            ("POST", "documents", self.add_documents),
            ("POST", "reviews", self.add_saved_review),
            ("POST", "pair", self.align_pair),
            ("GET", "jobs/<job_id>/", self.job_page),
            ("GET", "jobs/<job_id>/report", self.report),
            ("GET", "jobs/<job_id>/tmx", self.tmx),
            ("GET", "jobs/<job_id>/glossary.<any(xlsx, tbx):format>", self.glossary),
            ("GET", "jobs/<job_id>/revision", self.revision),
            ("POST", "jobs/<job_id>/rows", self.save_rows),
            ("POST", "jobs/<job_id>/copy", self.save_copy),
            ("POST", "jobs/<job_id>/realign", self.realign),
            ("POST", "jobs/<job_id>/relink", self.relink),
            ("POST", "jobs/<job_id>/offer", self.answer_offer),
            ("POST", "jobs/<job_id>/edit", self.edit),
            ("POST", "jobs/<job_id>/remove", self.remove),
        ]

    def _job(self, job_id: str) -> Job:
        return self._service.workspace.job(job_id)

    def _uploads(self, field: str) -> list[Upload]:
        return [Upload(file.filename, file.stream) for file in self._request.files.getlist(field)]

    def _languages(self) -> tuple[str, str]:
        return self._request.form.get("source-language", ""), self._request.form.get("target-language", "")

    def _text(self) -> str:
        return self._request.get_data(as_text=True)

    def problem(self, message: str, status: int) -> tuple[Any, int]:
        """Answer a script with JSON, and a person who followed a link with a page that leads on."""
        if "text/html" not in self._request.headers.get("Accept", ""):
            return {"error": message}, status
        return (
            f'<!doctype html><title>bitextkit</title><p>{escape(message)} <a href="{self._home}">All jobs</a>',
            status,
        )

    def start_page(self) -> str:
        return "\n".join(html_lines("start", "Jobs · bitextkit", served="{}"))

    def add_documents(self) -> Answer:
        form = self._request.form
        job = self._service.add_documents(
            [self._uploads("source"), self._uploads("target")],
            *self._languages(),
            name=form.get("name", ""),
            presplit="presplit" in form,
        )
        return {"id": job.id}

    def add_saved_review(self) -> Answer:
        file = self._request.files["review"]
        return {"id": self._service.add_saved_review(Upload(file.filename, file.stream)).id}

    def align_pair(self) -> Answer:
        form = self._request.form
        return self._service.align_pair(form["source"], form["target"], form.get("job", ""))

    def job_page(self, job_id: str) -> Any:
        job = self._job(job_id)
        if job.record().state != READY:
            return self._flask.redirect(self._home)
        return "\n".join(self._service.page_lines(job))

    def report(self, job_id: str) -> bytes:
        path = self._job(job_id).report_path
        return path.read_bytes() if path.exists() else self._flask.abort(404)

    def _download(self, job_id: str, name: str, write: Callable[[Job, Path], None]) -> Any:
        job = self._job(job_id)
        with TemporaryDirectory(dir=job.folder) as folder:
            path = Path(folder, name)
            write(job, path)
            return self._flask.send_file(io.BytesIO(path.read_bytes()), "application/octet-stream")

    def tmx(self, job_id: str) -> Any:
        return self._download(job_id, "corpus.tmx", self._service.export)

    def glossary(self, job_id: str, format: str) -> Any:
        return self._download(job_id, f"glossary.{format}", self._service.export_glossary)

    def revision(self, job_id: str) -> Answer:
        return {"revision": self._job(job_id).revision()}

    def save_rows(self, job_id: str) -> Answer:
        query = self._request.args
        start = query.get("start", -1, type=int)
        count = query.get("count", -1, type=int)
        return self._service.save_rows(self._job(job_id), query["revision"], start, count, self._text())

    def save_copy(self, job_id: str) -> Answer:
        return self._service.save_copy(job_id, self._request.args["name"], self._text())

    def realign(self, job_id: str) -> Any:
        return self._flask.Response(self._service.realign(self._job(job_id), self._text()), mimetype="text/plain")

    def relink(self, job_id: str) -> Any:
        return self._flask.Response(self._service.relink(self._job(job_id), self._text()), mimetype="text/plain")

    def answer_offer(self, job_id: str) -> Answer:
        self._service.answer_offer(self._job(job_id), "carry-over" in self._request.form)
        return {}

    def edit(self, job_id: str) -> Answer:
        self._service.edit(self._job(job_id), self._request.form["name"], *self._languages())
        return {}

    def remove(self, job_id: str) -> Answer:
        self._service.remove(self._job(job_id))
        return {}


def create_app(service: ReviewService) -> Any:
    """Every address starts with the workspace's key, which keeps out other sites and this machine's other users."""
    flask = require("flask", "serve")
    key = service.workspace.key
    app = flask.Flask(__name__, static_folder=None)
    app.config.update(
        MAX_CONTENT_LENGTH=_MOST_BYTES, MAX_FORM_PARTS=_MOST_FILES + 10, TRUSTED_HOSTS=[_HOST, "localhost"]
    )

    def refuse_strangers() -> tuple[str, int] | None:
        request = flask.request
        has_key = secrets.compare_digest(request.path.split("/")[1].encode(), key.encode())
        origin = f"http://{request.host}"
        return None if has_key and request.headers.get("Origin", origin) == origin else (_WRONG_ADDRESS, 403)

    def add_headers(response: Any) -> Any:
        response.headers.update(_HEADERS)
        return response

    routes = _Routes(service, flask)
    for method, path, answer in routes.table():
        app.add_url_rule(f"/{key}/{path}", f"/{path}", answer, methods=[method])
    app.before_request(refuse_strangers)
    app.after_request(add_headers)
    for kind, status in ((BitextkitError, 400), (NoSuchJobError, 404), (StaleRevisionError, 409)):
        app.register_error_handler(kind, lambda error, status=status: routes.problem(for_screen(error), status))
    app.register_error_handler(OSError, lambda error: routes.problem(f"The disk refused: {error.strerror}.", 500))
    app.register_error_handler(413, lambda _: routes.problem(_TOO_MUCH, 413))
    return app


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOST, port))
    except (OSError, OverflowError) as error:
        raise BitextkitError(
            f"Cannot listen on port {port} ({error}). If the workspace is open already, use its bookmark. "
            "Otherwise choose another port with --port."
        ) from None


def make_server(service: ReviewService, listener: socket.socket) -> tuple[Any, str]:
    """Return a server that takes the `listener` over, and the address of its start page."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    host, port = listener.getsockname()
    serving = require("werkzeug.serving", "serve")
    server = serving.make_server(host, port, create_app(service), threaded=True, fd=listener.fileno())
    return server, f"http://{host}:{port}/{service.workspace.key}/"


def serve(
    folder: PathLike | None,
    *,
    port: int,
    base: NamedModel | None = None,
    store: PathLike | None = None,
    languages: Languages = (None, None),
    page: Review | None = None,
    page_name: str = "",
    page_model: NamedModel | None = None,
) -> None:
    """Print the address of the workspace in `folder`, or of the job for `page`, and serve it until interrupted."""
    require("flask", "serve")
    if store:
        AlignmentMemory(store).close()
    source_language, target_language = map(language_tag, languages)
    with _listen(port) as listener:
        service = ReviewService(Workspace(folder), base=base, store=store, languages=(source_language, target_language))
        server, address = make_server(service, listener)
    if page is not None:
        address += f"jobs/{service.add_review(page, page_name, page_model).id}/"
    sys.stdout.write(f"Open {address} in your browser. Ctrl-C stops the server.\n")
    sys.stdout.write(f"Your work is kept in {service.workspace.folder}\n")
    sys.stdout.flush()
    server.serve_forever()
