"""M3SDA from three slants of MNIST to optical digits."""

from functools import partial

import matplotlib.pyplot as plt
from scipy.ndimage import rotate

from da_ref.data import mnist, optical_digits
from da_ref.deep import M3SDA, SourceOnly, accuracy, fit, lenet
from da_ref.evaluate import plot_images, report_gap

(Xs, ys), (X, y) = mnist(), optical_digits()
sources = [
    (rotate(Xs[i::3], angle, axes=(2, 3), reshape=False, order=1), ys[i::3])
    for i, angle in enumerate([-15, 0, 15])
]
Xt, yt, X_test, y_test = X[::2], y[::2], X[1::2], y[1::2]
runs = {
    "source only": (SourceOnly, sources),  # one head on the pooled sources
    "penalty off": (partial(M3SDA, sources=3, weight=0), sources),
    "M3SDA": (partial(M3SDA, sources=3), sources),
    "M3SDA-beta": (partial(M3SDA, sources=3, beta=True), sources),
    "target oracle": (SourceOnly, (Xt, yt)),
}
scores = {}
for name, (method, labelled) in runs.items():
    model = method(*lenet())
    fit(model, labelled, Xt, steps=600, batch_size=48, lr=3e-3, average=0.5)
    scores[name] = accuracy(model, X_test, y_test)
report_gap(scores)

rows = {f"source {i}": images for i, (images, _) in enumerate(sources, 1)}
plot_images({**rows, "target": X}, columns=12).set_label("sources")
plt.show()

assert scores["M3SDA"] > max(scores["source only"], scores["penalty off"]) + 0.04
assert scores["M3SDA-beta"] > scores["M3SDA"] + 0.03
# tolerance: 0.03
# tolerance: 0.10 for gap closed
