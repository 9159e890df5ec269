"""The entropy of predictions."""

import torch
from torch import Tensor

from da_ref.deep.checks import check_logits
from da_ref.deep.precision import in_float32


@in_float32
def entropy(logits: Tensor) -> Tensor:
    """H(p) = -sum p ln p of each row, with p = softmax(logits) over axis 1.

    Returns:
        One value per row, from 0 to ln K.
    """
    log_p = check_logits(logits).log_softmax(1)
    log_p = log_p.clamp(min=torch.finfo(log_p.dtype).min)  # a class masked by -inf adds 0, not NaN
    return -(log_p.exp() * log_p).sum(1)
