"""Invariant risk minimisation, in its practical form IRMv1 (Arjovsky et al., 2019)."""

from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from da_ref._validation import check_number
from da_ref.deep.checks import check_logits
from da_ref.deep.generalization.erm import by_domain, domain_risks
from da_ref.deep.method import Batch, Losses, Method, Player, Stage, TaskLoss
from da_ref.deep.precision import in_float32


@in_float32
def irm_penalty(logits: Tensor, y: Tensor, loss: TaskLoss = cross_entropy) -> Tensor:
    """An unbiased estimate of g^2, where g = d loss(s * logits, y) / ds at s = 1.

    It multiplies the derivatives of different rows, so it can be negative.

    Args:
        logits: The outputs for two or more rows of one domain.
        y: Their labels.
        loss: The task's loss, averaged over the rows.

    Returns:
        The penalty, a scalar tensor.
    """
    n = len(logits)
    if n < 2:
        raise ValueError(f"the IRM penalty needs two rows per domain, got {n}")
    if not y.is_floating_point():
        check_logits(logits)
    with torch.inference_mode(False), torch.enable_grad():
        outputs = logits.clone().requires_grad_()
        (slope,) = torch.autograd.grad(loss(outputs, y.clone()), outputs, create_graph=True)
    g = n * (slope * logits).reshape(n, -1).sum(1)  # each row's derivative, by the chain rule
    return (g.sum() ** 2 - g.square().sum()) / (n * (n - 1))  # mean g_i g_j, i != j


class IRM(Method):
    """Learn logits that no source domain would gain from rescaling.

    Args:
        features: Maps inputs to features.
        head: Maps features to logits.
        weight: Weight of the penalty. Above 1, the risk is divided by it instead, which keeps
            the size of the gradient in bounds.
        warm_up: Share of the steps for which the weight is at most 1. The optimiser restarts
            after it.
    """

    uses_target = False
    tasks = ("classes", "values")

    def __init__(
        self, features: nn.Module, head: nn.Module, *, weight: float = 100.0, warm_up: float = 0.5
    ) -> None:
        super().__init__()
        self.features, self.head = features, head
        self.weight = check_number(weight, "weight")
        self.warm_up = check_number(warm_up, "warm_up", high=1)

    def stages(self) -> Iterator[Stage]:
        gentle = partial(self.losses, weight=min(self.weight, 1.0))
        yield Stage([Player([self], gentle)], self.warm_up)
        yield Stage([Player([self], self.losses)], 1 - self.warm_up)

    def losses(self, batch: Batch, weight: float | None = None) -> Losses:
        weight = self.weight if weight is None else weight
        logits = self(batch.xs)
        domains = zip(by_domain(logits, batch), by_domain(batch.ys, batch))
        penalty = torch.stack([irm_penalty(z, y, batch.task_loss) for z, y in domains]).mean()
        scale = max(weight, 1.0)
        return {
            "class": domain_risks(logits, batch).mean() / scale,
            "invariance": weight * penalty / scale,
        }
