"""Accuracy over a grid of target contrasts and shares of squares."""

import matplotlib.pyplot as plt
import numpy as np

from da_ref.data import draw_shapes, shape_features
from da_ref.shallow import CORAL, AutoAdapt, SourceOnly, Standardize
from da_ref.theory import zhao_bound

rng, shares, grid = np.random.default_rng(0), [0.1, 0.3, 0.5, 0.7, 0.9], {}
images, labels = draw_shapes(4000, rng=rng)  # the source: its contrast is 0.6
(Xs, fresh_s), (ys, true_s) = np.split(shape_features(images), 2), np.split(labels, 2)
names = ["source only", "standardise", "CORAL", "AutoAdapt", "oracle"]
for contrast in [0.2, 0.3, 0.4, 0.5, 0.6]:
    for share in shares:
        grey = {"background": 0.5 - contrast / 2, "foreground": 0.5 + contrast / 2}
        images, labels = draw_shapes(4000, share, rng=rng, **grey)
        (Xt, X), (yt, y) = np.split(shape_features(images), 2), np.split(labels, 2)
        coral, auto = CORAL(), AutoAdapt(random_state=0)
        models = [m.fit(Xs, ys, Xt) for m in (SourceOnly(), Standardize(), coral, auto)]
        models.append(SourceOnly().fit(Xt, yt, Xt))  # the oracle
        on_s = coral.estimator_.predict(coral.transform_source(fresh_s))
        on_t = coral.predict(X)
        joint = np.mean(on_s != true_s) + np.mean(on_t != y)
        floor = zhao_bound(true_s.mean(), y.mean(), on_s.mean(), on_t.mean())
        grid[contrast, share] = [*(m.score(X, y) for m in models), joint, floor]
        assert joint >= floor
    print(f"\ncontrast={contrast}", *(f"{share:6.0%}" for share in shares))
    for i, name in enumerate([*names, "joint error", "floor"]):
        print(f"{name:12}", *(f"{grid[contrast, share][i]:6.3f}" for share in shares))

_, ax = plt.subplots(num="shares")
ax.plot(shares, [grid[0.6, share][:5] for share in shares], "o-", label=names)
ax.set(xlabel="share of squares", ylabel="target accuracy", xticks=shares)
ax.legend()
plt.show()
assert grid[0.3, 0.5][2] > grid[0.3, 0.5][0] + 0.1  # less contrast: CORAL helps
assert all(grid[0.6, s][2] < grid[0.6, s][0] - 0.02 for s in (0.1, 0.3, 0.7, 0.9))
assert grid[0.4, 0.5][3] > grid[0.4, 0.5][4] + 0.02  # AutoAdapt passes the oracle
# tolerance: 0.02
