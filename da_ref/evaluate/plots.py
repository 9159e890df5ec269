"""Pictures of images and features."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from da_ref._validation import check_domains

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot_images(rows: Mapping[str, ArrayLike], columns: int = 8) -> "Figure":
    """Draw the first images of each named set as one row.

    Args:
        rows: Sets of shape (n, height, width) or (n, 1 or 3, height, width), of bytes or in [0, 1].
        columns: Images per row.

    Returns:
        The figure.
    """
    import matplotlib.pyplot as plt

    strips = {name: _strip(np.asarray(images)[:columns], name) for name, images in rows.items()}
    height = sum(6.2 * strip.shape[0] / strip.shape[1] + 0.42 for strip in strips.values())
    figure, axes = plt.subplots(
        len(rows), figsize=(6.4, height), squeeze=False, layout="constrained"
    )
    for ax, (name, strip) in zip(axes.flat, strips.items()):
        ax.imshow(strip, interpolation="nearest")
        ax.set_title(name, loc="left", pad=3)
        ax.axis("off")
    return figure


def _strip(images: np.ndarray, name: str) -> np.ndarray:
    """Images side by side as one RGBA picture, with transparent gaps."""
    images = images[:, None] if images.ndim == 3 else images
    if images.ndim != 4 or images.shape[1] not in (1, 3) or not len(images):
        raise ValueError(f"{name!r} must hold grey or RGB images, got shape {images.shape}")
    images = images / 255 if images.dtype == np.uint8 else images
    n, _, height, width = images.shape
    tiles = np.zeros((n, height, width + 1 + width // 24, 4))
    tiles[:, :, :width, :3] = images.transpose(0, 2, 3, 1).clip(0, 1)
    tiles[:, :, :width, 3] = 1
    return np.hstack(list(tiles))


def plot_features(
    source: ArrayLike,
    target: ArrayLike,
    *,
    title: str = "",
    ax: "Axes | None" = None,
    tsne: bool = False,
    points: int = 300,
) -> "Axes":
    """Scatter both domains' features in one plane, fitted to both.

    Args:
        source: Source features, one row per example.
        target: Target features. Data frames are aligned by column name.
        title: Shown above the plot.
        ax: Where to draw; a new figure by default.
        tsne: Use t-SNE, which shows clusters, instead of the first two principal components.
        points: At most this many random rows of each domain are drawn.

    Returns:
        The axes drawn on: `ax`, or new ones.
    """
    import matplotlib.pyplot as plt
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    rng = np.random.default_rng(0)
    checked = check_domains(source, target, ("source", "target"))
    domains = [rows[rng.permutation(len(rows))[:points]] for rows in checked]
    pooled, project = np.vstack(domains), PCA(2, random_state=0)
    if tsne:
        project = TSNE(perplexity=min(30, len(pooled) - 1), max_iter=400, random_state=0)
    plane = np.split(project.fit_transform(pooled), [len(domains[0])])
    ax = ax or plt.subplots()[1]
    for (x, y), name, marker, colour in zip(
        map(np.transpose, plane), ("source", "target"), "o^", ("C0", "C1")
    ):
        ax.scatter(x, y, s=12, marker=marker, color=colour, alpha=0.7, linewidths=0, label=name)
    ax.set(title=title, xticks=[], yticks=[])
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, markerscale=2, handletextpad=0)
    return ax
