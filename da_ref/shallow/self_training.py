"""Self-training on fixed features, after selective pseudo-labelling (Wang and Breckon, 2020)."""

import numpy as np
from scipy.special import softmax

from da_ref._folds import generator
from da_ref.shallow.base import Adapter
from da_ref.shallow.calibration import class_scores
from da_ref.shallow.clusters import TINY, WIDTH, Projection, Vote, projection, self_train
from da_ref.shallow.linalg import in_blocks
from da_ref.shallow.sampling import subsample, target_sample
from da_ref.shallow.scaling import ZScore


def project_and_train(
    zscore: ZScore,
    Zs: np.ndarray,
    ys: np.ndarray,
    Zt: np.ndarray,
    first_guesses: list[np.ndarray | None],
    rng: np.random.Generator,
) -> tuple[Projection, Vote]:
    """Self-train once from each first guess, on rows that have been through `zscore`."""
    pooled, zero = np.vstack([Zs[subsample(ys, rng)], Zt]), zscore(np.zeros_like(Zt[0]))
    project = projection(pooled, WIDTH + ys.max() + 1, zero)
    Us, Ut = in_blocks(project.__call__, Zs), project(Zt)
    return project, Vote([self_train(Us, ys, Ut, guess) for guess in first_guesses])


class SelfTraining(Adapter):
    """Guess the target's labels, learn from the surest guesses, and repeat.

    It assumes that each class forms one cluster in each domain, as in a pretrained network's
    features. Where classes overlap, it can cut a common class in two; `AutoAdapt` checks for
    that first. The fitted model keeps up to 3,000 target rows, as neighbours. A prediction never
    depends on the other rows of a call.

    Args:
        estimator: A scikit-learn classifier that makes the first guess. By default, each row
            starts in the class whose source centre is nearest.
        preprocess: A transformer that is fitted on the source and applied to both domains first.
        random_state: Seeds the sample of a large domain, and any unseeded part of `estimator`.

    Attributes:
        projection_: The map from rows to their leading principal components.
        clusters_: Gives projected rows their probabilities, from the last round's centres and
            neighbours.
    """

    _min_rows = 1
    _moves_values = True

    def _fit(self, Xs: np.ndarray, ys: np.ndarray, Xt: np.ndarray) -> None:
        self.source_zscore_, Zs = ZScore.fit_transform(Xs)
        rng, first_guess = generator(self.random_state), None
        Zt = target_sample(Xt, self.source_zscore_, rng)
        if self.estimator is not None:
            self.estimator_ = self._new_estimator().fit(Zs, ys)
            first_guess = softmax(class_scores(self.estimator_, Zt), axis=1)
        self.projection_, self.clusters_ = project_and_train(
            self.source_zscore_, Zs, ys, Zt, [first_guess], rng
        )

    def _logits(self, X: np.ndarray) -> np.ndarray:
        return np.log(self.clusters_(self.projection_(self.source_zscore_(X))) + TINY)
