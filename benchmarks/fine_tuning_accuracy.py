"""Fine-tune on more pairs than the build has time for, and rewrite the records of that."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import torch

from da_ref import data, deep, evaluate, shallow

RECORDS, NET, SIZE = Path(__file__).parents[1] / "docs/records", "microsoft/resnet-18", 128
# Each domain is once the source and once the target.
PAIRS = [
    ("art_painting", "cartoon"),
    ("cartoon", "sketch"),
    ("sketch", "photo"),
    ("photo", "art_painting"),
]
EVERY = 4  # steps between checkpoints
tuned = partial(deep.DeepAdapter, backbone=NET, size=SIZE)


class WatchedMCC(deep.MCC):
    """MCC, unchanged, which notes its probabilities for the target at each checkpoint."""

    def __init__(self, features, head, *, notes):
        super().__init__(features, head)
        self.notes, self.target, self.step = notes, None, 0

    def refresh(self, target):
        if self.target is None:
            with torch.random.fork_rng([]):
                self.target = torch.cat(list(target))

    def after_step(self):
        self.step += 1
        if self.step % EVERY == 0:
            self.notes.append(deep.predict(self, self.target).softmax(1).numpy())


def picks(checkpoints, labels):
    """The accuracy of the checkpoint that each rule picks. A tie goes to the later one."""
    truth = np.unique(labels, return_inverse=True)[1]

    def accuracy(p):
        return (p.argmax(1) == truth).mean()

    rules = {
        "last": lambda p: 0,
        "lowest entropy": lambda p: -evaluate.prediction_entropy(p),
        "highest IM": evaluate.information_maximization,
        "oracle": accuracy,
    }
    return {name: accuracy(max(checkpoints[::-1], key=rule)) for name, rule in rules.items()}


def frozen(source, target):
    Xs, Xt = (data.embed(folder, NET, size=SIZE) for folder in (source, target))
    models = {"frozen, unit length": shallow.UnitLength(), "frozen, AutoAdapt": shallow.AutoAdapt()}
    return {
        name: model.fit(Xs, source.labels, Xt).score(Xt, target.labels)
        for name, model in models.items()
    }


def pairs():
    scores, chosen = {}, {}
    for pair in PAIRS:
        source, target = (data.image_folder(data.pacs(domain)) for domain in pair)
        name, notes = "→".join(domain[0].upper() for domain in pair), []
        control = tuned(deep.SourceOnly).fit(source, source.labels)
        pretrained = tuned(deep.SourceOnly, domain_statistics=False)
        watched = tuned(partial(WatchedMCC, notes=notes))
        models = {
            "tuned, source only": control,
            "tuned, old statistics": pretrained.fit(source, source.labels),
            "tuned, then statistics": control.adapt(target, method=None),
            "tuned, MCC": watched.fit(source, source.labels, target),
        }
        scores[name] = frozen(source, target)
        scores[name] |= {row: model.score(target, target.labels) for row, model in models.items()}
        chosen[name] = picks(notes, target.labels)
    write("fine-tuning-pairs", "network, method", with_mean(scores))
    write("fine-tuning-checkpoints", "checkpoint", with_mean(chosen))


def pixels():
    source, target = (data.image_folder(data.office31(domain)) for domain in ("amazon", "webcam"))
    columns = {"as trained": {}, "then statistics": {}}
    for method in deep.SourceOnly, deep.FDA, deep.FixMatch:
        model = tuned(method, augment=False, domain_statistics=False)
        model.fit(source, source.labels, target)
        for column, scored in zip(columns.values(), [model, model.adapt(target, method=None)]):
            column[method.__name__] = scored.score(target, target.labels)
    write("fine-tuning-pixels", "method", columns)


def with_mean(columns):
    rows = next(iter(columns.values()))
    return columns | {"mean": {row: np.mean([c[row] for c in columns.values()]) for row in rows}}


def write(record, corner, columns):
    lines = ["  ".join([f"{corner:22}", *(f"{name:>4}" for name in columns)])]
    for row in next(iter(columns.values())):
        cells = (f"{column[row]:{len(name)}.2f}" for name, column in columns.items())
        lines.append("  ".join([f"{row:22}", *cells]))
    print(text := "\n".join(lines))
    (RECORDS / f"{record}.txt").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["pairs", "pixels"])
    {"pairs": pairs, "pixels": pixels}[parser.parse_args().part]()
