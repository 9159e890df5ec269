"""A network learns the grades of wines of one colour, and grades the other."""

import numpy as np
import torch
from torch import nn

from da_ref.data import wine_quality
from da_ref.deep import DAN, DANN, SourceOnly, fit, predict


def error(method, source, target, seed):
    """The mean absolute error on the target, in grades."""
    (Xs, ys), (Xt, yt) = wine_quality(source), wine_quality(target)
    Xs, Xt = ((X - Xs.mean(0)) / Xs.std(0) for X in (Xs, Xt))
    torch.manual_seed(seed)
    model = method(nn.Sequential(nn.Linear(11, 32), nn.ReLU()), nn.Linear(32, 1))
    grades = ys - ys.mean()
    fit(model, (Xs, grades), Xt, loss=nn.MSELoss(), steps=300, lr=0.01, seed=seed)
    return abs(predict(model, Xt)[:, 0].numpy() + ys.mean() - yt).mean()


pairs = [("red", "white"), ("white", "red")]
guess = [abs(wine_quality(t)[1] - wine_quality(s)[1].mean()).mean() for s, t in pairs]
errors = {"source's mean grade": np.array(guess)}
for method in SourceOnly, DAN, DANN:
    runs = [[error(method, *pair, seed) for pair in pairs] for seed in range(2)]
    errors[method.__name__] = np.mean(runs, axis=0)
print("mean error, in grades  red to white  white to red")
for name, (there, back) in errors.items():
    print(f"{name:<21}  {there:12.3f}  {back:12.3f}")

assert errors["DAN"].mean() < min(errors["SourceOnly"].mean(), np.mean(guess)) - 0.02
# tolerance: 0.03
# tier: benchmark
