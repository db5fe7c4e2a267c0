"""The pages that need the engine, served to this machine alone."""

import logging
import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

from bitextkit.core.errors import BitextkitError, collecting_warnings
from bitextkit.core.extras import require
from bitextkit.documents.read import read_pairs
from bitextkit.formats.alignments.review_json import parse_review, review_lines
from bitextkit.formats.alignments.review_rows import bitext_to_review
from bitextkit.sentences.align import align_sentences
from bitextkit.views.review.page import ReviewPage, check_size, html_lines, review
from bitextkit.views.review.rows import checked_links, learn_from, with_tokens
from bitextkit.words.memory.memory import AlignmentMemory
from bitextkit.words.model import WordModel

_HOST = "127.0.0.1"
_MOST_BYTES = 500_000_000
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Desk:
    """What the server knows, and the work that it does. One job runs at a time."""

    def __init__(
        self, model: WordModel | None = None, page: ReviewPage | None = None, store: str | None = None
    ) -> None:
        self.pages, self._given, self._store, self._busy = [page] if page else [], model, store, Lock()
        self._learnt = None if model or not page else learn_from(page)

    @contextmanager
    def _job(self) -> Iterator[list[str]]:
        with self._busy, collecting_warnings() as raised:
            yield raised

    def align_documents(self, uploads: list[Any], presplit: bool) -> dict[str, Any]:
        with self._job() as raised, TemporaryDirectory() as folder:
            paths = [Path(folder, str(side), Path(own.filename).name or "text") for side, own in enumerate(uploads)]

            def plain(message: object) -> str:
                return str(message).replace(str(paths[0]), paths[0].name).replace(str(paths[1]), paths[1].name)

            try:
                for upload, path in zip(uploads, paths, strict=True):
                    path.parent.mkdir()
                    upload.save(path)
                bitext = align_sentences(read_pairs(*paths, presplit=presplit), model=self._given)
                check_size(len(bitext))
            except (BitextkitError, OSError) as error:
                raise BitextkitError(plain(error)) from None
            rows = with_tokens(bitext_to_review(bitext))
            self._learnt = None if self._given else learn_from(rows)
            self.pages.append(review(rows, model=self._given or self._learnt))
            return {"page": f"page/{len(self.pages)}", "warnings": list(map(plain, raised))}

    def align_pair(self, source: str, target: str) -> dict[str, Any]:
        if not (model := self._given or self._learnt):
            raise BitextkitError("There is no word model yet. Align two documents first, or start with --model.")
        with self._job():
            links = model.align_all([(source, target)])
            if self._store:
                with AlignmentMemory(self._store) as memory:
                    links = memory.align(links, stop_words=model.stop_words)
        return {"source": links.source.pieces(0), "target": links.target.pieces(0), "links": links.scored_cells(0)}

    def realign(self, saved: str) -> str:
        with self._job():
            rows = parse_review(saved.split("\n"), "The review")
            if self._store and any(row.links_checked for row in rows.kept):
                with AlignmentMemory(self._store) as memory:
                    memory.correct(checked_links(rows))
            return "\n".join(review_lines(review(rows, model=self._given, realign=True)))


def create_app(desk: Desk, key: str) -> Any:
    """Every address starts with the `key`, which keeps out other sites and this machine's other users."""
    flask = require("flask", "serve")
    app, request = flask.Flask(__name__, static_folder=None), flask.request
    app.config.update(MAX_CONTENT_LENGTH=_MOST_BYTES, TRUSTED_HOSTS=[_HOST, "localhost"])

    def refuse_strangers() -> Any:
        known = secrets.compare_digest(request.path.split("/")[1].encode(), key.encode())
        if not known or request.headers.get("Origin", own := f"http://{request.host}") != own:
            return "Open the address that bitextkit printed when it started.", 403
        return None

    def add_headers(response: Any) -> Any:
        response.headers.update(_HEADERS)
        return response

    def page(number: int) -> str:
        return (
            "\n".join(desk.pages[number - 1].lines(served=True)) if 0 < number <= len(desk.pages) else flask.abort(404)
        )

    routes: dict[tuple[str, str], Callable[..., Any]] = {
        ("GET", ""): lambda: "\n".join(html_lines("start", "bitextkit", served=True)),
        ("GET", "page/<int:number>"): page,
        ("POST", "documents"): lambda: desk.align_documents(
            [request.files["source"], request.files["target"]], "presplit" in request.form
        ),
        ("POST", "pair"): lambda: desk.align_pair(request.form["source"], request.form["target"]),
        ("POST", "realign"): lambda: flask.Response(
            desk.realign(request.get_data(as_text=True)), mimetype="text/plain"
        ),
    }
    for (method, path), answer in routes.items():
        app.add_url_rule(f"/{key}/{path}", f"/{path}", answer, methods=[method])
    app.before_request(refuse_strangers)
    app.after_request(add_headers)
    app.register_error_handler(BitextkitError, lambda error: ({"error": str(error)}, 400))
    app.register_error_handler(413, lambda _: ({"error": "That is over 500 MB. Use the commands instead."}, 413))
    return app


def make_server(desk: Desk, port: int) -> tuple[Any, str]:
    """Return a server that is listening, and the address to open."""
    app = create_app(desk, key := secrets.token_urlsafe(16))
    try:
        listener = socket.create_server((_HOST, port))
    except (OSError, OverflowError) as error:
        raise BitextkitError(f"Cannot listen on port {port} ({error}). Choose another with --port.") from None
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with listener:
        server = require("werkzeug.serving", "serve").make_server(_HOST, port, app, threaded=True, fd=listener.fileno())
        return server, f"http://{_HOST}:{listener.getsockname()[1]}/{key}/"
