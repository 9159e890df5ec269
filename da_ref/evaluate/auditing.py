"""Is my model still right? Answers without target labels, from a second opinion."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from da_ref._folds import generator, splits
from da_ref._probabilities import check_probabilities
from da_ref._sources import pool_sources, read_domains
from da_ref._validation import by_name, column_names, encode_labels
from da_ref.evaluate.audit_report import Audit
from da_ref.evaluate.audit_scores import accuracy_range, centred, novelty
from da_ref.shallow.auto import AutoAdapt
from da_ref.shallow.base import Adapter
from da_ref.shallow.evidence import FEW_ROWS
from da_ref.shallow.sampling import subsample
from da_ref.shallow.self_training import SelfTraining
from da_ref.shallow.source_only import SourceOnly
from da_ref.shallow.unit_length import UnitLength
from da_ref.shallow.wrapped import seeded_copy

MIN_ROWS = 2  # of the target, for each class: fewer form no clusters
MIN_REHEARSAL = 0.85  # the accuracy that the second opinion must reach within the source
MAX_DISPUTE = 0.4  # the share of rows on which it may differ from a classifier of the source
MIN_DISPUTE = 0.05  # below this, adapting changes too little to matter
ADAPTED = 0.5  # a model with less than this share of that dispute has learnt from the target


def audit(
    model: Any,
    Xs: ArrayLike,
    ys: ArrayLike,
    Xt: ArrayLike,
    *,
    names: ArrayLike | None = None,
    preprocess: Any = None,
    random_state: Any = 0,
) -> Audit:
    """Estimate a model's accuracy on unlabelled rows, and find the rows that deserve a look.

    `SelfTraining` gives a second opinion on every target row, from the way that the rows
    cluster. The estimate is the model's agreement with it. That needs features in which classes
    form clusters, such as a pretrained network's; where they do not, or if the model was itself
    adapted to the target, the accuracy cannot be told. No check on unlabelled rows can see a
    change in the labelling rule.

    Args:
        model: Any fitted classifier with `predict_proba`. It is neither changed nor refitted.
        Xs: Source rows of every class that the model knows, or a list of such sources.
        ys: Their labels; or a list of these, one for each source.
        Xt: Unlabelled target rows. Data frames are aligned by column name.
        names: A name for each target row, such as its file's. By default a data frame's index,
            or else the row numbers.
        preprocess: A transformer that makes numbers of the rows, if they hold gaps or text; by
            default the model's own `preprocess`. The model gets the rows as they are.
        random_state: Seeds the second opinion.

    Returns:
        The findings. Print them for a report, or call `table`, `to_label` or `plot`.
    """
    if not hasattr(model, "predict_proba"):
        raise TypeError(f"model must be a fitted classifier with predict_proba, not {model!r}.")
    if preprocess is None and isinstance(model, Adapter):
        preprocess = model.preprocess
    Xs, ys, _ = pool_sources(Xs, ys)
    Xt = by_name(Xt, column_names(Xs), "Xt")
    source, _, target, *_ = read_domains(Xs, ys, Xt, seeded_copy(preprocess, random_state))
    classes, codes = encode_labels(ys, "ys", len(source))
    row_names = _names(names, Xt, len(target))
    own, on_source = (_probabilities(model, X, classes) for X in (Xt, Xs))

    rng, rows, said = generator(random_state), np.arange(len(target)), own.argmax(axis=1)
    second = SelfTraining(random_state=rng).fit(source, codes, target).predict_proba(target)
    sample, stored = subsample(codes, rng), subsample(np.zeros(len(target)), rng)
    opinion = second.argmax(axis=1)
    disputed = 0.0 if isinstance(model, SelfTraining | AutoAdapt) else np.mean(said != opinion)
    reason = distrust(source[sample], codes[sample], target, opinion, float(disputed), rng)
    accuracy = None if reason else float(second[rows, said].mean())
    Zs, Zt = centred(source[sample], target)
    return Audit(
        accuracy=accuracy,
        interval=None if accuracy is None else accuracy_range(accuracy, len(target)),
        reason=reason,
        source_accuracy=float(np.mean(on_source.argmax(axis=1) == codes)),
        predictions=classes[said],
        doubt=1 - (own + second)[rows, said] / 2,
        novelty=novelty(Zs, codes[sample], Zt, stored),
        names=row_names,
        _rows=Zt,
    )


def distrust(
    Xs: np.ndarray,
    ys: np.ndarray,
    Xt: np.ndarray,
    opinion: np.ndarray,
    disputed: float,
    rng: np.random.Generator,
) -> str | None:
    """Why agreement with the second opinion's labels is no measure of accuracy, or None.

    `disputed` is the share of a model's labels that differ from them; 0 if it is built on them.
    """
    if len(Xt) < MIN_ROWS * (ys.max() + 1):
        return FEW_ROWS
    train, test = splits(ys, 2, rng)[0]
    rehearsal = SelfTraining(random_state=rng).fit(Xs[train], ys[train], Xs[test])
    if rehearsal.score(Xs[test], ys[test]) < MIN_REHEARSAL:
        return "the classes do not form clear clusters, even in the source"
    plain = (baseline().fit(Xs, ys, Xt).predict(Xt) for baseline in (SourceOnly, UnitLength))
    dispute = min(np.mean(labels != opinion) for labels in plain)
    if dispute > MAX_DISPUTE:
        return "the shift is too large for the second opinion to be trusted"
    if dispute > MIN_DISPUTE and disputed < ADAPTED * dispute:
        return "the model seems adapted to this target, so it shares the second opinion's mistakes"
    return None


def _probabilities(model: Any, X: Any, classes: np.ndarray) -> np.ndarray:
    """The model's probabilities, with one column for each of `classes`, in that order."""
    P = check_probabilities(model.predict_proba(X), "model.predict_proba(X)")
    known, wanted = np.asarray(getattr(model, "classes_", classes)).tolist(), classes.tolist()
    if set(known) != set(wanted) or P.shape[1] != len(wanted):
        raise ValueError(
            f"ys must hold the model's classes and no others. The model has {P.shape[1]}, such as "
            f"{known[:5]}; ys has {len(wanted)}, such as {wanted[:5]}."
        )
    return P[:, [known.index(label) for label in wanted]]


def _names(names: ArrayLike | None, Xt: Any, rows: int) -> np.ndarray:
    default = Xt.index if hasattr(Xt, "columns") else range(rows)
    found = np.array(default if names is None else names)
    if found.shape != (rows,):
        raise ValueError(f"names must hold one name for each of the {rows} target rows.")
    return found
