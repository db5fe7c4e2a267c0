"""How much of the text an alignment keeps. It needs no gold data."""

from collections.abc import Sequence

from bitextkit.evaluation.scores import Scores
from bitextkit.results.bitext import Bitext
from bitextkit.text.tokens import tokenize_all


def _tokens(sentences: Sequence[str]) -> int:
    return len(tokenize_all(sentences).ids.values)


def evaluate_coverage(bitext: Bitext) -> Scores:
    """Count the two-sided beads, and each side's tokens in them against those of the whole documents.

    A bitext that was read from a file does not know its documents; its one-sided rows stand for the rest.
    """
    kept, figures = bitext.select(bitext.two_sided), {}
    for side, (name, rows, kept_rows) in enumerate(
        [("source", bitext.sources, kept.sources), ("target", bitext.targets, kept.targets)]
    ):
        everything = [sentence for pair in bitext.documents for sentence in pair[side].sentences] or rows
        total, tokens = _tokens(everything), _tokens(kept_rows)
        figures[name] = {"tokens": total, "tokens_kept": tokens, "share_kept": tokens / max(total, 1)}
    return Scores({"units": len(kept), **figures})
