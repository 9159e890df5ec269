"""CDAN from MNIST to optical digits, and what its critic reads."""

import matplotlib.pyplot as plt

from da_ref.data import mnist, optical_digits
from da_ref.deep import CDAN, accuracy, fit, lenet, multilinear_map, predict

source, (X, y) = mnist(), optical_digits()
Xt, X_test, y_test = X[::2], X[1::2], y[1::2]
models = {"reversal off": CDAN(*lenet(), weight=0), "CDAN": CDAN(*lenet())}
scores = {}
print("method        accuracy")
for name, model in models.items():
    fit(model, source, Xt, steps=600, lr=3e-3, average=0.5)
    scores[name] = accuracy(model, X_test, y_test)
    print(f"{name:<12}  {scores[name]:8.3f}")

z, p = predict(model.features, Xt), predict(model, Xt).softmax(1)
joint = multilinear_map(z, p).reshape(-1, 10, 64).numpy()
rows = {"surest image": p.amax(1).argmax(), "least sure image": p.amax(1).argmin()}
_, axes = plt.subplots(2, figsize=(6.4, 3.6), sharex=True, num="joint")
for ax, (title, row) in zip(axes, rows.items()):
    ax.imshow(joint[row], aspect="auto")
    ax.set(title=title, ylabel="class", yticks=[0, 3, 6, 9])
    ax.grid(False)
ax.set_xlabel("feature")
plt.show()

assert scores["CDAN"] > scores["reversal off"] + 0.06
# tolerance: 0.03
# tolerance: 0.05 for CDAN
