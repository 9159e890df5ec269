"""The stronger baseline for embeddings, whose direction says more than their length."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from da_ref.shallow.base import Adapter

C = 10.0  # rows of length 1 have small entries, so they need a weaker penalty than the usual 1


class UnitLength(Adapter):
    """No adaptation: scale each row to length 1, train on the source and ignore the target.

    On a network's embeddings this often beats `SourceOnly`, so a method's gain is measured from
    the better of the two. It does not suit a table whose columns have different units.

    Args:
        estimator: Any scikit-learn classifier or pipeline. The default is logistic regression
            with C = 10, in which every class counts the same.
        preprocess: A transformer that is fitted on the source and applied to both domains first.
        random_state: Seeds any part of `estimator` that has no seed of its own.
    """

    _min_rows = 1
    _moves_values = _reads_source = True

    def _map_source(self, Xs: np.ndarray, ys: np.ndarray, Xt: np.ndarray) -> np.ndarray:
        return normalize(Xs)

    def _remap_source(self, X: np.ndarray) -> np.ndarray:
        return normalize(X)

    def _map_target(self, X: np.ndarray) -> np.ndarray:
        return normalize(X)

    def _template(self) -> Any:
        default = LogisticRegression(C=C, class_weight="balanced", max_iter=5000)
        return default if self.estimator is None else self.estimator
