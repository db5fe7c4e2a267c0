"""From a recipe's features to probabilities, learnt from the seed pairs that were hidden in the corpora."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from bitextkit.core.arrays import Bools, Floats
from bitextkit.core.errors import BitextkitError
from bitextkit.core.matching import Candidates
from bitextkit.mining.corpus import ScoredCandidates, best_runner_up
from bitextkit.mining.published.training_data import FEWEST_SEEDS, Task

_FEWEST_EXAMPLES = 3


def check_examples(is_right: Bools) -> None:
    if min(is_right.sum(), (~is_right).sum()) < _FEWEST_EXAMPLES:
        raise BitextkitError(
            f"This method could not learn: it needs at least {FEWEST_SEEDS} seed pairs (--parallel SRC TGT), and often "
            "thousands. The default method needs none, and its output can be the seed."
        )


def _fit_and_score(task: Task, pairs: Candidates, columns: Sequence[Floats], classifier: Any) -> ScoredCandidates:
    is_labelled, is_right = task.labels(pairs)
    check_examples(is_right[is_labelled])
    features = np.stack(columns, axis=1)
    fitted = make_pipeline(StandardScaler(), classifier).fit(features[is_labelled], is_right[is_labelled])
    _, probabilities = fitted.predict_proba(features).T
    return ScoredCandidates(pairs, probabilities)


def maximum_entropy(task: Task, pairs: Candidates, columns: Sequence[Floats]) -> ScoredCandidates:
    return _fit_and_score(task, pairs, columns, LogisticRegression(max_iter=1000))


def svm(task: Task, pairs: Candidates, columns: Sequence[Floats]) -> ScoredCandidates:
    calibrated = CalibratedClassifierCV(SVC(gamma=0.1 / len(columns)), cv=_FEWEST_EXAMPLES, ensemble=False)
    return _fit_and_score(task, pairs, columns, calibrated)


def by_measure(task: Task, pairs: Candidates, measure: Floats) -> ScoredCandidates:
    """Keep each source's best candidate, and learn where the measure's threshold lies."""
    is_best = measure.astype(np.float32) >= best_runner_up(pairs.source, measure)
    best = ScoredCandidates(pairs, measure).take(is_best)
    if not task.hidden.any():
        return best
    # Stretching weakens the penalty, whose option is named differently from scikit-learn 1.10 on.
    classifier = make_pipeline(FunctionTransformer(lambda column: 10 * column), LogisticRegression())
    return _fit_and_score(task, best.pairs, [best.scores], classifier)
