"""An ImageNet model meets clean photographs of only eight of its classes."""

import numpy as np

from da_ref.data import corrupt, image_folder, office31
from da_ref.deep import NormStats, accuracy, pretrained_classifier

IMAGENET = {"back_pack": 414, "bike": 671, "keyboard": 508, "laptop_computer": 620}
IMAGENET |= {"monitor": 664, "mouse": 673, "mug": 504, "projector": 745}
model = pretrained_classifier("microsoft/resnet-18", classes=list(IMAGENET.values()))

folder = image_folder(office31("webcam"))
rows = np.flatnonzero(np.isin(folder.labels, list(IMAGENET)))
X = folder.pixels(rows, 112).transpose(0, 3, 1, 2) / np.float32(255)
y = np.array([list(IMAGENET).index(label) for label in folder.labels[rows]])
mixed = np.random.default_rng(0).permutation(len(y))

source = accuracy(model, X, y, batch_size=16)
print(f"accuracy with the stored statistics {source:.3f}\n")
print("stream          paper  default")
for name, order, size in [("single frames", mixed, 1), ("sorted", np.sort(mixed), 48)]:
    wrappers = NormStats(model, statistics="batch"), NormStats(model)
    paper, default = (accuracy(w, X[order], y[order], size) for w in wrappers)
    print(f"{name:<13}  {paper:6.3f}  {default:7.3f}")
    assert paper < source - 0.3 and default > source - 0.02

bright = corrupt(X[mixed], "brightness", 3)
stored, default = (accuracy(m, bright, y[mixed]) for m in (model, NormStats(model)))
print(f"\nbrightened: stored {stored:.3f}, default {default:.3f}")
# tolerance: 0.02
# tier: benchmark
