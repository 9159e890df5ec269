import math

import pytest
import torch
from torch import nn

from da_ref.deep import reverse_gradient
from da_ref.deep.domain_loss import domain_loss, fooling_loss, judge
from da_ref.deep.entropy import entropy


def test_reversal_is_the_identity_forwards_and_negates_backwards():
    x = torch.tensor([1.0, 2.0], requires_grad=True)
    y = reverse_gradient(x, 0.5)
    y.square().sum().backward()
    assert y.tolist() == [1, 2] and x.grad.tolist() == [-1, -2]


def test_the_domain_losses_by_hand():
    source, target = torch.tensor([0.8]).logit(), torch.tensor([0.3, 0.3]).logit()
    assert 2 * domain_loss(source, target) == pytest.approx(0.579818, abs=1e-5)
    assert fooling_loss(target) == pytest.approx(1.203973, abs=1e-5)


def test_the_inverted_label_keeps_a_gradient_where_the_critic_is_sure():
    logit = torch.tensor([-200.0], requires_grad=True)
    assert torch.autograd.grad(fooling_loss(logit), logit)[0] == -1
    assert torch.autograd.grad(domain_loss(torch.zeros(1), logit), logit)[0] == 0


def test_entropy_runs_from_zero_to_log_k():
    logits = torch.tensor([[1e4, 0, 0], [5, 5, 5]])
    assert entropy(logits).tolist() == pytest.approx([0, math.log(3)])


def test_a_masked_class_adds_nothing_to_the_entropy_or_its_gradient():
    logits = torch.tensor([[1.0, 1.0, -math.inf]], requires_grad=True)
    assert entropy(logits).item() == pytest.approx(math.log(2))
    assert torch.autograd.grad(entropy(logits).sum(), logits)[0].abs().max() < 1e-6


def test_a_critic_with_two_logits_is_refused():
    with pytest.raises(ValueError, match="one logit per row"):
        judge(nn.Linear(3, 2), torch.zeros(4, 3))
