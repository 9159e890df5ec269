"""The source classifier with honest logits, for methods that reason about the prior."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from da_ref._folds import out_of_fold, splits
from da_ref.shallow.calibration import Calibration, calibrate, class_scores
from da_ref.shallow.priors import em

MIN_ROWS_TO_HOLD_OUT = 4  # for each class; with fewer, the folds' models say nothing of the whole
ROUNDS = 100  # of EM; it needs more only where the votes say little, and then stays near the source


class Votes(NamedTuple):
    """What the same classifiers say about held-out source rows and about target rows.

    Attributes:
        source: Calibrated probabilities, shape (n, K).
        target: The same for the target, from each fold's model: shape (m, folds, K).
    """

    source: np.ndarray
    target: np.ndarray

    @property
    def baseline(self) -> np.ndarray:
        """The mean probabilities on the source, to be expected again if nothing has shifted."""
        return self.source.mean(axis=0)

    def said(self, probabilities: np.ndarray) -> np.ndarray:
        """One-hot predictions as if classes were equally common, so that rare ones occur."""
        return np.eye(len(self.baseline))[(probabilities / self.baseline).argmax(axis=-1)]

    def confusion(self, ys: np.ndarray) -> np.ndarray:
        """Counts of source rows: [i, j] for predicted i and true j."""
        return self.said(self.source).T @ np.eye(len(self.baseline))[ys]

    def counts(self) -> np.ndarray:
        """How many rows of the source, and of the target, are predicted as each class."""
        on_target = self.said(self.target).mean(axis=1)
        return np.array([self.said(self.source).sum(axis=0), on_target.sum(axis=0)])

    def likeliest_prior(self) -> np.ndarray:
        """The target's class frequencies by EM."""
        return em(self.target.reshape(-1, len(self.baseline)), self.baseline, max_iter=ROUNDS)

    @property
    def chance(self) -> float:
        """The largest singular value that guessing would give P(predicted | true), up to 1/2."""
        rows, classes = self.source.shape
        return min(2 * np.sqrt(classes / rows), 0.5)


class SourceModel:
    """A classifier trained on the source, with its scores calibrated on held-out rows.

    Args:
        new_estimator: Returns an untrained classifier. It needs no probabilities or weights.
        Zs: Source rows.
        ys: Their labels, 0 to K - 1.
        sample: The sorted numbers of the rows to hold out.
        rng: Deals the folds.
        cv: The number of folds.

    Attributes:
        estimator: The classifier, trained on every row.
        held_out: The calibrated out-of-fold logits of the rows in `sample`.
        prior: The class frequencies that the logits assume.
    """

    def __init__(
        self,
        new_estimator: Callable[[], Any],
        Zs: np.ndarray,
        ys: np.ndarray,
        sample: np.ndarray,
        rng: np.random.Generator,
        cv: int = 3,
    ) -> None:
        self.estimator = new_estimator().fit(Zs, ys)
        y, folds = ys[sample], _folds(ys, sample, cv, rng)
        self.prior = np.bincount(y) / len(y)
        if len(y) < MIN_ROWS_TO_HOLD_OUT * len(self.prior):
            scores, self.fold_models = class_scores(self.estimator, Zs[sample]), [self.estimator]
        else:
            scores, self.fold_models = out_of_fold(
                lambda X, y: new_estimator().fit(X, y), class_scores, Zs, ys, folds
            )
        self.calibration = simplest_calibration(scores, y)
        self.held_out = self.calibration(scores)

    def logits(self, Z: np.ndarray) -> np.ndarray:
        """Calibrated logits of rows in the source's space."""
        return self.calibration(class_scores(self.estimator, Z))

    def votes(self, Zt: np.ndarray) -> Votes:
        """The folds' probabilities for their held-out rows, and for these target rows.

        The full classifier has seen more rows, so it votes differently even with no shift.
        """
        scores = np.stack([class_scores(model, Zt) for model in self.fold_models], axis=1)
        return Votes(softmax(self.held_out, axis=-1), softmax(self.calibration(scores), axis=-1))


def _folds(
    ys: np.ndarray, sample: np.ndarray, cv: int, rng: np.random.Generator
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Folds of the sample; or one, trained on the other rows, if that is nearer the full model."""
    rest = np.setdiff1d(np.arange(len(ys)), sample)
    if len(rest) >= len(sample) and np.isin(ys[sample], ys[rest]).all():
        return [(rest, sample)]
    return [(sample[train], sample[test]) for train, test in splits(ys[sample], cv, rng)]


def simplest_calibration(scores: np.ndarray, y: np.ndarray) -> Calibration:
    """A temperature; and biases, which travel badly, only if they earn their place by BIC."""
    n, classes = scores.shape
    plain, biased = calibrate(scores, y, bias=0), calibrate(scores, y)
    gain = log_softmax(biased(scores), axis=1) - log_softmax(plain(scores), axis=1)
    return biased if gain[np.arange(n), y].sum() > (classes - 1) * np.log(n) / 2 else plain
