"""Normalisation statistics from the test frames (Schneider et al., 2020)."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

from da_ref._validation import check_number
from da_ref.deep.test_time.layers import batch_norms
from da_ref.deep.test_time.wrapper import Wrapper


class NormStats(Wrapper):
    """Batch normalisation with means and variances measured at test time. Nothing is trained.

    Each layer computes scale * (x - mean) / sqrt(variance + eps) + shift. By default the mean and
    variance move from the stored ones towards those of recent frames, as far as the early layers
    show a new camera. The logits then lose some of the bias that recent frames share, and favour
    the classes that those crowd into. In the paper's form the mean and variance are those of the
    batch in hand, unless that has only one value per channel.

    Args:
        model: A trained model with batch normalisation, which returns logits or an object with
            `.logits`. It is copied, never changed.
        statistics: "stream" is safe on frames in any order and batches of any size. "batch" is
            the paper's form, which needs large, shuffled batches.
        prior: Above 0, use the paper's form for small batches: the stored statistics count as this
            many rows, a batch of n gets the weight n / (n + prior), and nothing is remembered.

    Raises:
        ValueError: If the model has no batch normalisation.
    """

    def __init__(self, model: nn.Module, *, statistics: str = "stream", prior: float = 0.0) -> None:
        super().__init__(model)
        layers = batch_norms(self.model)
        if not layers:
            raise ValueError(
                "model has nothing to adapt: it has no batch normalisation layer. "
                "Tent and SAR also work with group and layer normalisation"
            )
        if check_number(prior, "prior") == 0:
            self.use_statistics(statistics)
            return
        for layer in layers:
            if layer.running_mean is None or layer.running_var is None:
                raise ValueError("prior needs stored statistics, but model does not track them")
            stored = layer.running_mean, layer.running_var
            layer.register_forward_pre_hook(partial(blend_statistics, *stored, prior))

    @torch.no_grad()
    def adapt(self, x: Tensor) -> Tensor:
        return self.logits(x)


def blend_statistics(
    mean: Tensor, variance: Tensor, prior: float, layer: _BatchNorm, inputs: tuple[Tensor, ...]
) -> None:
    """Give `layer` the stored `mean` and `variance`, moved towards those of its input."""
    x = inputs[0].to(layer.running_mean)
    batch_variance, batch_mean = torch.var_mean(x, [0, *range(2, x.ndim)], correction=0)
    share = len(x) / (len(x) + prior)
    layer.running_mean = mean.to(x).lerp(batch_mean, share)
    layer.running_var = variance.to(x).lerp(batch_variance, share)
