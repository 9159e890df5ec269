"""ADDA (Tzeng et al., 2017): a second encoder learns to imitate the source's features."""

from collections.abc import Iterator
from copy import deepcopy

import torch
from torch import Tensor, nn

from da_ref._validation import check_number
from da_ref.deep.domain_loss import domain_loss, fooling_loss, give_shape, judge
from da_ref.deep.method import Batch, Losses, Method, Player, Stage, gan_adam
from da_ref.deep.networks import small


class ADDA(Method):
    """Adversarial discriminative domain adaptation.

    The first stage trains `features` and `head` on the source. The second freezes both and trains
    a copy, `target_features`, against a critic. Calling the method uses that copy, so it is a
    model for the target; `head(features(x))` remains the model for the source.

    Args:
        features: Maps inputs to features.
        head: Maps features to logits.
        critic: Maps features to one logit of "source". By default a small MLP.
        pretrain: Share of the steps for the first stage; 0 if the network is trained already.
        rate: The target encoder's learning rate, as a share of the one given to `fit`.
    """

    tasks = ("classes", "values")

    def __init__(
        self,
        features: nn.Module,
        head: nn.Module,
        critic: nn.Module | None = None,
        *,
        pretrain: float = 0.5,
        rate: float = 0.2,
    ) -> None:
        super().__init__()
        if not 0 <= pretrain < 1:
            raise ValueError(f"pretrain must be a share from 0 to below 1, got {pretrain!r}")
        if not any(p.requires_grad for p in features.parameters()):
            raise ValueError("features has no trainable parameter, so ADDA has nothing to adapt")
        self.features, self.head, self.target_features = features, head, deepcopy(features)
        self.critic = small.critic() if critic is None else critic
        self.pretrain, self.rate = pretrain, check_number(rate, "rate")

    def forward(self, x: Tensor) -> Tensor:
        """Apply `target_features`, then `head`.

        Returns:
            The logits of target inputs `x`.
        """
        return self.head(self.target_features(x))

    def stages(self) -> Iterator[Stage]:
        self.target_features = self.features  # one encoder, until the source is learnt
        yield Stage([Player([self.features, self.head], self.source_losses)], self.pretrain)
        self.target_features = deepcopy(self.features)
        critic = Player([self.critic], self.critic_losses, optimizer=gan_adam)
        encoder = Player([self.target_features], self.encoder_losses, self.rate, gan_adam)
        yield Stage([critic, encoder], 1 - self.pretrain)

    def source_losses(self, batch: Batch) -> Losses:
        """The task loss on the source."""
        z = self.features(batch.xs)
        give_shape(self.critic, z)
        return {"class": batch.task_loss(self.head(z), batch.ys)}

    def critic_losses(self, batch: Batch) -> Losses:
        """-ln D(source features) - ln(1 - D(target features))."""
        with torch.no_grad():
            zs, zt = self.features(batch.xs), self.target_features(batch.xt)
        return {"critic": 2 * domain_loss(*self._judge(zs, zt))}

    def encoder_losses(self, batch: Batch) -> Losses:
        """-ln D(target features): the inverted label."""
        return {"fooling": fooling_loss(judge(self.critic, self.target_features(batch.xt)))}

    def _judge(self, zs: Tensor, zt: Tensor) -> tuple[Tensor, Tensor]:
        return judge(self.critic, torch.cat([zs, zt])).split([len(zs), len(zt)])
