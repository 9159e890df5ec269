"""Batch normalisation from the recent frames of a stream, as far as they can be trusted."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

WINDOW = 128  # frames: the running moments forget at the rate 1 / WINDOW
CONVINCING = 0.1  # this much evidence of a new camera gets half the trust
EARLY = 0.5  # the depth down to which layers give evidence
STILL = 0.01  # with less of the variance between frames, they show one scene, and prove little


def excess(shift: Tensor, ratio: Tensor, scatter: Tensor) -> float:
    """How far a layer's statistics have moved, beyond what the choice of frames explains.

    Each argument has a value for each channel, in units of the stored deviation: the move of the
    mean, the variance, and the part of the variance that lies between frames.
    """
    divergence = shift**2 / 2 + ratio.log() ** 2 / 4  # Kullback-Leibler, to second order
    variety = min((scatter / ratio).mean().item() / STILL, 1)
    return variety * max((divergence - scatter).mean().item(), 0)


def trust(evidence: float) -> float:
    """From 0, with no evidence of a new camera, towards 1."""
    return evidence**2 / (evidence**2 + CONVINCING**2)


def share(evidence: float, depth: float) -> float:
    """The stream's weight against the stored statistics, from depth 0 (first) to 1 (last)."""
    return trust(evidence) * (1 - depth)


class RunningStatistics:
    """Hooks that blend each layer's stored statistics with those of the stream.

    Early layers see the camera and late ones the class. The *evidence* of a new camera is the sum
    of the early layers' `excess`, each measured after the layers before it were corrected. The
    later a layer, the less it adapts. Outside `watching`, the model uses the latest blend.

    Args:
        model: Its batch normalisation layers that store statistics get the hooks.
        seen: Where the moments and blends are kept. Its "breadth" scales all shares but the first.
    """

    def __init__(self, model: nn.Module, seen: dict[str, Any]) -> None:
        self.seen, self.layers, self.measuring = seen, 0, False
        self.stored: dict[str, tuple[Tensor, Tensor]] = {}  # while a layer runs
        for name, layer in model.named_modules():
            if isinstance(layer, _BatchNorm) and layer.running_var is not None:
                self.layers += 1
                layer.register_forward_pre_hook(partial(self.swap_in, name))
                layer.register_forward_hook(partial(self.swap_out, name), always_call=True)

    @contextmanager
    def watching(self, frames: int, renew: bool) -> Iterator[None]:
        """Measure the `frames` that pass through the model, and remember them if all goes well.

        Unless `renew`, they get the previous blend.
        """
        count = min(self.seen.get("frames", 0) + frames, WINDOW)
        self.rate, self.renew, self.evidence = frames / count, renew, 0.0
        self.moments: dict[str, Tensor] = {}
        self.blends: dict[str, tuple[Tensor, Tensor]] = dict(self.seen.get("blends", {}))
        self.measuring = True
        try:
            yield
        finally:
            self.measuring = False
        if self.moments and not math.isfinite(torch.cat(list(self.moments.values()), 1).sum()):
            raise ValueError("x gives non-finite statistics: check its scale")
        self.seen.update(frames=count, running=self.moments, blends=self.blends)
        if renew:
            self.seen["evidence"] = self.evidence

    def swap_in(self, name: str, layer: Any, inputs: tuple[Tensor, ...]) -> None:
        """Measure the input of `layer`, and give it the mean and variance to use."""
        mean, _ = self.stored[name] = layer.running_mean, layer.running_var
        if self.measuring and name not in self.moments:  # a second pass adds nothing
            x = inputs[0].detach().reshape(len(inputs[0]), len(mean), -1)
            depth = len(self.moments) / self.layers  # in the order in which the layers run
            self.moments[name] = moments = self.measure(name, x, mean)
            if self.renew or name not in self.blends:
                witness = depth < EARLY and x.shape[2] > 1  # one value a frame shows the class
                self.blends[name] = self.blend(moments, layer, depth, witness)
        if blend := (self.blends if self.measuring else self.seen.get("blends", {})).get(name):
            layer.running_mean, layer.running_var = blend[0].to(mean), blend[1].to(mean)

    def swap_out(self, name: str, layer: Any, *_: Any) -> None:
        """The stored statistics are never overwritten."""
        if name in self.stored:
            layer.running_mean, layer.running_var = self.stored.pop(name)

    def measure(self, name: str, x: Tensor, mean: Tensor) -> Tensor:
        """With z = x - mean, the running means of z, of z^2 and of (a frame's mean z)^2."""
        mean = mean if mean.itemsize > 2 else mean.float()
        z = x - mean[:, None]
        own = z.mean(2)
        moments = torch.stack([own, z.square_().mean(2), own * own]).mean(1)
        return self.seen.get("running", {}).get(name, moments).to(moments).lerp(moments, self.rate)

    def blend(
        self, moments: Tensor, layer: Any, depth: float, witness: bool
    ) -> tuple[Tensor, Tensor]:
        """The stored mean and variance, moved towards the stream's. A `witness` adds evidence."""
        move, unit = moments[0], layer.running_var.to(moments) + layer.eps
        spread, scatter = (moments[1:] - move**2).clamp(min=0)
        ratio = (spread + layer.eps) / unit
        if witness:
            self.evidence += excess(move / unit.sqrt(), ratio, scatter / unit)
        weight = share(self.evidence, depth) * (self.seen.get("breadth", 1) if depth else 1)
        return layer.running_mean + weight * move, layer.running_var * ratio**weight
