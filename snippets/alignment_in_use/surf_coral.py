"""CORAL on the twelve Office-Caltech tasks, with a linear SVM throughout."""

from itertools import permutations

import numpy as np
from sklearn.metrics.pairwise import linear_kernel
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from da_ref.data import office_caltech_surf, published
from da_ref.shallow import CORAL, SourceOnly, Standardize, UnitLength

domains = {}
for name in "caltech", "amazon", "webcam", "dslr":
    histograms, labels = office_caltech_surf(name)
    domains[name[0].upper()] = normalize(histograms, "l1"), labels

folds = StratifiedKFold(2, shuffle=True, random_state=0)  # C is chosen on the source
svm = GridSearchCV(SVC(kernel=linear_kernel), {"C": 10.0 ** np.arange(-3, 5)}, cv=folds)
models = SourceOnly(svm), UnitLength(svm), Standardize(svm), CORAL(svm)

scores = {}
for source, target in permutations(domains, 2):
    (Xs, ys), (Xt, yt), task = domains[source], domains[target], f"{source}→{target}"
    scores[task] = [100 * model.fit(Xs, ys, Xt).score(Xt, yt) for model in models]
scores["mean"] = np.mean(list(scores.values()), axis=0)

paper = published("coral-surf").figures
print("task  SourceOnly  UnitLength     z-scored       CORAL        paper")
for task, row in scores.items():
    print(f"{task:4}", *(f"{x:11.1f}" for x in row), f"{paper[f'CORAL {task}']:12.1f}†")

*_, standardize, coral = scores["mean"]
assert coral - 0.7 > standardize > paper["NA mean"] + 5
# tolerance: 0.3
# tier: benchmark
