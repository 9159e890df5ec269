"""Pipelines, categories and counts give the right answer, or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from da_ref import shallow
from da_ref.evaluate import reverse_scorer
from da_ref.shallow import CORAL

rng = np.random.default_rng(0)
y = np.arange(300) % 2
Xs, Xt = 50 * (rng.normal(size=(2, 300, 3)) + 3 * y[:, None]) + 1000
ESTIMATORS = [name for name in shallow.__all__ if name[0].isupper()]
LEAVE_VALUES = ["SourceOnly", "ImportanceWeighting", "LabelShift"]
CODES, COUNTS = rng.integers(6, size=(2, 300, 1)), rng.poisson(1 + 8 * np.eye(2)[y], (2, 300, 2))
RAW_READERS = {
    "OneHotEncoder": (make_pipeline(OneHotEncoder(), LogisticRegression()), CODES),
    "HistGradient": (HistGradientBoostingClassifier(categorical_features=[0], max_iter=9), CODES),
    "MultinomialNB": (MultinomialNB(), COUNTS),
}


@config_context(enable_metadata_routing=True)
def test_a_pipeline_can_transform_the_target():
    pipeline = make_pipeline(StandardScaler(), CORAL(), transform_input=["Xt"])
    assert pipeline.fit(Xs, y, Xt=Xt + 200).score(Xt + 200, y) > 0.95


@pytest.mark.parametrize("routing", [False, True])
def test_a_pipeline_that_would_leave_the_target_as_it_is_is_refused(routing):
    target = {"Xt" if routing else "coral__Xt": Xt}
    with config_context(enable_metadata_routing=routing):
        with pytest.raises(ValueError, match="transforms the source but not Xt"):
            make_pipeline(StandardScaler(), CORAL()).fit(Xs, y, **target)
        assert make_pipeline("passthrough", CORAL()).fit(Xs, y, **target).score(Xt, y) > 0.95


class Logged(CORAL):
    def fit(self, Xs, ys, Xt):
        return super().fit(Xs, ys, Xt)


@pytest.mark.parametrize(
    ("last", "target"),
    [
        (Logged(), "logged__Xt"),
        (make_pipeline(CORAL()), "pipeline__coral__Xt"),
        (GridSearchCV(CORAL(), {"reg": [1]}, scoring=reverse_scorer(Xt)), "gridsearchcv__Xt"),
    ],
)
@config_context(enable_metadata_routing=False)
def test_such_a_pipeline_is_found_behind_other_estimators(last, target):
    with pytest.raises(ValueError, match="transforms the source but not Xt"):
        make_pipeline(StandardScaler(), last).fit(Xs, y, **{target: Xt})


@config_context(enable_metadata_routing=False)
def test_a_users_own_step_may_pass_what_it_likes():
    class Halves(LogisticRegression):
        def fit(self, X, y):
            self.model_ = CORAL().fit(X[:150], y[:150], X[150:])
            return self

    pipeline = make_pipeline(StandardScaler(), Halves()).fit(Xs, y)
    assert pipeline[-1].model_.score(pipeline[0].transform(Xt), y) > 0.95


@pytest.mark.parametrize("name", ESTIMATORS)
@config_context(enable_metadata_routing=False)
def test_source_rows_are_scored_only_by_a_model_that_can_read_them(name):
    model, target = getattr(shallow, name)(), {"Xt": Xt[:200] + 500}
    search = GridSearchCV(model, {"random_state": [0]}, cv=2)
    if name in ("SourceOnly", "UnitLength", "ImportanceWeighting"):
        expected = cross_val_score(model, Xs, y, cv=2, params={"Xt": Xt[:200]}).mean()
        assert search.fit(Xs, y, **target).best_score_ == pytest.approx(expected, abs=0.05)
        return
    with pytest.raises(ValueError, match="reverse_scorer"):
        search.fit(Xs, y, **target)
    with pytest.raises(ValueError, match="reverse_scorer"):
        cross_val_score(model, Xs, y, scoring="accuracy", params=target)


@config_context(enable_metadata_routing=False)
def test_a_search_may_hold_out_labelled_target_rows():
    X, folds = np.vstack([Xs, Xt[:50] + 500]), [(np.arange(300), np.arange(300, 350))]
    search = GridSearchCV(CORAL(), {"reg": [1]}, scoring=get_scorer("accuracy"), cv=folds)
    assert search.fit(X, np.arange(350) % 2, Xt=Xt + 500).best_score_ > 0.95


@pytest.mark.parametrize("reader", RAW_READERS)
@pytest.mark.parametrize("name", ESTIMATORS)
def test_categories_and_counts_inside_the_estimator(name, reader):
    method = getattr(shallow, name)
    inside, (source, target) = RAW_READERS[reader]
    ys, yt = (y, y) if reader == "MultinomialNB" else (source[:, 0] % 2, target[:, 0] % 2)
    if name in LEAVE_VALUES:
        assert method(inside).fit(source, ys, target).score(target, yt) > 0.95
    else:
        with pytest.raises(ValueError, match=f"{reader}.*preprocess="):
            method(inside).fit(source, ys, target)


def test_an_estimator_that_makes_its_own_input_positive_is_accepted():
    inside = make_pipeline(MinMaxScaler(clip=True), MultinomialNB())
    assert CORAL(inside).fit(COUNTS[0], y, COUNTS[1]).score(COUNTS[1], y) > 0.95


def test_text_columns_are_encoded_before_adapting_and_aligned_by_name():
    source, target = (pd.DataFrame({"ward": [*"abcdef"] * 50, "age": X[:, 0]}) for X in (Xs, Xt))
    encode = make_column_transformer((OneHotEncoder(), [0]), sparse_threshold=1)
    model = CORAL(preprocess=encode).fit([source[:99], source[99:]], [y[:99], y[99:]], target)
    assert model.score(target[["age", "ward"]], y) == 1
    with pytest.raises(ValueError, match="Xs has text in column 'ward'.*preprocess="):
        CORAL().fit(source, y, target)
