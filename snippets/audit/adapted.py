"""Can the estimate be trusted for a model that was adapted to the same rows?"""

from itertools import permutations

import numpy as np
import pandas as pd

from da_ref import data, evaluate
from da_ref.shallow import CORAL, AutoAdapt, SelfTraining, UnitLength

paths = map(data.pacs, ["art_painting", "cartoon", "photo", "sketch"])
domains = [(data.embed(path), data.image_folder(path).labels) for path in paths]
rng, runs = np.random.default_rng(0), []
for (Xs, ys), (X, y) in permutations(domains, 2):
    rows = data.skew(y, rng)
    Xt, yt = X[rows], y[rows]
    models = [m().fit(Xs, ys, Xt) for m in (UnitLength, CORAL, AutoAdapt, SelfTraining)]
    second = models[-1].predict_proba(Xt)
    for model in models:
        said, truth = model.predict_proba(Xt).argmax(axis=1), model.score(Xt, yt)
        unchecked = second[np.arange(len(Xt)), said].mean()
        refused = evaluate.audit(model, Xs, ys, Xt).accuracy is None
        runs.append([type(model).__name__, truth, unchecked, refused])

runs = pd.DataFrame(runs, columns=["", "true", "agreement", "refused"])
table = runs.groupby("", sort=False).mean().rename_axis(None)
print(table.to_string(float_format="%.2f"))

flattery = table.agreement - table.true
assert flattery.SelfTraining > flattery.UnitLength + 0.02
assert table.refused.SelfTraining > table.refused.UnitLength + 0.3
# tolerance: 0.02
# tolerance: 0.17 for refused
# tier: benchmark
