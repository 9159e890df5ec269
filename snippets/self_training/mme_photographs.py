"""MME on frozen features of PACS, with three labelled target images of each class."""

from itertools import permutations

import numpy as np
import torch
from torch import nn

from da_ref.data import embed, image_folder, pacs
from da_ref.deep import MME, accuracy, fit
from da_ref.shallow import SourceOnly, UnitLength

folders = map(image_folder, map(pacs, ["art_painting", "cartoon", "photo", "sketch"]))
domains = [(embed(f), np.unique(f.labels, return_inverse=True)[1]) for f in folders]
baselines = {"standardised": SourceOnly(), "unit length": UnitLength()}
rng, runs = np.random.default_rng(0), []
for (Xs, ys), (X, y) in permutations(domains, 2):
    few = np.ravel([rng.permutation(np.flatnonzero(y == k))[:3] for k in range(7)])
    Xt, yt, run = np.delete(X, few, axis=0), np.delete(y, few), {}
    for name, weight in {"loss off": 0, "MME": 0.1}.items():
        torch.manual_seed(0)
        model = MME(nn.Linear(384, 64), nn.Linear(64, 7), weight=weight)
        fit(model, [(Xs, ys), (X[few], y[few])], Xt, steps=150, batch_size=32)
        run[name] = accuracy(model, Xt, yt)
    few = np.tile(few, len(ys) // len(few))  # half of the weight, as in MME
    for name, model in baselines.items():
        run[name] = model.fit([Xs, X[few]], [ys, y[few]], Xt).score(Xt, yt)
    runs.append(run)

mean = {name: np.mean([run[name] for run in runs]) for name in runs[0]}
best = max(mean[name] for name in baselines)
print("with the labels   mean    gain")
for name, score in mean.items():
    print(f"{name:<15}  {score:.3f}  {score - best:+.3f}")

assert best - 0.05 < mean["MME"] < min(best, mean["loss off"]) + 0.01
# tolerance: 0.01
# tier: benchmark
