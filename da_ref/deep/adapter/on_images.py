"""Fine-tuning a pretrained network on image folders."""

import math
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn

from da_ref.data.backbone import Backbone, native_dtype
from da_ref.data.folders import ImageFolder
from da_ref.data.frozen import Frozen
from da_ref.deep.adapter.images import Images, Stored, natively, read
from da_ref.deep.adapter.training import MethodFactory, logistic_head, method_class, train
from da_ref.deep.method import adam
from da_ref.deep.networks.split import Direction, split
from da_ref.deep.training.checkpoint import digest
from da_ref.deep.training.state import start_training
from da_ref.shallow import unit_length

DEFAULTS = {"steps": 40, "batch_size": 32, "lr": 1e-3}
SOURCE_WEIGHT = 0.2  # on the source's loss: the first head has learnt most of what it teaches
# The backbone's rate, as a share of the head's. Batch normalisation tolerates larger steps.
RATE_WITH_BATCH_NORM, RATE_WITHOUT = 0.3, 0.03
CHECKPOINTS = 10  # in one run
STATISTICS_IMAGES = 128  # from which batch normalisation measures a domain
HEAD_IMAGES, HEAD_IMAGES_A_CLASS = 256, 16  # for the first head: whichever is more
CHUNK = 32  # images at a time, outside training


@dataclass
class FineTuning:
    """The arguments of `DeepAdapter` that concern images."""

    size: int
    frozen: float | None
    augment: bool
    domain_statistics: bool
    device: torch.device

    def run(
        self,
        method: MethodFactory,
        backbone: nn.Module,
        head: nn.Module | None,
        sources: Sequence[ImageFolder],
        codes: np.ndarray,
        target: ImageFolder | None,
        **settings: Any,
    ) -> nn.Sequential:
        """Train `backbone` in place, and return `Sequential(features, head)` for the target.

        Without a `head`, one is fitted to the sources first.
        """
        kind = method_class(method)
        lower, upper = (part.to(self.device).eval() for part in split(backbone, self.frozen))
        labels = np.split(codes, np.cumsum([len(folder) for folder in sources]))
        domains = [Images(f, y, self.size, self.augment) for f, y in zip(sources, labels)]
        if target is not None and kind.uses_target:
            domains.append(Images(target, None, self.size, self.augment))
        with ExitStack() as files:
            if len(lower) and not kind.needs_images:
                layers = self._layers_for_each(backbone, lower, domains, apart=kind.uses_target)
                domains = [
                    Stored(images, own, self.device, files.enter_context(TemporaryFile()))
                    for images, own in zip(domains, layers)
                ]
                features = nn.Sequential(upper, Direction())
            else:
                if self.domain_statistics:
                    self.measure(lower, domains)
                features = nn.Sequential(lower, upper, Direction())
            if settings["checkpoint"] is not None:  # the data depend on the frozen layers too
                recipe = f"frozen {len(lower)}, statistics {self.domain_statistics}"
                domains[0].recipe = f"{recipe}, backbone {digest(backbone.parameters())}"
            labelled, unlabelled = domains[: len(sources)], domains[len(sources) :]
            head = self._first_head(features, labelled) if head is None else head
            settings = DEFAULTS | settings
            settings |= {
                "optimizer": partial(_two_rates, slow=features),
                "precision": native_dtype(self.device),
                "every": math.ceil(settings["steps"] / CHECKPOINTS),
                "device": self.device,
                "source_weight": SOURCE_WEIGHT,
            }
            train(method, features, head, labelled, codes, next(iter(unlabelled), None), **settings)
        return nn.Sequential(nn.Sequential(backbone, Direction()), head).cpu().eval()

    def measure(self, layers: nn.Module, domains: list[Images]) -> None:
        """Give any batch normalisation in `layers` the mean and variance of these domains."""

        def batches() -> Iterable[Tensor]:
            for _ in range(STATISTICS_IMAGES // CHUNK):
                count = math.ceil(CHUNK / len(domains))
                rows = [torch.randint(len(images), (count,)).tolist() for images in domains]
                yield torch.cat([read(d.folder, r, self.size) for d, r in zip(domains, rows)])

        with natively(self.device):
            update_bn(batches(), layers.to(self.device), self.device)

    def _layers_for_each(
        self, backbone: nn.Module, lower: nn.Module, domains: list[Images], apart: bool
    ) -> list[nn.Module]:
        """A copy of `lower` for each domain. `lower` keeps the statistics of the last."""
        measured = self.domain_statistics and normalises(lower)
        layers: list[nn.Module] = []
        for group in [[images] for images in domains] if measured and apart else [domains]:
            if measured:
                self.measure(lower, group)
            copy = deepcopy(backbone)
            if isinstance(copy, Backbone):  # as fast as for `embed`
                copy = Frozen(copy, self.device, native_dtype(self.device)).backbone
            layers += [split(copy, self.frozen)[0]] * len(group)
        return layers

    @torch.no_grad()
    def _first_head(self, features: nn.Module, sources: list[Images]) -> nn.Module:
        """Logistic regression on the features of some source images of every class."""
        codes = np.concatenate([images.labels for images in sources])  # type: ignore[arg-type]
        starts = np.cumsum([0, *map(len, sources)])
        chosen = _some_of_each_class(codes)
        start_training(features)  # batch normalisation must act as it will in the first step
        rows, labels = [], []
        for chunk in map(np.sort, np.array_split(chosen, math.ceil(len(chosen) / CHUNK))):
            parts = zip(sources, starts, np.split(chunk, chunk.searchsorted(starts[1:])))
            x = [images.plain((own - start).tolist()) for images, start, own in parts if len(own)]
            with natively(self.device):
                rows.append(features(torch.cat(x).to(self.device)).float().cpu())
            labels.append(codes[chunk])
        z = torch.cat(rows)
        return logistic_head(z, np.concatenate(labels), unit_length.C / z.shape[1])


def _some_of_each_class(codes: np.ndarray) -> np.ndarray:
    """Row numbers, in random order."""
    classes, order = codes.max() + 1, torch.randperm(len(codes)).numpy()
    most = max(HEAD_IMAGES // classes, HEAD_IMAGES_A_CLASS)
    rows = np.concatenate([order[codes[order] == code][:most] for code in range(classes)])
    return rows[torch.randperm(len(rows)).numpy()]


def normalises(layers: nn.Module) -> bool:
    """Whether there is batch normalisation in `layers`."""
    return any(name.endswith("running_mean") for name, _ in layers.named_buffers())


def _two_rates(weights: list[Tensor], lr: float, slow: nn.Module) -> torch.optim.Optimizer:
    """Adam, with a lower rate for the pretrained layers."""
    pretrained = set(slow.parameters())
    share = RATE_WITH_BATCH_NORM if normalises(slow) else RATE_WITHOUT
    groups: list[dict[str, Any]] = [
        {"params": [w for w in weights if w in pretrained], "lr": share * lr},
        {"params": [w for w in weights if w not in pretrained]},
    ]
    return adam([group for group in groups if group["params"]], lr=lr)
