import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from da_ref.evaluate import plot_features, plot_images


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_bytes_look_like_the_same_floats():
    images = np.random.default_rng(0).integers(256, size=(3, 8, 8), dtype=np.uint8)
    first, second = plot_images({"bytes": images, "floats": images / 255}).axes
    np.testing.assert_array_equal(first.images[0].get_array(), second.images[0].get_array())


def test_frames_are_aligned_by_name():
    frame = pd.DataFrame(np.random.default_rng(0).normal([0, 0, 50], size=(20, 3)))
    source, target = plot_features(frame, frame[[2, 1, 0]]).collections
    np.testing.assert_allclose(*(np.sort(c.get_offsets(), axis=0) for c in (source, target)))


def test_tsne_takes_a_few_rows():
    ax = plot_features(*np.random.default_rng(0).normal(size=(2, 5, 3)), tsne=True)
    assert [len(points.get_offsets()) for points in ax.collections] == [5, 5]
