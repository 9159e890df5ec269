"""The steps of self-training on fixed features. Each is a plain function of arrays.

A class's members are held as a column of zeros and ones: `members[i, k]` is 1 if row i counts as
class k. A target row that is not trusted yet is a member of no class.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn.utils.extmath import randomized_svd

from da_ref.shallow.neighbours import NeighbourGraph, blend, lean_for, on_sphere, unit
from da_ref.shallow.scaling import ZScore

WIDTH = 128  # principal axes kept, beyond one for each class
RIDGE = 1.0  # added to every variance before whitening, as a share of the mean variance
ANCHOR = 1.0  # imagined target rows at each class's source centre
SHARPNESS = 15.0  # turns cosines into logits
FAVOUR = 0.6  # the power of a class's size that counts in its favour
STEPS = 4  # of k-means in each round
ROUNDS = 4  # after the first guess; the last one trusts every row
TINY = 1e-12  # keeps a zero out of a logarithm or a divisor


class Projection(NamedTuple):
    """The map to a few columns in which neither units nor a row's length matter."""

    zero: np.ndarray | float
    inverse_std: np.ndarray
    mean: np.ndarray
    axes: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Project any rows."""
        return (on_sphere((X - self.zero) * self.inverse_std) - self.mean) @ self.axes


def projection(X: np.ndarray, width: int, zero: np.ndarray | float = 0.0) -> Projection:
    """Scale columns to unit spread and rows to unit length, and find the leading principal axes.

    Lengths are measured from `zero`: if `X` has been centred, the place where its zero went.
    """
    inverse_std = ZScore.fit(X).inverse_std
    directions = on_sphere((X - zero) * inverse_std)
    mean = directions.mean(axis=0)
    centred = (directions - mean).astype(np.float32)
    axes = randomized_svd(centred, width, n_iter=2, random_state=0)[2].T
    return Projection(zero, inverse_std, mean, axes)


def surest(P: np.ndarray, share: float) -> np.ndarray:
    """Members of each class: that share of the rows guessed to be of it, the surest first."""
    members, guesses = np.zeros_like(P), P.argmax(axis=1)
    for k in range(P.shape[1]):
        rows = np.flatnonzero(guesses == k)
        members[rows[np.argsort(-P[rows, k])[: int(share * len(rows))]], k] = 1
    return members


def class_means(U: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Each class's mean row; zero if it has no members."""
    return members.T @ U / np.maximum(members.sum(axis=0), 1)[:, None]


def class_shift(source_means: np.ndarray, Ut: np.ndarray, members: np.ndarray) -> np.ndarray:
    """How far the classes moved on average. Unlike the domain's mean, it hardly sees their sizes.

    With two classes, a move along the line between them looks like a change in their sizes, so
    none is inferred. The more classes agree on a move, the more of it is believed.
    """
    weights, believed = np.sqrt(members.sum(axis=0)), 1 - 2 / max(len(source_means), 2)
    return believed * weights @ (class_means(Ut, members) - source_means) / max(weights.sum(), 1)


def whitening(U: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The matrix that shrinks the directions in which the members of one class differ."""
    residuals = (U - members @ class_means(U, members))[members.any(axis=1)]
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    return axes / np.sqrt(variances + RIDGE * variances.mean() + TINY)


def tied_centres(source: np.ndarray, points: np.ndarray, P: np.ndarray) -> np.ndarray:
    """Each class's centre: half-way between its `source` centre and its mean target point."""
    return unit(source + unit(P.T @ points + ANCHOR * source))


def nearness(points: np.ndarray, centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Class probabilities from each point's cosine to each centre, and from the classes' sizes.

    Large classes are favoured, or a rare class would take a part of a common one. The mean size
    is added to each, so that a class which the first guess missed can still be found.
    """
    return softmax(
        SHARPNESS * points @ centres.T + FAVOUR * np.log(sizes + sizes.mean() + 1), axis=1
    )


class Clusters(NamedTuple):
    """One round's picture of the target, which can answer for any row on its own.

    Attributes:
        origin: The target's middle, among projected rows.
        whitening: Takes rows from there to the space of the centres.
        centres: One unit vector for each class.
        sizes: How many target rows each class was guessed to have.
        graph: The target's rows and their neighbours.
        smoothed: Those rows' class probabilities, after their neighbours have voted.
    """

    origin: np.ndarray
    whitening: np.ndarray
    centres: np.ndarray
    sizes: np.ndarray
    graph: NeighbourGraph
    smoothed: np.ndarray

    def __call__(self, U: np.ndarray) -> np.ndarray:
        """Class probabilities of projected rows."""
        Z = (U - self.origin) @ self.whitening
        own = nearness(on_sphere(Z), self.centres, self.sizes)
        return blend(own, self.graph.join(Z) @ self.smoothed, lean_for(*self.smoothed.shape))


class Vote(NamedTuple):
    """The mean answer of several runs, which err in different ways if they started apart."""

    runs: list[Clusters]

    def __call__(self, U: np.ndarray) -> np.ndarray:
        """Class probabilities of projected rows."""
        return np.mean([run(U) for run in self.runs], axis=0)


def one_round(
    Us: np.ndarray, labels: np.ndarray, Ut: np.ndarray, guessed: np.ndarray, trusted: np.ndarray
) -> Clusters:
    """Label the target afresh, from the source's `labels` and the last round's members."""
    means, sizes = class_means(Us, labels), guessed.sum(axis=0)
    middle = means.mean(axis=0)
    origin = middle + class_shift(means, Ut, guessed)
    Us, Ut = Us - middle, Ut - origin
    matrix = whitening(np.vstack([Us, Ut]), np.vstack([labels, trusted]))
    source, graph = unit(labels.T @ on_sphere(Us @ matrix)), NeighbourGraph(Ut @ matrix)
    P = trusted
    for _ in range(STEPS):
        centres = tied_centres(source, graph.points, P)
        P = nearness(graph.points, centres, sizes)
    return Clusters(origin, matrix, centres, sizes, graph, graph.spread_out(P, lean_for(*P.shape)))


def self_train(
    Us: np.ndarray, ys: np.ndarray, Ut: np.ndarray, P: np.ndarray | None = None
) -> Clusters:
    """Trust a growing share of the target's guesses. `P` is a first guess, if there is one."""
    labels = np.eye(ys.max() + 1)[ys]
    if P is None:
        nobody = np.zeros((len(Ut), labels.shape[1]))
        P = one_round(Us, labels, Ut, nobody, nobody).smoothed
    for done in range(1, ROUNDS + 1):
        clusters = one_round(Us, labels, Ut, surest(P, 1), surest(P, done / ROUNDS))
        P = clusters.smoothed
    return clusters
