"""The default form, on streams that break the papers' forms."""

import pytest
import torch
from torch import nn
from torch.distributions import Normal, kl_divergence
from torch.testing import assert_close

from da_ref.data import corrupt, mnist
from da_ref.deep import EATA, SAR, T3A, NormStats, SourceOnly, Tent, accuracy, fit, lenet, predict
from da_ref.deep.test_time import signs
from da_ref.deep.test_time.running import CONVINCING, excess, share
from da_ref.deep.test_time.stream import PULL, Stream

FOUR = pytest.mark.parametrize("wrap", [NormStats, Tent, EATA, SAR])
X, Y = map(torch.as_tensor, mnist())
CLEAN, LABELS = X[2000:2320], Y[2000:2320]
FAINT = torch.as_tensor(corrupt(CLEAN, "contrast", 4))


@pytest.fixture(scope="module")
def model():
    model = SourceOnly(*lenet())
    fit(model, (X[:2000], Y[:2000]), steps=150, lr=5e-3, progress=False)
    return model


@FOUR
@pytest.mark.parametrize("size", [4, 64])
def test_sorted_frames_do_no_harm_and_still_gain(model, wrap, size):
    order = LABELS.argsort(stable=True)[:160]

    def score(method, x):
        return accuracy(method, x[order], LABELS[order], size)

    assert score(wrap(model), CLEAN) > score(model, CLEAN) - 0.02
    assert score(wrap(model), FAINT) > score(model, FAINT) + 0.3
    if size > 4:
        assert score(wrap(model, statistics="batch"), CLEAN) < score(model, CLEAN) - 0.2


@FOUR
def test_batches_of_any_multiple_of_sixteen_give_the_same(model, wrap):
    assert_close(predict(wrap(model), FAINT[:96], 96), predict(wrap(model), FAINT[:96], 16))


@FOUR
def test_a_change_of_conditions_starts_afresh(model, wrap):
    wrapper = wrap(model)
    wrapper(FAINT[:160])
    assert_close(wrapper(CLEAN[160:224]), wrap(model)(CLEAN[160:224]))


@FOUR
@pytest.mark.parametrize("place", [0, 40])
@pytest.mark.parametrize("size", [1, 64])
def test_a_frame_of_the_wrong_scale_is_not_learnt_from(model, wrap, place, size):
    x, wrapper = FAINT[:48].clone(), wrap(model)
    x[place] *= 255
    predict(wrapper, x, size)
    expected = accuracy(wrap(model), FAINT[48:144], LABELS[48:144])
    assert accuracy(wrapper, FAINT[48:144], LABELS[48:144]) > expected - 0.05


@pytest.mark.parametrize("wrap", [NormStats, Tent, T3A])
def test_memory_does_not_grow_with_the_stream(model, wrap):
    wrapper, sizes = wrap(model), []
    for _ in range(4):
        wrapper(CLEAN)
        sizes.append(sum(value.nbytes for value in wrapper.state_dict().values()))
    assert sizes[-1] < 1.02 * sizes[1]


def test_the_stored_statistics_survive(model):
    wrapper = NormStats(model)
    wrapper(FAINT[:32])
    assert_close(wrapper.model.state_dict(), model.state_dict(), rtol=0, atol=0)


def test_depth_is_the_order_in_which_layers_run():
    class Backwards(nn.Sequential):
        def forward(self, x):
            return self[0](self[1](x))

    x, layers = 3 * CLEAN[:32] + 1, (nn.BatchNorm2d(1), nn.BatchNorm2d(1))
    expected = NormStats(nn.Sequential(*layers))(x)
    assert_close(NormStats(Backwards(*layers))(x), expected, rtol=0, atol=1e-3)


def test_the_share_grows_with_the_evidence_and_falls_with_depth():
    assert share(0, 0) == 0 and share(CONVINCING, 0) == pytest.approx(0.5)
    assert share(1, 1) < share(1, 0.5) < share(2, 0.5) < 1


def test_the_excess_is_the_divergence_beyond_the_scatter():
    shift, ratio = torch.tensor([0.5]), torch.tensor([1.2])
    exact = kl_divergence(Normal(shift, ratio.sqrt()), Normal(0, 1)).item()
    assert excess(shift, ratio, torch.tensor([0.05])) == pytest.approx(exact - 0.05, abs=1e-3)
    assert excess(shift, ratio, torch.tensor([0.5])) == 0


def test_without_evidence_the_trained_model_answers(model):
    assert_close(NormStats(model)(CLEAN), predict(model, CLEAN))


def test_a_corner_of_the_classes_moves_only_the_first_layer(model):
    wide = nn.Sequential(model, nn.ConstantPad1d((0, 990), -50.0))
    moves = []
    for wrapper in NormStats(model), NormStats(wide):
        wrapper(FAINT[:64])
        stored, blends = dict(wrapper.model.named_modules()), wrapper.seen["blends"].items()
        moves.append([(mean - stored[name].running_mean).norm() for name, (mean, _) in blends])
    assert moves[1][0] == moves[0][0] and moves[1][1] < 0.1 * moves[0][1]


def test_a_still_scene_is_no_evidence(model):
    noise = torch.randn(32, 1, 16, 16, generator=torch.Generator().manual_seed(0))
    still = FAINT[:1] + 1e-3 * noise
    assert_close(predict(NormStats(model), still, 1), predict(model, still), rtol=0, atol=0.01)


def test_one_value_a_frame_is_no_evidence():
    one_class = 3 + 0.1 * torch.randn(32, 4, generator=torch.Generator().manual_seed(0))
    assert_close(NormStats(nn.BatchNorm1d(4))(one_class), nn.BatchNorm1d(4).eval()(one_class))


@FOUR
def test_two_classes_keep_most_of_the_gain(model, wrap):
    rows = (Y[2000:3000] < 2).nonzero()[:160, 0] + 2000
    x, y = corrupt(X[rows], "contrast", 4), Y[rows]
    gain = accuracy(NormStats(model, statistics="batch"), FAINT, LABELS, 64)
    gain -= accuracy(model, FAINT, LABELS)
    assert accuracy(wrap(model), x, y) > min(accuracy(model, x, y) + 0.8 * gain, 0.9)


def test_no_push_is_common_to_all_frames():
    stream = Stream(nn.Identity(), {})
    stream.frames, slope = 16, CLEAN[:16, 0, 8, 6:9]
    assert_close(stream.centre(slope), slope - slope.mean(0))


def test_single_frames_make_one_step_in_sixteen_and_the_weights_stay_near():
    x = torch.randn(16, 3, generator=torch.Generator().manual_seed(0))
    tent = Tent(nn.LayerNorm(3), lr=0.01)
    predict(tent, x, 1)  # the first frame has no neighbour, and is not learnt from
    assert tent.model.weight.eq(1).all()
    tent(x[:1])
    assert not tent.model.weight.eq(1).any()
    predict(tent, x.repeat(200, 1))
    assert (tent.model.weight - 1).abs().max() < 0.01 / PULL


def test_sar_keeps_the_statistics_when_it_resets(model):
    always = SAR(model, margin=1, collapse=1)
    assert_close(predict(always, FAINT[:64]), predict(NormStats(model), FAINT[:64]))


def test_the_signs_tell_a_change_from_chance():
    looks = signs.appearance(CLEAN)
    assert not any(signs.has_changed(looks[:n]) for n in range(1, 320, 8))
    assert signs.has_changed(torch.cat([looks, signs.appearance(FAINT[:16])]))
