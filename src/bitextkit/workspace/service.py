"""What the workspace's pages can ask for. Nothing here knows of HTTP."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from bitextkit.core.errors import BitextkitError, collecting_warnings
from bitextkit.core.paths import PathLike
from bitextkit.formats.alignments.review_json import parse_review, review_lines
from bitextkit.formats.alignments.review_rows import review_to_bitext
from bitextkit.formats.alignments.review_tokens import with_tokens
from bitextkit.lexicon.glossary import extract_terms
from bitextkit.results.review import Review
from bitextkit.runs.corrections import shard_with_checked
from bitextkit.text.languages import language_tag
from bitextkit.text.zawgyi import in_unicode
from bitextkit.views.review.page import check_size, html_lines, review
from bitextkit.views.review.rows import checked_links, learn_from, with_links
from bitextkit.words.memory.memory import AlignmentMemory
from bitextkit.words.model import WordModel, load_model, train_words
from bitextkit.workspace.aligning import LEARNT, JobQueue, NamedModel
from bitextkit.workspace.earlier_work import earlier_job, hash_review, save_hashes
from bitextkit.workspace.folder import NoSuchJobError, Workspace
from bitextkit.workspace.job import ALIGNING, FAILED, OFFERING, READY, Job, JobRecord, Languages, revision_of
from bitextkit.workspace.messages import for_screen
from bitextkit.workspace.uploads import Upload, name_for, store_uploads

Answer = dict[str, Any]


def _checked_languages(source: str, target: str) -> Languages:
    if not source or not target:
        raise BitextkitError("Choose the language of the source and of the translation.")
    if source.lower() == target.lower():
        raise BitextkitError("Source and Translation have the same language. Change one, or add a region, as in pt-BR.")
    return language_tag(source), language_tag(target)


def _parsed(text: str, name: str = "The page's review") -> Review:
    return parse_review(text.removeprefix("\ufeff").split("\n"), name)


def _model_of(job: Job) -> WordModel | None:
    return load_model(job.model_path) if job.model_path.exists() else None


def _good_rows(job: Job) -> Review:
    good = job.review().good
    if not len(good):
        raise BitextkitError("No pair in this job is good or confirmed yet. Open it, and confirm some.")
    return good


class ReviewService:
    """New jobs start from the `base` model, and the start page proposes the `languages`.

    The alignment memory at `store` takes checked links at each realignment, and gives them to typed pairs.
    """

    def __init__(
        self,
        workspace: Workspace,
        *,
        base: NamedModel | None = None,
        store: PathLike | None = None,
        languages: Languages = (None, None),
    ) -> None:
        self.workspace = workspace
        self._base = base
        self._store = store
        self._languages = languages
        self._queue = JobQueue(workspace, base)

    def overview(self) -> Answer:
        return {
            "jobs": list(map(self._entry, self.workspace.jobs())),
            "languages": self._languages,
            "baseModel": self._base.name if self._base else None,
            "folder": str(self.workspace.folder),
        }

    def _entry(self, job: Job) -> Answer:
        try:
            record = job.record()
            entry = {
                "id": job.id,
                "name": record.name,
                "state": record.state,
                "languages": record.languages,
                "changed": job.changed_at(),
                "model": record.model,
                "warnings": record.warnings,
                "problem": record.problem,
                "earlier": record.earlier,
                "hasReport": job.report_path.exists(),
            }
            if record.state == READY:
                return entry | job.tally()._asdict()
            return entry | self._queue.progress(job)._asdict()
        except (BitextkitError, OSError) as error:
            return {"id": job.id, "name": job.id, "state": FAILED, "problem": for_screen(error)}

    def add_documents(
        self,
        sides: Sequence[Sequence[Upload]],
        source_language: str,
        target_language: str,
        *,
        name: str = "",
        presplit: bool = False,
    ) -> Job:
        languages = _checked_languages(source_language, target_language)
        with self.workspace.new_job() as job:
            long_names = store_uploads(sides, job.documents_folder)
            name = name.strip() or name_for(sides[0])
            job.write_record(JobRecord(name, languages, presplit=presplit, long_names=long_names))
        self._queue.add(job)
        return job

    def answer_offer(self, job: Job, carry_over: bool) -> None:
        if job.record().state == OFFERING:
            job.update(state=ALIGNING, carry_over=carry_over)
            self._queue.add(job)

    def add_saved_review(self, upload: Upload) -> Job:
        saved = _parsed(upload.content.read().decode(errors="replace"), upload.name)
        check_size(len(saved))
        return self.add_review(saved, upload.name)

    def add_review(self, rows: Review, name: str, model: NamedModel | None = None) -> Job:
        """Return the job that started from just these rows, with all work done since; or make one."""
        origin = revision_of(rows)
        jobs = self.workspace.jobs()
        for job in jobs:
            if self._entry(job)["state"] == READY and job.record().origin == origin:
                return job
        hashes = hash_review(rows)
        earlier = earlier_job(hashes, jobs)
        warnings = [f"The job “{earlier.record().name}” has corrections for much the same text."] if earlier else []
        model = model or self._base
        if not model and (learnt := learn_from(with_tokens(rows))):
            model = NamedModel(learnt, LEARNT)
        record = JobRecord(name, rows.languages, READY, origin=origin, warnings=warnings)
        with self.workspace.new_job() as job:
            job.write_review(review(rows, model=model.model if model else None) if _lacks_tokens(rows) else rows)
            save_hashes(job, hashes)
            if model:
                model.model.save(job.model_path)
                record = replace(record, model=model.name)
            job.write_record(record)
        return job

    def edit(self, job: Job, name: str, source_language: str, target_language: str) -> None:
        job.set_languages(_checked_languages(source_language, target_language))
        job.update(name=name.strip() or job.record().name)

    def remove(self, job: Job) -> None:
        if self._entry(job)["state"] == ALIGNING:
            raise BitextkitError("This job is being aligned. Remove it when that is done.")
        self.workspace.remove(job)

    def page_lines(self, job: Job) -> Iterator[str]:
        lines, revision = job.lines()
        about = orjson.dumps(self._about(job, revision)).decode()
        return html_lines("review", job.record().name, lines, served=about)

    def _about(self, job: Job, revision: str) -> Answer:
        """Return what a job's page is told of its job."""
        record = job.record()
        return {
            "id": job.id,
            "revision": revision,
            "name": record.name,
            "model": record.model,
            "warnings": record.warnings,
            "hasReport": job.report_path.exists(),
        }

    def save_rows(self, job: Job, revision: str, start: int, count: int, rows_text: str) -> Answer:
        return {"revision": job.splice(revision, start, count, _parsed(rows_text))}

    def save_copy(self, job_id: str, name: str, review_text: str) -> Answer:
        """Keep the rows of a tab whose job was changed or removed elsewhere, as a job of their own."""
        rows = _parsed(review_text)
        revision = revision_of(rows)
        try:
            original = self.workspace.job(job_id)
        except NoSuchJobError:
            original = None
        if original and original.revision() == revision:  # The tab's last save arrived, but the answer did not.
            return self._about(original, revision)
        record = JobRecord(f"{name} (copy)", rows.languages, READY)
        with self.workspace.new_job() as job:
            job.write_review(rows)
            save_hashes(job, hash_review(rows))
            if original and original.model_path.exists():
                shutil.copyfile(original.model_path, job.model_path)
                record = replace(record, model=original.record().model)
            job.write_record(record)
        return self._about(job, revision)

    def realign(self, job: Job, review_text: str) -> str:
        rows = _parsed(review_text)
        with collecting_warnings():
            if self._store and len(rows.checked):
                with AlignmentMemory(self._store) as memory:
                    memory.correct(checked_links(rows))
            return "\n".join(review_lines(review(rows, model=_model_of(job), realign=True)))

    def relink(self, job: Job, review_text: str) -> str:
        """Learn from the checked rows, and link the words of all others again."""
        rows = with_tokens(_parsed(review_text))
        if not len(rows.checked):
            raise BitextkitError("No row has checked word links yet. Correct some in the matrix, or press K on a row.")
        with collecting_warnings():
            model = _model_of(job) or learn_from(rows)
            if model is None:
                raise BitextkitError("No row has words on both sides, so there is nothing to learn from.")
            # The job's own model stays as it was, so that a check that is undone leaves no trace.
            return "\n".join(review_lines(with_links(rows, model.with_gold(rows), anew=True)))

    def export(self, job: Job, path: Path) -> None:
        """Write the pairs that are good or mended, in the format that the name says."""
        with collecting_warnings():
            review_to_bitext(_good_rows(job)).write(path)

    def export_glossary(self, job: Job, path: Path) -> None:
        """Write the terms of the pairs that are good or mended now."""
        with collecting_warnings():
            rows = _good_rows(job)
            pairs = review_to_bitext(rows)
            model = _model_of(job) or train_words(pairs)
            checked = {pair: row for pair, row in enumerate(rows) if row.links_checked}
            glossary = extract_terms(pairs, shard_with_checked(lambda: model.align_all(pairs), checked))
            if not glossary:
                raise BitextkitError("This job has too little text for a glossary: a term must occur at least twice.")
            glossary.write(path)

    def align_pair(self, source: str, target: str, job_id: str = "") -> Answer:
        """Link a typed pair with a job's model, or else with the base model."""
        model, name = self._named_model(job_id)
        with collecting_warnings() as warnings:
            (source,) = in_unicode([source], "The source sentence")
            (target,) = in_unicode([target], "The translation")
            links = model.align_all([(source, target)])
            if self._store:
                with AlignmentMemory(self._store) as memory:
                    links = memory.recall(links, stop_words=model.stop_words)
        return {
            "source": links.source.pieces(0),
            "target": links.target.pieces(0),
            "links": links.scored_cells(0),
            "model": name,
            "warnings": list(map(for_screen, warnings)),
        }

    def _named_model(self, job_id: str) -> NamedModel:
        if job_id:
            job = self.workspace.job(job_id)
            if model := _model_of(job):
                return NamedModel(model, job.record().name)
        elif self._base:
            return self._base
        raise BitextkitError("There is no word model yet. Align some documents first.")


def _lacks_tokens(rows: Review) -> bool:
    return any(sentence.tokens is None for row in rows for side in row.sides for sentence in side)
