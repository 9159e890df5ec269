"""T3A: test-time template adjustment (Iwasawa and Matsuo, 2021)."""

from contextlib import ExitStack

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, normalize

from da_ref._validation import check_count
from da_ref.deep.checks import check_logits
from da_ref.deep.entropy import entropy
from da_ref.deep.test_time.wrapper import Wrapper

FEWEST = 3  # supports that every class needs before the default trusts the templates


class T3A(Wrapper):
    """Replace the last linear layer by class templates, made of the stream's surest features.

    A class's *supports* are the features of lowest entropy among those that the trained layer
    gives to that class; its rows of weights are the first ones. A template is the sum of the
    supports, all at unit length, and a logit is the product of a feature and a template.
    There is no gradient, and the model needs no normalisation layer.

    Args:
        model: A trained model whose logits come from a linear layer. It is copied.
        supports: The most that are kept for each class.
        statistics: With "stream", the trained layer answers until every class has a few supports,
            and is then averaged with the templates. A change of conditions clears the supports.
            "batch" is the paper's form.

    Raises:
        ValueError: If the model has no linear layer.
    """

    def __init__(self, model: nn.Module, *, supports: int = 20, statistics: str = "stream") -> None:
        super().__init__(model)
        self.supports = check_count(supports, "supports")
        self.linears = [layer for layer in self.model.modules() if isinstance(layer, nn.Linear)]
        if not self.linears:
            raise ValueError("model has nothing to adapt: it has no linear layer")
        self.use_statistics(statistics, normalisation=False)

    @torch.no_grad()
    def adapt(self, x: Tensor) -> Tensor:
        z, logits = self._features(x)
        features = torch.cat([self.memory["features"].to(z), normalize(z)])
        labels = torch.cat([self.memory["labels"].to(z.device), logits.argmax(1)])
        doubts = torch.cat([self.memory["doubts"].to(z), entropy(logits)])
        keep = surest(labels, doubts, self.supports)
        self.memory.update(features=features[keep], labels=labels[keep], doubts=doubts[keep])
        sums = z.new_zeros(logits.shape[1], z.shape[1]).index_add_(0, labels[keep], features[keep])
        scores = (z @ normalize(sums).T).to(logits)
        return hedge(logits, scores, labels) if self.stream else scores

    def _features(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The input of the last linear layer that runs, and the logits. Sets the first supports."""
        last: list[Tensor] = []

        def note(layer: nn.Linear, inputs: tuple[Tensor, ...], output: Tensor) -> None:
            bias = layer.weight.new_zeros(len(layer.weight)) if layer.bias is None else layer.bias
            last[:] = inputs[0], output, layer.weight, bias

        with ExitStack() as hooks:
            for layer in self.linears:
                hooks.enter_context(layer.register_forward_hook(note))
            logits = check_logits(self.logits(x))
        if not last or last[1].ndim != 2 or logits.ndim != 2:
            raise ValueError("model must end in a linear layer that gives one row for each input")
        z, output, weight, bias = (t.to(torch.promote_types(t.dtype, torch.float32)) for t in last)
        if "features" not in self.memory:
            rows = _columns(logits.to(output), output)
            own = weight[rows] @ weight[rows].T + bias[rows]
            first = normalize(weight[rows])
            self.memory.update(features=first, labels=own.argmax(1), doubts=entropy(own))
        return z, logits


def hedge(logits: Tensor, scores: Tensor, labels: Tensor) -> Tensor:
    """Half way from `logits` to the templates' `scores`, once `labels` cover every class."""
    if labels.bincount(minlength=logits.shape[1]).min() < FEWEST:
        return logits
    spread, centre = torch.std_mean(logits, 1, correction=0, keepdim=True)
    return (logits + centre + spread * layer_norm(scores, scores.shape[1:])) / 2


def _columns(logits: Tensor, output: Tensor) -> Tensor:
    """Which of the linear layer's outputs the model returns: it may keep only some classes."""
    if torch.equal(logits, output):
        return torch.arange(output.shape[1], device=output.device)
    found, columns = (logits[:, :, None] == output[:, None]).all(0).max(1)
    if not found.all():
        raise ValueError("model must return the logits of its last linear layer, unchanged")
    return columns


def surest(labels: Tensor, doubts: Tensor, count: int) -> Tensor:
    """The rows that are among the `count` least doubtful of their label."""
    order = doubts.argsort(stable=True)
    grouped, by_label = labels[order].sort(stable=True)
    rank = torch.arange(len(order), device=order.device) - torch.searchsorted(grouped, grouped)
    return order[by_label][rank < count]
