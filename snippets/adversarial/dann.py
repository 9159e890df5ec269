"""DANN from MNIST to optical digits, beside a control with the reversal turned off."""

import matplotlib.pyplot as plt
import numpy as np

from da_ref.data import mnist, optical_digits
from da_ref.deep import DANN, SourceOnly, accuracy, fit, lenet, predict
from da_ref.evaluate import plot_features, plot_images, report_gap

(Xs, ys), (X, y) = mnist(), optical_digits()
Xt, yt, X_test, y_test = X[::2], y[::2], X[1::2], y[1::2]
runs = {
    "source only": (SourceOnly(*lenet()), (Xs, ys)),
    "reversal off": (DANN(*lenet(), weight=0), (Xs, ys)),
    "DANN": (DANN(*lenet()), (Xs, ys)),
    "target oracle": (SourceOnly(*lenet()), (Xt, yt)),
}
scores, histories = {}, {}
for name, (model, labelled) in runs.items():
    histories[name] = fit(model, labelled, Xt, steps=1000, average=0.3)
    scores[name] = accuracy(model, X_test, y_test)
report_gap(scores)

plot_images({"source: MNIST": Xs, "target: optical digits": X}).set_label("digits")
_, axes = plt.subplots(1, 2, figsize=(6.4, 3.6), num="features")
for ax, name in zip(axes, ["source only", "DANN"]):
    zs, zt = (predict(runs[name][0].features, images) for images in (Xs, X_test))
    plot_features(zs, zt, title=name, ax=ax, tsne=True)
_, ax = plt.subplots(figsize=(6.4, 3.2), num="critic")
for name, style in [("DANN", "C2-"), ("reversal off", "C3--")]:
    means = np.reshape(histories[name]["domain"], (-1, 20)).mean(1)
    ax.plot(np.arange(20, 1001, 20), means, style, label=name)
ax.axhline(np.log(2), color="grey", linestyle=":", label="guessing")
ax.set(xlabel="step", ylabel="critic's loss")
ax.legend()
plt.show()
assert scores["DANN"] > max(scores["source only"], scores["reversal off"]) + 0.08
# tolerance: 0.03
# tolerance: 0.05 for DANN
# tolerance: 0.15 for gap closed
