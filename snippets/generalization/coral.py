"""CORAL brings the sources' features together; target accuracy hardly moves."""

import matplotlib.pyplot as plt

from da_ref.data import rotated_digits
from da_ref.deep import MultiCORAL, accuracy, fit, lenet, pairwise_coral, predict

*sources, target = rotated_digits([0, 30, 60, 75])
features, distance, score = {}, {}, {}
print("method  target  distance")
for name, weight in {"ERM": 0, "CORAL": 10}.items():
    model = MultiCORAL(*lenet(), weight=weight)
    fit(model, sources, steps=400, batch_size=32, lr=3e-3, average=0.3)
    z = [predict(model.features, X) for X, _ in sources]
    features[name] = [part / z[1].std() for part in z]  # so that shrinking cannot help
    distance[name] = pairwise_coral(features[name])
    score[name] = accuracy(model, *target)
    print(f"{name:<6}  {score[name]:6.3f}  {distance[name]:8.3f}")

_, axes = plt.subplots(1, 2, figsize=(6.4, 3.2), sharey=True, num="means")
for ax, (name, z) in zip(axes, features.items()):
    ax.axline((0.5, 0.5), slope=1, color="grey")
    ax.scatter(z[0].mean(0).numpy(), z[2].mean(0).numpy(), s=14, color="C0")
    ax.set(title=name, xlabel="feature's mean, upright", xlim=(0.3, 1.1))
axes[0].set(ylabel="feature's mean, turned", ylim=(0.3, 1.1))
plt.show()

assert distance["CORAL"] < distance["ERM"] / 2
assert score["CORAL"] < score["ERM"] + 0.03
# tolerance: 0.025
# tolerance: 0.004 for distance
