import numpy as np
import pytest

from da_ref.shallow.assumption import correlation_match, move_size, shape_score
from da_ref.shallow.mixture import Mixture
from da_ref.shallow.moments import ClassMoments, match_by_prior
from da_ref.shallow.sampling import subsample, target_sample
from da_ref.shallow.scaling import ZScore

rng = np.random.default_rng(0)
y = np.arange(400) % 2
Z = ZScore.fit_transform(rng.normal(size=(400, 6)) + 2 * y[:, None])[1]
thrice = np.append(np.arange(400), np.tile(np.flatnonzero(y), 2))  # prior exactly (1/4, 3/4)
PRIOR, MOMENTS = np.array([0.25, 0.75]), ClassMoments.of(Z, y, 2)


def test_mixed_moments_are_those_of_the_resampled_rows():
    np.testing.assert_allclose(MOMENTS.mix(PRIOR), [Z[thrice].mean(0), Z[thrice].std(0)])


def test_the_true_prior_undoes_the_map_and_is_a_fixed_point():
    target = Z[thrice] * np.arange(1, 7) - 4
    np.testing.assert_allclose(match_by_prior(MOMENTS, PRIOR, target)(target), Z[thrice], atol=1e-9)
    model = Mixture(Z, y, target)
    assert model.step(PRIOR) == pytest.approx(PRIOR, abs=1e-3)
    assert model.solve() == pytest.approx(PRIOR, abs=0.01)
    assert correlation_match(Z, y, target, PRIOR) > 0.99 and shape_score(model, PRIOR) > 3


def test_flipping_features_breaks_the_correlation_match():
    assert correlation_match(Z, y, Z * [1, 1, 1, -1, -1, -1], np.array([0.5, 0.5])) < 0.2


def test_one_cloud_with_the_same_covariance_has_a_low_shape_score():
    cloud = np.random.default_rng(1).multivariate_normal(np.zeros(6), np.cov(Z.T), 400)
    assert shape_score(Mixture(Z, y, cloud), np.array([0.5, 0.5])) < -3


def test_a_move_is_measured_in_standard_deviations_within_a_class():
    within = np.sqrt(PRIOR @ [Z[y == k, 0].var() for k in (0, 1)])
    assert move_size(MOMENTS, PRIOR, Z[thrice]) == pytest.approx(0, abs=1e-9)
    assert move_size(MOMENTS, PRIOR, Z[thrice] + 2 * within * np.eye(6)[0]) == pytest.approx(
        2, 0.01
    )


def test_a_lone_feature_that_separates_classes_is_found_among_correlated_ones():
    rng = np.random.default_rng(0)
    labels = rng.random(3000) < np.repeat([0.5, 0.85], 1500)
    X = rng.normal(size=(3000, 100)) + rng.normal(size=(3000, 12)) @ rng.normal(0, 0.2, (12, 100))
    X[:, 0] = rng.normal(4 * labels)
    model = Mixture(ZScore.fit_transform(X[:1500])[1], 1 * labels[:1500], X[1500:] + 2)
    assert model.solve()[1] == pytest.approx(0.85, abs=0.06)


def test_only_an_absurd_value_is_reined_in():
    target, identity = np.vstack([Z, [99999, 9, 0, 0, 0, 0]]), ZScore(np.zeros(6), np.ones(6))
    found = target_sample(target, identity, rng)
    assert found[-1, 0] < 3 and np.array_equal(found[:, 1:], target[:, 1:])


def test_a_subsample_keeps_proportions_and_rare_classes():
    labels = np.repeat([0, 1, 2], [9000, 3000, 3])
    assert np.bincount(labels[subsample(labels, rng, 400)]).tolist() == [299, 99, 3]
