"""Features of candidates that the recipes share. A list of them has a column for each."""

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from bitextkit.core.arrays import Bools, Floats, Ragged
from bitextkit.core.matching import Candidates
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.sparse import Matrix, matrix, scaled
from bitextkit.mining.corpus import NAME, NUMBER, token_counts
from bitextkit.mining.published.retrieval import binary, compare_rows, seen_from
from bitextkit.mining.published.training_data import Task
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.vocabulary import look_up, positions
from bitextkit.words.linking import link_words

_BLEU_ORDER = 4


def _shared_counts(source: Matrix, target: Matrix, pairs: Candidates) -> Floats:
    """Return the size of the intersection of each candidate's two multisets."""
    return compare_rows(source, target, pairs, lambda first, second: first.minimum(second))


def length_ratios(task: Task, pairs: Candidates) -> Floats:
    """Return the longer over the shorter, allowing for the usual ratio."""
    source, target = (
        np.log(corpus.letter_counts[rows]) - np.log(corpus.letter_counts).mean()
        for corpus, rows in zip(task.corpora, pairs, strict=True)
    )
    return np.exp(np.abs(source - target))


def lengths(task: Task, pairs: Candidates) -> list[Floats]:
    source, target = map(np.log, token_counts(task.corpora, pairs))
    return [source, target, (source - target) ** 2, np.log(length_ratios(task, pairs))]


def overlaps(task: Task, pairs: Candidates, only: list[Bools] | None = None) -> list[Floats]:
    """The share of each side's words, or of `only` some, that have a translation on the other side."""
    columns = []
    for side, other in ((0, 1), (1, 0)):
        counts = scaled(task.counts[side], by_column=only[side]) if only else task.counts[side]
        translations = binary(task.counts[other] @ task.translation_tables[other])
        covered = compare_rows(counts, translations, seen_from(side, pairs))
        columns.append(covered / (counts.sum(axis=1)[pairs[side]] + 0.5))
    return columns


def content_words(task: Task, pairs: Candidates) -> list[Floats]:
    """The overlap of content words, and their share of each sentence."""
    source, target = (
        (task.counts[side] @ task.content_words[side] / corpus.token_counts)[pairs[side]]
        for side, corpus in enumerate(task.corpora)
    )
    return [*overlaps(task, pairs, task.content_words), source, target, np.abs(source - target)]


def shared_characters(task: Task, pairs: Candidates) -> list[Floats]:
    """The share of character n-grams, from one to four, that both sentences have, in any script."""
    columns = []
    for size in (1, 2, 3, 4):
        ngrams = HashingVectorizer(
            analyzer="char", ngram_range=(size, size), norm=None, alternate_sign=False, dtype=np.float32
        )
        source, target = (task.counts[side] @ ngrams.transform(task.corpora[side].text.words) for side in (0, 1))
        totals = source.sum(axis=1)[pairs.source] + target.sum(axis=1)[pairs.target]
        columns.append(_shared_counts(source, target, pairs) / (totals + 1))
    return columns


def numbers_and_names(task: Task, pairs: Candidates) -> list[Floats]:
    """How many numbers, and how many names, stand on both sides and how many on one."""
    source, target = task.corpora
    same_word = look_up(source.text.words, positions(target.text.words))
    copies = task.count_words(1, source.text.ids.mapped(same_word))
    columns = []
    for kind in (NUMBER, NAME):
        shared = _shared_counts(copies, scaled(task.counts[1], by_column=target.of_kind(kind)), pairs)
        totals = source.kind_counts[pairs.source, kind] + target.kind_counts[pairs.target, kind]
        columns += [np.log1p(shared), np.log1p(np.maximum(totals - 2 * shared, 0))]
    return columns


def bleu(task: Task, pairs: Candidates) -> Floats:
    """Sentence BLEU of the source's translation against the target, with 1 added to the higher orders' counts."""
    texts = [task.translation(0), task.corpora[1].text.ids]
    hypothesis_lengths = texts[0].lengths[pairs.source]
    ngrams = [text.values for text in texts]  # The number of the n-gram that starts at each token.
    log_precision = 0.0
    for added in range(_BLEU_ORDER):  # Words after the first.
        index = PairIndex()
        ngrams = [
            index.add(shorter + 1, np.roll(text.values, -added) + 1)
            for shorter, text in zip(ngrams, texts, strict=True)
        ]
        counts = []
        for ids, text in zip(ngrams, texts, strict=True):
            in_one_sentence = np.arange(len(text.values)) + added < text.offsets[text.rows + 1]
            counts.append(matrix(Ragged(ids, text.offsets).where(in_one_sentence), len(index)))
        smoothing = min(added, 1)
        matches = _shared_counts(counts[0], counts[1], pairs) + smoothing + 1e-9
        log_precision += np.log(matches / (np.maximum(hypothesis_lengths - added, 0) + smoothing)) / _BLEU_ORDER
    log_brevity_penalty = np.minimum(1 - texts[1].lengths[pairs.target] / hypothesis_lengths, 0)
    return np.exp(log_precision + log_brevity_penalty)


def _longest_runs(marked: Bools, text: Ragged) -> Floats:
    """Return each sentence's longest run of marked tokens."""
    tokens = np.arange(len(marked))
    last_unmarked = np.maximum.accumulate(np.where(marked, text.offsets[text.rows] - 1, tokens))
    return np.maximum.reduceat(tokens - last_unmarked, text.offsets[:-1])


class CandidateLinks:
    """The candidates' word links, by the seed text's model."""

    def __init__(self, task: Task, pairs: Candidates) -> None:
        self._candidate_count = len(pairs.source)
        self.texts = [corpus.text.ids.take(rows) for corpus, rows in zip(task.corpora, pairs, strict=True)]
        source, target = (
            TokenizedText([""] * self._candidate_count, corpus.text.words, text)
            for corpus, text in zip(task.corpora, self.texts, strict=True)
        )
        engine = task.model.engine
        links = link_words(engine, (source, target), task.model.stop_words, engine.threshold, None)
        self._candidates = links.cells.rows
        self._scores = links.scores
        self.tokens = []
        """For each side, each link's token in `texts`."""
        self.positions = []
        """For each side, where each link's word stands in its sentence, from 0 to 1."""
        for text, words in zip(self.texts, links.cells.values.T, strict=True):
            self.tokens.append(text.offsets[self._candidates] + words)
            self.positions.append((words + 0.5) / text.lengths[self._candidates])

    def sums(self, values: Floats | Bools) -> Floats:
        """Add up a value for each link, by candidate."""
        return np.bincount(self._candidates, values, self._candidate_count)

    def translation_strength(self, wanted_words: list[Bools]) -> list[Floats]:
        """For each side, the scores of the links of some words, over the number of those words."""
        columns = []
        for wanted, text, tokens in zip(wanted_words, self.texts, self.tokens, strict=True):
            is_wanted = wanted.take(text.values)
            columns.append(self.sums(self._scores * is_wanted[tokens]) / (text.where(is_wanted).lengths + 1))
        return columns

    def features(self) -> list[Floats]:
        """Munteanu's: the score, unlinked words, the top three fertilities, the longest linked and unlinked spans."""
        columns = [self.sums(self._scores) / (self.texts[0].lengths + self.texts[1].lengths)]
        for text, tokens in zip(self.texts, self.tokens, strict=True):
            fertilities = np.bincount(tokens, minlength=len(text.values))
            unlinked = text.where(fertilities == 0).lengths
            rising = Ragged(fertilities, text.offsets).sorted().values
            columns += [np.log1p(unlinked), unlinked / text.lengths]
            columns += [rising[np.maximum(text.offsets[1:] - rank, text.offsets[:-1])] for rank in (1, 2, 3)]
            columns += [_longest_runs(marked, text) / text.lengths for marked in (fertilities > 0, fertilities == 0)]
        return columns
