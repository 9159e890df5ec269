"""Locate a shape under a new camera, which may also be aimed to one side."""

import numpy as np
from scipy.ndimage import center_of_mass
from sklearn.linear_model import Ridge

from da_ref.data import draw_shapes
from da_ref.shallow import CORAL, LinearOT, SourceOnly, Standardize


def scenes(seed, style):
    """Each image's pixels, and its shape's row and column, from a clean copy."""
    images, _ = draw_shapes(3000, style=style, rng=seed)
    clean, _ = draw_shapes(3000, rng=seed, background=0, noise=0)
    return images.reshape(3000, -1), np.array([center_of_mass(c) for c in clean])


(Xs, ys), (X, y) = scenes(0, "source"), scenes(1, "target")
right = y[:, 1] > 12
targets, error = [(X, y), (X[right], y[right])], {}

print("mean error, in pixels  new camera  aimed to one side")
for method in SourceOnly, Standardize, CORAL, LinearOT:
    name, model = method.__name__, method(estimator=Ridge(alpha=100))
    misses = [model.fit(Xs, ys, Xt).predict(Xt) - yt for Xt, yt in targets]
    error[name] = [np.linalg.norm(miss, axis=1).mean() for miss in misses]
    print("{:21}  {:10.2f}  {:17.2f}".format(name, *error[name]))

assert error["LinearOT"][0] < error["Standardize"][0] - 0.03
assert error["Standardize"][0] < error["SourceOnly"][0] - 0.1
assert error["Standardize"][1] > 3 * error["SourceOnly"][1]
# tolerance: 0.01
