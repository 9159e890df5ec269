"""Which classifiers give the baselines of the JDA and CORAL papers."""

from functools import partial
from itertools import permutations

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from da_ref.data import office_caltech_surf, published
from da_ref.shallow import Standardize

domains = {}
for name in "caltech", "amazon", "webcam", "dslr":
    histograms, labels = office_caltech_surf(name)
    domains[name[0].upper()] = normalize(histograms, "l1"), labels

folds = StratifiedKFold(2, shuffle=True, random_state=0)  # C is chosen on the source
rbf = SVC(kernel=partial(rbf_kernel, gamma=1 / 800))
svm = GridSearchCV(rbf, {"C": 10.0 ** np.arange(-3, 3)}, cv=folds)
models = Standardize(KNeighborsClassifier(n_neighbors=1)), Standardize(svm)

jda, coral = published("jda-surf").figures, published("coral-surf").figures
print("task  nearest  JDA paper  RBF SVM  CORAL paper")
for source, target in permutations(domains, 2):
    (Xs, ys), (Xt, yt), task = domains[source], domains[target], f"{source}→{target}"
    nearest, kernel = (100 * m.fit(Xs, ys, Xt).score(Xt, yt) for m in models)
    long, sun = jda[f"NN {task}"], coral[f"NA {task}"]
    print(f"{task:4}  {nearest:7.2f}  {long:8.2f}†  {kernel:7.1f}  {sun:10.1f}†")
    assert abs(nearest - long) < 0.005 and abs(kernel - sun) < 0.1
# tolerance: 0.3
# tier: benchmark
