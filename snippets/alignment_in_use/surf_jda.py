"""JDA on the twelve Office-Caltech tasks, beside the paper's figures."""

from itertools import permutations

import numpy as np
from sklearn.preprocessing import normalize

from da_ref.data import office_caltech_surf, published
from da_ref.shallow import JDA

domains = {}
for name in "caltech", "amazon", "webcam", "dslr":
    histograms, labels = office_caltech_surf(name)
    domains[name[0].upper()] = normalize(histograms, "l1"), labels

paper, rows = published("jda-surf").figures, []
print("task     JDA   paper")
for source, target in permutations(domains, 2):
    (Xs, ys), (Xt, yt) = domains[source], domains[target]
    model = JDA(n_components=100, reg=1).fit(Xs, ys, Xt)
    rows.append((100 * model.score(Xt, yt), paper[f"JDA {source}→{target}"]))
    print(f"{source}→{target}    {rows[-1][0]:.2f}  {rows[-1][1]:.2f}†")
ours, theirs = np.transpose(rows)
print(f"mean   {ours.mean():.2f}  {paper['JDA mean']:.2f}†")

assert np.abs(ours - theirs).max() < 0.005  # every cell, to two decimals
# tolerance: 0.005
# tier: benchmark
