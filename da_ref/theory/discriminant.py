"""Domain classifiers that are cross-validated in closed form.

The folds share one product Z'Z, always in float32. That saves seconds over a cross-validated
`RidgeClassifier` from about 5,000 rows of 2,048 features in each domain.
"""

from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.preprocessing import StandardScaler

from da_ref._folds import stratified_folds

OUTLIER = 3  # standard deviations, beyond which a value adds no more to the spread
ROUNDING = 1e-6  # of Z'Z in float32, per row


class DomainScores:
    """Scores for how target-like each row is, from classifiers that never saw that row.

    Scores come source first, on a scale of about 1. Zero is halfway between the two domains.

    Args:
        Xs: Checked source rows, two or more.
        Xt: Checked target rows, two or more.
        cv: The number of folds.
        random_state: Seeds the folds.
    """

    def __init__(self, Xs: np.ndarray, Xt: np.ndarray, cv: int, random_state: Any) -> None:
        pooled = np.concatenate([Xs, Xt], dtype=np.float64)
        self.n, is_target = len(Xs), np.arange(len(pooled)) >= len(Xs)
        self.folds = stratified_folds(is_target.astype(int), cv, random_state, pooled)
        self.Z = StandardScaler(copy=False).fit_transform(pooled).astype(np.float32)
        train = self.folds != np.arange(self.folds.max() + 1)[:, None]  # (folds, rows)
        # contrast @ Z is the target's mean minus the source's, over each fold's training rows.
        target, source = train & is_target, train & ~is_target
        contrast = target / target.sum(1, keepdims=True) - source / source.sum(1, keepdims=True)
        self.contrast = contrast.astype(np.float32)

    def by_position(self) -> np.ndarray:
        """Fisher's discriminant: z (Z'Z + ridge I)^-1 (target mean - source mean)."""
        Z, (total, d) = self.Z, self.Z.shape
        ridge = d * max(min(1, 4 * d / total), ROUNDING * total)  # fades as rows outnumber columns
        if d > total:  # the same rows, rotated into the few dimensions that they span
            Z = np.transpose(np.linalg.qr(Z.T, mode="r"))
        held_out = (Z[self.folds == fold] for fold in range(len(self.contrast)))
        parts = [rows.T @ rows for rows in held_out]
        whole = sum(parts, ridge * np.eye(Z.shape[1], dtype=Z.dtype))
        gaps = self.contrast @ Z
        directions = [cho_solve(cho_factor(whole - part), gap) for part, gap in zip(parts, gaps)]
        return self._held_out(Z @ np.transpose(directions))

    def by_spread(self) -> np.ndarray:
        """The squared features, each weighted by how much larger it is in the target."""
        squares = self.Z.clip(-OUTLIER, OUTLIER) ** 2
        scores = squares @ (self.contrast @ squares).T
        return self._held_out(scores - scores.mean(axis=0, dtype=np.float64))

    def _held_out(self, by_fold: np.ndarray) -> np.ndarray:
        """Each row's score from the fold that left it out, with all folds put on one scale."""
        scores = by_fold[np.arange(len(by_fold)), self.folds].astype(np.float64)
        size = np.sqrt(np.bincount(self.folds, scores**2) / np.bincount(self.folds))
        scores = scores / np.where(size > 0, size, 1)[self.folds]
        return scores - (scores[: self.n].mean() + scores[self.n :].mean()) / 2
