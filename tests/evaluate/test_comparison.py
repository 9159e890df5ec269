import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.compose import make_column_transformer
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import OneHotEncoder

from da_ref.evaluate import compare, reverse_validation
from da_ref.evaluate.intervals import accuracy_interval, gain_interval
from da_ref.shallow import CORAL, AutoAdapt, SourceOnly, Standardize

METHODS = {"standardised": Standardize()}


def domain(seed, shift=0.0, n=80):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) % 2
    return rng.normal(size=(n, 3)) + np.outer(y, [6, 0, 0]) + [shift, 0, 0], np.array([3, 7])[y]


(Xs, ys), (Xt, yt) = domain(0), domain(1, shift=8)


def test_without_labels_the_score_is_reverse_validation():
    result = compare(Xs, ys, Xt, methods=METHODS)
    assert result.scores["standardised"] == reverse_validation(Standardize(), Xs, ys, Xt)
    assert result.best == "standardised" and result.model.score(Xt, yt) > 0.95
    assert list(result.scores) == ["source only", "unit length", "standardised"]
    assert result.changed["standardised"] == pytest.approx(0.5, abs=0.03)
    assert not result.intervals and not hasattr(METHODS["standardised"], "classes_")


def test_the_default_choice_survives_a_prior_shift():
    X, y = domain(2, n=300)
    keep = (y == 7) | (np.arange(300) < 25)
    result = compare(Xs, ys, X[keep])
    assert not result.failed
    assert result.model.score(X[keep], y[keep]) > 0.97
    assert result.models["Standardize"].score(X[keep], y[keep]) < 0.9


def test_target_labels_reach_only_the_baselines():
    result = compare(Xs, ys, Xs, labelled=(Xs[:40] + [0, 9, 0], 10 - ys[:40]), methods=METHODS)
    assert result.models["standardised"].score(Xs, ys) > 0.95
    assert result.scores["target labels only"] > 0.9 > 0.3 > result.scores["standardised"]


@pytest.mark.parametrize("copies", [1, 3])
def test_a_classifier_that_memorises_gains_nothing_from_random_labels(copies):
    noise = np.random.default_rng(0).choice([3, 7], len(Xt))
    sample = np.tile(Xt, (copies, 1)), np.tile(noise, copies)
    result = compare(Xs, ys, Xt, sample, methods={}, estimator=KNeighborsClassifier(1))
    for name in ("fine-tuned", "target labels only"):
        assert result.models[name].score(*sample) == 1
        assert result.scores[name] < 0.65


def test_table_plot_and_pickle():
    result = compare(Xs, ys, Xt, (Xt[:30], yt[:30]), methods=METHODS)
    assert result.scores["source only"] == np.mean(yt[:30] == 7)
    gain = result.gains["standardised"]
    assert 0 < gain.low < gain.value == pytest.approx(1 - result.scores[result.baseline])
    rival = result.gains_over("fine-tuned")["standardised"]
    assert rival.value == pytest.approx(1 - result.scores["fine-tuned"])
    assert "(0.886 to 1.000)" in str(result) and "30 labelled" in str(result)
    assert [t.get_text() for t in result.plot().get_yticklabels()] == list(result.scores)
    plt.close()
    assert pickle.loads(pickle.dumps(result)).model.score(Xt, yt) > 0.95


def test_a_stored_comparison_without_a_baseline_opens():
    result = compare(Xs, ys, Xt, (Xt[:30], yt[:30]), methods={})
    del result.baseline, result.correct, result.new_classes
    assert "gain over fine-tuned" in str(pickle.loads(pickle.dumps(result)))


def test_a_tie_goes_to_fine_tuning():
    assert compare(Xs, ys, Xs, domain(3, n=10), methods=METHODS).best == "fine-tuned"


def test_data_frames_are_aligned_by_name():
    source, target = (pd.DataFrame(X, columns=list("abc")) for X in (Xs, Xt))
    sample = target[list("cba")][:30], yt[:30]
    result = compare(source, ys, target[list("bca")], sample, methods=METHODS)
    for name in ("standardised", "target labels only"):
        assert result.scores[name] > 0.9
        assert result.models[name].score(target[list("cab")], yt) > 0.9


def test_only_a_true_autoadapt_is_trusted_without_labels():
    assert (
        compare(Xs, ys, Xt, methods={"AutoAdapt": SourceOnly(), **METHODS}).best == "standardised"
    )
    result = compare(Xs, ys, Xt, methods={"mine": AutoAdapt(random_state=0), **METHODS})
    result.scores["mine"] = 0.0
    assert result.best == "mine"


def test_gains_are_measured_from_the_stronger_baseline():
    source = Xs * 0.2 + [3, 3, 0]  # a row's direction tells its class, and the target's are short
    result = compare(source, ys, source / 50, (source[:40] / 50, ys[:40]), methods=METHODS)
    assert result.scores["unit length"] > 0.9 > 0.7 > result.scores["source only"]
    assert result.gains["unit length"].value == 0 and "gain over unit length" in str(result)


@pytest.mark.parametrize("sample", [None, slice(30)])
def test_several_sources_with_gaps_and_text(sample):
    def table(X):
        frame = pd.DataFrame(X, columns=list("abc")).assign(ward=["north", "south"] * 40)
        return frame.assign(b=frame.b.mask(frame.b > 1))

    (X2, y2), target = domain(2, shift=-8), table(Xt)[["ward", *"cba"]]
    steps = make_column_transformer((SimpleImputer(), list("abc")), (OneHotEncoder(), ["ward"]))
    labelled = sample and (target[sample], yt[sample])
    sources = [table(Xs), table(X2)]
    result = compare(sources, [ys, y2], target, labelled, methods=METHODS, preprocess=steps)
    assert not result.failed and METHODS["standardised"].preprocess is None
    assert result.models["standardised"].source_sizes_ == (80, 80)
    assert result.models["standardised"].score(target, yt) > 0.95


def test_a_sample_may_hold_a_new_class():
    names = np.where(ys == 3, "cat", "dog")
    X, y = np.vstack([Xs[:30], Xs[:10] + [0, 20, 0]]), [*names[:30], *["giraffe"] * 10]
    result = compare(Xs, names, X, (X, y), methods={})
    assert result.new_classes == ("giraffe",) and "source lacks: giraffe" in str(result)
    assert result.scores["source only"] == 0.75 < 0.9 < result.scores[result.best]
    assert result.model.predict(X[-1:]) == "giraffe"
    for slip in ("Dog", "dog ", ""):
        with pytest.raises(ValueError, match=repr(slip)):
            compare(Xs, names, X, (X, [slip, *y[1:]]), methods={})


class Centred:
    """A reader's own method, which knows only arrays."""

    def fit(self, Xs, ys, Xt):
        self.model_ = KNeighborsClassifier().fit(Xs[:, :1] - Xs[:, 0].mean() + Xt[:, 0].mean(), ys)

    def predict(self, X):
        return self.model_.predict(X[:, :1])


def test_a_readers_own_method_gets_aligned_arrays():
    source, target = (pd.DataFrame(X, columns=list("abc")) for X in (Xs, Xt))
    target = target[list("cba")]
    for labelled in (None, (target, yt)):
        result = compare([source] * 2, [ys] * 2, target, labelled, methods={"own": Centred()})
        assert result.scores["own"] > 0.9


@pytest.mark.parametrize("sparse", [False, True])
def test_rows_may_be_anything_that_preprocess_reads(sparse):
    X, steps = [f"{'good' if y == 3 else 'bad'} w{i}" for i, y in enumerate(ys)], TfidfVectorizer()
    if sparse:
        X, steps = steps.fit_transform(X), TruncatedSVD(2)
    for labelled in (None, (X[:20], ys[:20])):
        result = compare(X, ys, X, labelled, methods={}, preprocess=steps)
        assert not result.failed and result.model.score(X, ys) > 0.9


def test_a_method_that_cannot_be_fitted_is_reported():
    result = compare(Xs, ys, Xt, (Xt[yt == 7], yt[yt == 7]), methods={"bad": CORAL(reg=-1)})
    assert list(result.failed) == ["bad", "target labels only"]
    assert "bad could not be fitted: reg" in str(result)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"labelled": Xt}, TypeError, "pair"),
        ({"labelled": (Xt, yt.astype(str))}, ValueError, "the class '[37]'"),
        ({"labelled": (Xt[:, :2], yt)}, ValueError, r"labelled\[0\] has 2 features"),
        ({"labelled": (Xt, yt[:5])}, ValueError, "5 labels for 80"),
        ({"labelled": (Xt[[0, 0]], yt[[0, 0]]), "methods": {}}, ValueError, "different rows"),
        ({"labelled": (Xt, yt + 1)}, ValueError, "none of the source's classes"),
        ({"estimator": Ridge()}, TypeError, "regressor"),
        ({"methods": {"a": CORAL}}, TypeError, r"such as CORAL\(\)"),
        ({"methods": {"a": Centred()}, "preprocess": SimpleImputer()}, TypeError, "no preprocess"),
        ({"methods": [CORAL()]}, TypeError, "dictionary"),
        ({"methods": {"knn": KNeighborsClassifier()}}, TypeError, "SourceOnly"),
    ],
)
def test_bad_input(arguments, error, message):
    with pytest.raises(error, match=message):
        compare(Xs, ys, Xt, **arguments)


def test_accuracy_interval_has_width_when_every_answer_is_right():
    assert accuracy_interval(np.ones(30, bool)) == pytest.approx((1, 30 / (30 + 1.96**2), 1), 1e-4)


@pytest.mark.parametrize(("win", "lose"), [(0.02, 0.02), (0.2, 0.05), (0.1, 0.5)])
def test_gain_interval_covers_the_truth(win, lose):
    rows, coverage = np.arange(30), 0.0
    for wins in range(31):
        for losses in range(31 - wins):
            _, low, high = gain_interval(rows < wins, rows >= 30 - losses)
            chance = binom.pmf(wins, 30, win) * binom.pmf(losses, 30 - wins, lose / (1 - win))
            coverage += chance * (low <= win - lose <= high)
    assert 0.93 < coverage < (1 if win < 0.1 else 0.98)  # wide where disagreement is rare
