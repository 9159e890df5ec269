import numpy as np
import pytest

from da_ref.data import skew

LABELS = np.repeat(["ant", "bee", "cat"], 400)


def test_shares_run_from_all_to_one_in_the_ratio():
    rows = skew(LABELS, 0, ratio=16)
    assert sorted(np.unique(LABELS[rows], return_counts=True)[1]) == [25, 100, 400]
    assert (np.diff(rows) > 0).all()


def test_the_seed_decides_which_class_is_rare():
    assert np.array_equal(skew(LABELS, 1), skew(LABELS, 1))
    assert len({np.unique(LABELS[skew(LABELS, s)], return_counts=True)[1][0] for s in range(9)}) > 1


def test_no_class_vanishes():
    assert len(skew([0, 1, 2], 0)) == 3


@pytest.mark.parametrize(("labels", "ratio"), [([], 20), ([[0, 1]], 20), ([0, 1], 0.5)])
def test_bad_input_is_refused(labels, ratio):
    with pytest.raises(ValueError, match="labels|ratio"):
        skew(labels, ratio=ratio)


def test_a_missing_label_is_refused():
    with pytest.raises(ValueError, match="missing label"):
        skew([1, np.nan, 2])
