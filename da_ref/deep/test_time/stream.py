"""What makes a wrapper safe on a stream of any order and any batch size."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn

from da_ref.deep.test_time import signs
from da_ref.deep.test_time.class_mix import ANSWERS, breadth, correction
from da_ref.deep.test_time.running import RunningStatistics, trust
from da_ref.deep.test_time.signs import HISTORY, RECENT

if TYPE_CHECKING:
    from da_ref.deep.test_time.wrapper import Wrapper

PULL = 1 / 32  # the share of the way back to the trained weights, after each step
REVIEW = 8  # frames between two reviews of the signs and the blend, which keeps one frame cheap


class Stream:
    """Feeds a wrapper at most 16 frames at a time, and takes one step per 16 frames.

    Args:
        model: The network whose batch normalisation is to follow the stream.
        seen: Where all that the stream has shown is kept. Values are replaced, never written into.
    """

    def __init__(self, model: nn.Module, seen: dict[str, Any]) -> None:
        self.seen = seen
        self.statistics = RunningStatistics(model, seen)
        self.frames = 0  # in hand
        self.news: dict[str, Any] = {}  # joins `seen` when they have been answered

    def feed(self, wrapper: "Wrapper", x: Tensor) -> Tensor:
        """Adapt `wrapper` to the frames `x`, and return their logits."""
        if len(x) > RECENT:
            return torch.cat([self.feed(wrapper, part) for part in x.split(RECENT)])
        looks = signs.appearance(x)
        history = torch.cat([self.seen.get("looks", looks[:0]).cpu(), looks])[-HISTORY:]
        wild = signs.is_wild(history, len(x))
        if wild and len(x) > 1:
            return torch.cat([self.feed(wrapper, frame) for frame in x.split(1)])
        unreviewed = self.seen.get("unreviewed", 0) + len(x)
        review = unreviewed >= REVIEW or len(history) <= RECENT
        if review and signs.has_changed(history):
            wrapper.reset()
            history = looks
        before = wrapper._save() if wild else None
        logits = self.learn(wrapper, x, review)
        if before:
            wrapper._restore(before)
        self.seen.update(looks=history, unreviewed=0 if review else unreviewed)
        return logits

    def learn(self, wrapper: "Wrapper", x: Tensor, review: bool) -> Tensor:
        """Run the method itself, and remember its frames."""
        self.frames, self.news = len(x), {"waited": self.seen.get("waited", 0) + len(x)}
        with self.statistics.watching(len(x), review):
            logits = wrapper.adapt(x).detach()
        self.seen.update(self.news)
        return self.correct(logits) if self.statistics.layers and logits.ndim == 2 else logits

    def correct(self, logits: Tensor) -> Tensor:
        """Remove the bias and favour the common classes, as far as a new camera is evident."""
        new = logits.float().cpu()
        recent = self.seen["logits"] = torch.cat([self.seen.get("logits", new[:0]), new])[-ANSWERS:]
        self.seen["breadth"] = breadth(recent)
        return logits + (trust(self.seen.get("evidence", 0)) * correction(recent)).to(logits)

    def centre(self, slope: Tensor) -> Tensor:
        """Take from the loss's gradient for the logits what recent frames have in common.

        That part would raise one class's logit for every input, which is how a collapse begins.
        """
        push = slope.sum([0, *range(2, slope.ndim)], keepdim=True)
        past = self.seen.get("push", torch.zeros_like(push)).to(push)
        self.news["push"] = common = past.lerp(push, self.frames / RECENT)
        return slope - common / slope[:, 0].numel()

    def gather(self, gradient: Iterable[Tensor]) -> list[Tensor] | None:
        """The mean gradient since the last step if a step is due, and otherwise None."""
        mean, count = list(gradient), self.seen.pop("gathered", 0) + self.frames
        if past := self.seen.pop("gradient", None):
            mean = [old.to(new).lerp(new, self.frames / count) for old, new in zip(past, mean)]
        if self.seen.get("waited", 0) + self.frames < RECENT:
            self.seen.update(gradient=mean, gathered=count)
            return None
        self.news["waited"] = 0
        return mean
