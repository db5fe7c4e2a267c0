"""Between a review's rows and a bitext or beads."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bitextkit.results.beads import Beads, check_numbers
from bitextkit.results.bitext import Bitext, runs_of_sentences
from bitextkit.results.document import DocumentPair
from bitextkit.results.review import Review, Row, Sentence
from bitextkit.text.sentences import join_sentences, split_sentences


def side_text(sentences: Sequence[Sentence]) -> str:
    return join_sentences([sentence.text for sentence in sentences])


def review_to_bitext(review: Review) -> Bitext:
    """Return a pair for each row, as it has been edited."""
    sides = [side_text(row.source) for row in review], [side_text(row.target) for row in review]
    bitext = Bitext.from_lines(*sides, tokenized=review.tokenized)
    bitext.scores[:] = [row.probability for row in review]
    return replace(bitext, source_language=review.languages[0], target_language=review.languages[1])


def bitext_rows(bitext: Bitext) -> Iterator[Row]:
    """Sentences have their documents' numbers. Without documents, each side is split and counted through."""
    counts = [0, 0]
    runs = [runs_of_sentences(bitext.documents, bitext.places, side) for side in (0, 1)]
    for source, target, score, *places, document in bitext:
        sides = []
        for side, (text, numbers) in enumerate(zip((source, target), places, strict=True)):
            if bitext.documents:
                texts = next(runs[side])
                original = join_sentences(texts)
                own = list(map(Sentence, numbers, texts))
                sides.append(own if original == text else _edited(own, text))
            else:
                texts = split_sentences(text).sentences
                if (" ".join if bitext.tokenized else join_sentences)(texts) != text:
                    texts = [text]  # Joining must give the text back.
                sides.append([Sentence(counts[side] + n, own) for n, own in enumerate(texts)])
                counts[side] += len(texts)
        yield Row(sides[0], sides[1], round(score, 4) if math.isfinite(score) else 0.0, document)


def _edited(sentences: Sequence[Sentence], text: str) -> list[Sentence]:
    """Give the whole edited text to the first sentence."""
    own = sentences or [Sentence(None, "")]
    return [Sentence(number, "" if n else text, None, original) for n, (number, original, *_) in enumerate(own)]


def empty_review(bitext: Bitext) -> Review:
    names = [(source.name, target.name) for source, target in bitext.documents] or [("", "")]
    return Review([], names, (bitext.source_language, bitext.target_language), bitext.tokenized)


def bitext_to_review(bitext: Bitext) -> Review:
    return replace(empty_review(bitext), rows=list(bitext_rows(bitext)))


def beads_to_review(beads: Beads, pair: DocumentPair) -> Review:
    """A sentence that no bead names gets a row of its own, before the row of the next sentence."""
    check_numbers(beads, pair)
    left = [
        sorted(set(range(len(pair[side]))) - {n for bead in beads for n in bead.numbers(side)})[::-1] for side in (0, 1)
    ]
    numbered = list[tuple[Sequence[int], Sequence[int], float | None]]()
    for source, target, score in [*beads, ((len(pair.source),), (len(pair.target),), None)]:
        for side, numbers in enumerate((source, target)):
            while left[side] and left[side][-1] < min(numbers, default=0):
                alone = (left[side].pop(),)
                numbered.append(((), alone, 0) if side else (alone, (), 0))
        numbered.append((source, target, float(bool(source and target)) if score is None else score))
    rows = [
        Row([Sentence(n, pair.source[n]) for n in source], [Sentence(n, pair.target[n]) for n in target], score)
        for source, target, score in numbered[:-1]
    ]
    return Review(rows, [(pair.source.name, pair.target.name)], (pair.source.language, pair.target.language))
