"""What `audit` returns: a few lines to print, a table by file name and a sheet of images."""

from dataclasses import dataclass, field
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from da_ref._limits import check_limit
from da_ref._validation import check_count
from da_ref.evaluate.audit_scores import cover

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

MAX_TO_LABEL = 1000  # each choice looks at all pairs of rows
NAMED = 3  # rows that the printed report names for each question


@dataclass(frozen=True, eq=False)
class Audit:
    """What `audit` found. Print it to read it.

    Attributes:
        accuracy: The estimate of the model's accuracy on the target; None if it cannot be told.
            It assumes that the target has no new class.
        interval: A range (low, high) for that accuracy; None if it cannot be told.
        reason: Why the accuracy cannot be told, or None if it can.
        source_accuracy: The accuracy on the source rows given. It is too high if the model was
            trained on them.
        predictions: The model's label for each target row.
        doubt: For each target row, from 0 to 1: the higher, the likelier that label is wrong.
        novelty: For each target row, from 0 to 1: the higher, the likelier its class is new.
            Only the order means anything.
        names: Each target row's name.
    """

    accuracy: float | None
    interval: tuple[float, float] | None
    reason: str | None
    source_accuracy: float
    predictions: np.ndarray
    doubt: np.ndarray
    novelty: np.ndarray
    names: np.ndarray
    _rows: np.ndarray = field(repr=False)

    def to_label(self, n: int) -> np.ndarray:
        """The rows whose labels would teach the model most: doubtful, and unlike each other.

        They are no random sample, so do not measure accuracy on them.

        Args:
            n: How many, at most 1,000.

        Returns:
            n different row numbers, the most useful first.
        """
        if check_count(n, "n") > len(self.doubt):
            raise ValueError(f"n is {n}, but the target has only {len(self.doubt)} rows.")
        check_limit("to_label", n, MAX_TO_LABEL, "rows", "Label those, refit and audit again.")
        return cover(self._rows, self.doubt, n)

    def table(self) -> "DataFrame":
        """Every target row by name, the most doubtful first.

        Returns:
            A data frame with the columns row, prediction, doubt and novelty.
        """
        import pandas as pd

        rows = np.arange(len(self.names))
        columns = {"prediction": self.predictions, "doubt": self.doubt, "novelty": self.novelty}
        table = pd.DataFrame({"row": rows, **columns}, index=pd.Index(self.names, name="name"))
        return table.sort_values("doubt", ascending=False, kind="stable")

    def plot(self, images: Any, columns: int = 4) -> "Figure":
        """Draw the images to check, to label and that may be new, with name and prediction.

        Args:
            images: One for each target row: an `image_folder`, or arrays of shape
                (height, width) or (height, width, 3).
            columns: Images for each question.

        Returns:
            The figure.
        """
        import matplotlib.pyplot as plt

        if len(images) != len(self.names):
            raise ValueError(f"There are {len(images)} images for {len(self.names)} target rows.")
        questions = self._questions(check_count(columns, "columns"))
        figure = plt.figure(figsize=(6.4, 3 * (6.4 / columns + 0.65)), layout="constrained")
        figure.set_label("audit")
        strips = figure.subfigures(3, squeeze=False).flat
        for strip, (question, rows) in zip(strips, questions.items()):
            strip.suptitle(question, x=0, ha="left")
            axes = strip.subplots(1, columns, squeeze=False)[0]
            for ax, row in zip(axes, rows):
                ax.imshow(images[int(row)], cmap="gray")
                name = str(self.names[row]).rpartition("/")[2]
                caption = f"{name[-16:]}\n{str(self.predictions[row])[:15]}?"
                ax.set_title(caption, fontsize="small", parse_math=False)
            for ax in axes:
                ax.set_axis_off()
        return figure

    def __repr__(self) -> str:
        if self.accuracy is None or self.interval is None:
            found = f"cannot be told, because {self.reason}. Label rows drawn at random."
        else:
            found = "{:.2f} ({:.2f} to {:.2f})".format(self.accuracy, *self.interval)
        lines = [f"Accuracy on the source rows: {self.source_accuracy:.2f}"]
        lines.append(f"Accuracy on the target: {found}")
        for question, rows in self._questions(NAMED).items():
            lines.append(f"{question}: {', '.join(map(str, self.names[rows]))}")
        return "\n".join(fill(line, 76, subsequent_indent="  ") for line in lines)

    def _questions(self, n: int) -> dict[str, np.ndarray]:
        return {
            "Check first": np.argsort(-self.doubt, kind="stable")[:n],
            "Label first": self.to_label(min(n, len(self.doubt))),
            "Likeliest to be of a new class": np.argsort(-self.novelty, kind="stable")[:n],
        }
