import matplotlib
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from da_ref.evaluate import Leaderboard, benchmark
from da_ref.shallow import SourceOnly, Standardize

matplotlib.use("agg")
y = np.repeat(["a", "b"], 60)  # sorted by class, as a folder is
X = np.random.default_rng(0).normal(size=(3, 120, 2)) + np.outer(y == "b", [5, 0]) + 10
DOMAINS = {"old": (X[0], y), "new": (X[1] + [4, 0], y), "same": (X[2], y)}


class Spy:
    """A reader's own method: no scikit-learn base, it scribbles, and it answers by position."""

    seen = []
    random_state = None

    def fit(self, Xs, ys, Xt):
        self.seen.append((self.random_state, len(Xt)))
        Xs[:], Xt[:] = 0, 0

    def predict(self, X):
        return np.repeat(["a", "b"], [len(X) // 2, len(X) - len(X) // 2])


def test_scores_are_those_of_fitting_by_hand():
    board = benchmark({"ours": Standardize()}, DOMAINS, seeds=2)
    assert len(board.tasks) == 6 and board.scores["ours"].shape == (6, 2)
    for (source, target), scores in zip(board.tasks, board.scores["source only"]):
        model = SourceOnly().fit(*DOMAINS[source], DOMAINS[target][0])
        assert scores == pytest.approx([model.score(*DOMAINS[target])] * 2)
    assert board.means[board.baseline] == max(
        board.means["source only"], board.means["unit length"]
    )
    assert board.gain("ours").low > 0.05 and board.worst("ours") > -0.05


def test_a_method_gets_seeds_and_shuffled_copies():
    before, Spy.seen = X.copy(), []
    board = benchmark(
        {"spy": Spy(), "next": Standardize()}, DOMAINS, [7, 8], pairs=[("old", "new")]
    )
    assert Spy.seen == [(7, 120), (8, 120)] and np.array_equal(X, before)
    assert board.means["spy"] < 0.65 and board.means["next"] > 0.95


def test_skew_thins_the_target_and_frames_work():
    frames = {
        name: (pd.DataFrame(rows, columns=["u", "v"]), y) for name, (rows, y) in DOMAINS.items()
    }
    board = benchmark({"ours": Standardize()}, frames, 1, skew=20)
    assert {len(rows) for rows in board.rows} == {63} and board.worst("ours") < -0.1


def board_of(ours, theirs, seeds=1):
    correct = {"ours": [ours] * seeds, "source only": [theirs] * seeds}
    correct["unit length"] = [np.zeros_like(ours)] * seeds
    return Leaderboard(
        [("s", "t")], list(range(seeds)), [np.arange(len(ours))] * seeds, correct, {}
    )


def test_the_interval_covers_the_truth_and_repeats_do_not_narrow_it():
    draws = np.random.default_rng(0).random((300, 2, 400)) < [[0.8], [0.7]]
    gains = [board_of(*draw).gain("ours") for draw in draws]
    assert np.mean([gain.low < 0.1 < gain.high for gain in gains]) == pytest.approx(0.95, abs=0.03)
    assert board_of(*draws[0], seeds=5).gain("ours") == pytest.approx(gains[0])


def test_tables_and_plot_name_every_method():
    board = benchmark({"$ours": Standardize()}, DOMAINS, 1)
    assert f"{board.means['$ours']:.3f}" in str(board).splitlines()[-1]
    assert board.by_task().splitlines()[1].endswith(f"{board.scores['$ours'][0, 0]:.3f}")
    assert board.plot().get_yticklabels()[-1].get_text() == "$ours"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"methods": {"plain": LogisticRegression()}}, "fit\\(Xs, ys, Xt\\)"),
        ({"methods": [Standardize()]}, "dictionary"),
        ({"domains": {"old": DOMAINS["old"]}}, "two or more"),
        ({"domains": {**DOMAINS, "bad": X[0]}}, "'bad'"),
        ({"domains": {**DOMAINS, "bad": (X[0], y[:5])}}, "5 labels"),
        ({"domains": {**DOMAINS, "bad": (X[0], y == "a")}}, "labels"),
        ({"pairs": [("old", "nowhere")]}, "pairs"),
        ({"seeds": 0}, "seeds"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        benchmark(**{"methods": {}, "domains": DOMAINS, **arguments})


def test_only_the_added_baselines_are_fitted_once_for_each_source(monkeypatch):
    fits, fit, Spy.seen = [], SourceOnly.fit, []
    monkeypatch.setattr(SourceOnly, "fit", lambda m, Xs, ys, Xt: fits.append(fit(m, Xs, ys, Xt)))
    benchmark({"unit length": Spy()}, DOMAINS, seeds=2)
    assert len(fits) == 3 and len(Spy.seen) == 12
