"""PixelDA (Bousmalis et al., 2017): repaint source images in the target's style."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn

from da_ref._validation import check_count, check_number
from da_ref.deep.domain_loss import domain_loss, fooling_loss
from da_ref.deep.method import Batch, Losses, Method, Player, Stage, gan_adam
from da_ref.deep.networks.translators import Generator, fade, image_critic, translated
from da_ref.deep.precision import in_float32

GENERATOR_RATE = 3.0  # times the learning rate of the critic and the classifier


@in_float32
def content_loss(source: Tensor, generated: Tensor, mask: Tensor | None = None) -> Tensor:
    """The masked pairwise squared error sum(d^2) / N - sum(d)^2 / N^2, averaged over images.

    Here d = (source - generated) * mask, and N counts the values in one image. This is the
    variance of d, so without a mask a uniform change of brightness costs nothing.

    Args:
        source: Images, shape (n, channels, height, width).
        generated: Their translations.
        mask: 1 on the foreground and 0 elsewhere. By default every pixel counts.

    Returns:
        The loss, a scalar tensor.
    """
    difference = source - generated if mask is None else (source - generated) * mask
    return difference.flatten(1).var(1, correction=0).mean()


class PixelDA(Method):
    """Pixel-level domain adaptation.

    A generator turns a source image and noise into an image that a critic takes for a target
    image. The classifier learns from both the source image and its translation.

    Args:
        features: Maps images to features.
        head: Maps features to logits.
        generator: Called as `generator(images, noise)`. By default a small residual network.
        critic: Maps images to one or more logits of "real target". By default a small one.
        noise: Length of the noise vector.
        task: Weight of the classifier's loss in the generator's loss.
        content: Weight of `content_loss` in the generator's loss.
        mask: Maps source images to their foreground masks, for `content_loss`.
    """

    needs_images = True
    tasks = ("classes", "values")

    def __init__(
        self,
        features: nn.Module,
        head: nn.Module,
        generator: nn.Module | None = None,
        critic: nn.Module | None = None,
        *,
        noise: int = 10,
        task: float = 0.01,
        content: float = 0.0,
        mask: Callable[[Tensor], Tensor] | None = None,
    ) -> None:
        super().__init__()
        if mask is not None and not content:
            raise ValueError("mask is used only by the content loss: set content above 0")
        self.features, self.head = features, head
        self.generator = Generator() if generator is None else generator
        self.critic = image_critic() if critic is None else critic
        self.noise, self.mask = check_count(noise, "noise"), mask
        self.task, self.content = check_number(task, "task"), check_number(content, "content")

    def translate(self, x: Tensor) -> Tensor:
        """Source images in the target's style, with fresh noise from -1 to 1.

        Returns:
            Images of the shape of `x`.
        """
        return translated(self.generator, x, x.new_empty(len(x), self.noise).uniform_(-1, 1))

    def stages(self) -> Iterator[Stage]:
        judges = [self.critic, self.features, self.head]
        yield Stage(
            [
                Player(judges, self.critic_and_classifier_losses, 1.0, gan_adam, fade),
                Player([self.generator], self.generator_losses, GENERATOR_RATE, gan_adam, fade),
            ]
        )

    def critic_and_classifier_losses(self, batch: Batch) -> Losses:
        """-ln D(target) - ln(1 - D(generated)), and the task loss."""
        with torch.no_grad():
            generated = self.translate(batch.xs)
        return {
            "critic": 2 * domain_loss(self.critic(batch.xt), self.critic(generated)),
            "class": self.task_loss(batch, generated),
        }

    def generator_losses(self, batch: Batch) -> Losses:
        """-ln D(generated), and the weighted task and content losses."""
        generated = self.translate(batch.xs)
        losses = {"fooling": fooling_loss(self.critic(generated))}
        if self.task:
            losses["task"] = self.task * self.task_loss(batch, generated)
        if self.content:
            mask = self.mask(batch.xs) if self.mask else None
            losses["content"] = self.content * content_loss(batch.xs, generated, mask)
        return losses

    def task_loss(self, batch: Batch, generated: Tensor) -> Tensor:
        """CE(source) + CE(generated). The first stops the generator from permuting classes.

        Returns:
            The loss, a scalar tensor.
        """
        before, after = self(torch.cat([batch.xs, generated])).chunk(2)
        return batch.task_loss(before, batch.ys) + batch.task_loss(after, batch.ys)
