"""Predict a wine's grade from its chemistry: from red to white, and back."""

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict

from da_ref import shallow
from da_ref.data import wine_quality

red, white = wine_quality("red"), wine_quality("white")
tasks = (red, white), (white, red)
methods = [shallow.SourceOnly, shallow.Standardize, shallow.CORAL, shallow.LinearOT]
methods += [shallow.SubspaceAlignment, shallow.ImportanceWeighting]
models = {"source's mean grade": shallow.SourceOnly(estimator=DummyRegressor())}
models |= {method.__name__: method(estimator=Ridge()) for method in methods}

error = {name: [] for name in [*models, "target oracle"]}
for (Xs, ys), (Xt, yt) in tasks:
    for name, model in models.items():
        error[name].append(np.abs(model.fit(Xs, ys, Xt).predict(Xt) - yt).mean())
    oracle = cross_val_predict(Ridge(), (Xt - Xt.mean(axis=0)) / Xt.std(axis=0), yt)
    error["target oracle"].append(np.abs(oracle - yt).mean())

print("mean error, in grades  red to white  white to red")
for name, row in error.items():
    print("{:21}  {:12.3f}  {:12.3f}".format(name, *row))

assert error["CORAL"][0] > error["SourceOnly"][0] + 0.01
assert error["CORAL"][1] < error["Standardize"][1] - 0.02
assert error["Standardize"][1] < error["SourceOnly"][1] - 0.1
# tolerance: 0.01
# tier: benchmark
