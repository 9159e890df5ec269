"""Signs that conditions have changed, or that a frame is broken."""

import torch
from torch import Tensor

RECENT = 16  # frames that stand for the present
HISTORY = 256  # and for the past
JUMP = 1.1  # a move of their median, in interquartile ranges, that counts as a change
CALM = 0.05  # added to each range, so that a still scene raises no alarm at every flicker
WILD = 5.0  # a frame with this many times the usual magnitude is broken
TINY = 1e-12


def appearance(x: Tensor) -> Tensor:
    """Each frame's brightness, contrast, roughness and grain: shape (n, 4), on the CPU."""
    values = x.reshape(len(x), -1).float()
    brightness = values.mean(1, keepdim=True)
    contrast = (values - brightness).abs_().mean(1)
    steps = values.diff(prepend=values[:, :1]).abs_()
    roughness = steps.mean(1)
    grain = steps.sqrt_().mean(1) ** 2 / roughness.clamp(min=TINY)  # 1 if all steps are equal
    return torch.stack([brightness[:, 0], contrast, roughness, grain], 1).cpu()


def has_changed(history: Tensor) -> bool:
    """Whether the most recent rows of `appearance` lie far from those before them."""
    if len(history) < 3 * RECENT:
        return False
    scaled = history.clamp(min=TINY).log()  # these change by factors,
    scaled[:, 0] = history[:, 0] / history[:, 1].median().clamp(min=TINY)  # and this by steps
    low, usual, high = scaled[:-RECENT].quantile(torch.tensor([0.25, 0.5, 0.75]).to(scaled), 0)
    move = (scaled[-RECENT:].median(0).values - usual).abs()
    caution = 1 + 4 * RECENT / (len(history) - RECENT)  # a short past may show only one class
    return bool((move > JUMP * caution * (high - low + CALM)).any())


def is_wild(history: Tensor, frames: int) -> bool:
    """Whether one of the last `frames` dwarfs its neighbours, or has none to be compared with."""
    magnitude = history[-RECENT:, :2].abs().sum(1)
    return len(history) == 1 or bool(magnitude[-frames:].max() > WILD * magnitude.median())
