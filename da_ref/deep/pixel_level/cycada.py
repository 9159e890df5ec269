"""CyCADA (Hoffman et al., 2018): translate both ways, keep the labels, then align features."""

from collections.abc import Iterator
from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, l1_loss

from da_ref._validation import check_number
from da_ref.deep.checks import check_logits
from da_ref.deep.domain_loss import domain_loss, fooling_loss, give_shape
from da_ref.deep.method import Batch, Losses, Method, Player, Stage, gan_adam
from da_ref.deep.networks import small
from da_ref.deep.networks.translators import Generator, fade, image_critic, translated

Pair = tuple[nn.Module, nn.Module]
INFORMED = 0.6  # the accuracy above which the feature critic has something to teach


def semantic_loss(classifier: nn.Module, before: Tensor, after: Tensor) -> Tensor:
    """CE(classifier(after), argmax classifier(before)): translation must keep the label.

    Args:
        classifier: Maps images to logits.
        before: Images.
        after: Their translations, in the same order.

    Returns:
        The loss, a scalar tensor.
    """
    with torch.no_grad():
        labels = check_logits(classifier(before)).argmax(1)
    return cross_entropy(classifier(after), labels)


def least_squares(scores: Tensor, goal: float) -> Tensor:
    """mean (score - goal)^2, where a goal of 1 is "real" and 0 is "generated"."""
    return (scores - goal).square().mean()


class CyCADA(Method):
    """Cycle-consistent adversarial domain adaptation.

    Four stages: train the network on the source; train two generators, `to_target` and
    `to_source`, under a frozen copy of it; train it on translated source images; align it with
    the target as ADDA does. Afterwards `features` and `head` are a model for the target.

    Args:
        features: Maps images to features.
        head: Maps features to logits.
        generators: Source to target, and target to source. By default small residual networks.
        critics: Of target images, and of source images; each gives one or more scores per image.
        feature_critic: Maps class scores to one logit of "source". By default a small MLP.
        cycle: Final weight of the cycle loss. It rises from 0, because copying the image
            satisfies this loss, and at full weight the generators may never learn more.
        semantic: Weight of the semantic loss. The paper has 1, which needs a source classifier
            that is mostly right on the target.
        shares: Each stage's share of the steps. The first may be 0 for a trained network.
    """

    needs_images = True
    tasks = ("classes",)

    def __init__(
        self,
        features: nn.Module,
        head: nn.Module,
        generators: Pair | None = None,
        critics: Pair | None = None,
        feature_critic: nn.Module | None = None,
        *,
        cycle: float = 10.0,
        semantic: float = 0.1,
        shares: tuple[float, float, float, float] = (0.15, 0.5, 0.2, 0.15),
    ) -> None:
        super().__init__()
        if len(shares) != 4 or not min(shares) >= 0 or not abs(sum(shares) - 1) < 1e-9:
            raise ValueError(f"shares must be four shares of the steps that sum to 1: {shares!r}")
        for name, pair in (("generators", generators), ("critics", critics)):
            if pair is not None and not (isinstance(pair, tuple | list) and len(pair) == 2):
                raise ValueError(f"{name} must be a pair of modules, one for each direction")
        self.features, self.head, self.shares = features, head, shares
        self.to_target, self.to_source = generators or (Generator(), Generator())
        self.target_critic, self.source_critic = critics or (image_critic(), image_critic())
        self.feature_critic = small.critic() if feature_critic is None else feature_critic
        self.cycle, self.semantic = check_number(cycle, "cycle"), check_number(semantic, "semantic")
        self.frozen = self._snapshot()
        self.critic_accuracy = 0.5

    def stages(self) -> Iterator[Stage]:
        network = [self.features, self.head]
        source, pixels, task, features = self.shares
        yield Stage([Player(network, self.source_losses)], source)

        self.frozen = self._snapshot()
        generators = [self.to_target, self.to_source]
        critics = [self.target_critic, self.source_critic]
        translate = Player(generators, self.generator_losses, 3.0, gan_adam, fade)
        criticise = Player(critics, self.image_critic_losses, 1.0, gan_adam, fade)
        yield Stage([criticise, translate], pixels)

        yield Stage([Player(network, self.task_losses)], task)

        self.frozen = self._snapshot()
        critic = Player([self.feature_critic], self.feature_critic_losses, 1.0, gan_adam, fade)
        encoder = Player(network, self.encoder_losses, 0.1, gan_adam, fade)
        yield Stage([critic, encoder], features)

    def source_losses(self, batch: Batch) -> Losses:
        """The task loss on the source."""
        self._give_shapes(batch)
        return {"class": batch.task_loss(self(batch.xs), batch.ys)}

    def generator_losses(self, batch: Batch) -> Losses:
        """Look real, come back unchanged, and keep the source classifier's label."""
        xs, xt, c0 = batch.xs, batch.xt, self.frozen
        st, ts = self._translations(batch)  # G(xs), F(xt)
        gan = least_squares(self.target_critic(st), 1) + least_squares(self.source_critic(ts), 1)
        cycle = l1_loss(self.to_source(st), xs) + l1_loss(self.to_target(ts), xt)
        semantic = semantic_loss(c0, xs, st) + semantic_loss(c0, xt, ts)
        return {
            "gan": gan,
            "cycle": self.cycle * batch.progress * cycle,
            "semantic": self.semantic * semantic,
        }

    def image_critic_losses(self, batch: Batch) -> Losses:
        """Each critic scores its own domain's images 1 and the translations into it 0."""
        self._give_shapes(batch)
        with torch.no_grad():
            st, ts = self._translations(batch)
        games = {
            "target critic": (self.target_critic, batch.xt, st),
            "source critic": (self.source_critic, batch.xs, ts),
        }
        return {
            name: (least_squares(critic(real), 1) + least_squares(critic(generated), 0)) / 2
            for name, (critic, real, generated) in games.items()
        }

    def task_losses(self, batch: Batch) -> Losses:
        """The task loss on translated source images."""
        with torch.no_grad():
            st = self.to_target(batch.xs)
        return {"task": batch.task_loss(self(st), batch.ys)}

    def feature_critic_losses(self, batch: Batch) -> Losses:
        """ADDA's critic, between the class scores of translated source and of target images."""
        with torch.no_grad():
            scores = torch.cat([self.frozen(self.to_target(batch.xs)), self(batch.xt)])
        source, target = self.feature_critic(scores).chunk(2)
        self.critic_accuracy = torch.cat([source > 0, target < 0]).float().mean().item()
        return {"feature critic": 2 * domain_loss(source, target)}

    def encoder_losses(self, batch: Batch) -> Losses:
        """ADDA's inverted label, but only while the critic knows something worth learning."""
        if self.critic_accuracy <= INFORMED:
            return {}
        return {"fooling": fooling_loss(self.feature_critic(self(batch.xt)))}

    def _translations(self, batch: Batch) -> tuple[Tensor, Tensor]:
        return translated(self.to_target, batch.xs), translated(self.to_source, batch.xt)

    def _give_shapes(self, batch: Batch) -> None:
        """Size the parts of later stages, so that a checkpoint of any stage is whole."""
        if any(map(nn.parameter.is_lazy, self.parameters())):
            for part in (self.to_target, self.source_critic):
                give_shape(part, batch.xs)
            for part in (self.to_source, self.target_critic):
                give_shape(part, batch.xt)
            give_shape(self.feature_critic, self.frozen(batch.xs))

    def _snapshot(self) -> nn.Module:
        return deepcopy(nn.Sequential(self.features, self.head))
