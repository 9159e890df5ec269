"""Both forms of Deep CORAL, from MNIST to optical digits."""

import matplotlib.pyplot as plt

from da_ref.data import mnist, optical_digits
from da_ref.deep import DeepCORAL, SourceOnly, accuracy, fit, lenet, predict
from da_ref.evaluate import report_gap

(Xs, ys), (X, y) = mnist(), optical_digits()
Xt, yt, X_test, y_test = X[::2], y[::2], X[1::2], y[1::2]
runs = {
    "source only": (SourceOnly(*lenet()), (Xs, ys)),
    "penalty off": (DeepCORAL(*lenet(), weight=0), (Xs, ys)),
    "paper form": (DeepCORAL(*lenet()), (Xs, ys)),
    "DomainBed form": (DeepCORAL(*lenet(), form="domainbed"), (Xs, ys)),
    "target oracle": (SourceOnly(*lenet()), (Xt, yt)),
}
scores = {}
for name, (model, labelled) in runs.items():
    fit(model, labelled, Xt, steps=600, lr=3e-3, average=0.5)
    scores[name] = accuracy(model, X_test, y_test)
report_gap(scores)

figure, axes = plt.subplots(1, 2, figsize=(6.4, 3), sharey=True, num="covariance")
for ax, name in zip(axes, ["source only", "paper form"]):
    Cs, Ct = (predict(runs[name][0], images).T.cov() for images in (Xs, X_test))
    difference = (Cs - Ct).abs() / Cs.diag().mean()
    image = ax.imshow(difference.numpy(), vmin=0, vmax=0.6)
    ax.set(title=name, xlabel="logit", xticks=[0, 3, 6, 9], yticks=[0, 3, 6, 9])
    ax.grid(False)
figure.colorbar(image, ax=axes, shrink=0.8, label="difference / variance")
plt.show()

control = max(scores["source only"], scores["penalty off"])
assert min(scores["paper form"], scores["DomainBed form"]) > control + 0.07
# tolerance: 0.03
# tolerance: 0.10 for gap closed
