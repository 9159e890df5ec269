"""Is there a shift, of which kind, how sure is that, and what is worth trying?"""

from dataclasses import dataclass
from functools import partial
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression

from da_ref._folds import generator
from da_ref._sources import read_domains
from da_ref._validation import encode_labels
from da_ref.shallow.appearance import MIN_TARGET_ROWS, RESAMPLES
from da_ref.shallow.evidence import Evidence, examine
from da_ref.shallow.sampling import subsample, target_sample
from da_ref.shallow.scaling import ZScore
from da_ref.shallow.source_model import SourceModel
from da_ref.shallow.wrapped import seeded_copy

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MEANING = {
    "none": "no shift was found",
    "appearance": "the classes look different",
    "prior": "the classes look the same, but their frequencies moved",
    "both": "the classes look different, and their frequencies moved",
}
ADVICE = {
    "none": "SourceOnly. If accuracy has fallen, label some target rows: a change in the "
    "labelling rule leaves no trace in the features.",
    "appearance": "AutoAdapt, or Standardize and CORAL.",
    "prior": "LabelShift or AutoAdapt. Do not align: it would undo the new frequencies.",
    "both": "AutoAdapt or PriorAwareAlignment, which correct both shifts.",
}
UNSURE = {  # the advice, if the prior cannot be told
    "appearance": "AutoAdapt. Plain alignment is safe only if the measurements changed and the "
    "frequencies held; if the rows really changed, SourceOnly is right. A few labelled target "
    "rows would settle that.",
    "prior": "SourceOnly, or correct_prior with frequencies counted in a labelled target sample.",
}
SHOWN = 12  # classes, in the report and its plot
NEW_CLASSES = "Also possible: new classes. Look for them with audit."


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """What `diagnose` found. Print it to read it.

    Attributes:
        verdict: "none", "appearance", "prior" or "both". If appearance shifted and the prior
            cannot be told, it is "appearance", and `target_prior` is None.
        classes: The source's labels, sorted.
        source_prior: Their frequencies in the source.
        target_prior: Their estimated frequencies in the target; None if they cannot be told.
        evidence: The p-values, the correlation match, the prior's error and any doubt about it.
        scores: For the source and the target, each row's place along the line between their means.
    """

    verdict: str
    classes: np.ndarray
    source_prior: np.ndarray
    target_prior: np.ndarray | None
    evidence: Evidence
    scores: tuple[np.ndarray, np.ndarray]

    @property
    def advice(self) -> str:
        """What to try next."""
        usual = ADVICE[self.verdict]
        return UNSURE.get(self.verdict, usual) if self.target_prior is None else usual

    def __repr__(self) -> str:
        found = self.evidence
        sign = "<=" if found.appearance_pvalue <= 1 / (RESAMPLES + 1) else "="
        lines = [
            f"Verdict: {self.verdict} ({MEANING[self.verdict]})",
            f"Same appearance: p {sign} {found.appearance_pvalue:.3f}",
        ]
        if found.prior_pvalue is not None:
            sign = "<=" if found.prior_pvalue <= 0.001 else "="
            lines.append(f"Same frequencies: p {sign} {max(found.prior_pvalue, 0.001):.3f}")
        if found.correlation_match is not None:
            lines.append(f"Correlation match: {found.correlation_match:.2f}")
        if self.target_prior is None:
            lines.append(f"Target prior: cannot be told, because {found.doubt}")
        else:
            lines.append(f"Target prior (resampling error {found.prior_error:.2f}):")
            lines += [
                f"  class {self.classes[k]}: {self.target_prior[k]:.2f}, "
                f"from {self.source_prior[k]:.2f}"
                for k in self._most_changed()
            ]
        lines.append(f"Try: {self.advice}")
        if self.verdict in ("appearance", "both"):
            lines.append(NEW_CLASSES)
        return "\n".join(fill(line, 76, subsequent_indent="  ") for line in lines)

    def plot(self) -> "Figure":
        """Draw both domains along their line of greatest difference, and their priors.

        Returns:
            The figure.
        """
        import matplotlib.pyplot as plt

        figure, (left, right) = plt.subplots(1, 2, figsize=(6.4, 3), layout="constrained")
        figure.set_label("diagnosis")
        figure.suptitle(f"Verdict: {self.verdict}")
        bins = np.histogram_bin_edges(np.concatenate(self.scores), 30).tolist()
        left.hist(self.scores[0], bins, density=True, color="C0", alpha=0.6, label="source")
        left.hist(self.scores[1], bins, density=True, color="C1", histtype="step", label="target")
        left.set(xlabel="source mean to target mean", yticks=[])
        left.margins(y=0.35)
        left.legend(loc="upper center", ncols=2, columnspacing=0.8, handlelength=1)

        shown = self._most_changed()
        places = np.arange(len(shown))
        right.bar(places - 0.2, self.source_prior[shown], 0.4, color="C0", alpha=0.6)
        if self.target_prior is None:
            right.set_title("target: cannot be told")
        else:
            right.bar(places + 0.2, self.target_prior[shown], 0.4, ec="C1", fill=False, hatch="//")
        names = [str(name) for name in self.classes[shown]]
        rotation = 90 if len("".join(names)) > 20 else 0
        right.set_xticks(places, names, rotation=rotation, parse_math=False)
        right.set(xlabel="class", ylabel="frequency")
        return figure

    def _most_changed(self) -> np.ndarray:
        """All classes in order, or of many the few whose frequency moved most."""
        after = self.source_prior if self.target_prior is None else self.target_prior
        return np.sort(np.argsort(-np.abs(after - self.source_prior), kind="stable")[:SHOWN])


def diagnose(
    Xs: ArrayLike, ys: ArrayLike, Xt: ArrayLike, *, preprocess: Any = None, random_state: Any = None
) -> Diagnosis:
    """Tell a change of appearance from a change of class frequencies, without target labels.

    The first test asks whether the target is any mix of the source's classes. If it is, a
    second asks whether the mix changed. If it is not, the prior is estimated as in
    `PriorAwareAlignment`, and reported only if that method's assumption survives its checks.
    Both tests have level 0.01 and use up to 3,000 rows a domain. They skip a column that is
    constant in the source, since no classifier can learn from it. No test on unlabelled rows
    can see a change in the labelling rule.

    Args:
        Xs: Source rows, shape (n, d), or a list of such sources, which are pooled.
        ys: Their n labels, of any one type; or a list of these, one for each source.
        Xt: At least five unlabelled target rows. Data frames are aligned by column name.
        preprocess: A transformer, such as an imputer or an encoder. A copy is fitted on the
            source and applied to both domains first.
        random_state: Seeds the folds and resamples.

    Returns:
        The findings. Print them for a report, or call `plot`.
    """
    source, labels, target, *_ = read_domains(Xs, ys, Xt, seeded_copy(preprocess, random_state))
    classes, codes = encode_labels(labels, "ys", len(source))
    if len(target) < MIN_TARGET_ROWS:
        raise ValueError(
            f"Xt needs at least {MIN_TARGET_ROWS} rows to be diagnosed, but has {len(target)}."
        )
    rng = generator(random_state)
    sample = subsample(codes, rng)
    zscore, Zs = ZScore.fit_transform(source[sample])
    Zt, y = target_sample(target, zscore, rng), codes[sample]
    model = SourceModel(partial(LogisticRegression, max_iter=5000), Zs, y, np.arange(len(y)), rng)
    found = examine(model, Zs, y, Zt, rng)

    # Half of the rows give the direction and the other half are drawn, so noise opens no gap.
    direction = Zt[::2].mean(axis=0) - Zs[::2].mean(axis=0)
    direction /= np.linalg.norm(direction) or 1
    scores = Zs[1::2] @ direction, Zt[1::2] @ direction
    prior = None if found.doubt else found.prior
    source_prior = np.bincount(codes) / len(codes)
    return Diagnosis(found.verdict, classes, source_prior, prior, found, scores)
