"""Minimax entropy (Saito et al., 2019), for a target with a few labels."""

from torch import Tensor, nn
from torch.nn.functional import linear, normalize

from da_ref._validation import check_number
from da_ref.deep.adversarial.reversal import reverse_gradient
from da_ref.deep.entropy import entropy
from da_ref.deep.method import Batch, Losses, Method


class MME(Method):
    """Move class prototypes towards the target, and target features towards the prototypes.

    The labelled target rows go in as a second source, and so fill half of each labelled batch:
    `fit(MME(features, head), [(Xs, ys), (X_few, y_few)], Xt)`. Predict with the method itself,
    since `head(features(x))` skips the normalisation.

    Args:
        features: Maps inputs to feature vectors.
        head: A linear layer. Its weights are the prototypes; its bias is not used.
        weight: Weight of the target entropy.
        temperature: Divides the logits.
    """

    head: nn.Linear
    tasks = ("classes",)

    def __init__(
        self,
        features: nn.Module,
        head: nn.Linear,
        *,
        weight: float = 0.1,
        temperature: float = 0.05,
    ) -> None:
        super().__init__()
        if not isinstance(head, nn.Linear):
            raise TypeError(
                f"head must be an nn.Linear, not a {type(head).__name__}: "
                "move any earlier layers into features"
            )
        self.features, self.head = features, head
        self.weight = check_number(weight, "weight")
        self.temperature = check_number(temperature, "temperature", low=1e-3)

    def forward(self, x: Tensor) -> Tensor:
        """Apply `features`, then `classify`.

        Returns:
            The logits of `x`.
        """
        return self.classify(self.features(x))

    def classify(self, z: Tensor) -> Tensor:
        """Logits W (z / |z|) / temperature.

        Returns:
            Shape (rows, classes).
        """
        return linear(normalize(z), self.head.weight) / self.temperature

    def losses(self, batch: Batch) -> Losses:
        labelled, unlabelled = batch.through(self.features)
        # The prototypes minimise -H, so raise the entropy. Behind the reversal,
        # the features lower it.
        doubt = entropy(self.classify(reverse_gradient(unlabelled))).mean()
        return {
            "class": batch.task_loss(self.classify(labelled), batch.ys),
            "negative entropy": -self.weight * doubt,
        }
