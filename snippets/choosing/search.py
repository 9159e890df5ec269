"""A parameter search needs a score that uses the target."""

from sklearn.datasets import load_digits
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from da_ref.evaluate import reverse_scorer
from da_ref.shallow import Standardize

X, y = load_digits(return_X_y=True)
Xs, ys = X[:900], y[:900]
Xt, yt = 0.5 * X[900:] + 8, y[900:]  # a scanner with less contrast

grid, on_target = {"estimator__gamma": [1e-6, 1e-4, 1e-2, 1]}, {}
scorers = {"accuracy": get_scorer("accuracy"), "reverse": reverse_scorer(Xt)}
print("scoring   its best score  target accuracy of its choice")
for name, scoring in scorers.items():
    search = GridSearchCV(Standardize(SVC()), grid, scoring=scoring, cv=3)
    search.fit(Xs, ys, Xt=Xt)
    on_target[name] = search.best_estimator_.score(Xt, yt)
    print(f"{name:8}  {search.best_score_:14.3f}  {on_target[name]:29.3f}")

assert on_target["reverse"] > on_target["accuracy"] + 0.2
# tolerance: 0.02
