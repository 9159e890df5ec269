import pytest
import torch
from torch import nn
from torch.nn.functional import layer_norm, normalize
from torch.testing import assert_close

from da_ref.deep import T3A
from da_ref.deep.test_time.t3a import surest


def head(classes=2):
    layer = nn.Linear(classes, classes, bias=False)
    nn.init.eye_(layer.weight)
    return layer


def test_a_template_is_the_sum_of_its_unit_supports():
    z = torch.tensor([[4.0, 3], [0, 2]])
    templates = normalize(torch.tensor([[1 + 0.8, 0.6], [0, 1 + 1]]))
    assert_close(T3A(head(), statistics="batch")(z), z @ templates.T)


def test_only_the_surest_supports_of_each_class_stay():
    rows = surest(torch.tensor([1, 0, 1, 1, 0]), torch.tensor([0.3, 0.9, 0.1, 0.2, 0.8]), 2)
    assert rows.tolist() == [4, 1, 2, 3]
    z = torch.tensor([[12.0, 5], [4, 3]])
    templates = torch.tensor([[12 / 13, 5 / 13], [0, 1]])
    assert_close(T3A(head(), supports=1, statistics="batch")(z), z @ templates.T)


def test_a_model_may_keep_some_of_the_classes():
    class Some(nn.Sequential):
        def forward(self, x):
            return super().forward(x)[:, [2, 0]]

    small = nn.Linear(3, 2, bias=False)
    small.weight.data = torch.eye(3)[[2, 0]]
    z = torch.rand(8, 3, generator=torch.Generator().manual_seed(0))
    assert_close(T3A(Some(head(3)), statistics="batch")(z), T3A(small, statistics="batch")(z))


def test_by_default_the_trained_layer_answers_until_every_class_has_come():
    mixed = torch.eye(4).repeat(4, 1) + torch.tensor([0.1, 0.2, 0.3, 0.4])
    assert_close(T3A(head(4))(mixed[::2]), mixed[::2])
    templates = 2 * T3A(head(4))(mixed) - mixed  # the other half of the say
    paper = T3A(head(4), statistics="batch")(mixed)
    assert_close(layer_norm(templates, [4]), layer_norm(paper, [4]), rtol=0, atol=1e-3)
    assert_close(templates.std(1), mixed.std(1), rtol=0, atol=1e-3)


def test_refuses_logits_that_are_not_those_of_a_linear_layer():
    with pytest.raises(ValueError, match="unchanged"):
        T3A(nn.Sequential(head(), nn.Softmax(1)))(torch.eye(2))
    with pytest.raises(ValueError, match="one row for each input"):
        T3A(head())(torch.ones(3, 4, 2))
    with pytest.raises(ValueError, match="two logits"):
        T3A(nn.Linear(2, 1))(torch.eye(2))
