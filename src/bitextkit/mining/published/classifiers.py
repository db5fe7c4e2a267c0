"""From a recipe's features to log-odds, learnt from the seed pairs that were hidden in the piles."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from bitextkit.core.arrays import Bools, Floats
from bitextkit.core.errors import BitextkitError
from bitextkit.core.matching import Candidates, rivals
from bitextkit.mining.published.training_data import FEWEST_SEEDS, UNKNOWN, Task

_FEWEST_EXAMPLES = 3


class Verdicts(NamedTuple):
    pairs: Candidates
    scores: Floats
    """Probabilities, for text as parallel as the hidden text; or if there is none, the recipe's own measure."""


def check_examples(right: Bools) -> None:
    if min(right.sum(), (~right).sum()) < _FEWEST_EXAMPLES:
        raise BitextkitError(
            f"This method could not learn: it needs at least {FEWEST_SEEDS} seed pairs (--parallel SRC TGT), and often "
            "thousands. The default method needs none, and its output can be the seed."
        )


def _learnt(task: Task, pairs: Candidates, columns: Sequence[Floats], learner: Any) -> Verdicts:
    (known, right), features = task.labelled(pairs), np.stack(columns, axis=1)
    check_examples(right[known])
    fitted = make_pipeline(StandardScaler(), learner).fit(features[known], right[known])
    return Verdicts(pairs, fitted.predict_proba(features)[:, 1])


def maximum_entropy(task: Task, pairs: Candidates, columns: Sequence[Floats]) -> Verdicts:
    return _learnt(task, pairs, columns, LogisticRegression(max_iter=1000))


def svm(task: Task, pairs: Candidates, columns: Sequence[Floats]) -> Verdicts:
    return _learnt(
        task, pairs, columns, CalibratedClassifierCV(SVC(gamma=0.1 / len(columns)), cv=_FEWEST_EXAMPLES, ensemble=False)
    )


def best_of_each(pairs: Candidates, scores: Floats) -> Bools:
    return scores.astype(np.float32) >= rivals(pairs.source, scores, 1, -np.inf)[:, 0]


def by_measure(task: Task, pairs: Candidates, measure: Floats) -> Verdicts:
    """Keep each source's best candidate, and learn where the measure's threshold lies."""
    best = best_of_each(pairs, measure)
    if (task.answers == UNKNOWN).all():
        return Verdicts(pairs.take(best), measure[best])
    # Stretching weakens the penalty, whose own option is named differently from scikit-learn 1.10 on.
    learner = make_pipeline(FunctionTransformer(lambda column: 10 * column), LogisticRegression())
    return _learnt(task, pairs.take(best), [measure[best]], learner)
