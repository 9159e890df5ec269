"""The baseline that every method has to beat."""

import numpy as np

from da_ref.shallow.base import Adapter
from da_ref.shallow.wrapped import zscore_for


class SourceOnly(Adapter):
    """No adaptation: train on the source and ignore the target.

    Both domains are z-scored with the source's means and standard deviations, so that the
    classifier gets features on the same scale as it does inside the other methods. An estimator
    that reads categories or counts gets them as they are.

    Args:
        estimator: Any scikit-learn classifier or regressor. The default is logistic regression.
        preprocess: A transformer that is fitted on the source and applied to both domains first.
        random_state: Seeds any part of `estimator` that has no seed of its own.
    """

    _min_rows = 1
    _takes_regressor = _reads_source = True

    def _map_source(self, Xs: np.ndarray, ys: np.ndarray, Xt: np.ndarray) -> np.ndarray:
        self.source_zscore_ = zscore_for(self._template(), Xs)
        return self.source_zscore_(Xs)

    def _remap_source(self, X: np.ndarray) -> np.ndarray:
        return self.source_zscore_(X)

    def _map_target(self, X: np.ndarray) -> np.ndarray:
        return self.source_zscore_(X)
