"""CORAL between source domains, as in DomainBed (Gulrajani and Lopez-Paz, 2021)."""

from collections.abc import Sequence
from itertools import combinations

import torch
from torch import Tensor, nn

from da_ref._validation import check_number
from da_ref.deep.discrepancy.deep_coral import coral_loss
from da_ref.deep.generalization.erm import by_domain, domain_risks
from da_ref.deep.method import Batch, Losses, Method


def pairwise_coral(domains: Sequence[Tensor]) -> Tensor:
    """The distance in means and covariances, averaged over pairs of domains.

    Args:
        domains: One batch of features for each domain, shape (rows, d).

    Returns:
        A scalar tensor; 0 for one domain.
    """
    distances = [coral_loss(a, b, "domainbed") for a, b in combinations(domains, 2)]
    return torch.stack(distances).mean() if distances else domains[0].new_zeros(())


class MultiCORAL(Method):
    """Give the features of all source domains the same mean and covariance.

    Args:
        features: Maps inputs to features.
        head: Maps features to logits.
        weight: Weight of the penalty. A single source has no pair, and so no penalty.
    """

    uses_target = False
    tasks = ("classes", "values")

    def __init__(self, features: nn.Module, head: nn.Module, *, weight: float = 1.0) -> None:
        super().__init__()
        self.features, self.head = features, head
        self.weight = check_number(weight, "weight")

    def losses(self, batch: Batch) -> Losses:
        z = self.features(batch.xs)
        return {
            "class": domain_risks(self.head(z), batch).mean(),
            "coral": self.weight * pairwise_coral(by_domain(z, batch)),
        }
