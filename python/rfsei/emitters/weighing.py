"""How far each of the default model's witnesses is to be believed: in naming a radio, and in refusing a stranger."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Floats, Integers
from .card import ACCEPTED, Weighing
from .experts import MOST_TRAITS

TEMPLATE_SCALE = 30.0  # about the weight of a useful template, beside 1 for a trait
PENALTY = 2.0  # in bursts, on weights that stray from those expected, which decides where there are no errors
MINOR_WEIGHT = 0.5  # expected of the traits after the first two, which partly repeat them
BISECTIONS = 20

Loss = Callable[[Tensor, Tensor], Tensor]  # of scores[burst, emitter] and the true emitters


def weigh(evidence: Floats, labels: Integers, copies: Integers, traits: int, is_folded: bool) -> tuple[Weighing, float]:
    """Return the weights that make the probabilities truest, and their loss. `traits` of MOST_TRAITS are in use."""
    is_first = copies == 0
    bursts = int(is_first.sum())
    weights, loss = _fitted(nn.functional.cross_entropy, evidence, labels, bursts, is_folded)
    fit_weights, _ = _fitted(_open_set_loss, evidence, labels, bursts, is_folded)
    named = (evidence[is_first] @ weights).argmax(1)
    threshold = float(np.quantile(evidence[is_first, named] @ fit_weights, 1 - ACCEPTED, method="lower"))
    naming, fitting = (np.delete(each, np.s_[traits:MOST_TRAITS]).tolist() for each in (weights, fit_weights))
    return Weighing(naming, threshold, float(np.mean(named == labels[is_first])), fitting), loss


def _open_set_loss(scores: Tensor, truths: Tensor) -> Tensor:
    """Each burst should fit its own radio, and none of the others, to whom it is a stranger.

    A witness that repeats another does no harm in naming, but here it overstates every fit.
    """
    own = scores.gather(1, truths[:, None])[:, 0]
    others = scores.scatter(1, truths[:, None], -torch.inf).logsumexp(1)
    limit = _best_limit(own.detach(), others.detach())
    return (nn.functional.softplus(limit - own) + nn.functional.softplus(others - limit)).mean()


def _best_limit(own: Tensor, others: Tensor) -> Tensor:
    """Bisect for the limit that refuses as many of the radios' own bursts as it accepts of strangers'."""
    low, high = torch.cat((own, others)).aminmax()
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        is_strict = (middle - own).sigmoid().sum() > (others - middle).sigmoid().sum()
        low, high = (low, middle) if is_strict else (middle, high)
    return low


def _fitted(loss: Loss, evidence: Floats, labels: Integers, bursts: int, is_folded: bool) -> tuple[Floats, float]:
    scales = torch.tensor([1.0] * MOST_TRAITS + [TEMPLATE_SCALE] * (evidence.shape[2] - MOST_TRAITS))
    ties = torch.arange(len(scales))
    if is_folded:  # each fold finds its own minor traits, so those share a weight
        ties[2:MOST_TRAITS] = 2
    values, truths = torch.from_numpy(evidence).float() * scales, torch.from_numpy(labels)
    expected = torch.tensor([1.0, 1.0] + [MINOR_WEIGHT] * (MOST_TRAITS - 2) + [0.0] * (len(scales) - MOST_TRAITS))
    roots = torch.full_like(scales, 0.5, requires_grad=True)
    optimiser = torch.optim.LBFGS([roots], max_iter=60, line_search_fn="strong_wolfe")

    def penalised() -> Tensor:
        optimiser.zero_grad()
        total = loss(values @ roots[ties] ** 2, truths) + PENALTY * ((roots**2 - expected) ** 2).sum() / bursts
        torch.autograd.backward(total)
        return total

    optimiser.step(penalised)  # type: ignore[no-untyped-call]
    return (roots[ties] ** 2 * scales).detach().numpy(), penalised().item()
