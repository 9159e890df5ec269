"""AdaptSegNet (Tsai et al., 2018): target segmentations that look like source segmentations."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from da_ref._validation import check_number
from da_ref.deep.checks import check_logits
from da_ref.deep.domain_loss import domain_loss, fooling_loss
from da_ref.deep.method import Batch, Losses, Method, Player, Stage, adam
from da_ref.deep.networks.segmenters import map_critic

# Each level's name, and its factors on the cross-entropy and on the adversarial weight.
LEVELS = (("", 1.0, 1.0), ("auxiliary ", 0.1, 0.2))
IGNORE_INDEX = -100  # the label that PyTorch's losses skip by default


def poly(progress: float) -> float:
    """The paper's factor on the learning rate: (1 - t)^0.9."""
    return (1 - progress) ** 0.9


class AdaptSegNet(Method):
    """Adversarial adaptation in the output space of a segmentation network.

    Args:
        features: Maps images to feature maps. For two levels, an `nn.Sequential` of stages.
        head: Maps feature maps to one map of logits per class, at any resolution.
        auxiliary: A second head, for two levels. It reads the input of the last stage.
        critics: One per head; each maps a map to logits of "source". By default `map_critic()`.
        weight: Weight of the adversarial loss. The paper has 0.001, for a pretrained DeepLab.
        space: What the critics read: "output" (softmax maps), or "feature" for comparison.
        ignore: Source pixels with this label are skipped.
    """

    needs_images = True
    tasks = ("classes",)

    def __init__(
        self,
        features: nn.Module,
        head: nn.Module,
        auxiliary: nn.Module | None = None,
        critics: Sequence[nn.Module] | None = None,
        *,
        weight: float = 0.1,
        space: str = "output",
        ignore: int = 255,
    ) -> None:
        super().__init__()
        if space not in ("output", "feature"):
            raise ValueError(f"space must be 'output' or 'feature', got {space!r}")
        if auxiliary is not None and not (isinstance(features, nn.Sequential) and features[1:]):
            raise ValueError("with an auxiliary head, features must be an nn.Sequential of stages")
        levels = 1 if auxiliary is None else 2
        critics = [map_critic() for _ in range(levels)] if critics is None else critics
        if not isinstance(critics, Sequence | nn.ModuleList) or len(critics) != levels:
            raise ValueError(f"critics must be a list of {levels}: one for each head")
        self.features, self.head, self.auxiliary = features, head, auxiliary
        self.critics = nn.ModuleList(critics)
        self.weight, self.space, self.ignore = check_number(weight, "weight"), space, ignore
        self._seen: list[Tensor] = []  # what the critics were shown in the segmenter's turn

    def forward(self, x: Tensor) -> Tensor:
        """Segment the images `x` with the main head.

        Returns:
            Logits of shape (n, classes, height, width), at the size of the images.
        """
        return _enlarge(self.head(self.features(x)), x)

    def stages(self) -> Iterator[Stage]:
        network = [m for m in (self.features, self.head, self.auxiliary) if m is not None]
        critic_adam = partial(adam, betas=(0.9, 0.99))
        segmenter = Player(network, self.segmenter_losses, decay=poly)
        critics = Player([self.critics], self.critic_losses, optimizer=critic_adam, decay=poly)
        yield Stage([segmenter, critics])

    def segmenter_losses(self, batch: Batch) -> Losses:
        """At each level, a CE(source) - b mean ln D(target map)."""
        x, n = torch.cat([batch.xs, batch.xt]), len(batch.xs)
        losses, self._seen = {}, []
        for (z, head), critic, (level, a, b) in zip(self._levels(x), self.critics, LEVELS):
            logits = _enlarge(head(z), x)
            maps = logits.softmax(1) if self.space == "output" else z
            losses[level + "class"] = a * self._task_loss(logits[:n], batch)
            losses[level + "fooling"] = b * self.weight * fooling_loss(critic(maps[n:]))
            self._seen.append(maps.detach())
        return losses

    def critic_losses(self, batch: Batch) -> Losses:
        """Each critic tells source from target, on the maps of the segmenter's turn."""
        seen, self._seen = self._seen, []
        return {
            level + "critic": domain_loss(*critic(maps).split([len(batch.xs), len(batch.xt)]))
            for maps, critic, (level, _, _) in zip(seen, self.critics, LEVELS)
        }

    def _levels(self, x: Tensor) -> list[tuple[Tensor, nn.Module]]:
        """Each head, with the feature maps that it reads."""
        if self.auxiliary is None:
            return [(self.features(x), self.head)]
        stages = cast(nn.Sequential, self.features)
        z = stages[:-1](x)
        return [(stages[-1](z), self.head), (z, self.auxiliary)]

    def _task_loss(self, logits: Tensor, batch: Batch) -> Tensor:
        labels = batch.ys
        if labels.shape != check_logits(logits)[:, 0].shape:
            raise ValueError(
                f"source labels must be maps of shape (n, height, width) = "
                f"{tuple(logits[:, 0].shape)}, got {tuple(labels.shape)}"
            )
        skipped = labels == self.ignore
        if skipped.all():
            return 0 * logits.mean()
        return batch.task_loss(logits, labels.masked_fill(skipped, IGNORE_INDEX))


def _enlarge(logits: Tensor, images: Tensor) -> Tensor:
    if logits.ndim != 4:
        raise ValueError(f"head must give (n, classes, height, width), got {tuple(logits.shape)}")
    size = images.shape[2:]
    return logits if logits.shape[2:] == size else interpolate(logits, size, mode="bilinear")
