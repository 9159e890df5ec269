"""The result of `compare`: scores, gains, and the method to use."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from da_ref import shallow
from da_ref.evaluate.intervals import Estimate, gain_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SOURCE_ONLY, UNIT_LENGTH = "source only", "unit length"
FINE_TUNED, LABELS_ONLY = "fine-tuned", "target labels only"


@dataclass(repr=False, eq=False)
class Comparison:
    """What `compare` found. Print it for a table. Each dictionary is keyed by method name.

    Attributes:
        n_labelled: The size of the labelled target sample; 0 if there was none.
        models: The fitted models.
        scores: Accuracy on the labelled sample. Without one, the reverse validation score,
            which is not an estimate of target accuracy.
        intervals: With labels: the 95% interval of each accuracy, as (low, high).
        gains: With labels: each accuracy minus that of `baseline`, as (value, low, high).
        changed: The share of target predictions that differ from those of source only.
        failed: The reason, for each method that could not be fitted to these data.
        baseline: The model without adaptation that scores higher, "source only" or "unit length".
        correct: With labels: whether each row of the sample was predicted rightly.
        new_classes: The sample's classes that the source lacks. Only the two models that train on
            the sample can predict them.
    """

    n_labelled: int
    models: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    gains: dict[str, Estimate] = field(default_factory=dict)
    changed: dict[str, float] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    baseline: str = SOURCE_ONLY
    correct: dict[str, np.ndarray] = field(default_factory=dict)
    new_classes: tuple[Any, ...] = ()

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A stored comparison that names no baseline measured its gains from fine-tuning.
        baseline = FINE_TUNED if state["n_labelled"] else SOURCE_ONLY
        vars(self).update({"baseline": baseline, "correct": {}, **state})

    def gains_over(self, rival: str) -> dict[str, Estimate]:
        """With labels: each accuracy minus that of the method `rival`, such as "fine-tuned".

        Returns:
            The differences with their 95% intervals, as (value, low, high), by method name.
        """
        return {name: gain_interval(x, self.correct[rival]) for name, x in self.correct.items()}

    @property
    def best(self) -> str:
        """The name of the method to use.

        With labels it is the most accurate, and a tie goes to fine-tuning. Without labels it is
        an `AutoAdapt`, under whatever name, because reverse validation alone often picks a
        harmful method; if none was compared, it is the method with the highest score.
        """
        names = list(self.scores)
        if not self.n_labelled:
            names = [n for n in names if isinstance(self.models[n], shallow.AutoAdapt)] or names
        return max(names, key=lambda name: (self.scores[name], name == FINE_TUNED))

    @property
    def model(self) -> Any:
        """The fitted model of `best`."""
        return self.models[self.best]

    def __repr__(self) -> str:
        heading = "reverse validation  changed"
        if self.n_labelled:
            heading = f"accuracy (95% interval)  gain over {self.baseline}"
        width = max(map(len, self.scores))
        lines = [f"{'method':<{width}}  {heading}"]
        for name, score in self.scores.items():
            cells = f"{score:18.3f}  {self.changed[name]:7.3f}"
            if self.n_labelled:
                cells = "{:.3f} ({:.3f} to {:.3f})".format(score, *self.intervals[name])
                if name != self.baseline:
                    cells += "   {:+.3f} ({:+.3f} to {:+.3f})".format(*self.gains[name])
            lines.append(f"{name:<{width}}  {cells}")
        lines += ["", *(f"{name} could not be fitted: {why}" for name, why in self.failed.items())]
        if self.new_classes:
            lines.append(f"classes that the source lacks: {', '.join(map(str, self.new_classes))}")
        basis = f"on {self.n_labelled} labelled" if self.n_labelled else "without labelled"
        return "\n".join([*lines, f"chosen {basis} target rows: {self.best}"])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the scores and intervals, with a line at `baseline` and a star on `best`.

        Returns:
            The axes drawn on: `ax`, or new ones.
        """
        import matplotlib.pyplot as plt

        ax = ax or plt.subplots(figsize=(6.4, 1 + 0.35 * len(self.scores)), layout="constrained")[1]
        ax.axvline(self.scores[self.baseline], c="grey", ls=":")
        for row, (name, score) in enumerate(self.scores.items()):
            colour, marker, size = ("C1", "*", 14) if name == self.best else ("C0", "o", 7)
            ax.plot(self.intervals.get(name, (score, score)), [row, row], color=colour)
            ax.plot(score, row, marker, color=colour, markersize=size)
        ax.set_yticks(range(len(self.scores)), list(self.scores), parse_math=False)
        ax.set_ylim(len(self.scores) - 0.5, -0.5)
        ax.set_xlabel("accuracy, with 95% interval" if self.n_labelled else "reverse validation")
        return ax
