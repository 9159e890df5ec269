import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from da_ref._validation import check_domains, check_features, encode_labels


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([], "has no rows"),
        ([1, 2], "must be 2-D"),
        ([[], []], "has no columns"),
        ([[1, 2], [3]], "must hold real numbers"),
        ([["a"]], "must hold real numbers"),
        ([[1j]], "must hold real numbers"),
        ([[1, None]], "contains NaN, first in row 0, column 1"),
        (pd.DataFrame({"age": [1, np.inf]}), "contains infinity, first in row 1, column 'age'"),
        (np.ma.masked_equal([[0, 1]], 0), "has masked"),
        (csr_array(np.eye(2)), "is sparse"),
    ],
)
def test_bad_features(X, message):
    with pytest.raises((ValueError, TypeError), match=f"Xs {message}"):
        check_features(X, "Xs")


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0, 1, np.nan], "contains a missing label"),
        (["a", "b", ""], "contains a missing label"),
        (["a", "b", None], "contains a missing label"),
        (["a", "b", np.nan], "contains a missing label"),
        (pd.Series(["a", "b", pd.NA], dtype="string"), "contains a missing label"),
        (np.array([1, "a", 1], dtype=object), "mixes labels"),
        ([1, "1", "a"], "mixes labels"),
        (np.eye(3), "must hold one label per row"),
        (np.linspace(0, 1, 30), "looks continuous"),
    ],
)
def test_bad_labels(y, message):
    with pytest.raises((ValueError, TypeError), match=f"ys {message}"):
        encode_labels(y, "ys", len(y))


def test_domains_share_a_dtype_and_a_column_order():
    frame = pd.DataFrame([[1, 2]], dtype="float32")
    Xs, Xt = check_domains(frame, frame[[1, 0]])
    assert Xt.tolist() == [[1, 2]] and Xt.dtype == np.float32
    Xs, Xt = check_domains(frame, [[1, 2]])
    assert Xs.dtype == Xt.dtype == np.float64


def test_repeated_names_cannot_be_reordered():
    Xs, Xt = (pd.DataFrame([[1, 2, 3]], columns=list(names)) for names in ("aab", "aba"))
    with pytest.raises(ValueError, match="column names repeat"):
        check_domains(Xs, Xt)
