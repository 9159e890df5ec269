"""A small segmentation task: street scenes with one layout and two looks."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from da_ref._validation import check_count

CLASSES = ("sky", "building", "tree", "pavement", "road", "car")
SKY, BUILDING, TREE, PAVEMENT, ROAD, CAR = range(len(CLASSES))
HEIGHT, WIDTH = 24, 32

# Each class's mean red, green and blue, in the order of CLASSES.
PALETTES = {
    "source": [(45, 68, 95), (70, 50, 38), (18, 58, 20), (68, 66, 62), (30, 30, 34), (78, 18, 20)],
    "target": [(78, 76, 80), (52, 46, 44), (24, 34, 22), (56, 50, 42), (38, 38, 32), (48, 20, 30)],
}
# Light blue, orange, green, pink, dark grey and yellow: distinct to colour-blind readers too.
LEGEND = [(86, 180, 233), (213, 94, 0), (0, 158, 115), (204, 121, 167), (70,) * 3, (240, 228, 66)]


def street_scenes(n: int, style: str = "source", rng: Any = None) -> tuple[np.ndarray, np.ndarray]:
    """Draw street scenes of 24 x 32 pixels, with a class at every pixel.

    The classes, from 0 to 5, are sky, building, tree, pavement, road and car. The same `rng`
    gives the same layouts in both styles: only the appearance shifts.

    Args:
        n: The number of scenes.
        style: "source" is sharp and vivid, like a game. "target" is overcast, blurred and noisy.
        rng: A seed or a NumPy generator.

    Returns:
        Float32 images of shape (n, 3, 24, 32) in [0, 1], and int64 labels of shape (n, 24, 32).
    """
    n = check_count(n, "n")
    if style not in PALETTES:
        raise ValueError(f"style must be 'source' or 'target', got {style!r}")
    rng = np.random.default_rng(rng)
    labels = _layouts(n, rng)
    colours = np.array(PALETTES[style]) / 100 + rng.normal(0, 0.06, (n, len(CLASSES), 3))
    images = colours.astype(np.float32)[np.arange(n)[:, None, None], labels]
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    images[(labels == BUILDING) & (y % 3 == 1) & (x % 3 == 1)] *= 0.55  # windows
    images = images.transpose(0, 3, 1, 2)
    blur, noise = (0.0, 0.02) if style == "source" else (0.5, 0.04)
    images = gaussian_filter(images, (0, 0, blur, blur))
    return (images + noise * rng.standard_normal(images.shape, np.float32)).clip(0, 1), labels


def paint(labels: ArrayLike) -> np.ndarray:
    """Label maps (n, height, width) as pictures, with a colour per class.

    Returns:
        RGB images of shape (n, 3, height, width).
    """
    labels = np.asarray(labels)
    if labels.ndim != 3 or not np.isin(labels, range(len(CLASSES))).all():
        raise ValueError("labels must be maps (n, height, width) of class indices from 0 to 5")
    return (np.array(LEGEND, np.float32) / 255)[labels.astype(int)].transpose(0, 3, 1, 2)


def _layouts(n: int, rng: np.random.Generator) -> np.ndarray:
    """Label maps, painted from back to front."""

    def draw(low: float, high: float) -> np.ndarray:
        return rng.uniform(low, high, (n, 1, 1))

    y, x = np.ogrid[:HEIGHT, :WIDTH]
    horizon, centre = draw(10, 15), draw(10, 22)
    labels = np.full((n, HEIGHT, WIDTH), SKY, np.int64)
    for _ in range(4):
        labels[(abs(x - draw(0, WIDTH)) < draw(2, 6)) & (y > horizon - draw(4, 11))] = BUILDING
    labels[np.broadcast_to(y >= horizon, labels.shape)] = PAVEMENT
    labels[(y >= horizon) & (abs(x - centre) < 2 + draw(0.9, 1.5) * (y - horizon))] = ROAD
    for side in (-1, 1):
        across, up = x - centre - side * draw(6, 14), y - horizon + draw(0, 3)
        labels[across**2 + up**2 < draw(2.5, 4.2) ** 2] = TREE
    for _ in range(2):
        near = draw(3, 9)  # rows below the horizon: nearer cars are larger
        across, down = x - centre - near * draw(-0.9, 0.9), y - horizon - near
        labels[(abs(across) < 1.8 + 0.25 * near) & (abs(down) < 1.2 + 0.12 * near)] = CAR
    return labels
