"""NormStats on more cameras and corruptions than the build has time for. Rewrites two records."""

from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

from da_ref import data, deep
from da_ref.deep.test_time import class_mix, running

RECORDS, SIZE, BATCH = Path(__file__).parents[1] / "docs/records", 96, 64
PAIRS = {  # the set, the source, the target, and a step that thins both
    "webcam to DSLR": (data.office31, "webcam", "dslr", 1),
    "art to cartoon": (data.pacs, "art_painting", "cartoon", 1),
    "Amazon to Caltech": (data.office_caltech_images, "amazon", "caltech", 3),
}
ABLATIONS = {
    "full trust": patch.object(running, "excess", lambda *_: 1.0),
    "all depths alike": patch.object(running, "share", lambda e, _: running.trust(e)),
    "bias stays": patch.object(class_mix, "REMOVED", 0),
    "no class favoured": patch.object(class_mix, "POWER", 0),
}
STREAMS = ["shuffled", "sorted", "two"]


def load(path, step):
    folder = data.image_folder(path)
    X = folder.pixels(range(0, len(folder), step), SIZE).transpose(0, 3, 1, 2) / np.float32(255)
    return X, np.unique(folder.labels, return_inverse=True)[1][::step]


def train(X, y):
    """A ResNet-18 with the source's statistics and a linear head."""
    torch.manual_seed(0)
    net, head = deep.pretrained_classifier("microsoft/resnet-18"), torch.nn.Linear(1000, max(y) + 1)
    torch.optim.swa_utils.update_bn([torch.tensor(X)], net)
    deep.fit(deep.SourceOnly(torch.nn.Identity(), head), (deep.predict(net, X), y), progress=False)
    return deep.SourceOnly(net, head).to(memory_format=torch.channels_last)


def defaults(model, X, y):
    """The accuracy on each stream. With two classes, every pair of them has its own wrapper."""
    mix = np.random.default_rng(0).permutation(len(y))
    sites = [mix[y[mix] // 2 == pair] for pair in np.unique(y // 2)]
    return [
        sum(len(r) * deep.accuracy(deep.NormStats(model), X[r], y[r], BATCH) for r in runs) / len(y)
        for runs in ([mix], [np.sort(mix)], sites)
    ]


def table(corner, columns, rows):
    lines = [f"{corner:<17}" + "".join(f"{name:>10}" for name in columns)]
    lines += [f"{name:<17}" + "".join(f"{v:10.3f}" for v in row) for name, row in rows.items()]
    return "\n".join(lines) + "\n"


def main():
    scores, ablated = {}, defaultdict(lambda: defaultdict(list))
    for pair, (images, source, target, step) in PAIRS.items():
        model, (clean, y) = train(*load(images(source), step)), load(images(target), step)
        mix = np.random.default_rng(0).permutation(len(y))
        for kind in "clean", *data.CORRUPTIONS:
            X = clean if kind == "clean" else data.corrupt(clean, kind, 3)
            rivals = model, deep.NormStats(model, statistics="batch")
            row = [deep.accuracy(rival, X[mix], y[mix], BATCH) for rival in rivals]
            scores[pair, kind] = row + defaults(model, X, y)
            print(pair, kind, np.round(scores[pair, kind], 3), flush=True)
            if kind in ("clean", "gaussian noise"):
                rows = ablated[kind]
                rows["the default"].append(scores[pair, kind][2:])
                for name, change in ABLATIONS.items():
                    with change:
                        rows[name].append(defaults(model, X, y))

    kinds = {k: np.mean([scores[p, k] for p in PAIRS], 0) for k in ("clean", *data.CORRUPTIONS)}
    pairs = {p: np.mean([scores[p, k] for k in data.CORRUPTIONS], 0) for p in PAIRS}
    pairs["mean"] = np.mean(list(pairs.values()), 0)
    pairs["least gain"] = np.min([np.subtract(row, row[0]) for row in scores.values()], 0)
    columns = ["none", "paper", *STREAMS]
    text = table("all pairs", columns, kinds), table("corrupted", columns, pairs)
    (RECORDS / "streams-corruptions.txt").write_text("\n".join(text), encoding="utf-8")
    text = [
        table(kind, STREAMS, {name: np.mean(runs, 0) for name, runs in rows.items()})
        for kind, rows in ablated.items()
    ]
    (RECORDS / "streams-ablation.txt").write_text("\n".join(text), encoding="utf-8")


if __name__ == "__main__":
    main()
