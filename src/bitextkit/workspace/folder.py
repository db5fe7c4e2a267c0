"""The workspace's folder: its jobs, and the key of its address. Only its owner can read either."""

import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bitextkit.core.errors import BitextkitError, require
from bitextkit.core.paths import PathLike
from bitextkit.sharding.locks import taking_turns
from bitextkit.workspace.job import Job

_PRIVATE = 0o700
_JOB_ID = re.compile(r"\w[\w-]*")
_KEY = re.compile(r"[\w-]{22,}", re.ASCII)


class NoSuchJobError(BitextkitError):
    pass


def default_folder() -> Path:
    return Path(require("platformdirs", "serve").user_data_dir("bitextkit", appauthor=False), "workspace")


def _private_folder(path: Path) -> Path:
    path.mkdir(_PRIVATE, parents=True, exist_ok=True)
    path.chmod(_PRIVATE)
    return path


class Workspace:
    def __init__(self, folder: PathLike | None = None) -> None:
        self.folder = Path(folder or default_folder()).absolute()
        try:
            self._jobs = _private_folder(self.folder / "jobs")
            self.key = self._lasting_key()
        except OSError as error:
            raise BitextkitError(
                f"Cannot keep jobs in {self.folder}: {error.strerror}. Choose another folder with --workspace."
            ) from None

    def _lasting_key(self) -> str:
        """The key outlives the server, so that bookmarks and open tabs work after a restart."""
        path = self._jobs / ".key"
        with taking_turns(self._jobs / ".lock"):
            path.touch(0o600)
            key = path.read_text("ascii", errors="replace")
            if not _KEY.fullmatch(key):
                key = secrets.token_urlsafe(16)
                path.write_text(key, "ascii")
        return key

    def jobs(self) -> list[Job]:
        """Return the jobs, the one changed last first."""
        jobs = [Job(path.parent) for path in self._jobs.glob("*/job.json") if _JOB_ID.fullmatch(path.parent.name)]
        return sorted(jobs, key=Job.changed_at, reverse=True)

    def job(self, job_id: str) -> Job:
        job = Job(self._jobs / job_id)
        if not _JOB_ID.fullmatch(job_id) or not job.record_path.is_file():
            raise NoSuchJobError("This job is no longer in the workspace.")
        return job

    @contextmanager
    def new_job(self) -> Iterator[Job]:
        """Give an empty job, which is listed once the block has written its record, and is gone if the block fails."""
        job = Job(_private_folder(self._jobs / f"{time.strftime('%Y-%m-%d')}-{secrets.token_hex(4)}"))
        try:
            yield job
        except BaseException:
            shutil.rmtree(job.folder)
            raise

    def remove(self, job: Job) -> None:
        """A job with rows is only moved aside, since they may hold someone's work."""
        if job.review_path.exists():
            job.folder.rename(_private_folder(self.folder / "removed") / job.id)
        else:
            shutil.rmtree(job.folder)
