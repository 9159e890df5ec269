"""Strong entropy minimisation collapses; a diversity term prevents it."""

import matplotlib.pyplot as plt
import numpy as np

from da_ref.data import mnist, optical_digits
from da_ref.deep import EntropyMinimization, diversity, fit, lenet, predict
from da_ref.deep.entropy import entropy


class Diverse(EntropyMinimization):
    def losses(self, batch):
        source, target = batch.through(self)
        both = entropy(target).mean() - diversity(target)
        return {"class": batch.task_loss(source, batch.ys), "both": self.weight * both}


source, (Xt, yt) = mnist(), optical_digits()
methods = {"entropy alone": EntropyMinimization, "with diversity": Diverse}
scores, shares = {}, {}
print("method          accuracy  largest class")
for name, method in methods.items():
    model = method(*lenet(), weight=2)
    fit(model, source, Xt, steps=400, lr=3e-3, average=0.3)
    guess = predict(model, Xt).argmax(1).numpy()
    scores[name] = np.mean(guess == yt)
    shares[name] = np.bincount(guess, minlength=10) / len(guess)
    print(f"{name:<14}  {scores[name]:8.3f}  {shares[name].max():13.3f}")

_, axes = plt.subplots(1, 2, figsize=(6.4, 2.8), sharey=True, num="shares")
for ax, name in zip(axes, shares):
    ax.bar(range(10), shares[name], color="C1")
    ax.set(title=name, xlabel="predicted digit", xticks=range(10))
axes[0].set_ylabel("share of the target")
plt.show()

assert scores["with diversity"] > scores["entropy alone"] + 0.40
# tolerance: 0.03
