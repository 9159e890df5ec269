"""Pseudo-labels adapt upright digits to digits turned by 30 degrees."""

from da_ref.data import rotated_digits
from da_ref.deep import PseudoLabel, SourceOnly, accuracy, fit, lenet

source, (X, y) = rotated_digits([0, 30])
Xt, X_test, y_test = X[:1500], X[1500:], y[1500:]
models = {
    "source only": SourceOnly(*lenet()),
    "loss off": PseudoLabel(*lenet(), weight=0),
    "pseudo-labels": PseudoLabel(*lenet()),
}
scores = {}
print("method         accuracy")
for name, model in models.items():
    fit(model, source, Xt, steps=1000, lr=0.01, average=0.3)
    scores[name] = accuracy(model, X_test, y_test)
    print(f"{name:<13}  {scores[name]:8.3f}")

assert scores["pseudo-labels"] > max(scores["source only"], scores["loss off"]) + 0.04
# tolerance: 0.03
