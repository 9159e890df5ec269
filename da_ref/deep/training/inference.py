"""Predicting with a trained network, in batches."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from threading import RLock
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from da_ref.deep.training.batches import Domain
from da_ref.deep.training.items import as_labels
from da_ref.deep.training.loaders import check_order

_lock = RLock()
_in_use: dict[nn.Module, tuple[bool, int]] = {}  # each module's own mode, and its number of users


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Evaluation mode without gradients. A module gets its mode back when its last user leaves."""
    modules = list(model.modules())
    with _lock:
        for module in modules:
            mode, users = _in_use.get(module, (module.training, 0))
            _in_use[module] = mode, users + 1
    try:
        model.eval()
        with torch.no_grad():
            yield
    finally:
        with _lock:
            for module in modules:
                mode, users = _in_use.pop(module)
                if users > 1:
                    _in_use[module] = mode, users - 1
                else:
                    module.training = mode


def logits_of(output: Any) -> Tensor:
    """What a model returned, or the logits in it, as `transformers` wraps them."""
    is_mapping = isinstance(output, Mapping)
    logits = output.get("logits") if is_mapping else getattr(output, "logits", output)
    if not isinstance(logits, Tensor):
        kind = type(output).__name__
        raise TypeError(f"model must return logits or an object with .logits, not a {kind}")
    return logits


def joined(chunks: Iterable[Tensor]) -> Tensor:
    """`torch.cat`, without keeping the chunks.

    A kept chunk holds far more memory than its size: as a view, such as a class token, all the
    other tokens; and otherwise the freed blocks around it, which are then too small to use again.
    """
    rows, filled = torch.empty(0), 0
    for chunk in chunks:
        end = filled + len(chunk)
        if end > len(rows):
            rows, earlier = chunk.new_empty(end + filled, *chunk.shape[1:]), rows[:filled]
            if filled:
                rows[:filled] = earlier
        rows[filled:end], filled = chunk, end
    return rows if filled == len(rows) else rows[:filled].clone()


def predict(model: nn.Module, X: Any, batch_size: int = 256) -> Tensor:
    """Run `model` in evaluation mode, and leave it as it was. Threads may share one model.

    Args:
        model: Returns a tensor, or an object with `.logits`.
        X: A tensor, array, data set or loader. A loader that shuffles is refused.
        batch_size: Rows per pass through the model. A loader keeps its own.

    Returns:
        One output per row of `X`, in order, on the CPU.
    """
    if isinstance(X, DataLoader):
        check_order(X, "X")
    rows = Domain(X, "X", labelled=False, batch_size=batch_size, network=model)
    with evaluating(model):
        return joined(logits_of(model(x)).cpu() for (x,) in rows.one_pass())


def accuracy(model: nn.Module, X: Any, y: Any, batch_size: int = 256) -> float:
    """Score `model` on labelled rows. The other arguments are those of `predict`.

    Returns:
        The share of the class indices `y` that get the highest logit.
    """
    logits = predict(model, X, batch_size)
    if logits.ndim < 2 or logits.shape[1] < 2:
        raise ValueError(f"accuracy needs two or more logits a row, got {tuple(logits.shape[1:])}")
    predicted = logits.argmax(1)
    y = as_labels(y, "X", len(predicted)).cpu()
    if y.shape != predicted.shape:
        raise ValueError(f"y has shape {tuple(y.shape)}, the predictions {tuple(predicted.shape)}")
    if y.ndim == 1 and y.max() >= logits.shape[1]:
        raise ValueError(f"y has the label {int(y.max())}, but there are {logits.shape[1]} logits")
    return (predicted == y).double().mean().item()
