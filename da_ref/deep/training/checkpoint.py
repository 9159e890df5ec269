"""Saving a run, so that after a break it ends where an unbroken one does.

`Method.stages` and `Method.refresh` are free to build anything, such as a frozen copy of the
network. A resumed run therefore runs them again, each on the weights that it saw the first time.
"""

import hashlib
import inspect
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from da_ref._files import replacing
from da_ref.deep.method import Method
from da_ref.deep.training.batches import Domain
from da_ref.deep.training.feeding import Feed
from da_ref.deep.training.history import History

FORMAT = "da_ref checkpoint 1"


class Checkpoint:
    """The file that holds one run. With no path, nothing is stored or restored.

    Attributes:
        step: The number of steps that the file held at the start.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None,
        feed: Feed,
        history: History,
        settings: Mapping[str, Any],
    ) -> None:
        self.path = None if path is None else Path(path).expanduser()
        self.method, self.feed, self.history = feed.method, feed, history
        self.saved: dict[str, Any] = {"step": 0, "stages": {}, "refresh": None}
        if self.path:
            run = _describe(self.method, feed.domains, settings)
            if self.path.exists():
                self.saved = _read(self.path, run)
            self.saved |= {"format": FORMAT, "run": run}
            self.path.parent.mkdir(parents=True, exist_ok=True)
        self.step = self.saved["step"]

    def before_refresh(self) -> None:
        """Remember the weights that `Method.refresh` is about to see."""
        if self.path:
            self.saved["refresh"] = _snapshot(self.method)

    def save(self, step: int, end: int, parts: Sequence[Any]) -> None:
        """Store the run at `step` of the stage that lasts to `end`, with that stage's `parts`."""
        if self.path:
            self.saved["stages"][end] = _snapshot(self.method)
            self.saved |= {
                "step": step,
                "parts": [part.state_dict() for part in [*self.feed.domains, *parts]],
                "history": (dict(self.history), self.history.steps),
            }
            with replacing(self.path) as temporary:
                torch.save(self.saved, temporary)

    def resume(self, start: int, end: int, parts: Sequence[Any]) -> int:
        """Skip what is stored of the stage from `start` to `end`; return the steps then done."""
        if self.step <= start or start == end:
            return start
        if self.step > end:
            _restore(self.method, self.saved["stages"][end])
            return end
        domains, states = self.feed.domains, self.saved["parts"]
        for domain, state in zip(domains, states):
            domain.load_state_dict(state)
        if self.saved["refresh"]:
            _restore(self.method, self.saved["refresh"])
            self.feed.refresh()
        _restore(self.method, self.saved["stages"][end])
        for part, state in zip(parts, states[len(domains) :], strict=True):
            part.load_state_dict(state)
        values, self.history.steps = self.saved["history"]
        self.history.update(values)
        return self.step


def _read(path: Path, run: dict[str, str]) -> dict[str, Any]:
    advice = "It is left as it is: remove it to start afresh, or choose another path"
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # a foreign file can fail to load in any way
        raise ValueError(f"checkpoint: {path} is not a checkpoint of fit. {advice}") from error
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ValueError(f"checkpoint: {path} is not a checkpoint of fit. {advice}")
    for name, now in run.items():
        if (then := saved["run"].get(name, now)) != now:
            raise ValueError(
                f"checkpoint: {path} holds another run: its {name} was {then!s:.200}, "
                f"not {now:.200}. {advice}"
            )
    return saved


def _describe(
    method: Method, domains: Sequence[Domain], settings: Mapping[str, Any]
) -> dict[str, str]:
    """What must be the same for a stored run to be this run."""
    arguments = {name: vars(method)[name] for name in _arguments(method) & set(vars(method))}
    described = {
        "method": type(method).__name__,
        **{f"method's {name}": repr(value) for name, value in arguments.items()},
        **{name: repr(value) for name, value in settings.items()},
        "number of domains": str(len(domains)),
        **{domain.name: _fingerprint(domain.data) for domain in domains},
        **{f"{domain.name}'s content": _told(domain.data, "contents") for domain in domains},
    }
    return {name: re.sub(r" at 0x\w+", "", text) for name, text in described.items()}


def _arguments(method: Method) -> set[str]:
    return set(inspect.signature(type(method).__init__).parameters)


def _fingerprint(data: Any) -> str:
    """A hash of tensors. Of other data sets, their length or their own `fingerprint`."""
    if told := _told(data, "fingerprint"):
        return told
    tensors = data if isinstance(data, list) else getattr(data.dataset, "tensors", None)
    if tensors is None:
        return f"{len(data.dataset)} rows" if hasattr(data.dataset, "__len__") else "a stream"
    return f"{len(tensors[0])} rows with the hash {digest(tensors)}"


def _told(data: Any, name: str) -> str:
    """What a loader's data set says of itself, if anything."""
    text = getattr(getattr(data, "dataset", None), name, "")
    return text if isinstance(text, str) else ""


def digest(tensors: Iterable[Tensor]) -> str:
    """A short hash of the tensors' values."""
    total = hashlib.sha256()
    for tensor in tensors:
        total.update(tensor.detach().cpu().flatten().contiguous().view(torch.uint8).numpy().data)
    return total.hexdigest()[:12]


def _snapshot(method: Method) -> dict[str, Any]:
    """Weights, plain attributes that training may change, and the random state."""
    device, settings = next(method.parameters()).device, _arguments(method) | {"training"}
    weights = {k: v for k, v in method.state_dict().items() if not nn.parameter.is_lazy(v)}
    attributes = {
        name: value
        for name, value in vars(method).items()
        if name not in settings and type(value) in (Tensor, float, int, bool)
    }
    return {
        "weights": {name: _copy(value) for name, value in weights.items()},
        "attributes": {name: _copy(value) for name, value in attributes.items()},
        "random": {
            kind: torch.get_rng_state()
            if kind == "cpu"
            else torch.get_device_module(kind).get_rng_state(device)
            for kind in {"cpu", device.type}
        },
    }


def _copy(value: Any) -> Any:
    return value.detach().to("cpu", copy=True) if isinstance(value, Tensor) else deepcopy(value)


def _restore(method: Method, snapshot: dict[str, Any]) -> None:
    device = next(method.parameters()).device
    if unknown := method.load_state_dict(snapshot["weights"], strict=False).unexpected_keys:
        raise ValueError(f"checkpoint: it holds another network, which has {unknown[0]}")
    for name, value in snapshot["attributes"].items():
        setattr(method, name, value.to(device, copy=True) if isinstance(value, Tensor) else value)
    torch.set_rng_state(snapshot["random"]["cpu"])
    if device.type != "cpu" and device.type in snapshot["random"]:
        torch.get_device_module(device).set_rng_state(snapshot["random"][device.type], device)
