"""The caller's own scikit-learn objects inside a method: `estimator=` and `preprocess=`."""

from typing import Any

import numpy as np
from sklearn import preprocessing as pre
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.frozen import FrozenEstimator
from sklearn.utils import check_random_state, get_tags

from da_ref._folds import seed_from
from da_ref.shallow.scaling import ZScore

ENCODERS = pre.OneHotEncoder, pre.OrdinalEncoder, pre.TargetEncoder
MAKE_POSITIVE = pre.MinMaxScaler, pre.QuantileTransformer, pre.KBinsDiscretizer, pre.Binarizer


def seeded_copy(template: Any, random_state: Any, classes: np.ndarray | None = None) -> Any:
    """An untrained copy whose unseeded parts are seeded, for labels coded as rows of `classes`.

    What has no parameters to copy, such as None, comes back as it is.
    """
    if not hasattr(template, "get_params"):
        return template
    estimator, changes = clone(template), dict[str, Any]()
    for key, value in estimator.get_params().items():
        if key.endswith("random_state") and value is None and random_state is not None:
            changes[key] = check_random_state(seed_from(random_state)).randint(2**31 - 1)
        elif key.endswith("class_weight") and isinstance(value, dict) and classes is not None:
            changes[key] = _coded_weights(value, classes.tolist())
        elif key == "constant" and classes is not None and value in classes.tolist():
            changes[key] = classes.tolist().index(value)  # a DummyClassifier's answer
        elif key.endswith("decision_function_shape"):
            changes[key] = "ovr"  # an SVM must score classes, not pairs of them
    estimator.set_params(**changes)
    return estimator


def _coded_weights(weights: dict[Any, float], classes: list[Any]) -> dict[int, float]:
    """`class_weight` by code. A misspelt class is refused by the rule that scikit-learn has."""
    unknown = [label for label in weights if label not in classes]
    if unknown and not weights.keys() >= set(classes):
        raise ValueError(f"class_weight names {unknown}, but the classes are like {classes[:5]}.")
    return {code: weights.get(label, 1.0) for code, label in enumerate(classes)}


def check_estimator(estimator: Any, method: str, *, regressor: bool, moves_values: bool) -> None:
    """Refuse an `estimator=` that would give wrong answers inside the method of this name.

    Args:
        estimator: The caller's.
        method: The method's name.
        regressor: Whether the method can take a regressor.
        moves_values: Whether a category's code or a count can arrive as another number.
    """
    trainable = all(hasattr(estimator, name) for name in ("predict", "get_params"))
    if not trainable or get_tags(estimator).estimator_type not in ("classifier", "regressor", None):
        raise TypeError(f"estimator must be a scikit-learn classifier, not {estimator!r}.")
    if isinstance(estimator, FrozenEstimator):
        raise TypeError(f"{method} trains its estimator on changed rows, so it cannot be frozen.")
    if is_regressor(estimator) and not regressor:
        raise TypeError(f"{method} works with classes, so it cannot take {estimator!r}.")
    if moves_values and (reader := raw_reader(estimator)):
        raise ValueError(
            f"{method} moves the features' values, so {reader} inside estimator= cannot read "
            "them as categories or counts. Encode them in preprocess=, or use SourceOnly."
        )


def raw_reader(estimator: Any) -> str | None:
    """The name of a part that reads its input as categories or counts, which z-scores destroy."""
    inner = estimator.get_params().values()
    parts = [part for part in (estimator, *inner) if isinstance(part, BaseEstimator)]
    positive = any(isinstance(part, MAKE_POSITIVE) for part in parts)
    for part in parts:
        listed = getattr(part, "categorical_features", None)  # by gradient boosting
        categories = isinstance(part, ENCODERS) or not isinstance(listed, str | None)
        if categories or (get_tags(part).input_tags.positive_only and not positive):
            return type(part).__name__
    return None


def zscore_for(estimator: Any, Xs: np.ndarray) -> ZScore:
    """The source's z-score; or no change, if the estimator reads categories or counts."""
    if raw_reader(estimator):
        return ZScore(np.zeros_like(Xs[0]), np.ones_like(Xs[0]))
    return ZScore.fit(Xs)
