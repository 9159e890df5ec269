"""A pretrained network cut into parts: features and head, and frozen and trained layers."""

import os
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from da_ref._validation import check_count, check_number
from da_ref.data.backbone import Backbone
from da_ref.deep.networks.small import seeded
from da_ref.deep.training.inference import predict

TRANSFORMERS = ("vit", "dinov2", "dinov2_with_registers")  # with "resnet", the layouts known here
FROZEN = 0.75  # the share of blocks that is frozen by default, where the layout is known


def features_and_head(
    backbone: str | os.PathLike[str], classes: int, *, frozen: float = 0.0, seed: int = 0
) -> tuple[nn.Module, nn.Linear]:
    """A pretrained network and a new head, as every method takes them.

    Args:
        backbone: An image model for `transformers`: its name on the Hugging Face Hub, or a
            folder written by `save_pretrained`.
        classes: The number of logits.
        frozen: The share of its blocks, from the input up, that is not trained. Above 0 it
            must be a ResNet, a ViT or DINOv2.
        seed: Fixes the head's weights.

    Returns:
        `features`, from images (n, 3, height, width) in [0, 1] to one row each, and `head`.
    """
    features = Backbone.load(backbone)
    split(features, frozen)
    width = predict(features, features.mean.new_zeros(1, 3, features.size, features.size)).shape[1]
    with seeded(seed):
        return features, nn.Linear(width, check_count(classes, "classes"))


def load_backbone(backbone: Any) -> nn.Module:
    """The model of this name or folder, or a copy of the caller's own module."""
    if isinstance(backbone, str | os.PathLike | Backbone):
        model = deepcopy(backbone) if isinstance(backbone, Backbone) else Backbone.load(backbone)
        # Convolutions are faster with channels last. Other people's code may not allow it.
        return model.to(dtype=torch.float32, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if not isinstance(backbone, nn.Module) or hasattr(backbone, "save_pretrained"):
        raise TypeError(
            "backbone must be the name or folder of a transformers model, or a module from "
            f"images to a tensor of features, not a {type(backbone).__name__}"
        )
    return deepcopy(backbone).float()


def check_size(backbone: nn.Module, size: int) -> int:
    """`size`, if the backbone takes such images. Trying it also gives lazy layers their shape."""
    size = check_count(size, "size")
    try:
        predict(nn.Sequential(backbone, Direction()), torch.zeros(2, 3, size, size))
    except RuntimeError as error:
        raise ValueError(f"backbone cannot take RGB images of size={size}: {error}") from error
    return size


def split(backbone: nn.Module, frozen: float | None) -> tuple[nn.Sequential, nn.Sequential]:
    """Freeze a share of the blocks. Return those and the rest, which share its weights."""
    stem, blocks, top = _layout(backbone)
    if frozen is None:
        frozen = FROZEN if stem else 0.0
    count = round(check_number(frozen, "frozen", high=1) * len(blocks))
    if len(blocks) == 1 and 0 < frozen < 1:
        raise ValueError(
            "frozen must be 0 or 1 for this backbone: only a ResNet, a ViT, DINOv2 or an "
            "nn.Sequential can be cut into blocks"
        )
    layers, cut = [*stem, *blocks, *top], count and len(stem) + count
    return nn.Sequential(*layers[:cut]).requires_grad_(False), nn.Sequential(*layers[cut:])


def _layout(backbone: nn.Module) -> tuple[list[nn.Module], list[nn.Module], list[nn.Module]]:
    """The layers before the blocks, the blocks, and the layers after them."""
    if type(backbone) is nn.Sequential:
        return [], list(backbone), []
    if not isinstance(backbone, Backbone):
        return [], [backbone], []
    network, kind = backbone.network, backbone.network.config.model_type
    if kind == "resnet":
        return [_Stem(backbone, network.embedder)], list(network.encoder.stages), [network.pooler]
    if kind not in TRANSFORMERS:
        return [], [backbone], []
    options = {"interpolate_pos_encoding": True} if kind == "vit" else {}  # DINOv2 always does
    blocks = next(part for part in network.modules() if isinstance(part, nn.ModuleList))
    pooler = getattr(network, "pooler", None) if backbone.trained_pooler else None
    stem = _Stem(backbone, network.embeddings, **options)
    return [stem], list(blocks), [network.layernorm, pooler or _ClassToken()]


class _Stem(nn.Module):
    """Normalises images as the backbone does, and applies its first layer."""

    def __init__(self, backbone: Backbone, first: nn.Module, **options: bool) -> None:
        super().__init__()
        self.first, self.options, self.bgr = first, options, backbone.inputs.bgr
        self.mean, self.std = nn.Buffer(backbone.mean.clone()), nn.Buffer(backbone.std.clone())

    def forward(self, x: Tensor) -> Tensor:
        x = (x - self.mean) / self.std
        return self.first(x.flip(1) if self.bgr else x, **self.options)


class _ClassToken(nn.Module):
    def forward(self, tokens: Tensor) -> Tensor:
        return tokens[:, 0]


class Direction(nn.Module):
    """One row per image, of length sqrt(d), so that its d entries are about 1 in size."""

    def forward(self, z: Tensor) -> Tensor:
        if not isinstance(z, Tensor):
            raise TypeError(f"backbone must return a tensor of features, not a {type(z).__name__}")
        z = z.mean((2, 3)) if z.ndim == 4 else z.flatten(1)
        return normalize(z) * z.shape[1] ** 0.5
