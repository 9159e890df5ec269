"""Telling a model's bias towards some classes from a stream that holds mostly those."""

from torch import Tensor
from torch.nn.functional import one_hot

ANSWERS, FEWEST = 32, 8  # the most and the fewest recent answers that a correction rests on
UNEVEN = 0.03  # guesses may agree this much more often than by chance, and still count as even
CORNER = 0.1  # a stream with a smaller share of the classes is unlike the source in every layer
REMOVED = 0.5  # of the bias, if every class is guessed; the rest may be the classes' doing
POWER = 3.0  # of the class counts; Bayes' rule has 1, but the guesses understate the crowding
COMMON = 10  # counts stop here, or the commonest class would swallow the others
ROUNDS = 4
MASKED = 100.0  # a class whose logit is always this far behind was ruled out by the model
FAINT = 0.1  # the least lead, in deviations of the logits; it bounds the correction
TINY = 1e-12


def agreement(counts: Tensor) -> float:
    """The share of all pairs of guesses that name the same class, given each class's count."""
    n = counts.sum().item()
    return (counts * (counts - 1)).sum().item() / max(n * (n - 1), 1)


def crowding(counts: Tensor) -> float:
    """From 0, if guesses with these class `counts` are spread evenly, to 1, if they crowd."""
    return 1 - UNEVEN / max(agreement(counts) - 1 / len(counts), UNEVEN)


def breadth(logits: Tensor) -> float:
    """1, unless the guesses keep to a small corner of the model's classes; then towards 0."""
    classes = logits.shape[1]
    used = 1 / max(agreement(logits.argmax(1).bincount()) * classes, 1)  # a share of the classes
    return min(used / CORNER, 1) ** 2


def correction(logits: Tensor) -> Tensor:
    """What to add to each class's logit, given the `logits` of recent frames: shape (n, K)."""
    added = logits.new_zeros(logits.shape[1])
    possible = (logits > logits.amax(1, keepdim=True) - MASKED).any(0)
    if len(logits) >= FEWEST and possible.sum() > 1:
        added[possible] = fit_mix(logits[:, possible])
    return added


def fit_mix(logits: Tensor) -> Tensor:
    """Read each row as a shared bias, plus a lead for its own class, plus noise.

    Each round guesses the classes, fits those three, and renews what is added to the logits.
    """
    n, K = logits.shape
    rows = logits - logits.mean(1, keepdim=True)
    bias = added = rows.new_zeros(K)
    least = FAINT * rows.std().item() + TINY
    for _ in range(ROUNDS):
        guess = one_hot((rows + added).argmax(1), K).to(rows)  # (n, K)
        counts, own = guess.sum(0), guess - 1 / K
        crowded, met = crowding(counts), counts.sign().mean()  # both from 0 to 1
        # Least squares for rows = bias + lead * own. Even guesses explain none of the mean.
        lead = max(((rows - bias) * own).sum().item() / (n * (1 - 1 / K)), least)
        bias = REMOVED * met * (rows - crowded * lead * own).mean(0)
        noise = (rows - bias - lead * own).square().sum().item() / (n * (K - 1))
        # Bayes' rule for Gaussian noise adds noise / lead times the log of a class's frequency.
        added = POWER * crowded * noise / lead * counts.clamp(max=COMMON).log1p() - bias
    return added
