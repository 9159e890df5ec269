"""The class-confusion loss (Jin et al., 2020), which any method can add to its own."""

import torch
from torch import Tensor

from da_ref.deep.entropy import entropy
from da_ref.deep.precision import in_float32


@in_float32
def class_confusion(logits: Tensor, temperature: float = 2.5) -> Tensor:
    """How much probability each pair of classes shares.

    Args:
        logits: Of a batch of target rows, shape (n, K).
        temperature: Divides the logits, to soften overconfident predictions.

    Returns:
        Shape (K, K), with rows that sum to 1.
    """
    softened = logits / temperature
    certainty = 1 + torch.exp(-entropy(softened.detach()))  # w, one per row
    # Row j of P' diag(w) P sums to sum_i w_i P_ij. Dividing by that is a softmax over
    # the batch, which stays finite even for a class with no mass.
    members = (softened.log_softmax(1) + certainty.log()[:, None]).softmax(0)
    return members.T @ softened.softmax(1)


def mcc_loss(logits: Tensor, temperature: float = 2.5) -> Tensor:
    """The sum of the off-diagonal entries of `class_confusion`, divided by K.

    Args:
        logits: Of a batch of target rows, shape (n, K).
        temperature: Divides the logits, to soften overconfident predictions.

    Returns:
        The loss, a scalar tensor.
    """
    return 1 - class_confusion(logits, temperature).diagonal().mean()
