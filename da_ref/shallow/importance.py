"""Covariate shift: train on the source rows that look most like the target."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from da_ref._folds import generator
from da_ref.shallow.base import Adapter
from da_ref.shallow.density_ratio import importance_weights
from da_ref.shallow.wrapped import zscore_for


class ImportanceWeighting(Adapter):
    """Weight each source row's loss by p_T(x) / p_S(x) (Shimodaira, 2000).

    This helps when the source covers the target and the classifier is too simple to fit all of
    the source at once. It cannot reach a target that lies outside the source: see `overlap_`.

    Args:
        estimator: Any scikit-learn classifier or regressor. One that takes no `sample_weight`
            is trained on rows redrawn in proportion to their weights.
        domain_classifier: Any unweighted classifier with `predict_proba`, to tell the domains
            apart. The default follows changes of the mean and of each feature's spread.
        min_effective_size: The weights are flattened until they are worth this many rows. The
            default is 20 per feature, or half of the source if that is less; 0 never flattens.
        cv: The number of folds for the domain classifier.
        preprocess: A transformer that is fitted on the source and applied to both domains first.
        random_state: Seeds the folds, and any part of `estimator` that has no seed of its own.

    Attributes:
        weights_: One weight per source row, with mean 1.
        effective_sample_size_: How many unweighted rows they are worth.
        overlap_: The share of probability that the domains have in common, from 0 to 1.
    """

    _takes_regressor = _reads_source = True

    def __init__(
        self,
        estimator: Any = None,
        *,
        domain_classifier: Any = None,
        min_effective_size: float | None = None,
        cv: int = 5,
        preprocess: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(estimator, preprocess=preprocess, random_state=random_state)
        self.domain_classifier = domain_classifier
        self.min_effective_size = min_effective_size
        self.cv = cv

    def _fit(self, Xs: np.ndarray, ys: np.ndarray, Xt: np.ndarray) -> None:
        self.weights_, self.effective_sample_size_, self.overlap_, _ = importance_weights(
            Xs,
            Xt,
            domain_classifier=self.domain_classifier,
            min_effective_size=self.min_effective_size,
            cv=self.cv,
            random_state=self.random_state,
        )
        self.source_zscore_ = zscore_for(self._template(), Xs)
        Zs, estimator = self.source_zscore_(Xs), self._new_estimator()
        if keyword := _weight_keyword(estimator):
            with config_context(enable_metadata_routing=False):
                self.estimator_ = estimator.fit(Zs, ys, **{keyword: self.weights_})
        else:
            classes = np.zeros(len(ys), int) if is_regressor(self) else ys
            rows = _resample(self.weights_, classes, generator(self.random_state))
            self.estimator_ = estimator.fit(Zs[rows], ys[rows])

    def _map_target(self, X: np.ndarray) -> np.ndarray:
        return self.source_zscore_(X)


def _weight_keyword(estimator: Any) -> str | None:
    """The argument of `fit` that takes row weights to the classifier, if there is one."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return (inner := _weight_keyword(last)) and f"{name}__{inner}"
    if hasattr(estimator, "refit") and hasattr(estimator, "estimator"):  # a search passes it on
        return _weight_keyword(estimator.estimator)
    parts = [p for p in estimator.get_params().values() if hasattr(p, "get_params")]
    models = [estimator, *(part for part in parts if hasattr(part, "predict"))]
    weighted = all(has_fit_parameter(model, "sample_weight") for model in models)
    return "sample_weight" if weighted else None


def _resample(weights: np.ndarray, ys: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Row numbers, each repeated as often as its weight, rounded up or down. No class is lost."""
    repeats = np.diff(np.floor(np.cumsum(weights) + rng.random()), prepend=0).astype(int)
    for lost in np.flatnonzero(np.bincount(ys, repeats) == 0):
        repeats[np.argmax(weights * (ys == lost))] = 1
    return np.repeat(np.arange(len(ys)), repeats)
