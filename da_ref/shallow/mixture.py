"""The target's class frequencies, read from the shape of its cloud of rows.

A shift and a rescaling of each feature can explain any mean and variance, so those say
nothing about the classes. Correlations, skewness and clusters survive, and they do.
"""

import numpy as np
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.utils.extmath import randomized_svd

from da_ref.shallow.moments import ClassMoments
from da_ref.shallow.priors import bbse, smoothed
from da_ref.shallow.scaling import ZScore

EXTRA_AXES, MAX_AXES = 6, 32  # the probe sees one axis for each class, and a few more
BORROWED = 2  # rows for each axis that a class borrows of the pooled covariance, so small ones work
RIDGE = 1e-3  # added to variances, in z-scores, so that a constant direction has a density
ROUNDS, TOLERANCE = 40, 1e-3  # of the fixed point


def leading_axes(Zs: np.ndarray, ys: np.ndarray, means: np.ndarray) -> np.ndarray:
    """The source's first principal axes, as columns.

    The class means count double, so that a lone feature that separates classes is among them.
    """
    count = min(len(means) + EXTRA_AXES, MAX_AXES)
    return randomized_svd(Zs + means.astype(Zs.dtype)[ys], count, random_state=0)[2].T


class Probe:
    """A quadratic classifier on a few axes: one Gaussian per class, all equally likely.

    Args:
        U: Source rows on those axes, shape (n, r).
        y: Their labels, 0 to K - 1.

    Attributes:
        response: [i, j] is the mean probability given to class i on source rows of class j.
    """

    def __init__(self, U: np.ndarray, y: np.ndarray) -> None:
        groups, r = [U[y == k].astype(np.float64) for k in range(y.max() + 1)], U.shape[1]
        self.means = np.array([g.mean(axis=0) for g in groups])
        scatter = np.array([(g - mean).T @ (g - mean) for g, mean in zip(groups, self.means)])
        pooled, loan = scatter.sum(axis=0) / len(U), BORROWED * r
        shrunk = (scatter + loan * pooled) / (np.bincount(y) + loan)[:, None, None]
        self.covariances = shrunk + RIDGE * np.eye(r)
        self.gaussians = list(map(multivariate_normal, self.means, self.covariances))
        self.response = np.column_stack([self.vote(g) for g in groups])

    def log_densities(self, U: np.ndarray) -> np.ndarray:
        """Each class's log density at each row, shape (rows, K)."""
        return np.column_stack([gaussian.logpdf(U) for gaussian in self.gaussians])

    def vote(self, U: np.ndarray) -> np.ndarray:
        """The mean probability of each class over these rows."""
        return softmax(self.log_densities(U), axis=1).mean(axis=0)


class Mixture:
    """The model "target = source with other class frequencies, each feature shifted and scaled".

    Args:
        Zs: Source rows, z-scored.
        ys: Their labels, 0 to K - 1.
        Xt: Target rows, on any scale.
        axes: The probe's axes, if they are known already.
    """

    def __init__(
        self, Zs: np.ndarray, ys: np.ndarray, Xt: np.ndarray, axes: np.ndarray | None = None
    ) -> None:
        self.Zt = ZScore.fit_transform(Xt)[1]
        self.source_prior = np.bincount(ys) / len(ys)
        self.moments = ClassMoments.of(Zs, ys, len(self.source_prior))
        self.axes = leading_axes(Zs, ys, self.moments.means) if axes is None else axes
        self.probe = Probe(Zs @ self.axes, ys)

    def align(self, prior: np.ndarray) -> np.ndarray:
        """The target on the probe's axes, given the source's moments under this prior."""
        mean, std = self.moments.mix(prior)
        return self.Zt @ (std[:, None] * self.axes).astype(self.Zt.dtype) + mean @ self.axes

    def step(self, prior: np.ndarray) -> np.ndarray:
        """Align the target as if it had this prior, then estimate its prior from the result."""
        aligned = self.align(prior)
        estimate = bbse(self.probe.response * prior, self.probe.vote(aligned))
        return smoothed(estimate, len(aligned), self.source_prior)

    def solve(self) -> np.ndarray:
        """Repeat `step`, from the source's prior, until the prior stops moving."""
        prior = self.source_prior
        for _ in range(ROUNDS):
            previous, prior = prior, self.step(prior)
            if np.abs(prior - previous).max() < TOLERANCE:
                break
        return prior
