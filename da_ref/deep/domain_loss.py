"""The losses of a critic that tells two domains apart, and of the network that fools it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from da_ref.deep.precision import lasting


def domain_loss(source_logits: Tensor, target_logits: Tensor) -> Tensor:
    """-(mean ln D(source) + mean ln(1 - D(target))) / 2, where D = sigmoid(logit).

    Args:
        source_logits: The critic's logits of "source" for source rows, in any shape.
        target_logits: The same for target rows.

    Returns:
        The loss, a scalar tensor.
    """
    return (softplus(-source_logits).mean() + softplus(target_logits).mean()) / 2


def fooling_loss(target_logits: Tensor) -> Tensor:
    """-mean ln D(target): the critic's loss with the label inverted.

    Args:
        target_logits: The critic's logits of "source" for target rows, in any shape.

    Returns:
        The loss, a scalar tensor.
    """
    return softplus(-target_logits).mean()


def give_shape(module: nn.Module, x: Tensor) -> None:
    """Make the weights of a lazy `module` now. Until then, its state_dict cannot be loaded."""
    if any(map(nn.parameter.is_lazy, module.parameters())):
        with lasting(), torch.no_grad():
            module(x.clone())


def judge(critic: nn.Module, x: Tensor) -> Tensor:
    """The critic's logit of "source" for each row of `x`, as a vector."""
    try:
        with lasting():  # a default critic makes its weights at its first call
            logits = critic(x)
    except torch.OutOfMemoryError:
        raise
    except RuntimeError as error:
        raise ValueError(f"critic must accept inputs of shape {tuple(x.shape)}: {error}") from error
    if logits.numel() != len(x):
        raise ValueError(f"critic must give one logit per row, got shape {tuple(logits.shape)}")
    return logits.flatten()
