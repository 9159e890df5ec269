"""The same digits in three streams: shuffled batches, single frames, class order."""

import numpy as np

from da_ref.data import corrupt, mnist
from da_ref.deep import NormStats, SourceOnly, Tent, accuracy, fit, lenet

X, y = mnist()
Xs, ys, Xt, yt = X[:2000], y[:2000], corrupt(X[2000:3000], "blur"), y[2000:3000]
model = SourceOnly(*lenet())
fit(model, (Xs, ys), steps=400, lr=5e-3, average=0.3)

shuffled, by_class = np.arange(len(yt)), np.argsort(yt, kind="stable")
scores = {}
for order, size in [(shuffled, 50), (shuffled, 1), (by_class, 50)]:
    methods = {
        "source only": model,
        "NormStats, paper": NormStats(model, statistics="batch"),
        "Tent, paper": Tent(model, statistics="batch"),
        "NormStats": NormStats(model),
        "Tent": Tent(model),
    }
    for name, method in methods.items():
        scores.setdefault(name, []).append(accuracy(method, Xt[order], yt[order], size))

print("accuracy          shuffled    single    sorted")
for name, row in scores.items():
    print(f"{name:<16}", *(f"{score:8.3f}" for score in row), sep="  ")

source, (best, _, in_order) = scores["source only"][0], scores["NormStats, paper"]
assert in_order < source - 0.1
assert min(scores["NormStats"] + scores["Tent"]) > source + 0.85 * (best - source)
# tolerance: 0.03
