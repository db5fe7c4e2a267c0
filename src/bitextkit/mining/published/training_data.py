"""What a recipe works on: the corpora with some seed pairs hidden in them, and what the other seed text teaches.

The hidden sentences show a recipe's classifier what right and wrong candidates look like in these very corpora.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged
from bitextkit.core.errors import BitextkitError
from bitextkit.core.matching import Candidates
from bitextkit.core.sparse import Matrix, matrix
from bitextkit.lexical.evidence import Evidence
from bitextkit.mining.corpus import MARK, Corpora, Corpus, machine_translated_pairs
from bitextkit.results.bitext import Bitext
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode, look_up, positions
from bitextkit.words.model import WordModel, train_words

FEWEST_SEEDS = 100
NO_PARTNER = -1
UNKNOWN = -2
_MOST_HIDDEN = 1200
_SMALLEST_DOCUMENT = 20
_LARGEST_DOCUMENT = 1000
_MOVED_SHARE = 0.3
_MOVED_BLOCK = 4  # Sentences.
_FUNCTION_WORDS = 60
_LEAST_PROBABILITY = 0.05
_CLEAR_TRANSLATION = 0.3  # A word with a translation this probable does not also stand for itself.
_COPY_PROBABILITY = 0.5

# Which sides of a seed pair are hidden, and how often.
_BOTH_SIDES, _SOURCE_ONLY = range(2)
_FATES = [0.4, 0.4, 0.1, 0.1]  # The last two both leave only the target.


def _arrange_hidden(corpora: Corpora, count: int) -> tuple[list[Ints], Ints]:
    """Return the seed pairs that each side gets, in order, and each pair's group.

    Half of the hidden sources have no partner. Beside documents, the hidden text makes documents of its own,
    in some of which blocks have moved.
    """
    rng = np.random.default_rng(0)
    fates = rng.choice(len(_FATES), count, p=_FATES)
    document_size = len(corpora[0]) / len(np.unique(corpora[0].groups))
    if document_size <= _LARGEST_DOCUMENT or corpora[0].has_groups:
        hidden_size = int(np.clip(document_size, _SMALLEST_DOCUMENT, _LARGEST_DOCUMENT))
        first_group = max(corpus.groups[-1] for corpus in corpora) + 1
        groups = first_group + np.arange(count) // hidden_size
        block_moves = rng.random(count) * (rng.random(count) < _MOVED_SHARE)
        moves = block_moves.repeat(_MOVED_BLOCK)[:count]
    else:
        groups = np.zeros(count, np.int64)
        moves = rng.random(count)
    sources = np.flatnonzero((fates == _BOTH_SIDES) | (fates == _SOURCE_ONLY))
    targets = np.flatnonzero(fates != _SOURCE_ONLY)
    return [sources, targets[np.lexsort((moves[targets], groups[targets]))]], groups


def _extend(corpus: Corpus, texts: Sequence[str], seeds: Ints, groups: Ints) -> tuple[Corpus, Ints]:
    """Append these seed pairs' `texts`. Return the larger corpus, and each of its sentences' seed pair or -1."""
    extended = Corpus.of(
        [*corpus.sentences, *(texts[seed] for seed in seeds.tolist())],
        np.append(corpus.groups, groups[seeds]),
        translation=[*corpus.translation, *[""] * len(seeds)],
    )
    return extended, np.append(np.full(len(corpus), -1), seeds)[extended.origins]


def _hide(corpora: Corpora, hidden: Bitext) -> tuple[Corpora, Ints, list[Ints]]:
    """Return the `corpora`, `answers` and `user_rows` of a task."""
    seeds, groups = _arrange_hidden(corpora, len(hidden))
    source, source_seeds = _extend(corpora[0], hidden.sources, seeds[0], groups)
    target, target_seeds = _extend(corpora[1], hidden.targets, seeds[1], groups)
    target_of_seed = np.full(len(hidden) + 1, NO_PARTNER)
    target_of_seed[target_seeds] = np.arange(len(target))
    target_of_seed[-1] = UNKNOWN  # Where the user's sentences look.
    user_rows = [np.where(source_seeds < 0, source.origins, -1), np.where(target_seeds < 0, target.origins, -1)]
    return (source, target), target_of_seed[source_seeds], user_rows


@dataclass(frozen=True)
class Task:
    corpora: Corpora
    answers: Ints
    """For each source sentence, its partner, `NO_PARTNER` or `UNKNOWN`."""
    user_rows: Sequence[Ints]
    """For each side, a sentence's row in the user's corpus, or -1 if it was hidden there."""
    seed: Bitext
    """The seed pairs that were not hidden."""
    evidence: Evidence

    @classmethod
    def of(cls, corpora: Corpora, evidence: Evidence) -> Task:
        seed = (evidence.parallel or Bitext.from_lines([], [])).above(-np.inf)
        hidden_count = min(len(seed) // 4, _MOST_HIDDEN) if len(seed) >= FEWEST_SEEDS else 0
        visible, hidden = np.split(np.arange(len(seed)), [len(seed) - hidden_count])
        return cls(*_hide(corpora, seed.select(hidden)), seed.select(visible), evidence)

    @property
    def hidden(self) -> Bools:
        """Which source sentences come from the seed text. They stand last."""
        return self.answers != UNKNOWN

    def labels(self, pairs: Candidates) -> tuple[Bools, Bools]:
        """Return which candidates have a known answer, and which are right."""
        return self.hidden[pairs.source], self.answers[pairs.source] == pairs.target

    @cached_property
    def model(self) -> WordModel:
        pairs = [*zip(self.seed.sources, self.seed.targets, strict=True), *machine_translated_pairs(self.corpora)]
        dictionary = self.evidence.dictionary
        if self.evidence.model:
            return self.evidence.model.learn(pairs, dictionary=dictionary)
        if not pairs and not dictionary:
            raise BitextkitError(
                "This method needs something to learn from. Give it seed text with --parallel SRC TGT."
            )
        # The entries are pairs too, so that they have counts of their own.
        return train_words([*pairs, *dictionary], dictionary=dictionary)

    @cached_property
    def translation_tables(self) -> list[Matrix]:
        """For each side, p(the other side's word | word). A word that the model lacks stands for itself."""
        links, _ = self.model.counted.link_counts()
        word_ids = [positions(corpus.text.words) for corpus in self.corpora]
        linked = [look_up(self.model.counted.words[side], word_ids[side])[links[side]] for side in (0, 1)]
        in_corpora = np.minimum(*linked) >= 0
        tables = []
        for side, other in ((0, 1), (1, 0)):
            probabilities = links.counts / (np.bincount(links[side], links.counts)[links[side]] + 0.1)
            kept = in_corpora & (probabilities > _LEAST_PROBABILITY)
            copies = look_up(self.corpora[side].text.words, word_ids[other])
            copies[linked[side][kept & (probabilities > _CLEAR_TRANSLATION)]] = -1
            copied = np.flatnonzero(copies >= 0)
            rows = np.append(linked[side][kept], copied)
            columns = np.append(linked[other][kept], copies[copied])
            values = np.append(probabilities[kept], np.full(len(copied), _COPY_PROBABILITY)).astype(np.float32)
            tables.append(sparse.csr_array((values, (rows, columns)), (len(word_ids[side]), len(word_ids[other]))))
        return tables

    @cached_property
    def counts(self) -> list[Matrix]:
        """For each side, sentences by words, without marks."""
        return [self.count_words(side, corpus.text.ids) for side, corpus in enumerate(self.corpora)]

    def count_words(self, side: int, text: Ragged) -> Matrix:
        """Count the words of any text in one side's numbers, passing over marks and -1."""
        is_word = ~self.corpora[side].of_kind(MARK)
        counted = np.append(is_word, False).take(text.values)
        counts = matrix(text.where(counted), len(is_word))
        counts.sum_duplicates()
        return counts

    @cached_property
    def idf(self) -> list[Floats]:
        """For each side, each word's inverse document frequency."""

        def idf_of(counts: Matrix) -> Floats:
            sentences, words = counts.shape
            return np.log1p(sentences / (np.bincount(counts.indices, minlength=words) + 1))

        return [idf_of(counts) for counts in self.counts]

    @cached_property
    def content_words(self) -> list[Bools]:
        """For each side, which words are neither marks nor among the commonest."""
        sides = []
        for corpus in self.corpora:
            commonest_first = np.argsort(-corpus.text.frequencies, kind="stable")
            is_content = ~corpus.of_kind(MARK)
            is_content[commonest_first[: min(_FUNCTION_WORDS, len(corpus) // 10)]] = False
            sides.append(is_content)
        return sides

    def translation(self, side: int) -> Ragged:
        """Return one side in the other's words, or -1: by the user's translation if given, else word for word."""
        corpus = self.corpora[side]
        table = self.translation_tables[side]
        best_translations = np.where(np.diff(table.indptr), table.argmax(axis=1), -1)
        gloss = corpus.text.ids.mapped(best_translations)
        if not corpus.translation:
            return gloss
        text = encode(tokenize_all(corpus.translation))
        translated = text.ids.mapped(look_up(text.words, positions(self.corpora[1 - side].text.words)))
        has_translation = translated.lengths > 0
        return Ragged.join([gloss, translated]).take(np.arange(len(corpus)) + len(corpus) * has_translation)
