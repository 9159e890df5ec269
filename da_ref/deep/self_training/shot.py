"""Source hypothesis transfer (Liang et al., 2020): adaptation with no source data."""

import math
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from da_ref._validation import check_number
from da_ref.deep.entropy import entropy
from da_ref.deep.method import Batch, Losses, Method, Player, Stage
from da_ref.deep.precision import in_float32
from da_ref.deep.self_training.centroids import Centroids, find_centroids
from da_ref.deep.self_training.open_set import two_means_threshold
from da_ref.deep.training.inference import joined

RARE = 10  # in a partial set, a class predicted no more often than this is taken to be absent


@in_float32
def diversity(logits: Tensor) -> Tensor:
    """H(mean p): ln K if the batch uses all K classes alike, 0 if it uses one.

    Returns:
        A scalar tensor.
    """
    return entropy(logits.log_softmax(1).logsumexp(0, keepdim=True))[0]


@dataclass
class Teacher:
    """The network as it was at the last refresh, which labels batches until the next."""

    features: nn.Module
    head: nn.Module
    centroids: Centroids
    most_entropy: float  # rows above this are of an unknown class

    @torch.no_grad()
    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """Each row's centroid label, and whether its class is a known one."""
        z = self.features(x)
        return self.centroids.label(z), entropy(self.head(z)) <= self.most_entropy


class SHOT(Method):
    """Fit the features of a trained model to its frozen head, on target inputs alone.

    Train it with `fit(SHOT(features, head), None, Xt)`. The loss is
    mean H(p) - diversity * H(mean p) + beta * CE(p, centroid label).

    Args:
        features: Trained on the source. It is adapted in place.
        head: Trained on the source. It stays frozen.
        setting: "closed" if the target has the source's classes. "partial" if it lacks some:
            rarely predicted classes get no centroid. "open" if it has others too: rows of high
            entropy are left out, and `open_set_labels` marks them afterwards.
        beta: Weight of the centroid labels.
        diversity: Weight of the term that pushes class frequencies towards uniform. By default
            1, or 0 in the partial setting.
        unknown: In the open setting, the weight of a term that raises the entropy of the rows
            left out. The paper has none; without it, new classes are slowly taken for known ones.
    """

    uses_source = False

    def __init__(
        self,
        features: nn.Module,
        head: nn.Module,
        *,
        setting: str = "closed",
        beta: float = 0.3,
        diversity: float | None = None,
        unknown: float = 0.3,
    ) -> None:
        super().__init__()
        if setting not in ("closed", "partial", "open"):
            raise ValueError(f"setting must be 'closed', 'partial' or 'open', got {setting!r}")
        if not any(p.requires_grad for p in features.parameters()):
            raise ValueError("features has no trainable parameter, and SHOT trains nothing else")
        if diversity is None:
            diversity = 0.0 if setting == "partial" else 1.0
        self.features, self.head, self.setting = features, head, setting
        self.beta = check_number(beta, "beta")
        self.diversity = check_number(diversity, "diversity")
        self.unknown = check_number(unknown, "unknown")
        self.teacher: Teacher | None = None

    def stages(self) -> Iterator[Stage]:
        yield Stage([Player([self.features], self.losses)])
        self.teacher = None

    def refresh(self, target: Iterable[Tensor]) -> None:
        z = joined(map(self.features, target))
        logits = self.head(z)
        if logits.ndim != 2:
            raise ValueError(f"head must give logits (rows, classes), got {tuple(logits.shape)}")
        doubt = entropy(logits)
        most = two_means_threshold(doubt) if self.setting == "open" else math.inf
        known = ~(doubt > most)
        rare = RARE if self.setting == "partial" else 0
        centroids = find_centroids(z[known], logits[known].softmax(1), rare)
        self.teacher = Teacher(deepcopy(self.features).eval(), self.head, centroids, most)

    def losses(self, batch: Batch) -> Losses:
        if self.teacher is None:
            raise RuntimeError("call refresh(target batches) before losses, as fit does")
        labels, known = self.teacher(batch.xt)
        logits = self(batch.xt)
        errors = cross_entropy(logits, labels, reduction="none")
        losses = {
            "entropy": _mean_where(known, entropy(logits)),
            "diversity": -self.diversity * diversity(logits),
            "centroid": self.beta * _mean_where(known, errors),
        }
        if self.setting == "open":
            losses["unknown"] = -self.unknown * _mean_where(~known, entropy(logits))
        return losses


def _mean_where(chosen: Tensor, values: Tensor) -> Tensor:
    """The mean of the chosen values, or 0 if there are none."""
    return (chosen * values).sum() / chosen.sum().clamp(min=1)
