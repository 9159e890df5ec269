"""Make some classes of a labelled set rare, to test a method under label shift."""

import numpy as np
from numpy.typing import ArrayLike

from da_ref._validation import check_labels, check_number


def skew(
    labels: ArrayLike, rng: np.random.Generator | int | None = None, *, ratio: float = 20.0
) -> np.ndarray:
    """Choose rows so that one class keeps all of its own and another only one in `ratio`.

    The other classes keep shares in between, evenly spaced on a log scale. Chance decides which
    class gets which share. Every class keeps at least one row.

    Args:
        labels: One label for each row.
        rng: A seed or a generator.
        ratio: The largest share divided by the smallest.

    Returns:
        The numbers of the rows to keep, in ascending order.
    """
    y, rng = np.asarray(labels), np.random.default_rng(rng)
    if y.ndim != 1 or not len(y):
        raise ValueError(f"labels must hold one label for each row, got shape {y.shape}.")
    y = check_labels(labels, "labels", len(y))
    groups = [rng.permutation(np.flatnonzero(y == k)) for k in np.unique(y)]
    shares = rng.permutation(np.geomspace(1, 1 / check_number(ratio, "ratio", 1), len(groups)))
    return np.sort(np.hstack([g[: max(round(s * len(g)), 1)] for g, s in zip(groups, shares)]))
