"""One estimator that examines the shift, then does only what the evidence supports."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from da_ref._folds import generator
from da_ref.shallow.base import Adapter
from da_ref.shallow.clusters import TINY
from da_ref.shallow.evidence import MIN_MATCH, TWO_READINGS, Evidence, examine
from da_ref.shallow.moments import Affine, ClassMoments, match_by_prior, match_far_columns
from da_ref.shallow.neighbours import NeighbourGraph, blend, lean_for
from da_ref.shallow.rehearsal import clusteredness, rehearse, sharpen
from da_ref.shallow.sampling import subsample, target_sample
from da_ref.shallow.scaling import ZScore
from da_ref.shallow.self_training import project_and_train
from da_ref.shallow.source_model import SourceModel
from da_ref.shallow.unit_length import C

VOTES = 1  # the classifier's, where each run of self-training has one


def choose(found: Evidence) -> tuple[str, str]:
    """The route that the evidence allows, and the reason."""
    if found.verdict == "none":
        return "no alignment", "no shift was found"
    if found.verdict == "prior" and found.doubt:
        return "no alignment", f"the class frequencies moved, but {found.doubt}"
    if found.verdict == "prior":
        return "prior correction", "the classes look the same, but their frequencies moved"
    if found.doubt is None:
        return "prior-aware alignment", "appearance moved, and the prior can still be told"
    offset = found.doubt == TWO_READINGS and (found.correlation_match or 0) >= MIN_MATCH
    return "hedged alignment" if offset else "self-training", f"appearance moved, and {found.doubt}"


def first_guesses(
    graph: NeighbourGraph, own: np.ndarray, prior: np.ndarray, lean: float
) -> list[np.ndarray | None]:
    """Two starts for self-training: the classifier's answer, and None for the nearest centre.

    The prior is divided out, as a class that is rare in the source may be common in the target.
    """
    return [graph.spread_out(normalize(own / prior, "l1"), lean), None]


class AutoAdapt(Adapter):
    """Adapt without knowing whether appearance, class frequencies or both have shifted.

    It runs the tests of `diagnose` and takes one of five routes:

    - "no alignment": no shift was found, or none that can be measured.
    - "prior correction": only the class frequencies moved.
    - "prior-aware alignment": appearance moved, and the prior can still be estimated.
    - "hedged alignment": the move may or may not be an offset, so both readings get half a vote.
    - "self-training": each class moved in its own way. This is the usual route on photographs.
      Only columns that moved far beyond anything in the source are aligned.

    A row's probabilities are then blended with those of its neighbours among the target rows
    given to `fit`. On the last route `SelfTraining` runs twice, from different first guesses.
    Its answers count the more, the better the source's classes form clusters. The fitted model
    keeps up to 3,000 target rows. A prediction never depends on the other rows of a call.

    Args:
        estimator: Any scikit-learn classifier or pipeline; it needs neither probabilities nor
            sample weights. The default is logistic regression, with a penalty that grows with
            the number of columns.
        preprocess: A transformer that is fitted on the source and applied to both domains first.
        random_state: Seeds the folds and resamples, and any part of `estimator` without a seed.

    Attributes:
        choice_: The route taken.
        report_: What was done and why, in a few lines of text.
        evidence_: The test results behind the choice.
        target_prior_: The class frequencies assumed: the source's, unless others were found.
        lean_: The neighbours' share of the classifier's vote, from 0 to 0.9.
        share_: Self-training's share of the final vote, from 0 to 2/3.
    """

    _min_rows = 1
    _moves_values = True
    share_ = 0.0  # for a model that was stored without one

    def _fit(self, Xs: np.ndarray, ys: np.ndarray, Xt: np.ndarray) -> None:
        rng, classes = generator(self.random_state), len(self.classes_)
        self.source_zscore_, Zs = ZScore.fit_transform(Xs)
        sample = subsample(ys, rng)
        self.model_ = SourceModel(self._new_estimator, Zs, ys, sample, rng)
        self.estimator_, self.source_prior_ = self.model_.estimator, self.model_.prior
        some, labels, Zt = Zs[sample], ys[sample], target_sample(Xt, self.source_zscore_, rng)

        # 1. Examine the shift, and correct what the evidence shows.
        self.evidence_ = examine(self.model_, some, labels, Zt, rng)
        self.choice_, reason = choose(self.evidence_)
        shifted = self.evidence_.verdict != "none"
        self.target_prior_ = self.evidence_.prior if shifted else self.source_prior_
        self.map_ = Affine(np.ones(Zt.shape[1]), np.zeros(Zt.shape[1]))
        if self.evidence_.verdict in ("appearance", "both"):
            match = match_far_columns if self.choice_ == "self-training" else match_by_prior
            self.map_ = match(ClassMoments.of(Zs, ys, classes), self.target_prior_, Zt)
        self.hedge_ = 0.5 if self.choice_ == "hedged alignment" else 0.0

        # 2. Let neighbours vote, unless they do harm on held-out source rows.
        source, held_out = NeighbourGraph(some), softmax(self.model_.held_out, axis=1)
        self.lean_, self.sharpness_ = rehearse(source, held_out, labels, lean_for(len(Zt), classes))
        self.graph_, own = NeighbourGraph(self.map_(Zt)), self._own(Zt)
        self.smoothed_ = self.graph_.spread_out(own, self.lean_)

        # 3. Where no one map undoes the shift, self-train, as far as the classes form clusters.
        if self.choice_ == "self-training":
            starts = first_guesses(self.graph_, own, self.target_prior_, self.lean_)
            self.projection_, self.clusters_ = project_and_train(
                self.source_zscore_, Zs, ys, self.map_(Zt), starts, rng
            )
            self.share_ = clusteredness(source, labels) * len(starts) / (len(starts) + VOTES)
        self.report_ = (
            f"Chose: {self.choice_}\nWhy: {reason}\n"
            f"Share of the vote: neighbours {self.lean_:.2f}, self-training {self.share_:.2f}"
        )

    def _own(self, Z: np.ndarray) -> np.ndarray:
        """Class probabilities from the classifier alone, before any neighbour is asked."""
        shift = np.log(self.target_prior_ / self.source_prior_)
        own = softmax(self.model_.logits(self.map_(Z)) + shift, axis=1)
        if self.hedge_:
            own = blend(own, softmax(self.model_.logits(Z), axis=1), self.hedge_)
        return own + TINY

    def _logits(self, X: np.ndarray) -> np.ndarray:
        Z = self.source_zscore_(X)
        P = blend(self._own(Z), self.graph_.join(self.map_(Z)) @ self.smoothed_, self.lean_)
        logits = sharpen(P, self.target_prior_, self.sharpness_)
        if not self.share_:
            return logits
        clustered = self.clusters_(self.projection_(self.map_(Z)))
        return np.log(blend(softmax(logits, axis=1), clustered, self.share_))

    def _template(self) -> Any:
        # A row of d z-scores has length sqrt(d), so on wide data this is UnitLength's penalty.
        default = LogisticRegression(
            C=min(1, C / getattr(self, "n_features_in_", 1)), max_iter=5000
        )
        return default if self.estimator is None else self.estimator
