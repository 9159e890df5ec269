"""Five targets that fool the bare method. Each is stopped by another check."""

import numpy as np
from sklearn.datasets import load_breast_cancer

from da_ref.shallow import PriorAwareAlignment, SourceOnly

# Each task is: the rows, their labels, and which of the rows are the source.
rng, first = np.random.default_rng(0), np.arange(3000) < 1500
X, y = load_breast_cancer(return_X_y=True)
TASKS = {"large tumours to small": (X, y, X[:, 0] > np.quantile(X[:, 0], 0.65))}
y = np.arange(600) % 2
X = rng.normal(size=(600, 400)) + 0.1 * y[:, None]
TASKS["no shift, wide"] = X, y, np.arange(600) < 300
X = rng.normal(size=(3000, 5)) + np.outer(~first, [3, 0, 0, 0, 0])
TASKS["one cloud moves"] = X, X[:, 0] + X[:, 1] > 0, first
X = rng.exponential(size=(3000, 5)) + np.outer(~first, [1, 0, 0, 0, 0])
TASKS["a short move"] = X, X[:, 0] + X[:, 1] > 1.7, first
y = rng.random(3000) < np.where(first, 0.5, 0.9)
X = rng.normal(size=(3000, 6)) + (0.3 * y + 2 * ~first)[:, None]
TASKS["classes overlap"] = X, y, first

print(f"{'accuracy':22}  source only  bare  guarded")
for name, (X, y, source) in TASKS.items():
    models = SourceOnly(), PriorAwareAlignment(guard=False), PriorAwareAlignment()
    fitted = [model.fit(X[source], y[source], X[~source]) for model in models]
    plain, bare, guarded = (model.score(X[~source], y[~source]) for model in fitted)
    print(f"{name:22}  {plain:11.2f}  {bare:4.2f}  {guarded:7.2f}")
    assert bare < plain - 0.03 and guarded > plain - 0.02
# tolerance: 0.03
