import numpy as np
import pytest
from pytest import approx
from scipy.special import softmax
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from da_ref.shallow import LabelShift, SourceOnly
from da_ref.shallow.calibration import calibrate
from da_ref.shallow.priors import bbse, correct_prior, em

ROWS = np.repeat([[0.8, 0.2], [0.2, 0.8]], [8, 17], axis=0)
methods = pytest.mark.parametrize("method", ["bbse", "em"])


def draw(n, prior, seed, gap=2.0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(prior)), np.round(n * np.array(prior)).astype(int)))
    return gap * np.eye(len(prior))[y] + rng.normal(size=(len(y), len(prior))), y


def test_worked_values():
    assert bbse([[0.45, 0.10], [0.05, 0.40]], [0.27, 0.73]) == approx([0.1, 0.9])
    assert em(ROWS, [0.5, 0.5], max_iter=1) == approx([0.392, 0.608])
    assert em(ROWS, [0.5, 0.5]) == approx([0.2, 0.8], abs=1e-5)
    corrected = correct_prior([[0.8, 0.2]], [0.5, 0.5], [0.1, 0.9])
    assert corrected[0] == approx([0.307692, 0.692308], abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_exact_inputs_give_the_exact_prior(seed):
    rng = np.random.default_rng(seed)
    source, target = rng.dirichlet(np.full(4, 3), size=2)
    C = (rng.dirichlet(np.ones(4), size=4).T + np.eye(4)) / 2
    assert bbse(500 * C * source, 70 * C @ target) == approx(target)
    p = rng.dirichlet(np.ones(4), size=50)
    assert correct_prior(correct_prior(p, source, target), target, source) == approx(p)
    fixed = em(p, source, max_iter=5000, tol=1e-12)
    assert correct_prior(p, source, fixed).mean(axis=0) == approx(fixed)


def test_em_converges_where_the_classes_overlap():
    X, _ = draw(5000, [0.1, 0.9], 0, gap=0.3)
    p = softmax(0.3 * X, axis=1)
    assert em(p, [0.5, 0.5]) == approx(em(p, [0.5, 0.5], max_iter=10**5, tol=1e-9), abs=0.002)


def test_bbse_clips_and_survives_a_singular_table():
    assert bbse([[45, 10], [5, 40]], [0, 1]) == approx([0, 1])
    assert bbse([[30, 10], [30, 10]], [0.9, 0.1]) == approx([0.75, 0.25])


def test_calibration_recovers_temperature_and_bias():
    X, y = draw(6000, [0.6, 0.3, 0.1], 0)
    true_logits = 2 * X + np.log([0.6, 0.3, 0.1])
    calibration = calibrate(50 * X + [90, 0, -40], y)
    assert calibration.scale == approx(2 / 50, rel=0.05)
    fitted = softmax(calibration(50 * X + [90, 0, -40]), axis=1)
    assert fitted == approx(softmax(true_logits, axis=1), abs=0.04)


@methods
@pytest.mark.parametrize(
    "estimator",
    [
        None,
        RidgeClassifier(class_weight="balanced"),
        make_pipeline(GaussianNB()),
        KNeighborsClassifier(15),
        SVC(decision_function_shape="ovo"),
    ],
)
def test_any_classifier_finds_the_prior_and_gains(method, estimator):
    (Xs, ys), (Xt, yt) = draw(900, [0.6, 0.3, 0.1], 0), draw(600, [0.1, 0.2, 0.7], 1)
    model = LabelShift(estimator, method=method).fit(Xs, ys, Xt)
    assert model.target_prior_ == approx([0.1, 0.2, 0.7], abs=0.1)
    assert model.score(Xt, yt) > SourceOnly().fit(Xs, ys, Xt).score(Xt, yt) + 0.05
    assert (model.predict_proba(Xt).argmax(axis=1) == model.predict(Xt)).all()


@methods
@pytest.mark.parametrize("gap", [0, 2, 50])
def test_no_shift_is_found_where_there_is_none(method, gap):
    (Xs, ys), (Xt, _) = draw(1000, [0.7, 0.3], 0, gap), draw(1000, [0.7, 0.3], 1, gap)
    assert LabelShift(method=method).fit(Xs, ys, Xt).target_prior_ == approx([0.7, 0.3], abs=0.06)


def test_calibration_with_a_fixed_bias_fits_only_the_temperature():
    X, y = draw(6000, [0.6, 0.3, 0.1], 0)
    scale, bias = calibrate(50 * X, y, bias=np.log([0.6, 0.3, 0.1]))
    assert scale == approx(2 / 50, rel=0.05) and bias == approx(np.log([0.6, 0.3, 0.1]))


@methods
def test_a_change_of_appearance_is_not_taken_for_one_of_prior(method):
    (Xs, ys), (Xt, yt) = draw(600, [0.5, 0.5], 0), draw(600, [0.5, 0.5], 1)
    Xt[:, 0] += 2
    plain, model = SourceOnly().fit(Xs, ys, Xt), LabelShift(method=method).fit(Xs, ys, Xt)
    assert "look different" in model.doubt_ and (model.predict(Xt) == plain.predict(Xt)).all()
    textbook = LabelShift(method=method, guard=False).fit(Xs, ys, Xt)
    assert textbook.score(Xt, yt) < plain.score(Xt, yt) - 0.05


@methods
@pytest.mark.parametrize("seed", range(3))
def test_classes_that_cannot_be_told_apart_keep_their_proportions(method, seed):
    rng = np.random.default_rng(seed)
    ys, yt = np.arange(600) % 3, rng.choice(3, 600, p=[0.7, 0.2, 0.1])
    Xs, Xt = (rng.normal(np.array([0, 0.15, 4])[y])[:, None] for y in (ys, yt))
    found = LabelShift(method=method).fit(Xs, ys, Xt).target_prior_
    assert found == approx([0.45, 0.45, 0.1], abs=0.06)


@methods
def test_a_class_with_one_row_and_a_class_missing_from_the_target(method):
    (Xs, ys), (Xt, yt) = draw(101, [0.5, 0.49, 0.01], 0, 6), draw(50, [1, 0, 0], 1, 6)
    model = LabelShift(method=method).fit(Xs, ys, Xt)
    assert model.score(Xt, yt) == 1 and np.isfinite(model.decision_function(Xs)).all()


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: LabelShift(method="other").fit(*draw(20, [0.5, 0.5], 0), ROWS), "method"),
        (lambda: LabelShift(cv=1).fit(*draw(20, [0.5, 0.5], 0), ROWS), "cv"),
        (lambda: em(np.log(ROWS), [0.5, 0.5]), "logits"),
        (lambda: em(ROWS, [1, 0]), "source_prior"),
        (lambda: correct_prior(ROWS, [0.5, 0.5], [1, 1, 1]), "target_prior has 3"),
        (lambda: bbse([[1, 0], [1, 0]], [1, 1]), "confusion"),
        (lambda: calibrate(ROWS, np.full(25, 7)), "labels"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
