"""A low-rank parameterised network for domain generalisation (Li et al., 2017)."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from da_ref._validation import check_count, check_number
from da_ref.deep.generalization.erm import domain_risks
from da_ref.deep.method import Batch, Losses, Method, Stage
from da_ref.deep.networks.tucker import TuckerLayer

FACTORED = (nn.Linear, nn.Conv1d, nn.Conv2d, nn.Conv3d)
# These read their layers' weights directly or move the batch axis, so all domains share them.
KEPT_WHOLE = (nn.MultiheadAttention, nn.TransformerEncoderLayer, nn.TransformerDecoderLayer)


class LowRank(Method):
    """Train shared weights plus a part for each source; predict with the shared weights alone.

    Every trainable linear and convolutional layer becomes a `TuckerLayer`, except inside
    PyTorch's transformer layers. When training ends, the shared weights are written back into
    `features` and `head`.

    Args:
        features: Maps inputs to features, with the rows on the first axis throughout.
        head: Maps features to logits.
        domains: Number of source domains that `fit` will get.
        rank: Rank along the domain axis. With 1, all domains keep the same weights.
        energy: Each other axis keeps enough directions for this share of the initial weight's
            sum of squares.
        shrink: Weight of a penalty on the size of the domains' parts. Without it they drift so
            far that the shared weights, which no domain uses alone, fit none of them.
    """

    uses_target = False
    tasks = ("classes", "values")

    def __init__(
        self,
        features: nn.Module,
        head: nn.Module,
        *,
        domains: int,
        rank: int = 2,
        energy: float = 0.99,
        shrink: float = 100.0,
    ) -> None:
        super().__init__()
        self.domains = check_count(domains, "domains")
        if check_count(rank, "rank") > domains + 1:
            raise ValueError(f"rank can be at most domains + 1 = {domains + 1}, got {rank}")
        check_number(energy, "energy", low=0.01, high=1)
        self.shrink = check_number(shrink, "shrink")
        network = nn.Sequential(features, head)
        # deepcopy looks each object up here first: only the containers are copied.
        swaps: dict[int, Any] = {id(p): p for p in network.parameters()}
        for module in network.modules():
            if isinstance(module, nn.modules.lazy.LazyModuleMixin):
                raise ValueError("the network has lazy layers: pass one batch through it first")
            if type(module) in FACTORED and module.get_parameter("weight").requires_grad:
                swaps[id(module)] = TuckerLayer(module, domains, rank, energy)
            elif isinstance(module, KEPT_WHOLE) or not list(module.children()):
                swaps[id(module)] = module
        self.network = deepcopy(network, swaps)
        if not self.layers():
            raise ValueError("features and head hold no trainable linear or convolutional layer")

    def layers(self) -> list[TuckerLayer]:
        """The layers that have a weight for each domain.

        Returns:
            The layers, in the network's order.
        """
        return [module for module in self.modules() if isinstance(module, TuckerLayer)]

    def forward(self, x: Tensor) -> Tensor:
        """Apply the network; in evaluation mode, with the shared weights alone.

        Returns:
            The logits of `x`.
        """
        return self.network(x)

    def stages(self) -> Iterator[Stage]:
        yield from super().stages()
        with torch.no_grad():
            for factored in self.layers():
                factored.layer.get_parameter("weight").copy_(factored.weight)

    def losses(self, batch: Batch) -> Losses:
        if len(batch.sources) != self.domains:
            raise ValueError(f"domains is {self.domains}, but source has {len(batch.sources)}")
        departures = torch.stack([layer.departure() for layer in self.layers()])
        return {
            "class": domain_risks(self(batch.xs), batch).mean(),
            "shrink": self.shrink * departures.mean(),
        }
