from copy import deepcopy

import pytest
import torch
from sklearn.cluster import KMeans
from torch import nn
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils.data import DataLoader, TensorDataset

from da_ref.deep import SHOT, Batch, accuracy, fit
from da_ref.deep.self_training.centroids import find_centroids
from da_ref.deep.self_training.open_set import open_set_labels, two_means_threshold
from da_ref.deep.self_training.smoothed_source import SmoothedSource

P0 = torch.tensor([[0.9, 0.1], [0.2, 0.8]])


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def identity(width):
    layer = nn.Linear(width, width, bias=False)
    nn.init.eye_(layer.weight)
    return layer


def refreshed(logits, **options):
    """A SHOT whose inputs are its logits."""
    method = SHOT(identity(logits.shape[1]), nn.Identity(), **options)
    with torch.no_grad():
        method.refresh(logits.split(7))
    return method


def test_information_maximisation_value():
    losses = refreshed(P0.log()).losses(Batch([], P0.log()))
    assert (losses["entropy"] + losses["diversity"]).item() == pytest.approx(-0.275396, abs=1e-5)


def test_centroids_overrule_a_wrong_prediction():
    z = torch.tensor([[1, 0], [0.9, 0.1], [0, 1], [0.1, 0.9]])
    first = torch.tensor([0.9, 0.4, 0.1, 0.2])
    assert find_centroids(z, torch.stack([first, 1 - first], 1)).label(z).tolist() == [0, 0, 1, 1]


def test_a_class_that_nobody_predicts_gets_no_centroid():
    p = torch.tensor([[0.6, 0.4, 0], [0, 0.4, 0.6]])
    assert find_centroids(torch.eye(2), p).classes.tolist() == [0, 2]


def test_the_centroid_term_is_cross_entropy_against_labels_fixed_at_the_refresh():
    method = refreshed(P0.log())
    method.features.weight.data = torch.eye(2).flip(0)  # now it predicts the opposite
    loss = method.losses(Batch([], P0.log()))["centroid"]
    assert loss.item() == pytest.approx(-0.3 * torch.tensor([0.1, 0.2]).log().mean().item())


def test_partial_set_drops_diversity_and_classes_predicted_ten_times():
    logits = 5 * torch.eye(3).repeat_interleave(torch.tensor([30, 11, 10]), 0)
    assert refreshed(logits).teacher.centroids.classes.tolist() == [0, 1, 2]
    partial = refreshed(logits, setting="partial")
    assert partial.teacher.centroids.classes.tolist() == [0, 1]
    assert partial.losses(Batch([], logits))["diversity"] == 0
    tiny = refreshed(5 * torch.eye(3), setting="partial")
    assert tiny.teacher.centroids.classes.tolist() == [0, 1, 2]


def test_open_set_leaves_doubtful_rows_out_of_all_but_diversity():
    logits = torch.tensor([[4.0, 0], [0, 4], [0.3, 0], [0.1, 0]], requires_grad=True)
    method = refreshed(logits, setting="open")
    losses = method.losses(Batch([], logits))
    for name, reaches_unknown in {"entropy": False, "centroid": False, "diversity": True}.items():
        (gradient,) = torch.autograd.grad(losses[name], logits, retain_graph=True)
        assert gradient[:2].any() and gradient[2:].any() == reaches_unknown
    assert method.losses(Batch([], logits[2:]))["entropy"] == 0
    assert open_set_labels(logits).tolist() == [0, 1, 2, 2]


def test_open_set_raises_the_entropy_of_doubtful_rows_alone():
    logits = torch.tensor([[4.0, 0], [0, 4], [0.3, 0], [0.1, 0]], requires_grad=True)
    loss = refreshed(logits, setting="open").losses(Batch([], logits))["unknown"]
    (gradient,) = torch.autograd.grad(loss, logits)
    assert not gradient[:2].any() and (gradient[2:, 0] > 0).all()  # a step evens the logits out


def test_two_means_agrees_with_scikit_learn():
    values = torch.cat([torch.randn(40), 4 + torch.randn(15)]).double()
    centres = KMeans(2, n_init=5, random_state=0).fit(values.numpy()[:, None]).cluster_centers_
    assert two_means_threshold(values) == pytest.approx(centres.mean())
    assert two_means_threshold(torch.ones(3)) == 1


@pytest.mark.parametrize("setting", ["closed", "partial", "open"])
def test_the_features_move_and_the_head_stays_frozen(setting):
    features, head = nn.Linear(4, 6), nn.Sequential(nn.BatchNorm1d(6), nn.Linear(6, 3))
    before = deepcopy(features), deepcopy(head)
    method = SHOT(features, head, setting=setting)
    loader = DataLoader(TensorDataset(torch.randn(20, 4)), batch_size=6, shuffle=True)
    fit(method, None, loader, steps=6, batch_size=8, progress=False)
    assert not torch.equal(features.weight, before[0].weight)
    torch.testing.assert_close(head.state_dict(), before[1].state_dict(), atol=0, rtol=0)
    SHOT(*before).load_state_dict(method.state_dict())  # the snapshot is no part of it


def test_shot_repairs_a_shift_without_the_source():
    y = torch.arange(80) % 2
    Xt = torch.randn(80, 2) / 4 + 2 * torch.eye(2)[y] + torch.tensor([1.8, 0])
    method = SHOT(identity(2), nn.Identity())
    assert accuracy(method, Xt, y) < 0.9
    fit(method, None, (Xt, 1 - y), steps=60, lr=0.05, progress=False)
    assert accuracy(method, Xt, y) == 1


def test_smoothing_caps_the_confidence():
    method, X = SmoothedSource(nn.Identity(), identity(2)), torch.eye(2)
    fit(method, (X, torch.arange(2)), steps=150, lr=0.1, progress=False)
    assert method(X).softmax(1).diagonal().tolist() == pytest.approx([0.95, 0.95], abs=0.005)


def test_bad_calls():
    with pytest.raises(ValueError, match="source-free"):
        fit(SHOT(identity(2), identity(2)), (P0, torch.arange(2)), P0)
    with pytest.raises(ValueError, match="features has no trainable"):
        SHOT(nn.Identity(), identity(2))
    with pytest.raises(ValueError, match="setting"):
        SHOT(identity(2), identity(2), setting="universal")
    with pytest.raises(ValueError, match="non-finite"):
        open_set_labels(P0 * torch.nan)


def test_a_refresh_keeps_the_features_but_not_the_tokens_behind_them():
    storages = []

    class FirstToken(nn.Linear):
        def forward(self, x):
            assert sum(not storage.expired() for storage in storages) <= 1  # the last batch
            tokens = super().forward(x)
            storages.append(StorageWeakRef(tokens.untyped_storage()))
            return tokens[:, 0]

    with torch.no_grad():
        SHOT(FirstToken(2, 2), nn.Linear(2, 2)).refresh(torch.ones(3, 4, 5, 2))
    assert len(storages) == 3
