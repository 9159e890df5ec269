"""DAN and Deep CORAL when the target holds only three of the ten digits."""

from da_ref.data import mnist, optical_digits
from da_ref.deep import DAN, DeepCORAL, SourceOnly, accuracy, fit, lenet

Xs, ys = mnist()
X, y = optical_digits()
Xt, yt = X[y < 3], y[y < 3]

methods = {"source only": SourceOnly, "DAN": DAN, "Deep CORAL": DeepCORAL}
scores = {}
print("method       accuracy")
for name, method in methods.items():
    model = method(*lenet())
    fit(model, (Xs, ys), Xt, steps=600, lr=3e-3, average=0.5)
    scores[name] = accuracy(model, Xt, yt)
    print(f"{name:<11}  {scores[name]:8.3f}")

assert max(scores["DAN"], scores["Deep CORAL"]) < scores["source only"] - 0.1
# tolerance: 0.03
