"""What every fixed-feature estimator shares: checks, labels and the estimator inside."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, is_regressor
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score
from sklearn.utils import RegressorTags, Tags
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from da_ref._sources import dense, read_domains
from da_ref._threads import threads_for
from da_ref._validation import by_name, check_features, check_labels, check_values, encode_labels
from da_ref.shallow.callers import callers, check_pipeline, check_scoring
from da_ref.shallow.linalg import in_blocks
from da_ref.shallow.wrapped import check_estimator, seeded_copy


def _offers(method: str) -> Callable[["Adapter"], bool]:
    return lambda self: (
        hasattr(self, "_logits") or hasattr(getattr(self, "estimator_", self._template()), method)
    )


class Adapter(ClassifierMixin, BaseEstimator):
    """A model for the target domain, trained on labelled source and unlabelled target rows.

    A subclass overrides only what its method changes. Each of these gets checked arrays, which
    it must not write to, and labels coded 0 to K - 1:

    - `_map_source(Xs, ys, Xt)` learns from both domains, and returns the rows to train on.
    - `_map_target(X)` prepares target rows for the trained estimator.
    - `_remap_source(X)` repeats the source's map on new rows, for `transform_source`.
    - `_fit(Xs, ys, Xt)` replaces the whole training.
    - `_logits(X)` computes the class scores, in place of the estimator.

    Args:
        estimator: Any scikit-learn classifier or pipeline. A copy is trained, on arrays and
            coded labels. The default is logistic regression.
        preprocess: A transformer, such as an imputer or an encoder. A copy is fitted on the
            source and applied to both domains before adapting, and to every row predicted.
        random_state: Seeds the method, and any part of `estimator` that has no seed of its own.

    Attributes:
        classes_: The source's labels, sorted: the order of `predict_proba`'s columns.
        estimator_: The trained estimator. A classifier predicts indices into `classes_`.
        n_features_in_: The number of columns, after `preprocess`.
        feature_names_in_: The column names, if `fit` was given a data frame.
        source_sizes_: Each source's number of rows.
    """

    _min_rows = 2  # in each domain: one row has no spread
    _takes_regressor = False
    _moves_values = False  # whether a category's code or a count can arrive as another number
    _reads_source = False  # whether `predict` is also right for rows of the source
    preprocess = preprocess_ = None
    __metadata_request__fit: ClassVar = {"Xs": UNUSED, "ys": UNUSED, "Xt": True}

    def __init__(
        self, estimator: Any = None, *, preprocess: Any = None, random_state: Any = None
    ) -> None:
        self.estimator = estimator
        self.preprocess = preprocess
        self.random_state = random_state

    def fit(self, Xs: ArrayLike, ys: ArrayLike, Xt: ArrayLike) -> Self:
        """Adapt to the target and train the estimator. If that fails, the model is left unfitted.

        Args:
            Xs: Source rows, shape (n, d), or a list of such sources.
            ys: Their n labels, of any one type; or a list of these, one for each source.
            Xt: Unlabelled target rows, shape (m, d). Data frames are aligned by column name.

        Returns:
            The model itself.
        """
        with self._fitting():
            check_estimator(
                self._template(),
                type(self).__name__,
                regressor=self._takes_regressor,
                moves_values=self._moves_values,
            )
            source, y, target = self._prepare(Xs, ys, Xt)
            users_own = any(hasattr(p, "fit") for p in self.get_params(deep=False).values())
            with nullcontext() if users_own else threads_for(source, target):
                self._fit(source, y, target)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict for target rows.

        Returns:
            Each row's label; from a regressor, its value.
        """
        answers = self._ask("predict", X)
        return answers if is_regressor(self) else self.classes_[answers]

    @available_if(_offers("predict_proba"))
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Class probabilities of target rows, if `estimator` has them.

        Returns:
            Shape (rows, classes), in the order of `classes_`.
        """
        return self._ask("predict_proba", X)

    @available_if(_offers("decision_function"))
    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Class scores of target rows, if `estimator` has them.

        Returns:
            Shape (rows, classes); of two classes, only the second's score.
        """
        return self._ask("decision_function", X)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Score labelled rows of the target. For a parameter search, see `reverse_scorer`.

        Returns:
            The accuracy; for a regressor, R squared.
        """
        predicted = self.predict(X)
        weights = None if sample_weight is None else np.asarray(sample_weight)
        if is_regressor(self):
            values = check_values(y, "y", len(predicted))
            return float(r2_score(values, predicted, sample_weight=weights))
        labels = check_labels(y, "y", len(predicted))
        if isinstance(labels[0], str) != isinstance(predicted[0], str):
            raise ValueError(f"y holds labels like {labels[0]!r}, but ys held {predicted[0]!r}.")
        return float(np.average(predicted == labels, weights=weights))

    @available_if(lambda self: hasattr(self, "_remap_source"))
    def transform_source(self, X: ArrayLike) -> np.ndarray:
        """Map source rows, if the method maps features.

        Returns:
            The rows as the estimator sees them.
        """
        return self._remap_source(self._check_rows(X))

    @available_if(lambda self: hasattr(self, "_remap_source"))
    def transform_target(self, X: ArrayLike) -> np.ndarray:
        """Map target rows, if the method maps features.

        Returns:
            The rows as the estimator sees them.
        """
        return self._map_target(self._check_rows(X))

    def _fit(self, Xs: np.ndarray, ys: np.ndarray, Xt: np.ndarray) -> None:
        self.estimator_ = self._new_estimator().fit(self._map_source(Xs, ys, Xt), ys)

    def _map_source(self, Xs: np.ndarray, ys: np.ndarray, Xt: np.ndarray) -> np.ndarray:
        return Xs

    def _map_target(self, X: np.ndarray) -> np.ndarray:
        return X

    def _ask(self, method: str, X: ArrayLike) -> np.ndarray:
        """Answer `predict`, `predict_proba` or `decision_function` for target rows."""
        rows = self._check_rows(X)
        if not hasattr(self, "_logits"):
            answer = getattr(self.estimator_, method)
            return in_blocks(lambda block: answer(self._map_target(block)), rows)
        logits = in_blocks(self._logits, rows)
        if method == "predict":
            return logits.argmax(axis=1)
        if method == "predict_proba":
            return softmax(logits, axis=1)
        return logits[:, 1] - logits[:, 0] if logits.shape[1] == 2 else logits

    @contextmanager
    def _fitting(self) -> Iterator[None]:
        """Check who is calling, start from nothing, and keep nothing if the block fails."""
        self._forget()
        for call in callers(self):
            check_pipeline(call)
            if not self._reads_source:
                check_scoring(call)
        try:
            yield
        except BaseException:
            self._forget()
            raise

    def _prepare(self, Xs: Any, ys: Any, Xt: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The arguments of `fit` as checked arrays. What `predict` needs of them is kept."""
        self.preprocess_ = seeded_copy(self.preprocess, self.random_state)
        source, ys, target, self.source_sizes_, columns = read_domains(
            Xs, ys, Xt, self.preprocess_, self._min_rows
        )
        self.n_features_in_ = source.shape[1]
        if columns is not None:
            self.feature_names_in_ = np.fromiter(columns, dtype=object)
        if is_regressor(self):
            return source, check_values(ys, "ys", len(source)), target
        self.classes_, codes = encode_labels(ys, "ys", len(source))
        return source, codes, target

    def _check_rows(self, X: ArrayLike) -> np.ndarray:
        """`X` as an array with the columns that `_fit` saw."""
        check_is_fitted(self)
        columns = getattr(self, "feature_names_in_", None)
        if self.preprocess_ is not None:
            X, columns = dense(self.preprocess_.transform(by_name(X, columns, "X"))), None
        return check_features(X, "X", width=self.n_features_in_, columns=columns)

    def _split_sources(self, Xs: np.ndarray) -> list[np.ndarray]:
        """The rows that `_fit` was given, source by source."""
        if (fewest := min(self.source_sizes_)) < self._min_rows:
            raise ValueError(f"Each source needs at least {self._min_rows} rows, not {fewest}.")
        return np.split(Xs, np.cumsum(self.source_sizes_)[:-1])

    def _forget(self) -> None:
        for learnt in [key for key in vars(self) if key.endswith("_") and key[0] != "_"]:
            delattr(self, learnt)

    def _template(self) -> Any:
        return LogisticRegression(max_iter=5000) if self.estimator is None else self.estimator

    def _new_estimator(self) -> Any:
        """An untrained, seeded copy of `estimator` that takes coded labels."""
        return seeded_copy(self._template(), self.random_state, getattr(self, "classes_", None))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inside = self.estimator
        if self._takes_regressor and hasattr(inside, "fit") and is_regressor(inside):
            tags.estimator_type, tags.classifier_tags = "regressor", None
            tags.regressor_tags = RegressorTags()
        return tags
