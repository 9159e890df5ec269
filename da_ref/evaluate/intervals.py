"""95% confidence intervals for accuracies measured on a small sample."""

from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest, norm

Z = float(norm.ppf(0.975))  # 95% of a normal distribution lies within this many standard deviations


class Estimate(NamedTuple):
    """A measured value with its 95% confidence interval.

    Attributes:
        value: What was measured.
        low: The interval's lower end.
        high: Its upper end.
    """

    value: float
    low: float
    high: float


def accuracy_interval(correct: np.ndarray) -> Estimate:
    """The share of True in `correct`, with Wilson's interval, which has width even at 0 or 1."""
    test = binomtest(int(np.sum(correct)), len(correct))
    low, high = test.proportion_ci(method="wilson")
    return Estimate(float(test.statistic), float(low), float(high))


def gain_interval(correct: np.ndarray, baseline: np.ndarray) -> Estimate:
    """The difference in accuracy between two models that were scored on the same rows.

    Only rows on which they disagree carry evidence. This is the normal interval after half a
    row is added to each of the four outcomes (Agresti and Min's adjustment).
    """
    wins, losses = int((correct & ~baseline).sum()), int((baseline & ~correct).sum())
    n = len(correct) + 2
    centre = (wins - losses) / n
    reach = Z * (wins + losses + 1 - n * centre**2) ** 0.5 / n
    gain = (wins - losses) / len(correct)
    return Estimate(gain, max(min(centre - reach, gain), -1), min(max(centre + reach, gain), 1))
