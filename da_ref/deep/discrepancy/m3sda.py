"""M3SDA (Peng et al., 2019): match the moments of several sources and the target."""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy

import torch
from torch import Tensor, nn

from da_ref._validation import check_count, check_number
from da_ref.deep.checks import as_rows
from da_ref.deep.method import Batch, Losses, Method, Player, Stage
from da_ref.deep.networks.small import seeded
from da_ref.deep.precision import in_float32

# Adam rescales any gradient, so at the full rate this small loss would weigh as much as the labels.
AGREE_RATE = 0.1


@in_float32
def moment_loss(sources: Sequence[Tensor], target: Tensor) -> Tensor:
    """The distance between the means of z and of z^2, from source to target and between sources.

    With M_i the mean of z^k over domain i, this is the sum over k = 1, 2 of the mean of
    |M_i - M_target| over the sources, and the mean of |M_i - M_j| over pairs of sources.

    Args:
        sources: One batch of features for each source, shape (rows, d).
        target: A batch of the target's features.

    Returns:
        The loss, a scalar tensor.
    """
    if not len(sources):
        raise ValueError("sources must hold at least one batch of features")
    domains, terms = as_rows(*sources, target), []
    for k in (1, 2):
        moments = torch.stack([z.pow(k).mean(0) for z in domains])
        terms.append((moments[:-1] - moments[-1]).norm(dim=1).mean())
        if len(sources) > 1:
            terms.append(torch.pdist(moments[:-1]).mean())
    return torch.stack(terms).sum()


class M3SDA(Method):
    """Moment matching for multi-source adaptation: shared features and one head per source.

    Args:
        features: Maps inputs to features.
        head: Maps features to logits. It serves the first source; the others get copies.
        sources: How many source domains `fit` will be given.
        weight: Factor on `moment_loss`, which is first divided by the root of the feature count.
        beta: The M3SDA-beta variant. Each head gets a rival with fresh weights; the two learn to
            disagree on the target, and the features learn to make them agree.
    """

    tasks = ("classes",)

    def __init__(
        self,
        features: nn.Module,
        head: nn.Module,
        sources: int,
        *,
        weight: float = 0.5,
        beta: bool = False,
    ) -> None:
        super().__init__()
        sources = check_count(sources, "sources")
        self.features, self.weight = features, check_number(weight, "weight")
        self.heads = nn.ModuleList([head, *(deepcopy(head) for _ in range(sources - 1))])
        self.rivals = deepcopy(self.heads) if beta else nn.ModuleList()
        with seeded(0):  # exact copies would never come to disagree
            for layer in self.rivals.modules():
                if reset := getattr(layer, "reset_parameters", None):
                    reset()

    def forward(self, x: Tensor) -> Tensor:
        """Ask every head.

        Returns:
            The logarithm of their mean probabilities, which serves as logits.
        """
        z = self.features(x)
        log_p = torch.stack([head(z).log_softmax(1) for head in [*self.heads, *self.rivals]])
        return log_p.logsumexp(0) - math.log(len(log_p))

    def stages(self) -> Iterator[Stage]:
        players = [Player([self], self.losses)]
        if self.rivals:
            players.append(Player([self.heads, self.rivals], self.disagree))
            players.append(Player([self.features], self.agree, AGREE_RATE))
        yield Stage(players)

    def losses(self, batch: Batch) -> Losses:
        *zs, zt = self._encode(batch)
        moments = moment_loss(zs, zt) / zt[0].numel() ** 0.5
        return {"class": self._class_loss(zs, batch), "moments": self.weight * moments}

    def disagree(self, batch: Batch) -> Losses:
        """The heads stay right on their sources, and part from their rivals on the target."""
        with torch.no_grad():
            *zs, zt = self._encode(batch)
        return {"heads": self._class_loss(zs, batch) - self._disagreement(zt)}

    def agree(self, batch: Batch) -> Losses:
        """The features move the target to where each head agrees with its rival."""
        return {"disagreement": self._disagreement(self._encode(batch)[-1])}

    def _encode(self, batch: Batch) -> Sequence[Tensor]:
        """The features of each source and of the target, from one pass."""
        if len(batch.sources) != len(self.heads):
            raise ValueError(f"sources is {len(self.heads)}, but fit got {len(batch.sources)}")
        inputs = [*(x for x, _ in batch.sources), batch.xt]
        return self.features(torch.cat(inputs)).split([len(x) for x in inputs])

    def _class_loss(self, zs: Sequence[Tensor], batch: Batch) -> Tensor:
        each = [
            batch.task_loss(head(z), y)
            for heads in (self.heads, self.rivals)
            for head, z, (_, y) in zip(heads, zs, batch.sources)
        ]
        return torch.stack(each).sum()

    def _disagreement(self, zt: Tensor) -> Tensor:
        gaps = [a(zt).softmax(1) - b(zt).softmax(1) for a, b in zip(self.heads, self.rivals)]
        return torch.stack(gaps).abs().mean((1, 2)).sum()
