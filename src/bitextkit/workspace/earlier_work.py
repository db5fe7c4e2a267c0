"""Finding a job with much the same text, whatever its files were called."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import blake2b
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.core.errors import BitextkitError
from bitextkit.results.review import Review
from bitextkit.workspace.job import READY, Job

_LEAST_SHARED = 0.3


class SentenceHashes(NamedTuple):
    """The hashes of each side's different sentences, sorted."""

    source: Ints
    target: Ints


def hash_sentences(sentences: Iterable[str]) -> Ints:
    letters = ("".join(sentence.split()) for sentence in sentences)
    digests = b"".join(blake2b(text.encode(), digest_size=8).digest() for text in letters if text)
    return np.unique(np.frombuffer(digests, "<i8"))


def hash_review(review: Review) -> SentenceHashes:
    """Hash the sentences as their documents had them."""

    def texts(side: int) -> Iterator[str]:
        return (sentence.in_document for row in review for sentence in row.sides[side])

    return SentenceHashes(hash_sentences(texts(0)), hash_sentences(texts(1)))


def save_hashes(job: Job, hashes: SentenceHashes) -> None:
    np.savez(job.hashes_path, source=hashes.source, target=hashes.target)


def _shared(first: Ints, second: Ints) -> float:
    """Return the share of the shorter text that the longer one holds."""
    return len(np.intersect1d(first, second, assume_unique=True)) / max(min(len(first), len(second)), 1)


def earlier_job(hashes: SentenceHashes, jobs: Iterable[Job]) -> Job | None:
    """Return the first of the `jobs` that has corrections, and shares enough sentences on both sides."""
    for job in jobs:
        # A damaged job is named as such on the start page, and must not stop a new one.
        with suppress(BitextkitError, OSError, BadZipFile):
            if job.record().state != READY:
                continue
            with np.load(job.hashes_path) as stored:
                shared = min(_shared(hashes.source, stored["source"]), _shared(hashes.target, stored["target"]))
            if shared >= _LEAST_SHARED and job.tally().decided:
                return job
    return None
