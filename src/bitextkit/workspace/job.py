"""One job's folder: what it is (job.json), and its rows as they have been corrected (review.json)."""

import os
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from bitextkit.core.errors import BitextkitError, check_version
from bitextkit.formats.alignments.review_json import parse_review, review_lines
from bitextkit.formats.io.reading import read_bytes
from bitextkit.formats.io.writing import open_output
from bitextkit.results.review import CONFIRMED, Review
from bitextkit.sharding.locks import taking_turns

_KIND = "bitextkit job"
_VERSION = 1
_BRIEF_HASH = 32

ALIGNING = "aligning"
OFFERING = "offering"
"""The job waits for its owner to say whether to take over an earlier job's corrections."""
READY = "ready"
FAILED = "failed"

Languages = tuple[str | None, str | None]


class StaleRevisionError(BitextkitError):
    """The rows were changed by someone else since the caller read them."""


@dataclass(frozen=True)
class JobRecord:
    """The content of job.json."""

    name: str
    languages: Languages = (None, None)
    state: str = ALIGNING
    presplit: bool = False
    long_names: dict[str, str] = field(default_factory=dict)
    """For each file or folder whose name was shortened to fit on disk, the whole name."""
    attempts: int = 0
    """How often aligning has been started."""
    earlier: str = ""
    """The id of a job with much the same text and with corrections."""
    carry_over: bool = False
    origin: str = ""
    """The revision that it started from, if it was not made from documents."""
    model: str = ""
    """Where its word model comes from, in words. Empty if it has none."""
    warnings: Sequence[str] = ()
    problem: str = ""


class Tally(NamedTuple):
    rows: int
    confirmed: int
    decided: int
    good: int


def _write_durably(path: Path, content: bytes) -> None:
    with open_output(path) as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _encoded(lines: Iterable[str]) -> bytes:
    return "\n".join([*lines, ""]).encode()


def _revision(content: bytes) -> str:
    return sha256(content).hexdigest()[:_BRIEF_HASH]


def revision_of(review: Review) -> str:
    return _revision(_encoded(review_lines(review)))


def _with_commas(header: str, rows: Sequence[str], closing: str) -> list[str]:
    return [header, *rows[:1], *(f",{row}" for row in rows[1:]), closing]


def _vouched_for(review: Review) -> int:
    return sum(row.state == CONFIRMED or row.has_checked_links for row in review)


class Job:
    """Every change is made under a lock on disk, so that threads and several servers may share a job."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name
        self.record_path = folder / "job.json"
        self.review_path = folder / "review.json"
        self.model_path = folder / "words.model"
        self.hashes_path = folder / "sentences.npz"
        self.documents_folder = folder / "documents"
        self.run_folder = folder / "first-alignment"
        self.report_path = folder / "report.html"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with taking_turns(self.folder / ".lock"):
            yield

    def record(self) -> JobRecord:
        name = f"The job {self.id}"
        try:
            fields = orjson.loads(self.record_path.read_bytes())
            check_version(name, fields.pop("version"), _VERSION)
            del fields["format"]
            fields.pop("reordered", None)  # Some jobs have it. Moved blocks are always looked for.
            return JobRecord(**fields | {"languages": tuple(fields["languages"])})
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            raise BitextkitError(f"{name} has a damaged job.json. Its rows are in {self.review_path}.") from None

    def write_record(self, record: JobRecord) -> None:
        fields = {"format": _KIND, "version": _VERSION, **asdict(record)}
        _write_durably(self.record_path, orjson.dumps(fields, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))

    def update(self, **changes: Any) -> None:
        with self._locked():
            self.write_record(replace(self.record(), **changes))

    def changed_at(self) -> float:
        return (self.review_path if self.review_path.exists() else self.record_path).stat().st_mtime

    def lines(self) -> tuple[list[str], str]:
        """Return the lines of the review file, and their revision."""
        content = read_bytes(self.review_path)
        return content.decode(errors="replace").removesuffix("\n").split("\n"), _revision(content)

    def revision(self) -> str:
        return _revision(read_bytes(self.review_path))

    def _parsed(self, lines: Sequence[str]) -> Review:
        return parse_review(lines, str(self.review_path))

    def review(self) -> Review:
        return self._parsed(self.lines()[0])

    def write_review(self, review: Review) -> None:
        _write_durably(self.review_path, _encoded(review_lines(review)))

    def set_languages(self, languages: Languages) -> None:
        with self._locked():
            review = self.review()
            if review.languages != languages:
                self.write_review(replace(review, languages=languages))
            self.write_record(replace(self.record(), languages=languages))

    def splice(self, revision: str, start: int, count: int, new: Review) -> str:
        """Put the `new` rows in the place of `count` rows of that `revision`, and return the next revision.

        The other rows stay lines of text, so that saving a key press in a long job parses next to nothing.
        """
        new_header, *new_rows, closing = review_lines(new)
        with self._locked():
            lines, current = self.lines()
            if revision != current:
                raise StaleRevisionError("This job was changed in another tab.")
            if lines[0] != new_header:  # It may be in an earlier version of the format, or laid out otherwise.
                lines = list(review_lines(self._parsed(lines)))
            header, *rows, _ = (line.removeprefix(",") for line in lines)
            if not 0 <= start <= start + count <= len(rows):
                raise BitextkitError(
                    "These rows are not in the job. Save a copy of your work, and load the page again."
                )
            replaced = self._parsed(_with_commas(header, rows[start : start + count], closing))
            # No single correction takes back several rows' checks. Opening an older file does.
            if _vouched_for(replaced) > _vouched_for(new) + 1:
                self._back_up(current)
            rows[start : start + count] = (line.removeprefix(",") for line in new_rows)
            content = _encoded(_with_commas(new_header, rows, closing))
            _write_durably(self.review_path, content)
        return _revision(content)

    def _back_up(self, revision: str) -> None:
        backups = self.folder / "backups"
        backups.mkdir(exist_ok=True)
        shutil.copyfile(self.review_path, backups / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{revision[:6]}.json")

    def tally(self) -> Tally:
        """Count the rows. The counts are kept beside them, so that listing many jobs reads none of their text."""
        status = self.review_path.stat()
        stamp = [status.st_mtime_ns, status.st_size, status.st_ino]
        cache = self.folder / ".tally.json"
        try:
            cached_stamp, counts = orjson.loads(cache.read_bytes())
            if cached_stamp == stamp:
                return Tally(*counts)
        except (OSError, ValueError, TypeError):
            pass
        review = self.review()
        tally = Tally(
            rows=len(review),
            confirmed=sum(row.state == CONFIRMED for row in review),
            decided=sum(row.decided for row in review),
            good=len(review.good),
        )
        cache.write_bytes(orjson.dumps([stamp, list(tally)]))
        return tally
