import json
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer

from da_ref import deep, shallow
from da_ref.deep import DeepAdapter

NAMES = np.array(["ant", "bee", "cat"])
METHODS = "SourceOnly DAN DeepCORAL DANN CDAN ADDA PseudoLabel EntropyMinimization MCC SHOT MDD"


def task(columns=4, classes=3, shift=0.3, apart=6):
    y = np.arange(90) % classes
    Xs, Xt = np.random.default_rng(0).normal(size=(2, 90, columns)) + apart * np.eye(columns)[y]
    return Xs, NAMES[y], Xt + shift


def quick(method=deep.MCC, **settings):
    return DeepAdapter(method, steps=4, **settings)


@pytest.mark.parametrize("name", METHODS.split())
@pytest.mark.parametrize(("columns", "classes"), [(4, 2), (70, 3)])
def test_each_method_takes_one_call(name, columns, classes):
    Xs, y, Xt = task(columns, classes)
    assert quick(getattr(deep, name)).fit(Xs, y, Xt).score(Xt, y) > 0.95


@pytest.mark.parametrize("classes", [2, 3])
def test_training_starts_from_the_unit_length_baseline(classes):
    Xs, y, Xt = task(70, classes, apart=2)
    untrained = DeepAdapter(deep.SourceOnly, steps=1, lr=1e-12).fit(Xs, y, Xt)
    baseline = shallow.UnitLength().fit(Xs, y, Xt)
    np.testing.assert_allclose(untrained.predict_proba(Xt), baseline.predict_proba(Xt), atol=0.02)


def test_a_table_may_have_any_units():
    Xs, y, Xt = task(70)
    units = np.geomspace(1e-6, 1e6, 70)
    assert quick().fit(Xs * units, y, Xt * units).score(Xt * units, y) > 0.8


@pytest.mark.parametrize("method", [deep.DAN, deep.ADDA, deep.SHOT])
def test_the_method_acts_on_what_predicts(method):
    Xs, y, Xt = task(shift=np.array([7, 0, 0, 0]))
    control, adapted = (
        DeepAdapter(m, steps=120, lr=0.003).fit(Xs, y, Xt).score(Xt, y)
        for m in (deep.SourceOnly, method)
    )
    assert adapted > control + 0.04


def test_follows_scikit_learn_and_leaves_the_callers_state_alone():
    Xs, y, Xt = task()
    Xs.flags.writeable = Xt.flags.writeable = False
    model, state = quick(partial(deep.DANN, weight=2), random_state=1), torch.get_rng_state()
    proba = model.fit(Xs, y, Xt).predict_proba(Xt)
    assert torch.equal(state, torch.get_rng_state())
    with torch.inference_mode():
        np.testing.assert_array_equal(clone(model).fit(Xs, y, Xt).predict_proba(Xt), proba)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(Xt), proba)
    np.testing.assert_allclose(model.predict_proba(Xt[:1]), proba[:1], atol=1e-6)
    assert (model.set_params(random_state=2).fit(Xs, y, Xt).predict_proba(Xt) != proba).any()


def test_several_sources_stay_apart_and_may_each_lack_a_class():
    Xs, y, Xt = task()
    parts = [y != "ant", y != "cat"]
    model = quick(deep.GroupDRO).fit([Xs[rows] for rows in parts], [y[rows] for rows in parts])
    assert model.score(Xt, y) > 0.95


def test_save_keeps_labels_columns_and_settings_and_adapt_needs_no_source(tmp_path):
    Xs, y, Xt = task()
    Xs, Xt = (pd.DataFrame(X, columns=list("abcd")) for X in (Xs, Xt))
    model = quick(partial(deep.MCC, weight=2)).fit(Xs, y, Xt)
    model.save(tmp_path)
    loaded, proba = DeepAdapter.load(tmp_path), model.predict_proba(Xt)
    assert {file.suffix for file in tmp_path.iterdir()} == {".json", ".safetensors"}
    assert repr(loaded) == repr(model)
    with pytest.raises(ValueError, match="no batch normalisation"):
        loaded.adapt(Xt, method=None)
    adapted = loaded.adapt(Xt)
    np.testing.assert_array_equal(loaded.predict_proba(Xt[list("dcba")]), proba)
    assert (adapted.predict_proba(Xt) != proba).any() and adapted.score(Xt, y) > 0.95


def test_save_loses_nothing_and_load_knows_its_format(tmp_path, monkeypatch):
    Xs, y, Xt = task()
    model, folder = quick().fit(Xs, y, Xt), tmp_path / "model"
    model.save(folder)
    (tmp_path / "head.safetensors").write_text("mine")
    with pytest.raises(FileExistsError, match=r"holds another head\.safetensors"):
        model.save(tmp_path)
    assert (tmp_path / "head.safetensors").read_text() == "mine"
    with pytest.raises(ValueError, match="pickle"):
        quick(preprocess=SimpleImputer()).fit(Xs, y, Xt).save(folder)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("da_ref.deep.adapter.storage.save_file", lambda *_: 1 / 0)
        quick().fit(-Xs, y, Xt).save(folder)
    np.testing.assert_array_equal(
        DeepAdapter.load(folder).predict_proba(Xt), model.predict_proba(Xt)
    )
    (folder / "adapter.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(ValueError, match="format 2"):
        DeepAdapter.load(folder)
    (folder / "adapter.json").write_text("[]")
    for use in (DeepAdapter.load, model.save):
        with pytest.raises(ValueError, match="is damaged"):
            use(folder)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": deep.FDA}, "FDA changes pixels"),
        ({"method": deep.MME}, "train it with deep.fit"),
        ({"method": "MCC"}, "must be a class"),
        ({"steps": 0}, "steps must be"),
        ({"backbone": torch.nn.Identity()}, "must be an image folder"),
    ],
)
def test_bad_settings_are_named_and_leave_no_fitted_model(settings, message):
    Xs, y, Xt = task()
    model = quick().fit(Xs, y, Xt).set_params(**settings)
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit(Xs, y, Xt)
    with pytest.raises(NotFittedError):
        model.predict(Xt)
