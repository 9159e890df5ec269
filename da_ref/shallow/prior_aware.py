"""Alignment that does not mistake a change of class frequencies for a change of appearance."""

from typing import Any

import numpy as np

from da_ref._folds import generator
from da_ref.shallow.assumption import correlation_match
from da_ref.shallow.base import Adapter
from da_ref.shallow.evidence import examine
from da_ref.shallow.mixture import Mixture
from da_ref.shallow.moments import Affine, ClassMoments, match_by_prior
from da_ref.shallow.sampling import subsample, target_sample
from da_ref.shallow.scaling import ZScore
from da_ref.shallow.source_model import SourceModel


class PriorAwareAlignment(Adapter):
    """Estimate the target's prior and its change of appearance together.

    Standardising gives the target the source's moments, which is wrong when its classes are
    mixed differently. This gives it the moments that the source would have under the target's
    prior, and adds log(target prior / source prior) to the logits. The prior is a fixed point:
    align under a guess, estimate the prior of the aligned rows, and repeat.

    It assumes that one shift and one positive scale for each feature, the same for all classes,
    turn the source's classes into the target's. This is a case of generalised target shift
    (Zhang et al., 2013). It runs the checks of `diagnose` first: it aligns only if appearance
    has shifted, and leaves the classifier alone if the prior cannot be told.

    Args:
        estimator: Any scikit-learn classifier or pipeline; it needs neither probabilities nor
            sample weights. The default is logistic regression.
        guard: With False, align and correct without any check. Where the assumption fails,
            the estimate then collapses onto a few classes and does far worse than no adaptation.
        preprocess: A transformer, fitted on the source and applied to both domains first.
        random_state: Seeds the folds, and any part of `estimator` that has no seed of its own.

    Attributes:
        source_prior_: The source's class frequencies, in the order of `classes_`.
        target_prior_: The frequencies assumed in the target: the source's, unless others were
            found.
        doubt_: Why the classifier was left alone, or None.
        correlation_match_: The cosine between the domains' correlations, which a shift and a
            scale leave at 1. A high value is needed, but is not enough: read `doubt_`.
    """

    _moves_values = True
    guard = True

    def __init__(
        self,
        estimator: Any = None,
        *,
        guard: bool = True,
        preprocess: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(estimator, preprocess=preprocess, random_state=random_state)
        self.guard = guard

    def _fit(self, Xs: np.ndarray, ys: np.ndarray, Xt: np.ndarray) -> None:
        rng = generator(self.random_state)
        self.source_zscore_, Zs = ZScore.fit_transform(Xs)
        sample, Zt = subsample(ys, rng), target_sample(Xt, self.source_zscore_, rng)
        self.model_ = SourceModel(self._new_estimator, Zs, ys, sample, rng)
        self.estimator_, self.source_prior_ = self.model_.estimator, self.model_.prior
        moments = ClassMoments.of(Zs, ys, len(self.classes_))
        Zs, ys = Zs[sample], ys[sample]

        if self.guard:
            found = examine(self.model_, Zs, ys, Zt, rng)
            self.target_prior_ = self.source_prior_ if found.verdict == "none" else found.prior
            self.doubt_, align = found.doubt, found.verdict in ("appearance", "both")
        else:
            self.target_prior_, self.doubt_, align = Mixture(Zs, ys, Zt).solve(), None, True
        self.correlation_match_ = correlation_match(Zs, ys, Zt, self.target_prior_)
        self.map_ = Affine(np.ones(Zt.shape[1]), np.zeros(Zt.shape[1]))
        if align and self.doubt_ is None:
            self.map_ = match_by_prior(moments, self.target_prior_, Zt)

    def _logits(self, X: np.ndarray) -> np.ndarray:
        logits = self.model_.logits(self.map_(self.source_zscore_(X)))
        return logits + np.log(self.target_prior_ / self.source_prior_)
