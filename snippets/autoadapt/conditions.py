"""AutoAdapt under seven shifts, on fresh target images: means of three seeds."""

import numpy as np
from sklearn.metrics import balanced_accuracy_score

from da_ref.data import draw_shapes, shape_features
from da_ref.shallow import AutoAdapt, SourceOnly, Standardize

SHIFTS = {
    "none": {},
    "appearance": {"style": "target"},
    "prior": {"prior": 0.9},
    "both": {"style": "target", "prior": 0.9},
    "both, few squares": {"style": "target", "prior": 0.1},
    "dim, many squares": {"background": 0.1, "foreground": 0.5, "prior": 0.8},
    "noisy, few squares": {"noise": 0.1, "prior": 0.2},
}
runs = {name: [] for name in SHIFTS}
for seed in range(3):
    rng = np.random.default_rng(seed)
    images, ys = draw_shapes(2000, rng=rng)
    Xs = shape_features(images)
    for name, shift in SHIFTS.items():
        images, yt = draw_shapes(4000, rng=rng, **shift)
        (pool, fresh), truth = np.split(shape_features(images), 2), yt[2000:]
        methods = SourceOnly, Standardize, AutoAdapt
        said = [method().fit(Xs, ys, pool).predict(fresh) for method in methods]
        balanced = balanced_accuracy_score(truth, said[-1])
        runs[name].append([*np.mean(said == truth, axis=1), balanced])

table = np.array([np.mean(runs[name], axis=0) for name in SHIFTS])
print(f"{'shift':<20}  source only  Standardize  AutoAdapt  balanced")
for name, row in zip(SHIFTS, table):
    print(f"{name:<20}  {row[0]:11.3f}  {row[1]:11.3f}  {row[2]:9.3f}  {row[3]:8.3f}")

assert (table[:, 2] > table[:, :2].max(axis=1) + 0.02).all()
assert (table[:, 3] > 0.5 + 0.2).all()  # always naming the common class gives 0.5
# tolerance: 0.009
