"""Switch off one step of AutoAdapt at a time, on photographs and on a table."""

from unittest.mock import patch

import numpy as np

from da_ref.data import embed, heart_disease, image_folder, pacs
from da_ref.evaluate import benchmark
from da_ref.shallow import AutoAdapt, auto, clusters, neighbours

guesses = auto.first_guesses
WITHOUT = {  # the name to replace, and what to put in its place
    "nothing": (auto, "first_guesses", guesses),
    "self-training": (auto, "clusteredness", lambda *_: 0),
    "cluster check": (auto, "clusteredness", lambda *_: 1),
    "first run": (auto, "first_guesses", lambda *given: guesses(*given)[1:]),
    "second run": (auto, "first_guesses", lambda *given: guesses(*given)[:1]),
    "third vote": (auto, "VOTES", 0),
    "growing trust": (clusters, "surest", lambda P, _: np.eye(len(P.T))[P.argmax(1)]),
    "class shift": (clusters, "class_shift", lambda *_: 0),
    "whitening": (clusters, "whitening", lambda U, _: np.eye(U.shape[1]) / U.std()),
    "moving centres": (clusters, "tied_centres", lambda source, *_: source),
    "class sizes": (clusters, "FAVOUR", 0),
    "fading links": (neighbours, "FADE", 0),
}
folders = map(image_folder, map(pacs, ["art_painting", "cartoon", "photo", "sketch"]))
photos = {f.root.name: (embed(f), f.labels) for f in folders}
hearts = {name: heart_disease(name) for name in ["cleveland", "hungarian", "va"]}
hearts = {k: (np.nan_to_num(X[:, [0, 1, 2, 8, 9]]), y) for k, (X, y) in hearts.items()}
table, runs = {}, [(photos, 1, 1), (photos, 3, 20), (hearts, 3, 20)]
print("without          PACS  skewed  table   worst")
for name, change in WITHOUT.items():
    with patch.object(*change):
        boards = [benchmark({"": AutoAdapt()}, d, n, skew=skew) for d, n, skew in runs]
    table[name] = np.array([*(b.means[""] for b in boards), boards[1].worst("")])
    print("{:<14}  {:.3f}   {:.3f}  {:.3f}  {:+.3f}".format(name, *table[name]))
assert (table["nothing"][:2] > table["self-training"][:2] + 0.01).all()
# tolerance: 0.02
# tolerance: 0.08 for worst
# tier: benchmark
