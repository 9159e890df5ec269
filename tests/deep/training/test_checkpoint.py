import random
from copy import deepcopy

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset, IterableDataset

from da_ref import deep
from da_ref.deep.networks.small import seeded

with seeded(0):
    Y = torch.arange(20) % 2
    X = torch.rand(20, 1, 8, 8) / 2 + Y.view(-1, 1, 1, 1) / 2
    XT = torch.rand(27, 1, 8, 8)


class Killed(Exception):
    pass


def network():
    features, head = deep.lenet(classes=2, size=8)
    return features.append(nn.Dropout(0.2)), head


def run(make, source=(X, Y), target=XT, *, killed_at=None, **settings):
    """A fresh method, as a new process would build it. The monitor runs before a save."""
    method, calls = make(*network()), []

    def monitor(_):
        calls.append(0)
        if len(calls) == killed_at:
            raise Killed
        return {"watched": 1.0}

    settings = {"steps": 12, "batch_size": 8, "every": 1, "average": 0.5, **settings}
    source = source if method.uses_source else None
    history = deep.fit(method, source, target, monitor=monitor, progress=False, **settings)
    return method.state_dict(), dict(history), history.steps, len(calls)


def check_resumes(path, *arguments):
    for killed_at in (4, 5, 4):  # leaves 3, 7 and 10 steps in the file
        with pytest.raises(Killed):
            run(*arguments, killed_at=killed_at, checkpoint=path)
    *resumed, steps_taken = run(*arguments, checkpoint=path)
    *unbroken, _ = run(*arguments)
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=0)
    assert steps_taken == 2


class Distilled(deep.SourceOnly):
    """Keeps a frozen copy where no state_dict can see it."""

    def stages(self):
        yield deep.Stage([deep.Player([self], self.losses)], 0.25)
        teacher, noise = deepcopy(self).eval(), torch.randn(2)

        def losses(batch):
            return {"gap": (self(batch.xs) - teacher(batch.xs) - noise).square().mean()}

        yield deep.Stage([deep.Player([self], losses)], 0.75)


@pytest.mark.parametrize(
    "make", [deep.DANN, deep.ADDA, deep.SHOT, deep.CyCADA, deep.PixelDA, deep.FixMatch, Distilled]
)
def test_a_killed_run_ends_exactly_where_an_unbroken_one_does(make, tmp_path):
    check_resumes(tmp_path / "run.pt", make)


@pytest.mark.parametrize("make", [deep.GroupDRO, deep.IRM])
def test_so_does_one_on_several_sources(make, tmp_path):
    check_resumes(tmp_path / "run.pt", make, [(X, Y), (XT[:20], Y)])


class Augmented(Dataset):
    def __len__(self):
        return len(X)

    def __getitem__(self, i):
        return X[i] + torch.rand(1) + np.random.rand() + random.random(), Y[i]


class Stream(IterableDataset):
    def __iter__(self):
        return (Augmented()[i] for i in torch.randperm(len(X)))


@pytest.mark.parametrize("data", [DataLoader(Augmented(), 3), Stream()])
def test_so_does_one_whose_data_are_random(data, tmp_path):
    check_resumes(tmp_path / "run.pt", deep.DANN, data, data)


def test_a_finished_run_is_restored_and_another_run_is_refused(tmp_path):
    path = tmp_path / "runs" / "run.pt"
    first, stored = run(deep.DANN, steps=2, checkpoint=path), path.read_bytes()
    again = run(deep.DANN, steps=2, checkpoint=path)
    torch.testing.assert_close(again, (*first[:3], 0), rtol=0, atol=0)
    for make, change, message in [
        (deep.CDAN, {}, "method was DANN"),
        (lambda *net: deep.DANN(*net, weight=2), {}, "weight was 1.0"),
        (deep.DANN, {"lr": 0.1}, "lr was"),
        (deep.DANN, {"target": XT + 1}, "target was 27 rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            run(make, steps=2, checkpoint=path, **change)
    assert path.read_bytes() == stored


def test_a_file_of_another_kind_is_never_overwritten(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    torch.save({"weight": X}, tmp_path / "weights.pt")
    for path in tmp_path.iterdir():
        before = path.read_bytes()
        with pytest.raises(ValueError, match="not a checkpoint"):
            run(deep.DANN, checkpoint=path)
        assert path.read_bytes() == before


def test_a_save_that_fails_part_way_keeps_the_last_one(tmp_path, monkeypatch):
    def fill_disk(_, file):
        file.write_bytes(b"stub")
        raise OSError("no space")

    path = tmp_path / "run.pt"
    with pytest.raises(Killed):
        run(deep.DANN, killed_at=2, checkpoint=path)
    stored = path.read_bytes()
    monkeypatch.setattr(torch, "save", fill_disk)
    with pytest.raises(OSError, match="no space"):
        run(deep.DANN, checkpoint=path)
    assert path.read_bytes() == stored and list(tmp_path.iterdir()) == [path]


def test_a_checkpoint_that_says_nothing_of_contents_still_opens(tmp_path):
    path = tmp_path / "run.pt"
    first, saved = run(deep.DANN, steps=2, checkpoint=path), torch.load(path)
    del saved["run"]["source's content"], saved["run"]["target's content"]
    torch.save(saved, path)
    torch.testing.assert_close(run(deep.DANN, steps=2, checkpoint=path), (*first[:3], 0))
