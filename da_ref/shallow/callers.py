"""Two ways in which scikit-learn would get a wrong answer from an adapter, without an error.

It takes all rows to be of one domain. The arrays that it passes cannot show this: a target that
missed a scaler looks like any large shift, and source rows look like a target with other class
frequencies. Nor does it tell an estimator who is fitting it, so we read that from the call stack.
"""

import sys
from collections.abc import Iterator, Mapping
from traceback import walk_stack
from typing import Any

from sklearn.pipeline import Pipeline

GO_BETWEENS = ("da_ref", "joblib", "contextlib")  # they pass the rows on as they are


def callers(model: Any) -> Iterator[Mapping[str, Any]]:
    """The variables of each scikit-learn call between `model` and the user's own code."""
    for frame, _ in walk_stack(sys._getframe()):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package == "sklearn":
            yield frame.f_locals
        elif package not in GO_BETWEENS and frame.f_locals.get("self") is not model:
            return


def check_pipeline(call: Mapping[str, Any]) -> None:
    """Refuse a pipeline whose earlier steps transform the source but not `Xt`."""
    pipeline = call.get("self")
    if not isinstance(pipeline, Pipeline) or "Xt" in (pipeline.transform_input or ()):
        return
    if any(step not in (None, "passthrough") for _, step in pipeline.steps[:-1]):
        raise ValueError(
            "This Pipeline transforms the source but not Xt. Pass its earlier steps as "
            "preprocess=, or enable metadata routing and set transform_input=['Xt']."
        )


def check_scoring(call: Mapping[str, Any]) -> None:
    """Refuse a search or a cross-validation whose `scoring` is left out, or only names metrics."""
    arguments = getattr(call.get("self"), "__dict__", call)
    if "scoring" in arguments and isinstance(arguments["scoring"], str | list | tuple | None):
        raise ValueError(
            "This would score held-out source rows with a model that is meant for target rows. "
            "Pass scoring=da_ref.evaluate.reverse_scorer(Xt). If your folds hold out labelled "
            "target rows, pass a scorer such as sklearn.metrics.get_scorer('accuracy')."
        )
