"""Discs and squares: a task whose appearance and class frequencies can be shifted at will."""

from typing import Any

import numpy as np
from numpy.lib import stride_tricks
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from da_ref._validation import check_count, check_number

SIZE = 24
STYLES = {
    "source": {"background": 0.2, "foreground": 0.8, "blur": 0.0, "noise": 0.05},
    "target": {"background": 0.4, "foreground": 0.9, "blur": 0.5, "noise": 0.05},
}
HALF_SIDE = 0.886  # of a square with the area of the unit disc: sqrt(pi) / 2


def draw_shapes(
    n: int,
    prior: float = 0.5,
    style: str = "source",
    rng: Any = None,
    *,
    background: float | None = None,
    foreground: float | None = None,
    blur: float | None = None,
    noise: float | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Draw discs (label 0) and squares (label 1) of random size, place and angle.

    Args:
        n: The number of images.
        prior: The probability of a square.
        style: "source", or "target": brighter, lower in contrast and slightly blurred.
        rng: A seed or a NumPy `Generator`.
        background: The grey level around the shape, in place of the style's.
        foreground: The grey level of the shape, in place of the style's.
        blur: The Gaussian blur's standard deviation in pixels, in place of the style's.
        noise: The pixel noise's standard deviation, in place of the style's.

    Returns:
        Float32 images of shape (n, 24, 24), roughly from 0 to 1, and their n labels.
    """
    if not isinstance(style, str) or style not in STYLES:
        raise ValueError(f"style must be one of {list(STYLES)}, not {style!r}.")
    custom = {"background": background, "foreground": foreground, "blur": blur, "noise": noise}
    look = STYLES[style] | {k: check_number(v, k) for k, v in custom.items() if v is not None}
    rng = np.random.default_rng(rng)
    labels = (rng.random(check_count(n, "n")) < check_number(prior, "prior", 0, 1)).astype(int)

    # Blurring is linear, so it is one matrix applied to the rows and then to the columns.
    smooth = np.eye(SIZE, dtype=np.float32)
    if look["blur"] > 1e-3:
        smooth = gaussian_filter1d(smooth, min(look["blur"], 10 * SIZE))
    images = np.empty((n, SIZE, SIZE), np.float32)
    for start in range(0, n, 128):  # blocks that stay in the processor's cache
        block, square = images[start : start + 128], labels[start : start + 128] == 1
        pose, grain = np.empty((len(block), 4)), np.empty(block.shape)
        for image_pose, image_grain in zip(pose, grain):  # this order fixes what a seed draws
            rng.random(out=image_pose)
            rng.standard_normal(out=image_grain)
        cover = _silhouettes(pose, square)
        if look["blur"]:
            cover = smooth.T @ cover @ smooth
        block[:] = grain
        block *= look["noise"]
        block += look["background"] + (look["foreground"] - look["background"]) * cover
    return images, labels


def _silhouettes(pose: np.ndarray, square: np.ndarray) -> np.ndarray:
    """1 inside each shape and 0 outside, from four uniforms: radius, x, y and angle."""
    size, x, y, turn = pose.T[:, :, None, None]
    radius, angle = 4 + 3 * size, turn[square] * np.pi / 2
    pixels = np.arange(SIZE) + 0.5 - SIZE / 2
    dx, dy = pixels - (6 * x - 3), pixels[:, None] - (6 * y - 3)
    inside = np.empty((len(pose), SIZE, SIZE), np.float32)
    inside[~square] = dx[~square] ** 2 <= radius[~square] ** 2 - dy[~square] ** 2
    dx, dy, cos, sin = dx[square], dy[square], np.cos(angle), np.sin(angle)
    reach = np.maximum(np.abs(cos * dx + sin * dy), np.abs(cos * dy - sin * dx))
    inside[square] = reach <= HALF_SIDE * radius[square]
    return inside


def shape_features(images: ArrayLike) -> np.ndarray:
    """Describe images by 32 fixed random 5x5 filters, a ReLU, and mean and max pooling.

    Args:
        images: Grey images of shape (n, height, width), at least 5 pixels a side.

    Returns:
        Each filter's mean response, then each filter's largest; shape (n, 64).
    """
    images = np.asarray(images, dtype=np.float32)
    if images.ndim != 3 or min(images.shape[1:]) < 5:
        raise ValueError(f"images must have shape (n, height >= 5, width >= 5): {images.shape}.")
    if not np.isfinite(images).all():
        raise ValueError("images contains NaN or infinity.")
    filters = np.random.default_rng(1234).normal(size=(32, 25))
    filters -= filters.mean(axis=1, keepdims=True)
    filters = (filters / np.linalg.norm(filters, axis=1, keepdims=True)).astype(np.float32)

    features = np.empty((len(images), 64))
    for start in range(0, len(images), 16):
        # With the image index last, the convolution is one product and pooling runs down columns.
        block = np.ascontiguousarray(images[start : start + 16].transpose(1, 2, 0))
        count = block.shape[2]
        windows = stride_tricks.sliding_window_view(block, (5, 5), axis=(0, 1))
        patches = windows.transpose(3, 4, 0, 1, 2).reshape(25, -1)
        response = (patches.T @ filters.T).reshape(-1, count * 32)
        np.maximum(response, np.zeros_like(response[0]), out=response)  # quicker than a scalar 0
        total = np.ones(len(response), np.float32) @ response
        features[start : start + 16, :32] = total.reshape(count, 32) / len(response)
        features[start : start + 16, 32:] = response.max(axis=0).reshape(count, 32)
    return features
