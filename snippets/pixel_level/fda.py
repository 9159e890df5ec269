"""FDA against fog, which lies in the low frequencies, and noise, which does not."""

from copy import deepcopy

import matplotlib.pyplot as plt
import torch
from torch.optim.swa_utils import update_bn

from da_ref.data import corrupt, mnist
from da_ref.deep import FDA, SourceOnly, accuracy, fit, lenet, swap_amplitudes
from da_ref.evaluate import plot_images

X, y = mnist()
Xs, ys = X[:2000], y[:2000]
targets = {"fog": corrupt(X, "fog", 3), "noise": corrupt(X, "gaussian noise", 5)}
recipe = {"steps": 600, "lr": 3e-3, "average": 0.5}

baseline = SourceOnly(*lenet())
fit(baseline, (Xs, ys), **recipe)
scores = {}
print("target  source only  then statistics    FDA")
for name, images in targets.items():
    Xt, measured, fda = images[2000:3500], deepcopy(baseline), FDA(*lenet(), beta=0.1)
    update_bn([torch.tensor(Xt)], measured)
    fit(fda, (Xs, ys), Xt, **recipe)
    models = baseline, measured, fda
    scores[name] = [accuracy(model, images[3500:], y[3500:]) for model in models]
    print("{:6}  {:11.3f}  {:15.3f}  {:.3f}".format(name, *scores[name]))

source, foggy = torch.tensor(Xs[:8]), torch.tensor(targets["fog"][2000:2008])
rows = {"source": source, "translated": swap_amplitudes(source, foggy, 0.1)}
plot_images(rows | {"target": foggy}).set_label("swap")
plt.show()

assert scores["fog"][2] > scores["fog"][0] + 0.3
assert scores["fog"][2] > scores["fog"][1] + 0.03
assert scores["noise"][2] < scores["noise"][1]
# tolerance: 0.03
