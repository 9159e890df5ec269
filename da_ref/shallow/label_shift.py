"""Label shift: each class looks the same in both domains, but is more or less common."""

from typing import Any

import numpy as np

from da_ref._folds import generator
from da_ref.shallow.appearance import appearance_test, count_copies
from da_ref.shallow.base import Adapter
from da_ref.shallow.calibration import class_scores
from da_ref.shallow.evidence import LEVEL
from da_ref.shallow.priors import bbse, smoothed
from da_ref.shallow.sampling import subsample, target_sample
from da_ref.shallow.source_model import SourceModel
from da_ref.shallow.wrapped import zscore_for


class LabelShift(Adapter):
    """Estimate the target's class frequencies and shift the classifier's logits to match.

    This assumes that each class looks the same in both domains. A change of appearance would be
    misread as a change of frequencies, and the correction would add to the damage. So it runs
    the first test of `diagnose`, and leaves the classifier alone if appearance has shifted.
    Classes that the classifier cannot tell apart keep the source's proportions.

    Args:
        estimator: Any scikit-learn classifier or pipeline. It need not give probabilities:
            its scores are calibrated on held-out source rows.
        method: "em" for maximum likelihood, or "bbse" to invert the confusion matrix.
        cv: The number of source folds that give the held-out scores.
        guard: With False, apply the estimate without any check, as the papers do.
        preprocess: A transformer, fitted on the source and applied to both domains first.
        random_state: Seeds the folds, and any part of `estimator` that has no seed of its own.

    Attributes:
        source_prior_: The source's class frequencies, in the order of `classes_`.
        target_prior_: The estimate of the target's; in doubt, the source's.
        doubt_: Why the classifier was left alone, or None.
        calibration_: The map from the classifier's scores to calibrated source logits.
    """

    _min_rows = 1
    guard = True

    def __init__(
        self,
        estimator: Any = None,
        *,
        method: str = "em",
        cv: int = 3,
        guard: bool = True,
        preprocess: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(estimator, preprocess=preprocess, random_state=random_state)
        self.method = method
        self.cv = cv
        self.guard = guard

    def _fit(self, Xs: np.ndarray, ys: np.ndarray, Xt: np.ndarray) -> None:
        if self.method not in ("bbse", "em"):
            raise ValueError(f"method must be 'bbse' or 'em', not {self.method!r}.")
        rng, self.source_zscore_ = generator(self.random_state), zscore_for(self._template(), Xs)
        Zs = self.source_zscore_(Xs)
        model = SourceModel(self._new_estimator, Zs, ys, np.arange(len(ys)), rng, self.cv)
        self.estimator_, self.calibration_ = model.estimator, model.calibration
        self.source_prior_ = self.target_prior_ = model.prior

        self.doubt_ = None
        if self.guard and self._looks_different(Xs, ys, Xt, rng):
            self.doubt_ = "the classes look different in the target"
            return
        votes = model.votes(self.source_zscore_(Xt))
        confusion = votes.confusion(ys)
        if self.method == "bbse":
            estimate = bbse(confusion, votes.counts()[1], votes.chance)
        else:
            estimate = votes.likeliest_prior()
            if self.guard:  # keep only the part of the change that the confusion matrix can see
                estimate = bbse(confusion, confusion @ (estimate / model.prior), votes.chance)
        self.target_prior_ = smoothed(estimate, len(Xt), model.prior)

    def _looks_different(
        self, Xs: np.ndarray, ys: np.ndarray, Xt: np.ndarray, rng: np.random.Generator
    ) -> bool:
        sample = subsample(ys, rng)
        Zs, Zt = self.source_zscore_(Xs[sample]), target_sample(Xt, self.source_zscore_, rng)
        return appearance_test(Zs, ys[sample], Zt, count_copies(Zs, Zt), rng) <= LEVEL

    def _logits(self, X: np.ndarray) -> np.ndarray:
        logits = self.calibration_(class_scores(self.estimator_, self.source_zscore_(X)))
        return logits + np.log(self.target_prior_ / self.source_prior_)
