"""Several methods on one pair of domains, side by side."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone, is_regressor

from da_ref import shallow
from da_ref._sources import pool_sources
from da_ref._validation import check_adapter, check_domains
from da_ref.evaluate.comparison import FINE_TUNED, LABELS_ONLY, SOURCE_ONLY, UNIT_LENGTH, Comparison
from da_ref.evaluate.fine_tuning import check_sample, fine_tune, held_out_predictions
from da_ref.evaluate.intervals import accuracy_interval
from da_ref.evaluate.selection import fitted_copy, reverse_validation
from da_ref.shallow.base import Adapter

DEFAULT_METHODS = (
    "AutoAdapt",
    "SelfTraining",
    "Standardize",
    "CORAL",
    "LabelShift",
    "PriorAwareAlignment",
)


def compare(
    Xs: ArrayLike,
    ys: ArrayLike,
    Xt: ArrayLike,
    labelled: tuple[ArrayLike, ArrayLike] | None = None,
    *,
    methods: Mapping[str, Any] | None = None,
    estimator: Any = None,
    preprocess: Any = None,
    random_state: Any = 0,
) -> Comparison:
    """Fit several methods beside two baselines that do not adapt, score them, and choose one.

    Without target labels, each method is scored by reverse validation, with the sources pooled.
    With a labelled target sample, each is scored on that sample, whose labels it never sees, and
    two rivals join in: "fine-tuned", the stronger baseline refitted on the source and the sample,
    and "target labels only". They are scored by five-fold cross-validation, then fitted to the
    whole sample.

    Args:
        Xs: Source rows, shape (n, d), or a list of such sources.
        ys: Their labels, or a list of these.
        Xt: Unlabelled target rows, shape (m, d).
        labelled: Target rows drawn at random, and their labels. They may also be in `Xt`.
        methods: Estimators with `fit(Xs, ys, Xt)`, by name; they are cloned. The default is
            `AutoAdapt`, `SelfTraining`, `Standardize`, `CORAL`, `LabelShift` and
            `PriorAwareAlignment`. "source only" and "unit length" are always added.
        estimator: The classifier inside the baselines and the default methods.
        preprocess: A transformer, such as an imputer, for every method that has none of its own.
        random_state: Seeds the folds, the baselines and the default methods.

    Returns:
        The scores and the fitted models; `.model` is the one to use.
    """
    candidates = with_baselines(methods, preprocess, estimator=estimator, random_state=random_state)
    source, labels, _ = pool_sources(Xs, ys)
    plain = clone(candidates[SOURCE_ONLY]).fit(Xs, ys, Xt)  # this also checks the arguments
    result, unadapted = Comparison(0), plain.predict(Xt)
    if labelled is not None:
        X, y, result.new_classes = check_sample(labelled, plain)
        result.n_labelled = len(y)

    def adapted(name: str) -> tuple[Any, np.ndarray, Any]:
        """The fitted method, its predictions, and its score or its answers for the sample."""
        method, given, pooled = candidates[name], (Xs, ys, Xt), (source, labels, Xt)
        ours = isinstance(method, Adapter)
        if not ours:  # it may know neither data frames nor several sources
            Zs, Zt = check_domains(source, Xt)
            given = pooled = Zs, np.asarray(labels), Zt
        model = plain if name == SOURCE_ONLY else fitted_copy(method, *given)
        if labelled is None:
            outcome = reverse_validation(method, *pooled, random_state=random_state)
        else:
            outcome = model.predict(X if ours else np.asarray(X))
        return model, model.predict(given[2]), outcome

    def taught(name: str) -> tuple[Any, np.ndarray, Any]:
        """The same for a rival that trains on the sample."""
        train = partial(
            fine_tune, candidates[result.baseline], (source, labels) if name == FINE_TUNED else None
        )
        model = train(X, y)
        return model, model.predict(Xt), held_out_predictions(train, X, y, random_state)

    for name in [*candidates, *([] if labelled is None else [FINE_TUNED, LABELS_ONLY])]:
        try:
            model, predictions, outcome = adapted(name) if name in candidates else taught(name)
        except ValueError as error:
            if name in (SOURCE_ONLY, FINE_TUNED):
                raise
            result.failed[name] = str(error)
            continue
        if labelled is not None:
            result.correct[name] = outcome == y
            outcome, low, high = accuracy_interval(result.correct[name])
            result.intervals[name] = low, high
        result.models[name], result.scores[name] = model, float(outcome)
        result.changed[name] = float(np.mean(predictions != unadapted))
        if name == UNIT_LENGTH and outcome > result.scores[SOURCE_ONLY]:
            result.baseline = UNIT_LENGTH
    result.gains = result.gains_over(result.baseline)
    return result


def with_baselines(methods: Any, preprocess: Any = None, **settings: Any) -> dict[str, Any]:
    """The two baselines, then the methods, each with `preprocess` unless it has its own."""
    if methods is None:
        methods = {name: getattr(shallow, name)(**settings) for name in DEFAULT_METHODS}
    if not isinstance(methods, Mapping):
        raise TypeError('methods must be a dictionary, such as {"CORAL": CORAL()}.')
    if FINE_TUNED in methods or LABELS_ONLY in methods:
        raise ValueError(f"methods cannot use the names {FINE_TUNED!r} and {LABELS_ONLY!r}.")
    candidates = {
        SOURCE_ONLY: shallow.SourceOnly(**settings),
        UNIT_LENGTH: shallow.UnitLength(**settings),
        **methods,
    }
    for name, method in candidates.items():
        check_adapter(method, f"methods[{name!r}]")
        if isinstance(method, Adapter) and is_regressor(method):
            raise TypeError("compare counts correct labels, so it cannot take a regressor.")
        if preprocess is not None and getattr(method, "preprocess", None) is None:
            if not hasattr(method, "preprocess"):
                raise TypeError(f"methods[{name!r}] takes no preprocess=: prepare the rows first.")
            candidates[name] = clone(method).set_params(preprocess=preprocess)
    return candidates
