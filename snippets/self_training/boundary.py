"""Self-training pushes the decision boundary out of the target's clusters."""

import matplotlib.pyplot as plt
import numpy as np
from torch import nn

from da_ref.deep import EntropyMinimization, accuracy, fit

rng, y = np.random.default_rng(0), np.arange(400) % 2
centres = np.array([[-1.5, 0], [1.5, 0]])[y]
Xs = rng.normal(centres, 0.4)
Xt = rng.normal(centres + [1.2, 2.5], 0.4)  # the same two clusters, moved

head, boundaries, scores = nn.Linear(2, 2), {}, {}
nn.init.zeros_(head.weight)
nn.init.zeros_(head.bias)
print("method         accuracy")
for name, weight in {"source only": 0, "self-training": 1}.items():
    model = EntropyMinimization(nn.Identity(), head, weight=weight)
    fit(model, (Xs, y), Xt, steps=400, lr=0.1)  # the second goes on from the first
    scores[name] = accuracy(model, Xt, y)
    boundaries[name] = *head.weight.diff(dim=0)[0].tolist(), head.bias.diff().item()
    print(f"{name:<13}  {scores[name]:8.3f}")

_, axes = plt.subplots(1, 2, figsize=(6.4, 3.3), num="boundary")
for ax, (name, (u, v, b)) in zip(axes, boundaries.items()):
    for X, colour, domain in [(Xs, "C0", "source"), (Xt, "C1", "target")]:
        ax.scatter(*X[y == 0].T, s=6, color=colour, marker="o")
        ax.scatter(*X[y == 1].T, s=24, color=colour, marker="x", linewidths=0.6)
        ax.text(-3.1, X[:, 1].mean() + 1.1, domain, color=colour)
    ax.axline((-b / u, 0), slope=-u / v, color="grey")
    ax.set(title=name, xlim=(-3.3, 4.2), ylim=(-1.6, 4.3), xticks=[], yticks=[])
plt.show()

assert scores["self-training"] > scores["source only"] + 0.05
# tolerance: 0.02
