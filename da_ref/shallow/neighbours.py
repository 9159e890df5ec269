"""Let each row's class probabilities lean on those of its nearest neighbours."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

NEIGHBOURS = 6  # a stored row counts as the first of its own
FADE = 4  # the power with which a link weakens as its two rows grow less alike
CLOSE = 0.75  # links above this quantile of similarity have full weight
HUB = 4  # repeated rows share the weight of this many ordinary neighbourhoods
LEAN = 0.9  # the neighbours' largest share of a row's vote
PASSES = 10  # of spreading; each carries a label one link further
LIFT = 2.0  # standard deviations
BLOCK = 256  # rows compared with the stored ones at a time
TIE = 1e-10  # similarities this close are equal, so that rounding never picks a neighbour

Links = tuple[np.ndarray, np.ndarray, np.ndarray]  # each link's two rows, and their similarity


def unit(X: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1. A row of zeros stays."""
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return X / np.where(lengths > 0, lengths, 1)


def on_sphere(Z: np.ndarray) -> np.ndarray:
    """Rows of length 1, after a constant column has been added.

    Angles suit many features and distances suit few. The constant gives both: it is negligible
    among many columns, and among few it keeps a near row apart from a far one in line with it.
    """
    return unit(np.column_stack([Z, np.full(len(Z), LIFT)]))


class NeighbourGraph:
    """A symmetric nearest-neighbour graph over stored rows, which any new row can join.

    A row links to its own nearest stored rows, and to those that would count it among theirs.
    Long links are weak, so a row of a rare class, whose neighbours are far off and of other
    classes, keeps its own opinion.

    Args:
        Z: The rows to store, with columns of about unit spread.

    Attributes:
        links: The sparse weights among the stored rows.
    """

    close = -1.0  # a graph stored without this has no long links

    def __init__(self, Z: np.ndarray) -> None:
        self.points, self.k = on_sphere(Z), min(NEIGHBOURS, len(Z))
        nearest, outward = [], []
        for first, similarity in self._similarities(self.points):
            nearest.append(self._nearest(similarity))
            outward.append(links_above(similarity, nearest[-1][:, :1] - TIE, first))
        self.reach = np.vstack(nearest)[:, 0] - TIE
        self.close = np.quantile(np.vstack(nearest), CLOSE)
        inward = [(to, start, similarity) for start, to, similarity in outward]
        self.links = self._weights(outward + inward, len(Z))

    def join(self, Z: np.ndarray) -> sparse.csr_array:
        """The weights from each row of `Z`, on its own, to the stored rows."""
        links = [
            links_above(similarity, least, first)
            for first, similarity in self._similarities(on_sphere(Z))
            for least in (self._nearest(similarity)[:, :1] - TIE, self.reach)
        ]
        return self._weights(links, len(Z))

    def spread_out(self, own: np.ndarray, lean: float) -> np.ndarray:
        """Blend the stored rows' probabilities with their neighbours', several times over."""
        smoothed = own
        for _ in range(PASSES):
            smoothed = blend(own, self.links @ smoothed, lean)
        return smoothed

    def _similarities(self, points: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """For each block of `points`: where it starts, and its cosines to the stored rows."""
        for rows in gen_batches(len(points), BLOCK):
            yield rows.start, points[rows] @ self.points.T

    def _nearest(self, similarity: np.ndarray) -> np.ndarray:
        """Each row's k highest similarities, the lowest of them first."""
        return np.partition(similarity, -self.k, axis=1)[:, -self.k :].copy()

    def _weights(self, links: list[Links], rows: int) -> sparse.csr_array:
        """The matrix of the links' weights. One that both of its rows chose counts twice."""
        start, to, similarity = map(np.concatenate, zip(*links))
        full = np.maximum(2 * self.k, np.bincount(start) / HUB)[start]
        weights = strength(similarity, self.close) / full
        return sparse.csr_array((weights, (start, to)), (rows, len(self.points)))


def links_above(similarity: np.ndarray, least: np.ndarray, first: int) -> Links:
    """The pairs that are at least this similar, in a block whose rows count from `first`."""
    start, to = np.divmod(np.flatnonzero(similarity >= least), similarity.shape[1])
    return first + start, to, similarity[start, to]


def strength(similarity: np.ndarray, close: float) -> np.ndarray:
    """A link's weight: 1 if its rows are `close` or closer, and (similarity / close)^4 below."""
    return (similarity / close).clip(0, 1) ** FADE if close > 0 else np.ones_like(similarity)


def lean_for(rows: int, classes: int) -> float:
    """The neighbours' share of the vote. With few rows a class, they are mostly other classes."""
    return LEAN * rows / (rows + classes)


def blend(own: np.ndarray, neighbours: np.ndarray, lean: float) -> np.ndarray:
    """(1 - lean) * own + lean * neighbours, normalised to probabilities."""
    mixed = (1 - lean) * own + lean * neighbours
    return mixed / mixed.sum(axis=1, keepdims=True)
