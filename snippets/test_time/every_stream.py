"""Every wrapper on every stream: a ResNet-18 fitted to a webcam meets a DSLR."""

import numpy as np
import torch

from da_ref import data, deep

torch.manual_seed(0)
sets, gains = [], []
for folder in (data.image_folder(data.office31(name)) for name in ["webcam", "dslr"]):
    k = np.unique(folder.labels, return_inverse=True)[1]
    X = folder.pixels(np.flatnonzero(k % 3 == 2), 64)  # ten classes, in class order
    sets += X.transpose(0, 3, 1, 2) / np.float32(255), k[k % 3 == 2] // 3
Xs, ys, X, y = sets
head, net = torch.nn.Linear(1000, 10), deep.pretrained_classifier("microsoft/resnet-18")
torch.optim.swa_utils.update_bn([torch.tensor(Xs)], net)  # the webcam's statistics
deep.fit(deep.SourceOnly(torch.nn.Identity(), head), (deep.predict(net, Xs), ys))
model, mix = deep.SourceOnly(net, head), np.random.default_rng(0).permutation(len(y))
Z = np.concatenate([data.corrupt(X, "fog", 3), data.corrupt(X, "gaussian noise", 3), X])
streams = {"shuffled": [mix], "single frames": [mix], "sorted": [np.sort(mix)]}
streams["two classes"] = [np.tile(mix[y[mix] // 2 == pair], 2) for pair in range(5)]
streams["clean"] = [mix + 2 * len(y)]  # rows of Z: foggy, then noisy, then clean
streams["changing"] = [np.concatenate([mix[:114] + part * len(y) for part in range(3)])]
streams["20 passes"] = [np.tile(mix[:20], 20)]
wrappers = {"none": lambda m: m, "paper": lambda m: deep.Tent(m, statistics="batch")}
wrappers |= {w.__name__: w for w in (deep.NormStats, deep.Tent, deep.EATA, deep.SAR)}
print(f"{'accuracy':<13}", *(f"{name:>9}" for name in [*wrappers, "T3A"]), sep="  ")
for name, runs in streams.items():
    size, truth, row = 1 if "single" in name else 57, y[np.hstack(runs) % len(y)], []
    for wrap in *wrappers.values(), deep.T3A:
        logits = torch.cat([deep.predict(wrap(model), Z[run], size) for run in runs])
        row.append(np.mean(logits.argmax(1).numpy() == truth))
    print(f"{name:<13}", *(f"{score:9.2f}" for score in row), sep="  ")
    gains.append(np.array(row[1:]) - row[0])
paper, *defaults = np.transpose(gains)
assert paper.min() < -0.2 and np.min(defaults) > -0.03 and np.mean(defaults[:4]) > 0.1
# tolerance: 0.03
# tolerance: 0.06 for two classes
# tolerance: 0.06 for 20 passes
# tier: benchmark
