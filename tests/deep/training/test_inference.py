import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import pytest
import torch
from torch import nn
from torch.utils.data import (
    BatchSampler,
    DataLoader,
    RandomSampler,
    Sampler,
    SubsetRandomSampler,
    TensorDataset,
    WeightedRandomSampler,
)

from da_ref.deep import accuracy, predict

X = torch.linspace(-1, 1, 20).reshape(10, 2)


@pytest.mark.parametrize("data", [X, X.numpy(), TensorDataset(X), DataLoader(TensorDataset(X), 4)])
def test_predict_keeps_the_order_and_leaves_the_model_as_it_was(data):
    model = nn.Sequential(nn.BatchNorm1d(2, eps=1e-12), nn.Dropout(), nn.Dropout().eval())
    torch.testing.assert_close(predict(model, data, batch_size=3), X)
    assert [layer.training for layer in model] == [True, True, False]
    assert model[0].num_batches_tracked == 0


def test_accuracy_counts_the_highest_logit():
    assert accuracy(nn.Identity(), X, [1] * 7 + [0] * 3) == 0.7


def test_accuracy_does_not_broadcast_a_column_of_labels():
    with pytest.raises(ValueError, match="y has shape"):
        accuracy(nn.Identity(), X, torch.ones(10, 1))


def test_accuracy_refuses_a_shuffled_loader_whose_order_cannot_match_the_labels():
    with pytest.raises(ValueError, match="shuffle"):
        accuracy(nn.Identity(), DataLoader(TensorDataset(X), shuffle=True), [1] * 10)


def test_accuracy_refuses_a_label_that_has_no_logit():
    with pytest.raises(ValueError, match="label 2"):
        accuracy(nn.Identity(), X, [1] * 9 + [2])


def rows(**options):
    return DataLoader(TensorDataset(X), **options)


class Reshuffling(Sampler):
    def __len__(self):
        return 10

    def __iter__(self):
        return iter(torch.randperm(10).tolist())


@pytest.mark.parametrize(
    "loader",
    [
        rows(shuffle=True),
        rows(sampler=SubsetRandomSampler(range(10))),
        rows(sampler=WeightedRandomSampler([1] * 10, 10)),
        rows(sampler=Reshuffling()),
        rows(batch_sampler=BatchSampler(RandomSampler(X), 4, drop_last=False)),
    ],
)
def test_predict_refuses_every_loader_that_shuffles(loader):
    with pytest.raises(ValueError, match="shuffles"):
        predict(nn.Identity(), loader)


def test_predict_answers_for_the_rows_that_a_loader_names_and_drops_none():
    assert torch.equal(predict(nn.Identity(), rows(batch_size=4, drop_last=True)), X)
    assert torch.equal(predict(nn.Identity(), rows(sampler=[7, 2])), X[[7, 2]])


@pytest.mark.parametrize("wrap", [SimpleNamespace, dict])
def test_predict_takes_the_logits_out_of_what_a_model_returns(wrap):
    class Wrapping(nn.Module):
        def forward(self, x):
            return wrap(logits=x)

    assert torch.equal(predict(Wrapping(), X), X)


def test_a_thread_that_finishes_does_not_put_the_model_back_in_training_mode_for_another():
    first_inside, second_inside = Event(), Event()

    class Overlap(nn.Module):
        """The first call enters first and leaves first."""

        def forward(self, x):
            if first_inside.is_set():
                second_inside.set()
                first.result(10)
            else:
                first_inside.set()
                second_inside.wait(10)
            return x

    model = nn.Sequential(Overlap(), nn.BatchNorm1d(2, eps=1e-12))
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(predict, model, X)
        first_inside.wait(10)
        second = predict(model, X)
    torch.testing.assert_close([first.result(), second], [X, X])
    assert model[1].training and model[1].num_batches_tracked == 0


def test_predict_keeps_no_larger_tensor_alive_through_a_view():
    class FirstToken(nn.Module):
        def forward(self, x):
            tokens = x[:, None].repeat(1, 50, 1)
            alive.append(sum(earlier() is not None for earlier in made))
            made.append(weakref.ref(tokens.untyped_storage()))
            return tokens[:, 0]

    made, alive = [], []
    assert torch.equal(predict(FirstToken(), X, batch_size=1), X)
    assert max(alive) <= 1
