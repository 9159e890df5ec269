"""Every map with its defaults on Office-Caltech, under two classifiers."""

from itertools import permutations

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize

from da_ref import shallow
from da_ref.data import office_caltech_surf

surf = map(office_caltech_surf, ["caltech", "amazon", "webcam", "dslr"])
tasks = list(permutations([(normalize(X, "l1"), y) for X, y in surf], 2))
maps = ["Standardize", "CORAL", "LinearOT", "SubspaceAlignment", "JDA"]

mean = {}
print("method             nearest neighbour  logistic regression")
for name in ["SourceOnly", "UnitLength", *maps]:
    method, nearest = getattr(shallow, name), KNeighborsClassifier(n_neighbors=1)
    logistic = None if name == "UnitLength" else LogisticRegression(max_iter=1000)
    scores = [
        [method(inside).fit(Xs, ys, Xt).score(Xt, yt) for inside in (nearest, logistic)]
        for (Xs, ys), (Xt, yt) in tasks
    ]
    mean[name] = 100 * np.mean(scores, axis=0)
    print("{:17}  {:17.1f}  {:19.1f}".format(name, *mean[name]))

baseline = np.maximum(mean["SourceOnly"], mean["UnitLength"])
assert mean["JDA"][0] > baseline[0] + 5 and mean["JDA"][1] > mean["Standardize"][1] + 2
assert mean["SubspaceAlignment"][0] > baseline[0] + 2
assert mean["SubspaceAlignment"][1] < baseline[1] - 2
# tolerance: 0.3
# tier: benchmark
