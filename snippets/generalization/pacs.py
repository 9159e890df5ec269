"""A fifth of PACS on frozen DINOv2 features, with each domain held out in turn."""

from functools import partial

import numpy as np
import torch
from torch import nn

from da_ref import deep, shallow
from da_ref.data import embed, image_folder, pacs

methods = {"ERM": deep.ERM, "IRM": deep.IRM, "Group DRO": deep.GroupDRO}
methods |= {"CORAL": deep.MultiCORAL, "low rank": partial(deep.LowRank, domains=3)}
methods |= {"M3SDA": partial(deep.M3SDA, sources=3)}  # the only one that reads Xt
baselines = {"source only": shallow.SourceOnly(), "unit length": shallow.UnitLength()}

folders = map(image_folder, map(pacs, ["photo", "art_painting", "cartoon", "sketch"]))
domains = [(embed(f), np.unique(f.labels, return_inverse=True)[1]) for f in folders]
scores = {name: [] for name in baselines | methods}
for held, (Xt, yt) in enumerate(domains):
    sources = domains[:held] + domains[held + 1 :]
    Xs, ys = map(np.concatenate, zip(*sources))
    for name, model in baselines.items():
        scores[name].append(model.fit(Xs, ys, Xt).score(Xt, yt))
    for name, method in methods.items():
        torch.manual_seed(0)
        model = method(nn.Sequential(nn.Linear(384, 64), nn.ReLU()), nn.Linear(64, 7))
        deep.fit(model, sources, Xt, steps=150, batch_size=32, average=0.5)
        scores[name].append(deep.accuracy(model, Xt, yt))

mean = {name: np.mean(values) for name, values in scores.items()}
best = max(mean[name] for name in baselines)
print("method        mean    gain  hardest")
for name, score in mean.items():
    print(f"{name:<11}  {score:.3f}  {score - best:+.3f}  {min(scores[name]):7.3f}")

assert abs(mean["ERM"] - best) < 0.06  # the network comes near the baseline,
assert max(mean[name] for name in methods) < mean["ERM"] + 0.02  # and no penalty helps
# tolerance: 0.02
# tier: benchmark
