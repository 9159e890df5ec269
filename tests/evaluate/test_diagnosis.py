import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer

from da_ref import diagnose
from da_ref.shallow import PriorAwareAlignment
from da_ref.shallow.appearance import appearance_test, count_copies


def draw(n, prior, seed, gap=1.5):
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < prior).astype(int)
    return rng.normal(size=(n, 6)) + gap * y[:, None], y


Xs, ys = draw(500, 0.5, 0)


@pytest.mark.parametrize(
    ("verdict", "prior", "shift"),
    [("none", 0.5, 0), ("prior", 0.85, 0), ("appearance", 0.5, 2), ("both", 0.85, 2)],
)
def test_each_kind_of_shift(verdict, prior, shift):
    report = diagnose(Xs, ys, draw(500, prior, 1)[0] + shift)
    assert report.verdict == verdict and str(report).startswith(f"Verdict: {verdict}")
    assert report.target_prior[1] == pytest.approx(prior, abs=0.07)


def test_the_appearance_test_holds_its_level_under_any_prior():
    rng = np.random.default_rng(0)
    runs = [(*draw(150, 0.5, k), draw(100, k / 60, 100 + k)[0]) for k in range(60)]
    pvalues = np.array([appearance_test(*run, np.ones(250), rng) for run in runs])
    assert np.mean(pvalues <= 0.05) <= 0.1 and 0.35 < pvalues.mean() < 0.7


def test_a_change_of_correlations_alone_is_seen_and_hides_the_prior():
    flipped = (draw(500, 0.5, 1)[0] - 0.75) * [1, 1, 1, -1, -1, -1] + 0.75
    report = diagnose(Xs, ys, flipped)
    assert (report.verdict, report.target_prior) == ("appearance", None)
    assert "cannot be told" in str(report)


@pytest.mark.parametrize(("gap", "shift"), [(0, 0), (0.3, 2)])
def test_overlapping_classes_do_not_tell_the_prior(gap, shift):
    report = diagnose(*draw(500, 0.5, 0, gap), draw(500, 0.9, 1, gap)[0] + shift)
    assert report.target_prior is None


def test_a_large_source_with_weak_columns_raises_no_false_alarm():
    # The folds' models and the full one vote differently, so only the former may be compared.
    for seed in range(4):
        rng = np.random.default_rng(seed)
        y = rng.random(23_000) < 0.1
        X = rng.standard_normal((23_000, 200), np.float32) + np.float32(0.1) * y[:, None]
        model = PriorAwareAlignment().fit(X[:20_000], y[:20_000], X[20_000:])
        assert np.array_equal(model.target_prior_, model.source_prior_)
        assert diagnose(X[:20_000], y[:20_000], X[20_000:]).verdict == "none"


@pytest.mark.parametrize(("source", "target"), [(1, 3), (3, 1), (1, 10)])
def test_repeated_rows_are_no_shift(source, target):
    repeated = np.repeat(Xs, source, axis=0), np.repeat(ys, source)
    targets = [np.repeat(draw(200, 0.5, seed)[0], target, axis=0) for seed in range(1, 11)]
    assert sum(diagnose(*repeated, Xt).verdict == "none" for Xt in targets) >= 9


def test_ties_among_coarse_columns_are_not_copies():
    coarse, shifted = Xs[:, :3] > 0.75, draw(500, 0.5, 1)[0][:, :3] + [1, 0, 0] > 0.75
    assert (count_copies(coarse, shifted) == 1).all()
    assert diagnose(coarse, ys, shifted).evidence.appearance_pvalue <= 0.01


@pytest.mark.parametrize(
    ("shape", "offset", "columns"),
    [("normal", 1, 5), ("normal", 1, 200), ("normal", 1.7, 5), ("exponential", 1, 5)],
)
def test_an_offset_that_may_be_real_gives_two_readings_and_no_prior(shape, offset, columns):
    X = getattr(np.random.default_rng(0), shape)(size=(3000, columns))
    X[1500:, 0] += offset
    y = X[:, 0] + X[:, 1] > np.median(X[:1500, 0] + X[:1500, 1])
    report = diagnose(X[:1500], y[:1500], X[1500:])
    assert (report.verdict, report.target_prior) == ("appearance", None)
    assert "offset" in report.evidence.doubt and "real change" in report.evidence.doubt
    assert report.evidence.prior == pytest.approx(report.source_prior)


def test_one_class_that_has_moved_gives_no_prior():
    report = diagnose(Xs, ys, draw(500, 1, 1)[0] + [3, -3, 0, 0, 0, 0])
    assert report.target_prior is None and "one class" in report.evidence.doubt


def test_several_sources_are_pooled_and_gaps_are_filled():
    Xt = draw(500, 0.85, 1)[0]
    assert str(diagnose(np.split(Xs, 2), np.split(ys, 2), Xt)) == str(diagnose(Xs, ys, Xt))
    Xt[0, 0] = np.nan
    assert diagnose(Xs, ys, Xt, preprocess=SimpleImputer()).verdict == "prior"


@pytest.mark.parametrize("rows", [8, 200])
def test_frames_labels_and_plot(rows):
    source, target = (pd.DataFrame(X, columns=list("abcdef")) for X in (Xs, draw(rows, 0.9, 1)[0]))
    report = diagnose(source, np.array([r"$\x$", "dog"])[ys], target.iloc[:, ::-1])
    figure = report.plot()
    figure.canvas.draw()  # a class's name is text, and no formula
    assert [label.get_text() for label in figure.axes[1].get_xticklabels()] == [r"$\x$", "dog"]
    assert len(figure.axes[1].patches) == (2 if rows == 8 else 4)
    plt.close(figure)


@pytest.mark.parametrize(
    ("labels", "target", "message"),
    [
        (ys, Xs[:4], "Xt needs at least 5 rows"),
        (ys, Xs[:, :3], "Xt has 3 features"),
        (ys, Xs * np.nan, "Xt contains NaN"),
        (0 * ys, Xs, "ys has only one class"),
    ],
)
def test_bad_input(labels, target, message):
    with pytest.raises(ValueError, match=message):
        diagnose(Xs, labels, target)
