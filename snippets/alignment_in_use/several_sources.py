"""PACS, three domains to one: align each source on its own, or pool them first."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from da_ref import shallow
from da_ref.data import embed, image_folder, pacs

styles = ["art_painting", "cartoon", "photo", "sketch"]
folders = [image_folder(pacs(style)) for style in styles]
domains = [(embed(folder), folder.labels) for folder in folders]
maps = ["Standardize", "CORAL", "LinearOT", "SubspaceAlignment"]
models = [shallow.SourceOnly(), shallow.UnitLength()]
models += [getattr(shallow, name)() for name in maps]
models += [shallow.JDA(LogisticRegression(max_iter=1000))]

mean = {}
print("method             pooled  as a list")
for model in models:
    scores, name = [], type(model).__name__
    for target, (Xt, yt) in enumerate(domains):
        Xs, ys = zip(*domains[:target], *domains[target + 1 :])
        pooled = model.fit(np.vstack(Xs), np.concatenate(ys), Xt).score(Xt, yt)
        listed = model.fit(list(Xs), list(ys), Xt).score(Xt, yt)
        scores.append([pooled, listed])
    mean[name] = 100 * np.mean(scores, axis=0)
    print("{:17}  {:6.1f}  {:9.1f}".format(name, *mean[name]))

assert mean["Standardize"][1] > mean["Standardize"][0] + 1
assert mean["LinearOT"][1] > mean["LinearOT"][0] + 0.5
assert mean["UnitLength"][1] > max(mean[name][1] for name in maps)
# tolerance: 1
# tier: benchmark
