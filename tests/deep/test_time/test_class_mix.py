import pytest
import torch
from torch.testing import assert_close

from da_ref.deep.test_time.class_mix import ANSWERS, FEWEST, REMOVED, breadth, correction, crowding

SEEDS = pytest.mark.parametrize("seed", range(5))


def answers(present, classes, seed, lead=4.0):
    """Noisy logits of a stream that holds the first `present` classes, and its labels."""
    y = torch.arange(ANSWERS) % present
    noise = torch.randn(ANSWERS, classes, generator=torch.Generator().manual_seed(seed))
    return lead * torch.eye(classes)[y] + noise, y


def right(logits, y):
    return (logits.argmax(1) == y).float().mean().item()


def test_crowding_runs_from_even_guesses_to_one_class():
    assert crowding(torch.full((10,), 5.0)) == 0 and crowding(torch.tensor([27.0, 21.0])) == 0
    assert crowding(torch.tensor([48.0] + [0.0] * 9)) > 0.95
    assert crowding(torch.tensor([2.0] * 24 + [0.0] * 976)) == 0


def test_only_a_small_corner_of_the_classes_lowers_the_breadth():
    assert breadth(torch.eye(10)[[0] * 32]) == breadth(torch.eye(1000)[:32]) == 1
    assert breadth(torch.eye(1000)[:8].repeat(4, 1)) < 0.02


def test_absent_classes_are_not_taken_for_a_bias():
    logits = 8 * torch.eye(1000)[:ANSWERS]
    logits[:, :50] += 4  # the kind of thing that this site sees
    assert correction(logits).abs().max() < 0.1


@SEEDS
def test_a_bias_is_taken_down(seed):
    logits, y = answers(8, 8, seed)
    logits[:, 0] += 2
    added = correction(logits)
    assert added.argmin() == 0 and right(logits + added, y) >= right(logits, y)


@SEEDS
@pytest.mark.parametrize("classes", [10, 1000])
def test_two_real_classes_are_favoured(seed, classes):
    logits, y = answers(2, classes, seed, lead=2 if classes == 10 else 3.5)
    assert right(logits + correction(logits), y) > right(logits, y) + 0.1


@SEEDS
@pytest.mark.parametrize("classes", [2, 10])
def test_a_clear_rare_class_is_still_found(seed, classes):
    logits, y = answers(1, classes, seed, lead=8)
    logits[-1], y[-1] = logits[-1].roll(1), 1
    assert right(logits + correction(logits), y) == 1


@pytest.mark.parametrize("shares", [[8, 2], [7, 2, 1], [7, 1, 1, 1], [11] + [1] * 9])
def test_one_common_class_does_not_swallow_the_others(shares):
    generator, classes = torch.Generator().manual_seed(0), len(shares)
    y = torch.multinomial(torch.tensor(shares).float(), 100 * ANSWERS, True, generator=generator)
    logits = 2 * torch.eye(classes)[y] + torch.randn(len(y), classes, generator=generator)
    corrected = torch.cat([part + correction(part) for part in logits.split(ANSWERS)])
    assert right(corrected, y) > right(logits, y) - 0.02
    assert right(corrected[y > 0], y[y > 0]) > right(logits[y > 0], y[y > 0]) - 0.2


@SEEDS
def test_even_guesses_are_centred(seed):
    logits, _ = answers(8, 8, seed, lead=8)
    assert_close(correction(logits), -REMOVED * (logits.mean(0) - logits.mean()))


@SEEDS
def test_it_follows_the_scale_and_the_order_of_classes_and_ignores_offsets(seed):
    logits, _ = answers(2, 5, seed)
    changed = 3 * logits.flip(1) + torch.arange(ANSWERS)[:, None]
    assert_close(correction(changed), 3 * correction(logits).flip(0), rtol=0, atol=1e-3)


@pytest.mark.parametrize("mask", [-1e4, torch.finfo(torch.float32).min])
def test_masked_classes_play_no_part(mask):
    logits, _ = answers(3, 5, seed=0)
    added = correction(torch.cat([logits, torch.full((ANSWERS, 5), mask)], 1))
    assert_close(added, torch.cat([correction(logits), torch.zeros(5)]))


def test_the_correction_is_bounded_whatever_the_tails():
    generator = torch.Generator().manual_seed(0)
    for classes in [2, 3, 10] * 100:
        logits = torch.randn(ANSWERS, classes, generator=generator) ** 3
        logits[:, 0] = 2 - logits[:, 0].abs()  # often a little ahead, now and then far behind
        assert correction(logits).abs().max() < 200 * logits.std()


@pytest.mark.parametrize("logits", [torch.ones(20, 3), torch.ones(20, 1), torch.eye(FEWEST - 1)])
def test_nothing_to_go_by_changes_nothing(logits):
    assert correction(logits).abs().max() < 1e-6
