"""TTT: test-time training on a rotation task (Sun et al., 2020)."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from da_ref._validation import check_count
from da_ref.deep.method import Batch, Losses, Method
from da_ref.deep.networks.small import seeded
from da_ref.deep.test_time.wrapper import Wrapper


def rotate(x: Tensor) -> tuple[Tensor, Tensor]:
    """Turn image i by i quarter turns. Returns the images and their turns, from 0 to 3."""
    if x.ndim < 3 or x.shape[-1] != x.shape[-2]:
        raise ValueError(f"x must hold square images to rotate, got shape {tuple(x.shape)}")
    turned = torch.empty_like(x)
    for k in range(4):
        turned[k::4] = x[k::4].rot90(k, (-2, -1))
    return turned, torch.arange(len(x), device=x.device) % 4


class RotationNet(Method):
    """A classifier trained, with `fit`, also to tell how its input was rotated. `TTT` wraps it.

    Args:
        features: The shared layers. Prefer group or layer normalisation.
        head: Maps features to class logits.
        rotation_head: Maps features to four logits; by default one linear layer.
    """

    uses_target = False
    needs_images = True

    def __init__(
        self, features: nn.Module, head: nn.Module, rotation_head: nn.Module | None = None
    ) -> None:
        super().__init__()
        if rotation_head is None:
            rotation_head = nn.Sequential(nn.Flatten(), nn.LazyLinear(4))
            rotation_head.to(next(features.parameters(), torch.empty(0)))
        self.features, self.head, self.rotation_head = features, head, rotation_head

    def rotation_loss(self, x: Tensor) -> Tensor:
        """The loss that needs no labels.

        Returns:
            The cross-entropy of the rotation head.
        """
        turned, turns = rotate(x)
        return cross_entropy(self.rotation_head(self.features(turned)), turns)

    def losses(self, batch: Batch) -> Losses:
        return {
            "class": cross_entropy(self(batch.xs), batch.ys),
            "rotation": self.rotation_loss(batch.xs[torch.randperm(len(batch.xs))]),
        }


class TTT(Wrapper):
    """For each image in turn, train on the rotation of its copies, and then classify it.

    Plain SGD trains the shared layers and the rotation head; the class head is frozen. Batch size
    makes no difference. Batch normalisation keeps its stored statistics, because copies of one
    image would give poor ones.

    Args:
        model: A trained `RotationNet`. It is copied.
        lr: Learning rate.
        online: Keep the weights from one image to the next. Otherwise every image starts from
            the trained model, which the paper calls standard TTT.
        steps: Updates per image: by default 1 online, and 10 otherwise.
        augment: Maps a batch of copies to randomly changed ones. Use that of training, if any.
        copies: Copies per update, a multiple of four: by default 32 with `augment`, and otherwise
            4, one for each rotation.
        seed: Fixes what `augment` draws from torch's CPU generator.

    Raises:
        TypeError: If the model is not a `RotationNet`.
    """

    model: RotationNet

    def __init__(
        self,
        model: RotationNet,
        lr: float = 1e-3,
        *,
        online: bool = False,
        steps: int | None = None,
        augment: Callable[[Tensor], Tensor] | None = None,
        copies: int | None = None,
        seed: int = 0,
    ) -> None:
        if not isinstance(model, RotationNet):
            raise TypeError(
                f"model has nothing to adapt with: a {type(model).__name__} has no rotation head. "
                "Train a RotationNet(features, head) with fit, and pass that"
            )
        if any(map(nn.parameter.is_lazy, model.parameters())):
            raise ValueError("model is untrained: call fit(model, (images, labels)) first")
        super().__init__(model)
        self.online, self.augment, self.seed = online, augment, check_count(seed, "seed", low=0)
        self.steps = (1 if online else 10) if steps is None else check_count(steps, "steps")
        self.copies = (32 if augment else 4) if copies is None else check_count(copies, "copies")
        if self.copies % 4:
            raise ValueError(f"copies must be a multiple of 4, one per rotation, got {copies}")
        if not list(model.features.parameters()):
            raise ValueError("model has nothing to adapt: its features have no parameters")
        trained = nn.ModuleList([self.model.features, self.model.rotation_head])
        self.optimize(trained.parameters(), torch.optim.SGD, lr)

    def adapt(self, x: Tensor) -> Tensor:
        answers = []
        for image in x.split(1):
            for _ in range(self.steps):
                loss = self.model.rotation_loss(self._copies(image))
                self.step(self.gradient(loss))
            with torch.no_grad():
                answers.append(self.logits(image))
            if not self.online:
                self.reset()
        return torch.cat(answers)

    def _copies(self, image: Tensor) -> Tensor:
        copies = image.repeat_interleave(self.copies, 0)
        if self.augment is None:
            return copies
        self.memory["draws"] = self.memory.get("draws", 0) + 1
        with seeded(self.seed + self.memory["draws"]):
            return self.augment(copies)
