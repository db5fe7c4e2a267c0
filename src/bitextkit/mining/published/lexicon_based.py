"""The recipes that rest on a word lexicon. All retrieve their candidates, where the papers may try all pairs."""

import numpy as np
from scipy import sparse

from bitextkit.core.arrays import Floats, Ragged
from bitextkit.core.matching import Candidates, runners_up_of
from bitextkit.core.sparse import Matrix, matrix, scaled
from bitextkit.mining.corpus import MARK, NAME, NUMBER, STEM, ScoredCandidates
from bitextkit.mining.methods import Munteanu, Survey
from bitextkit.mining.published import features
from bitextkit.mining.published.classifiers import by_measure, maximum_entropy
from bitextkit.mining.published.retrieval import binary, compare_rows, retrieve_by_lexicon, seen_from
from bitextkit.mining.published.training_data import Task
from bitextkit.text.vocabulary import look_up, positions

_LARGEST_LENGTH_RATIO = 2.0
_STACC_TRANSLATIONS = 4
_STACC_ALPHA = 250  # How steeply a word's weight falls with its frequency.
_SENTENCE_EDGE = 0.15


def overlap_filter(task: Task, method: Munteanu) -> Candidates:
    pairs = retrieve_by_lexicon(task, method.candidates)
    similar_length = features.length_ratios(task, pairs) <= _LARGEST_LENGTH_RATIO
    enough_overlap = np.minimum(*features.overlaps(task, pairs)) >= method.least_overlap
    return pairs.take(similar_length & enough_overlap)


def munteanu_features(task: Task, pairs: Candidates) -> list[Floats]:
    return [
        *features.lengths(task, pairs),
        *features.overlaps(task, pairs),
        *features.content_words(task, pairs),
        *features.shared_characters(task, pairs),
        *features.CandidateLinks(task, pairs).features(),
    ]


def munteanu(task: Task, method: Munteanu) -> ScoredCandidates:
    """Munteanu and Marcu 2005, with the features of Chu, Nakazawa and Kurohashi 2014.

    The filter asks for a quarter of the words, not half. Links come from our word engine, not from five IBM 1
    alignments. Shared characters are any script's, and content words are all but the commonest.
    """
    pairs = overlap_filter(task, method)
    return maximum_entropy(task, pairs, munteanu_features(task, pairs))


def _translation_sets(task: Task, side: int) -> Matrix:
    """Sentences by the other side's words: each word's best few translations, and names and numbers as they are."""
    corpus, other = task.corpora[side], task.corpora[1 - side]
    table = task.translation_tables[side].tocoo()
    among_best = table.data >= runners_up_of(table.row, table.data, _STACC_TRANSLATIONS, 0).min(axis=1)
    best = sparse.csr_array((table.data[among_best], (table.row[among_best], table.col[among_best])), table.shape)
    copies = np.where(corpus.of_kind(NAME, NUMBER), look_up(corpus.text.words, positions(other.text.words)), -1)
    return task.counts[side] @ best + task.count_words(1 - side, corpus.text.ids.mapped(copies))


def _weighted_jaccard(task: Task, pairs: Candidates, side: int) -> Floats:
    """Compare the translations of this side's sentence with the other sentence's words, by their stems."""
    other = task.corpora[1 - side]
    stem_of_word = Ragged(other.terms_of_word[:, STEM], np.arange(len(other.text.words) + 1))
    to_stems = matrix(stem_of_word, other.term_count)
    weights = np.exp(-np.sqrt(_STACC_ALPHA * (other.text.frequencies @ to_stems) / len(other.text.ids.values)))
    translated = binary(_translation_sets(task, side) @ to_stems)
    written = binary(task.counts[1 - side] @ to_stems)
    intersection = compare_rows(scaled(translated, by_column=weights), written, seen_from(side, pairs))
    union = (translated @ weights)[pairs[side]] + (written @ weights)[pairs[1 - side]] - intersection
    return intersection / (union + 1e-9)


def stacc(task: Task, method: Survey) -> ScoredCandidates:
    """Weighted STACC. Words match by their first four letters, in place of any long enough common prefix."""
    pairs = retrieve_by_lexicon(task, method.candidates)
    return by_measure(task, pairs, (_weighted_jaccard(task, pairs, 0) + _weighted_jaccard(task, pairs, 1)) / 2)


def lexacc(task: Task, method: Survey) -> ScoredCandidates:
    """LEXACC: the strength of content and of function words, obliqueness, linked ends and the same last mark.

    Links come from our word engine, not from competitive linking. Obliqueness is nearness to the diagonal.
    """
    pairs = retrieve_by_lexicon(task, method.candidates)
    pairs = pairs.take(features.length_ratios(task, pairs) <= _LARGEST_LENGTH_RATIO)
    links = features.CandidateLinks(task, pairs)
    function_words = [~task.content_words[side] & ~task.corpora[side].of_kind(MARK) for side in (0, 1)]
    linked_source_words = links.texts[0].values[links.tokens[0]]
    is_content = task.content_words[0][linked_source_words]
    off_diagonal = np.abs(links.positions[0] - links.positions[1])
    starts_linked = links.sums(is_content & (np.maximum(*links.positions) < _SENTENCE_EDGE)) > 0
    ends_linked = links.sums(is_content & (np.minimum(*links.positions) > 1 - _SENTENCE_EDGE)) > 0
    obliqueness = links.sums(is_content * (1 - 3 * off_diagonal)) / (links.sums(is_content) + 3)
    same_mark = task.corpora[0].final_marks[pairs.source] == task.corpora[1].final_marks[pairs.target]
    strengths = [*links.translation_strength(task.content_words), *links.translation_strength(function_words)]
    return maximum_entropy(task, pairs, [*strengths, obliqueness, starts_linked & ends_linked, same_mark])
