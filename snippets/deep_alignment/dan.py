"""DAN from MNIST to optical digits, with the full and the linear-time estimate."""

from functools import partial

import matplotlib.pyplot as plt

from da_ref.data import mnist, optical_digits
from da_ref.deep import DAN, SourceOnly, accuracy, fit, lenet, predict
from da_ref.evaluate import plot_features, report_gap

Xs, ys = mnist()
X, y = optical_digits()
Xt, yt, X_test, y_test = X[::2], y[::2], X[1::2], y[1::2]
runs = {
    "source only": (SourceOnly, (Xs, ys)),
    "penalty off": (partial(DAN, weight=0), (Xs, ys)),
    "linear-time": (partial(DAN, estimator="linear"), (Xs, ys)),
    "DAN": (DAN, (Xs, ys)),
    "target oracle": (SourceOnly, (Xt, yt)),
}
scores, models = {}, {}
for name, (method, labelled) in runs.items():
    models[name] = model = method(*lenet())
    fit(model, labelled, Xt, steps=600, lr=3e-3, average=0.5)
    scores[name] = accuracy(model, X_test, y_test)
closed = report_gap(scores)

_, axes = plt.subplots(1, 2, figsize=(6.4, 3.6), num="features")
for ax, name in zip(axes, ["source only", "DAN"]):
    zs, zt = (predict(models[name].features, images) for images in (Xs, X_test))
    plot_features(zs, zt, title=name, ax=ax, tsne=True)
plt.show()

assert closed["DAN"] > 0.5
assert scores["DAN"] > scores["penalty off"] + 0.07
# tolerance: 0.03
# tolerance: 0.10 for gap closed
