"""Turning jobs' documents into rows, one job at a time, behind the pages."""

import logging
import shutil
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html import escape
from queue import SimpleQueue
from threading import Thread
from typing import NamedTuple

import numpy as np

from bitextkit.core.errors import BitextkitError, collecting_warnings, counted
from bitextkit.core.progress import reporting_progress
from bitextkit.formats.documents.read import read_documents
from bitextkit.formats.io.writing import write_lines
from bitextkit.runs.chain import run
from bitextkit.runs.folder import read_run
from bitextkit.runs.report import report_lines
from bitextkit.sharding.locks import taking_turns
from bitextkit.views.review.page import MOST_ROWS, review
from bitextkit.words.model import WordModel, load_model
from bitextkit.workspace.earlier_work import SentenceHashes, earlier_job, hash_review, hash_sentences, save_hashes
from bitextkit.workspace.folder import Workspace
from bitextkit.workspace.job import ALIGNING, FAILED, OFFERING, READY, Job, JobRecord
from bitextkit.workspace.messages import about_uploads
from bitextkit.workspace.uploads import stored_sides, with_whole_names

_MOST_ATTEMPTS = 3  # A job that takes the server down must not do so at every start.
LEARNT = "learnt from this job"


class NamedModel(NamedTuple):
    model: WordModel
    name: str


class Progress(NamedTuple):
    step: str
    share: float | None = None


def _checked_hashes(job: Job, record: JobRecord) -> SentenceHashes:
    """Read the documents, and refuse those that cannot make a job before any time is spent on them."""
    with collecting_warnings():  # The run will raise them again.
        sides = [
            read_documents(path, presplit=record.presplit, language=language, on_error=lambda _: None)
            for path, language in zip(stored_sides(job.documents_folder), record.languages, strict=True)
        ]
    sentences = min(sum(map(len, documents)) for documents in sides)
    if sentences > MOST_ROWS:
        raise BitextkitError(f"There are {sentences:,} sentences, and a job holds {MOST_ROWS:,}. Make several jobs.")
    source, target = (hash_sentences(text for document in documents for text in document) for documents in sides)
    if len(source) and np.array_equal(source, target):
        raise BitextkitError(
            "Source and Translation hold the same text. Add the original under Source, and its translation beside it."
        )
    return SentenceHashes(source, target)


def _failed(record: JobRecord, problem: str) -> JobRecord:
    return replace(record, state=FAILED, problem=problem)


class JobQueue:
    """It starts with the jobs that an earlier server left unfinished."""

    def __init__(self, workspace: Workspace, base: NamedModel | None) -> None:
        self._workspace = workspace
        self._base = base
        self._waiting = SimpleQueue[Job]()
        self._progress: dict[str, Progress] = {}
        for job in reversed(workspace.jobs()):
            with suppress(BitextkitError):  # The start page names a damaged job.
                if job.record().state == ALIGNING:
                    self.add(job)
        Thread(target=self._work, daemon=True).start()

    def add(self, job: Job) -> None:
        self._waiting.put(job)

    def progress(self, job: Job) -> Progress:
        return self._progress.get(job.id, Progress("Waiting for its turn"))

    def _work(self) -> None:
        while True:
            job = self._waiting.get()
            try:
                # Another server on this workspace may have taken it up too.
                with taking_turns(job.folder / ".aligning"):
                    if job.record().state == ALIGNING:
                        self._attempt(job)
            except (BitextkitError, OSError) as error:
                logging.getLogger("bitextkit").warning("The job %s was passed over: %s", job.id, error)
            self._progress.pop(job.id, None)

    def _attempt(self, job: Job) -> None:
        record = job.record()

        def show(step: str, share: float | None) -> None:
            self._progress[job.id] = Progress(about_uploads(step, job.documents_folder, record.long_names), share)

        try:
            if record.attempts >= _MOST_ATTEMPTS:
                raise BitextkitError(f"Aligning was cut off {record.attempts} times. Try fewer files in one job.")
            job.update(attempts=record.attempts + 1)
            show("Reading the documents", None)
            hashes = _checked_hashes(job, record)
            earlier = None if record.earlier else earlier_job(hashes, self._workspace.jobs())
            if earlier:
                job.update(state=OFFERING, earlier=earlier.id, attempts=0)
                return
            with reporting_progress(show):
                outcome = self._align(job, record)
        except BitextkitError as error:
            outcome = _failed(record, about_uploads(error, job.documents_folder, record.long_names))
        except Exception as error:
            logging.getLogger("bitextkit").exception("The job %s failed.", job.id)
            outcome = _failed(record, f"Aligning failed through a fault in bitextkit ({type(error).__name__}).")
        shutil.rmtree(job.documents_folder, ignore_errors=True)
        job.write_record(outcome)

    def _align(self, job: Job, record: JobRecord) -> JobRecord:
        """Write the job's rows, model and report, and return its record as it should then be."""

        def reworded(messages: list[str]) -> list[str]:
            return [about_uploads(text, job.documents_folder, record.long_names) for text in dict.fromkeys(messages)]

        source, target = stored_sides(job.documents_folder)
        source_language, target_language = record.languages
        with collecting_warnings() as warnings:
            finished = run(
                source,
                target,
                job.run_folder,
                source_language=source_language,
                target_language=target_language,
                presplit=record.presplit,
                fixed=self._workspace.job(record.earlier).review() if record.carry_over else None,
                model=self._base.model if self._base else None,
            )
            self._progress[job.id] = Progress("Making the page")
            model = None
            if finished.corpus:
                model = load_model(shutil.copyfile(job.run_folder / "words.model", job.model_path))
            rows = review(read_run(job.run_folder), model=model)

        whole = partial(with_whole_names, long_names=record.long_names)
        names = [(whole(source_name), whole(target_name)) for source_name, target_name in rows.documents]
        job.write_review(replace(rows, documents=names))
        save_hashes(job, hash_review(rows))

        finished = replace(finished, warnings=reworded(warnings), unreadable=reworded(list(finished.unreadable)))
        escaped_names = {escape(short): escape(whole) for short, whole in record.long_names.items()}
        write_lines(job.report_path, (with_whole_names(line, escaped_names) for line in report_lines(finished)))

        notes = list(finished.warnings)
        if guessed := sum(score < 1 for score in finished.pairing.scores):
            notes.insert(0, f"The report shows {counted(guessed, 'guessed pairing')} of files whose names differ.")
        provenance = f"{self._base.name}, and what it {LEARNT}" if self._base else LEARNT
        return replace(record, state=READY, model=provenance if model else "", warnings=notes)
