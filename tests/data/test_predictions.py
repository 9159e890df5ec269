import csv

import numpy as np
import pytest

from da_ref.data import save_predictions


def rows(path):
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines()))


def test_predictions_are_saved_by_name(tmp_path):
    path = tmp_path / "out.csv"
    save_predictions(path, ['a, "b".png', "犬.png"], np.array([3, -7]))
    assert rows(path) == [["file", "prediction"], ['a, "b".png', "3"], ["犬.png", "-7"]]
    save_predictions(path, ["a"], ["cat"], confidence=[0.5])
    assert rows(path) == [["file", "prediction", "confidence"], ["a", "cat", "0.5"]]


def test_formulas_stay_text(tmp_path):
    names = ["=1+1", "@SUM(A1)", "+A1", "-1+1", " =1"]
    save_predictions(tmp_path / "out.csv", [*names, "-1"], [*names, "-1"])
    assert rows(tmp_path / "out.csv")[1:] == [[f"'{n}"] * 2 for n in names] + [["-1", "-1"]]


@pytest.mark.parametrize("names", [["a"], ["a", "\ud800"]])
def test_the_old_file_survives_a_failure(tmp_path, names):
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(ValueError, match="1 names|surrogates"):
        save_predictions(tmp_path / "out.csv", names, [1, 2])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_link_and_its_files_permissions_are_kept(tmp_path):
    (tmp_path / "private.csv").touch(mode=0o600)
    (tmp_path / "out.csv").symlink_to("private.csv")
    save_predictions(tmp_path / "out.csv", ["a"], [1])
    assert rows(tmp_path / "private.csv")[1] == ["a", "1"]
    assert (tmp_path / "private.csv").stat().st_mode & 0o777 == 0o600


def test_a_workbook_is_not_replaced_by_text(tmp_path):
    (tmp_path / "data.xlsx").write_text("old")
    with pytest.raises(ValueError, match="data.csv"):
        save_predictions(tmp_path / "data.xlsx", ["a"], [1])
    assert (tmp_path / "data.xlsx").read_text() == "old"
