"""What unlabelled rows say about a shift. `diagnose` reports it and the estimators act on it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.stats import chi2_contingency, norm

from da_ref.shallow.appearance import appearance_test, count_copies
from da_ref.shallow.assumption import correlation_match, move_size, shape_score
from da_ref.shallow.mixture import Mixture
from da_ref.shallow.priors import moved, smoothed
from da_ref.shallow.source_model import SourceModel, Votes

LEVEL = 0.01  # of every test
MIN_MATCH = 0.93  # correlations that agree less than this rule out a per-feature map
MIN_ROWS = 5  # target rows for each class
DOMINANT = 0.9  # a cloud in which the classifier sees this much of one class may be just that
SMALL_MOVE = 2.0  # standard deviations: a move this short may be a real change in the rows
BOOTSTRAPS = 16  # resamples of both domains
MAX_ERROR = 0.08  # a prior that resampling moves by more than this is not known
MIN_CHANGE = 0.12  # under a change of appearance, model error alone can move the prior this far
SURE = 3  # a change of prior must also be this many times its resampling error

CONFUSED = "the classifier cannot tell some of the source's classes apart"
FEW_ROWS = "the target has too few rows for each class"
UNSTABLE = "the estimate changes from one resample to the next"
MISMATCH = "the correlations do not match, as they would after shifting and scaling"
ONE_CLASS = "the target looks like one class, and a shift can make one class look like another"
TWO_READINGS = (
    "the move has two readings: an offset in the measurements, with the same classes underneath, "
    "or a real change in the rows, whose labels follow by the old rule"
)


class Evidence(NamedTuple):
    """The test results behind a `Diagnosis`, and behind the route that `AutoAdapt` takes.

    Attributes:
        verdict: "none", "appearance", "prior" or "both".
        appearance_pvalue: Tests "the target is some mix of the source's classes".
        prior_pvalue: Tests "classes are predicted equally often"; None if appearance shifted.
        correlation_match: Near 1 if a shift and a scale for each feature can explain the
            target's correlations; None if appearance did not shift.
        prior: The estimate of the target's class frequencies; in doubt, the source's.
        prior_error: How far resampling moves that estimate, as a share of the rows that change
            class; None if there was already a doubt.
        doubt: Why the prior cannot be told, or None if it can.
    """

    verdict: str
    appearance_pvalue: float
    prior_pvalue: float | None
    correlation_match: float | None
    prior: np.ndarray
    prior_error: float | None
    doubt: str | None


def examine(
    model: SourceModel, Zs: np.ndarray, ys: np.ndarray, Zt: np.ndarray, rng: np.random.Generator
) -> Evidence:
    """Test for a change of appearance, then estimate the prior in the way that the answer allows.

    Args:
        model: The source classifier.
        Zs: The z-scored source rows that it was cross-validated on.
        ys: Their labels, 0 to K - 1.
        Zt: Target rows, in the source's z-scores.
        rng: Draws the resamples.
    """
    copies, votes = count_copies(Zs, Zt), model.votes(Zt)
    pvalue = appearance_test(Zs, ys, Zt, copies, rng)
    repeats = copies[: len(Zs)].mean(), copies[len(Zs) :].mean()
    by_votes = smoothed(votes.likeliest_prior(), len(Zt), model.prior)
    prior_pvalue = match = error = None

    if pvalue > LEVEL:
        prior, prior_pvalue = by_votes, frequency_test(votes, repeats)
        doubt = doubt_votes(votes, ys, len(Zt) / repeats[1])

        def estimate(s: np.ndarray, t: np.ndarray) -> np.ndarray:
            resampled = Votes(votes.source[s], votes.target[t])
            return smoothed(resampled.likeliest_prior(), len(Zt), model.prior)

    else:
        mixture = Mixture(Zs, ys, Zt)
        prior = mixture.solve()
        match = correlation_match(Zs, ys, Zt, prior)
        doubt = doubt_mixture(mixture, prior, by_votes, match, Zt, len(Zt) / repeats[1])

        def estimate(s: np.ndarray, t: np.ndarray) -> np.ndarray:
            return Mixture(Zs[s], ys[s], Zt[t], mixture.axes).solve()

    if doubt is None:
        error = resampling_error(estimate, prior, ys, len(Zt), repeats, rng)
        doubt = UNSTABLE if error > MAX_ERROR else None
    if prior_pvalue is not None:
        verdict = "prior" if prior_pvalue <= LEVEL else "none"
    elif doubt is None and moved(prior, model.prior) > max(MIN_CHANGE, SURE * (error or 0)):
        verdict = "both"
    else:
        verdict = "appearance"
    prior = model.prior if doubt else prior
    return Evidence(verdict, pvalue, prior_pvalue, match, prior, error, doubt)


def frequency_test(votes: Votes, repeats: tuple[float, float]) -> float:
    """The p-value of Pearson's test that each class is predicted as often in both domains."""
    counts = votes.counts()
    observed = counts[:, counts.any(axis=0)] / np.array(repeats)[:, None]
    return float(chi2_contingency(observed, correction=False).pvalue)


def doubt_votes(votes: Votes, ys: np.ndarray, rows: float) -> str | None:
    """Why the classifier's votes cannot give the prior, though the classes look the same."""
    if np.linalg.norm(votes.confusion(ys) / np.bincount(ys), -2) < votes.chance:
        return CONFUSED
    return FEW_ROWS if rows < MIN_ROWS * len(votes.baseline) else None


def doubt_mixture(
    mixture: Mixture,
    prior: np.ndarray,
    by_votes: np.ndarray,
    match: float,
    Zt: np.ndarray,
    rows: float,
) -> str | None:
    """Why the mixture's prior cannot be trusted. `by_votes` is the prior read with no alignment."""
    if rows < MIN_ROWS * len(prior):
        return FEW_ROWS
    if move_size(mixture.moments, prior, Zt) < SMALL_MOVE and moved(prior, by_votes) > MIN_CHANGE:
        return TWO_READINGS
    if match < MIN_MATCH:
        return MISMATCH
    if rows * (1 - prior.max()) < MIN_ROWS * len(prior):
        return ONE_CLASS
    if shape_score(mixture, prior) < norm.ppf(LEVEL):
        return ONE_CLASS if by_votes.max() > DOMINANT else TWO_READINGS  # one shapeless cloud
    return None


def resampling_error(
    estimate: Callable[[np.ndarray, np.ndarray], np.ndarray],
    prior: np.ndarray,
    ys: np.ndarray,
    m: int,
    repeats: tuple[float, float],
    rng: np.random.Generator,
) -> float:
    """The root mean square move of the estimate over bootstrap samples of both domains."""
    groups, moves = [np.flatnonzero(ys == k) for k in range(len(prior))], []
    for _ in range(BOOTSTRAPS):
        source = [rng.choice(group, int(np.ceil(len(group) / repeats[0]))) for group in groups]
        target = rng.choice(m, int(np.ceil(m / repeats[1])))
        moves.append(moved(estimate(np.concatenate(source), target), prior))
    return float(np.sqrt(np.mean(np.square(moves))))
