"""One language's text to mine, as arrays; and what all methods ask of candidates between two such texts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged, offsets_of, ranges
from bitextkit.core.matching import Candidates, one_to_one, runners_up_of
from bitextkit.lexical.bags import TermBags
from bitextkit.lexical.names import CountedWords, find_namesakes, with_names
from bitextkit.lexical.sounds import is_unspaced, main_script
from bitextkit.results.tokens import TokenizedText
from bitextkit.sentences.inputs.side import ending
from bitextkit.text.normalize import is_word, stems, without_accents
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import EncodedText, encode, look_up, number, number_rows, positions
from bitextkit.text.whitespace import number_runs
from bitextkit.words.auto.training_hashes import word_hashes
from bitextkit.words.counts import WordPairs

VIEWS = 4
STEM, ENDING, WORD, SPELLING = range(VIEWS)
"""Each word has a term in each view. The last is for what it is spelt like, and is never learnt."""
LEARNT_VIEWS = SPELLING
KINDS = 4
PLAIN, NAME, NUMBER, MARK = range(KINDS)
_AFFIX_LETTERS = 4
_JOINERS = re.compile("[-'.:_]")
_NOT_DIGIT = re.compile(r"\D")
# Myanmar's zero is left alone, as it is often typed for the letter wa.
_SCRIPT_CHANGE = re.compile("(?<=[0-9A-Za-z၁-၉])(?=[က-ဪ])|(?<=[၀-၉]၀)(?=[က-ဪ])|(?<=[က-ဿ])(?=[0-9A-Za-z၁-၉])")


def bare_form(word: str) -> str:
    """Return a word without accents, and without what a hyphen or an apostrophe joins to it."""
    bare = without_accents(word)
    if bare.isalnum():
        return bare
    if bare[0].isdecimal():
        return _NOT_DIGIT.sub("", bare)
    return max(_JOINERS.split(bare), key=len) or bare


def _term_names(words: Sequence[str]) -> list[str]:
    """Return the names of each word's terms, one word after the other."""
    bare = list(map(bare_form, words))
    backwards = [word[::-1] for word in bare]
    endings = [stem[::-1] for stem in stems(backwards, _AFFIX_LETTERS)]
    names = [""] * (VIEWS * len(words))
    for view, keys in {STEM: stems(bare, _AFFIX_LETTERS), ENDING: endings, WORD: words, SPELLING: words}.items():
        names[view::VIEWS] = [f"{view}{key}" for key in keys]
    return names


class _Terms(NamedTuple):
    names: Sequence[str]
    of_word: Ints
    """Words by views."""

    @classmethod
    def of(cls, words: Sequence[str]) -> _Terms:
        term_ids: dict[str, int] = {}
        terms = number(_term_names(words), term_ids)
        return cls(list(term_ids), terms.reshape(-1, VIEWS))


def _parted_by_script(tokens: TokenizedText) -> TokenizedText:
    """Part names and numbers from the Myanmar particles that are written on to them."""
    if not any(_SCRIPT_CHANGE.search(form) for form in tokens.forms if not form.isascii()):
        return tokens
    forms, parts_of_form = number_rows(list(map(_SCRIPT_CHANGE.split, tokens.forms)))
    return TokenizedText(tokens.sentences, forms, tokens.ids.expanded(parts_of_form))


def _follows_blank(sentences: Sequence[str]) -> Bools:
    """Return, for each token, whether it opens its sentence or has a blank before it."""
    runs, run_ids = number_runs(sentences)
    token_counts = _parted_by_script(tokenize_all(runs)).ids.lengths.take(run_ids.values)
    return ranges(np.zeros_like(token_counts), token_counts) == 0


def _word_kinds(tokens: TokenizedText, text: EncodedText) -> Ints:
    """A name mostly has a capital where it is not a sentence's first word."""
    is_inner = np.ones(len(text.ids.values) + 1, bool)
    is_inner[text.ids.offsets] = False
    has_capital = np.array([form[0].isupper() for form in tokens.forms], bool).take(tokens.ids.values)
    votes = np.bincount(text.ids.values, (2 * has_capital - 1) * is_inner[:-1], len(text.words))
    kinds = np.where(votes > 0, NAME, PLAIN).astype(np.uint8)
    kinds[[n for n, word in enumerate(text.words) if word[0].isdigit()]] = NUMBER
    kinds[[n for n, word in enumerate(text.words) if not is_word(word)]] = MARK
    return kinds


def _sentence_hashes(text: EncodedText, kinds: Ints) -> Ints:
    words = text.ids.where(kinds.take(text.ids.values) != MARK)
    places = (np.arange(len(words.values)) - words.offsets[words.rows]).astype(np.uint64)
    mixed = word_hashes(text.words).astype(np.uint64).take(words.values) + places + np.uint64(1)
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    running_sums = np.append(np.uint64(0), np.cumsum(mixed))
    return np.diff(running_sums[words.offsets]).view(np.int64)


def within(values: Ints, rising: Ints, reach: int) -> Ints:
    """Return rows of start and stop: the part of `rising` that lies within `reach` of each value."""
    starts = rising.searchsorted(values - reach, "left")
    stops = rising.searchsorted(values + reach, "right")
    return np.stack([starts, stops], axis=1)


@dataclass(frozen=True)
class Corpus:
    """Sentences that have words, in the order of their groups. A group is a pair of documents, or a day."""

    sentences: Sequence[str]
    origins: Ints
    """Each one's position among the sentences that were given."""
    groups: Ints
    reach: int
    """Two sentences can be paired if their groups differ by at most this."""
    text: EncodedText
    terms: _Terms
    kinds: Ints
    """For each word, whether it is `PLAIN`, a `NAME`, a `NUMBER` or a `MARK`."""
    vectors: Floats
    """A unit vector for each sentence; they have no columns if there is no encoder."""
    translation: Sequence[str]
    """A machine translation of each sentence, or nothing."""
    device: str = "cpu"
    """Where the vectors were made, and so where they can be searched."""

    @classmethod
    def of(
        cls, sentences: Sequence[str], groups: Ints | None = None, reach: int = 0, translation: Sequence[str] = ()
    ) -> Corpus:
        """Those are left out that have no words, or the same as an earlier one of their group."""
        if groups is None:
            groups = np.zeros(len(sentences), np.int64)
        tokens = _parted_by_script(tokenize_all(sentences))
        text = encode(tokens)
        kinds = _word_kinds(tokens, text)
        hashes = _sentence_hashes(text, kinds)
        _, firsts = np.unique(hashes + groups, return_index=True)
        kept = np.sort(firsts[hashes[firsts] != 0])
        return cls(
            sentences=[sentences[n] for n in kept.tolist()],
            origins=kept,
            groups=groups[kept],
            reach=reach,
            text=EncodedText(text.words, text.ids.take(kept)),
            terms=_Terms.of(text.words),
            kinds=kinds,
            vectors=np.empty((len(kept), 0), np.float32),
            translation=[translation[n] for n in kept.tolist()] if any(translation) else [],
        )

    def __len__(self) -> int:
        return len(self.sentences)

    def with_vectors(self, vectors: Floats, device: str = "cpu") -> Corpus:
        return replace(self, vectors=vectors, device=device)

    def take(self, rows: Ints) -> Corpus:
        """Return some of the sentences, in order. Words and terms keep their numbers."""
        return replace(
            self,
            sentences=[self.sentences[row] for row in rows.tolist()],
            origins=self.origins[rows],
            groups=self.groups[rows],
            text=EncodedText(self.text.words, self.text.ids.take(rows)),
            vectors=self.vectors[rows],
            translation=[self.translation[row] for row in rows.tolist()] if self.translation else [],
        )

    def with_names_of(self, other: Corpus) -> Corpus:
        """Write in the names of `other` that this corpus spells by their sound, if its words are cut by guesswork.

        The pieces of such a name are common syllables, so as cognates they would say little in a large corpus.
        """
        script = main_script(self.text.words)
        if not is_unspaced(script) or script == main_script(other.text.words) or not other.of_kind(NAME).any():
            return self
        names = CountedWords(other.text.words, other.text.frequencies * other.of_kind(NAME))
        namesakes = find_namesakes(self.text, names, len(self) / len(other), _follows_blank(self.sentences))
        text = with_names(self.text, namesakes, other.text.words)
        kinds = np.pad(self.kinds, (0, len(text.words) - len(self.kinds)), constant_values=NAME)
        return replace(self, text=text, terms=_Terms.of(text.words), kinds=kinds)

    @property
    def has_groups(self) -> bool:
        return bool(self.groups[-1])

    @cached_property
    def bags(self) -> TermBags:
        of_word = Ragged(self.terms_of_word.ravel(), VIEWS * np.arange(len(self.text.words) + 1))
        of_token = self.terms_of_word.take(self.text.ids.values, axis=0)
        return TermBags(
            self.text.words, self.terms.names, of_word, Ragged(of_token.ravel(), VIEWS * self.text.ids.offsets)
        )

    @property
    def term_count(self) -> int:
        return len(self.terms.names)

    @property
    def terms_of_word(self) -> Ints:
        """Words by views."""
        return self.terms.of_word

    def sum_by_term(self, words: Ints, amounts: Floats) -> Floats:
        """Add an amount for each of the words to its terms in the views that are learnt."""
        terms = self.terms_of_word[words, :LEARNT_VIEWS].ravel()
        return np.bincount(terms, amounts.repeat(LEARNT_VIEWS), self.term_count)

    @property
    def token_counts(self) -> Ints:
        return self.text.ids.lengths

    @cached_property
    def letter_counts(self) -> Floats:
        """Plus one, so that each has a logarithm."""
        word_lengths = np.array(list(map(len, self.text.words)), np.int32)
        letters_before = offsets_of(word_lengths.take(self.text.ids.values))
        return np.diff(letters_before[self.text.ids.offsets]) + 1.0

    @cached_property
    def kind_counts(self) -> Floats:
        """Sentences by kinds of word."""
        cells = KINDS * self.text.ids.rows + self.kinds.take(self.text.ids.values)
        return np.bincount(cells, minlength=KINDS * len(self)).reshape(-1, KINDS).astype(np.float32)

    @cached_property
    def final_marks(self) -> Ints:
        """Twice the kind of each sentence's last mark, plus 1 if a quotation closes after it."""
        return np.array([ending(sentence.strip()) for sentence in self.sentences], np.int32)

    @cached_property
    def hashes(self) -> Ints:
        """A hash of each sentence's words, without marks or case, that is the same in any corpus."""
        return _sentence_hashes(self.text, self.kinds)

    def of_kind(self, *kinds: int) -> Bools:
        return np.isin(self.kinds, kinds)

    def allowed_in(self, other: Corpus) -> Ints:
        """Return rows of start and stop: the sentences of `other` that each may be paired with."""
        return within(self.groups, other.groups, self.reach)


Corpora = tuple[Corpus, Corpus]


def with_shared_names(corpora: Corpora) -> Corpora:
    source, target = corpora
    return source.with_names_of(target), target.with_names_of(source)


def learnt_terms(words: Sequence[str], bags: TermBags) -> Ragged:
    """Return any words' terms in the views that are learnt, in the numbers of `bags` or as -1."""
    terms = look_up(_term_names(words), positions(bags.terms)).reshape(-1, VIEWS)
    return Ragged(terms[:, :LEARNT_VIEWS].ravel(), LEARNT_VIEWS * np.arange(len(words) + 1))


def as_term_pairs(corpora: Corpora, pairs: WordPairs) -> WordPairs:
    """Turn each word pair into a pair of terms for each view that is learnt."""
    source, target = (corpora[side].terms_of_word[pairs[side], :LEARNT_VIEWS].ravel() for side in (0, 1))
    return WordPairs(source, target, pairs.counts.repeat(LEARNT_VIEWS))


def machine_translated_pairs(corpora: Corpora) -> list[tuple[str, str]]:
    """Return both sides' sentences with their machine translations, as pairs of source and target."""
    source, target = corpora
    forward = zip(source.sentences, source.translation, strict=False)
    backward = zip(target.translation, target.sentences, strict=False)
    return [pair for pair in (*forward, *backward) if all(map(str.strip, pair))]


class ScoredCandidates(NamedTuple):
    pairs: Candidates
    scores: Floats

    def take(self, chosen: Ints | Bools) -> ScoredCandidates:
        return ScoredCandidates(self.pairs.take(chosen), self.scores[chosen])

    def joined(self, other: ScoredCandidates) -> ScoredCandidates:
        return ScoredCandidates(Candidates(*np.hstack([self.pairs, other.pairs])), np.append(self.scores, other.scores))

    def one_to_one(self) -> ScoredCandidates:
        """Return pairs that use each sentence once, the best first."""
        return self.take(one_to_one(self.pairs, self.scores))


def token_counts(corpora: Corpora, pairs: Candidates) -> tuple[Ints, Ints]:
    return corpora[0].token_counts[pairs.source], corpora[1].token_counts[pairs.target]


def are_copies(corpora: Corpora, pairs: Candidates) -> Bools:
    return corpora[0].hashes[pairs.source] == corpora[1].hashes[pairs.target]


def best_runner_up(sentences: Ints, scores: Floats, floor: float = -np.inf) -> Floats:
    """Return, for each candidate, the highest score among its sentence's other candidates, or `floor`."""
    return runners_up_of(sentences, scores, 1, floor).ravel()
