"""Any methods on every pair of domains, under one protocol."""

from collections.abc import Iterable, Mapping
from itertools import permutations, product
from time import process_time
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from da_ref._limits import progress
from da_ref._validation import check_count, check_labels
from da_ref.data.skewing import skew as skewed_rows
from da_ref.evaluate.comparing import with_baselines
from da_ref.evaluate.results import Leaderboard


def benchmark(
    methods: Mapping[str, Any],
    domains: Mapping[str, tuple[ArrayLike, ArrayLike]],
    seeds: int | Iterable[int] = 3,
    *,
    pairs: Iterable[tuple[str, str]] | None = None,
    skew: float = 1.0,
) -> Leaderboard:
    """Score methods on every ordered pair of domains, beside two baselines that do not adapt.

    As in most papers, a method gets the whole labelled source and the whole unlabelled target,
    and is scored on those target rows. It never sees their labels, and gets them in random order.

    Args:
        methods: Estimators with `fit(Xs, ys, Xt)` and `predict(X)`, by name. Each run gets a copy.
            "source only" and "unit length" are always added.
        domains: Each domain's rows and labels, `(X, y)`, by name.
        seeds: How many runs each task gets, or their seeds. A seed becomes the `random_state` of
            every method that has one, and draws the target's rows.
        pairs: The (source, target) names to run. By default, every ordered pair.
        skew: Thins the target's classes by up to this ratio, as `da_ref.data.skew` does.

    Returns:
        Every run's accuracy, as a table to print, look up or plot.
    """
    candidates, tasks = with_baselines(methods, None), _check_pairs(domains, pairs)
    runs = list(seeds if isinstance(seeds, Iterable) else range(check_count(seeds, "seeds")))
    if not runs:
        raise ValueError("seeds must hold at least one seed.")
    data = {name: _check_domain(name, domain) for name, domain in domains.items()}
    if len({isinstance(y[0], str) for _, y in data.values()}) > 1:
        raise ValueError("Some domains' labels are text and others are not, so none would match.")
    right: dict[str, list[np.ndarray]] = {name: [] for name in candidates}
    seconds, drawn = dict.fromkeys(candidates, 0.0), []
    baselines: dict[tuple[str, str], tuple[Any, float]] = {}  # they depend on the source alone

    for (source, target), seed in progress(list(product(tasks, runs)), "benchmark"):
        (Xs, ys), (Xt, yt), rng = data[source], data[target], np.random.default_rng(seed)
        drawn.append(rows := rng.permutation(skewed_rows(yt, rng, ratio=skew)))
        for name, method in candidates.items():
            try:  # copies, so that a method which writes to its input cannot affect the next
                model, fitting = baselines.get((name, source)) or _fitted(
                    method, seed, Xs.copy(), ys.copy(), _take(Xt, rows)
                )
                start = process_time()
                said = check_labels(model.predict(_take(Xt, rows)), "its prediction", len(rows))
            except Exception as error:
                error.add_note(f"This came from {name!r}, on {source} to {target}, seed {seed}.")
                raise
            seconds[name] += (fitting + process_time() - start) / (len(tasks) * len(runs))
            right[name].append(said == yt[rows])
            if methods and name not in methods:
                baselines[name, source] = model, fitting
    return Leaderboard(tasks, runs, drawn, right, seconds)


def _fitted(method: Any, seed: int, *data: Any) -> tuple[Any, float]:
    """A seeded copy of `method`, fitted to `data`, and the CPU seconds that this took."""
    start = process_time()
    model = clone(method, safe=False)  # one that is no scikit-learn estimator is copied
    if hasattr(model, "random_state"):
        model.random_state = seed
    model.fit(*data)
    return model, process_time() - start


def _take(X: Any, rows: np.ndarray) -> Any:
    return X.take(rows, axis=0)  # arrays and data frames both have this


def _check_domain(name: str, domain: Any) -> tuple[Any, np.ndarray]:
    if not isinstance(domain, tuple | list) or len(domain) != 2:
        raise TypeError(f"domains[{name!r}] must be a pair (X, y).")
    X = domain[0] if hasattr(domain[0], "take") else np.asarray(domain[0])
    if X.ndim != 2:
        raise ValueError(f"domains[{name!r}] needs rows of features; embed images first.")
    return X, check_labels(domain[1], f"the labels of domains[{name!r}]", len(X))


def _check_pairs(domains: Any, pairs: Any) -> list[tuple[str, str]]:
    if not isinstance(domains, Mapping) or len(domains) < 2:
        raise ValueError("domains must be a dictionary of two or more (X, y), by domain name.")
    tasks = list(permutations(domains, 2) if pairs is None else map(tuple, pairs))
    if not tasks or any(len(task) != 2 or set(task) - set(domains) for task in tasks):
        raise ValueError(f"pairs must hold (source, target) names out of {list(domains)}.")
    return tasks
