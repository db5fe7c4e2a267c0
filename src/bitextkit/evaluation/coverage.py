"""How much of the text an alignment keeps. It needs no gold data."""

from collections.abc import Sequence

from bitextkit.evaluation.scores import Scores
from bitextkit.results.bitext import Bitext
from bitextkit.text.tokens import tokenize_all


def _count_tokens(sentences: Sequence[str]) -> int:
    return len(tokenize_all(sentences).ids.values)


def _side_coverage(everything: Sequence[str], kept: Sequence[str]) -> dict[str, float]:
    tokens = _count_tokens(everything)
    tokens_kept = _count_tokens(kept)
    return {"tokens": tokens, "tokens_kept": tokens_kept, "share_kept": tokens_kept / max(tokens, 1)}


def evaluate_coverage(bitext: Bitext) -> Scores:
    """Count the two-sided beads, and each side's tokens in them against those of the whole documents.

    A bitext that was read from a file does not know its documents; its one-sided rows stand for the rest.
    """
    kept = bitext.select(bitext.two_sided)
    sources = [sentence for pair in bitext.documents for sentence in pair.source.sentences]
    targets = [sentence for pair in bitext.documents for sentence in pair.target.sentences]
    source = _side_coverage(sources or bitext.sources, kept.sources)
    target = _side_coverage(targets or bitext.targets, kept.targets)
    return Scores({"units": len(kept), "source": source, "target": target})
