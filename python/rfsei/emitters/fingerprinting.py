"""Fitting the default model, and weighing its witnesses on bursts that it has not seen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Floats, Integers, Mask
from . import features
from .balancing import fit_handicaps, no_handicaps
from .card import ACCEPTED, Fingerprints, Weighing
from .dataset import Dataset
from .experts import MOST_TRAITS, fit_experts
from .gallery import Embedding, Gallery
from .recipe import Recipe
from .templates import Whitener
from .views import FEWEST_COPIES, MOST_ROWS, Views, draw_views

ENOUGH_VALIDATION = 300  # bursts; with fewer, the training bursts take turns at being held out
FOLDS = 5
CHUNK = 2048
TEMPLATE_SCALE = 30.0  # about the weight of a useful template, beside 1 for a trait
PENALTY = 2.0  # in bursts, on weights that stray from those expected, which decides where there are no errors
MINOR_WEIGHT = 0.5  # expected of the traits after the first two, which partly repeat them
LEAST_GAIN = 0.02  # nats a burst, for which the opening is worth measuring


class Fingerprinter(nn.Module):
    def __init__(self, views: Views, openings: Floats, emitters: int, device: str) -> None:
        """The first views are the whole ones, and `openings` has a row for each of those."""
        super().__init__()
        silence = np.zeros((1, features.OPENING), np.complex64)
        self.pictures = [picture.shape[1] for picture in features.opening(silence)]
        groups = [group.shape[1] for group in features.averages(silence).groups]
        self.experts = fit_experts(views, groups, emitters, device).cpu()
        whole = slice(len(openings))
        sources = [
            np.hstack((views.centred[whole], views.uncentred[whole])),
            *np.split(openings, np.cumsum(self.pictures)[:-1], 1),
        ]
        labels, each = torch.from_numpy(views.labels[whole]), len(np.unique(views.bursts)) / emitters
        self.whiteners = nn.ModuleList(Whitener(torch.from_numpy(values), labels, each) for values in sources)

    def forward(
        self, carrier: Tensor, centred: Tensor, kind: Tensor, uncentred: Tensor, lengths: Tensor, *opening: Tensor
    ) -> tuple[Tensor, ...]:
        sources = [torch.cat((centred, uncentred), 1), *(torch.split(opening[0], self.pictures, 1) if opening else ())]
        templates = (whitener(values) for whitener, values in zip(self.whiteners, sources, strict=False))
        return *self.experts(carrier, centred, kind, lengths), *templates

    def embed(self, views: Views, *openings: Floats) -> Embedding:
        columns = (views.carrier, views.centred, views.kind, views.uncentred, views.lengths, *openings)
        chunks = zip(*(torch.split(torch.from_numpy(column).float(), CHUNK) for column in columns), strict=True)
        traits, variances, *templates = (
            torch.cat(parts).numpy() for parts in zip(*(self(*chunk) for chunk in chunks), strict=True)
        )
        return Embedding(traits, variances, templates)


@dataclass(frozen=True, eq=False)
class _Table:
    views: Views
    openings: Floats

    def of(self, bursts: Mask) -> "_Table":
        kept = bursts[self.views.bursts]
        return _Table(self.views.select(kept), self.openings[kept[: len(self.openings)]])

    def whole(self, first_only: bool = False) -> "_Table":
        kept = self.views.copies == 0 if first_only else np.arange(len(self.views.copies)) < len(self.openings)
        return _Table(self.views.select(kept), self.openings[kept[: len(self.openings)]])


def fit_fingerprinter(
    training: Dataset, validation: Dataset, recipe: Recipe, on_progress: Callable[[float], object]
) -> tuple[Fingerprinter, Fingerprints]:
    emitters = training.emitters
    parts = [training.thinned(MOST_ROWS // FEWEST_COPIES), validation.thinned(MOST_ROWS // FEWEST_COPIES // 8)]
    table = _Table(*draw_views(parts, emitters, recipe.snr_db, recipe.seed, lambda share: on_progress(0.7 * share)))
    labels = np.concatenate([part.labels(emitters) for part in parts])
    fitted = np.arange(len(labels)) < len(parts[0])
    is_scarce = len(validation) < ENOUGH_VALIDATION
    fitted |= is_scarce and recipe.frames_per_emitter is None

    def fit(bursts: Mask) -> tuple[Fingerprinter, Gallery]:
        own = table.of(bursts)
        network, first = Fingerprinter(own.views, own.openings, len(emitters), recipe.device), own.whole(True)
        return network, Gallery.of(network.embed(first.views, first.openings), first.views.labels, len(emitters))

    def judged(network: Fingerprinter, gallery: Gallery, bursts: Mask) -> tuple[Floats, Integers, Integers]:
        own = table.of(bursts).whole()
        evidence, traits = gallery.evidence(network.embed(own.views, own.openings)), gallery.traits.shape[1]
        return np.insert(evidence, [traits] * (MOST_TRAITS - traits), 0, 2), own.views.labels, own.views.copies

    with torch.no_grad():
        network, gallery = fit(fitted)
        trials = [judged(network, gallery, ~fitted)] if not fitted.all() else []
        if is_scarce:
            trials += [judged(*fit(fitted & ~held), held) for held in _folds(labels, fitted)]
    evidence, truths, copies = map(np.concatenate, zip(*trials, strict=True))
    traits = gallery.traits.shape[1]
    plain, plain_loss = _weighed(evidence[..., : MOST_TRAITS + 1], truths, copies, traits, is_scarce)
    opened, opened_loss = _weighed(evidence, truths, copies, traits, is_scarce)
    uses_opening = recipe.opening and opened_loss < plain_loss - LEAST_GAIN
    if not uses_opening:
        gallery = Gallery(gallery.traits, gallery.variances, gallery.templates[:1], gallery.middle)
    usual = float(np.median(table.whole(True).views.lengths))
    prints = Fingerprints(gallery, plain, opened if uses_opening else None, usual, no_handicaps(len(emitters)))
    return network, replace(prints, handicaps=_handicaps(network, prints, table.views))


def _handicaps(network: Fingerprinter, prints: Fingerprints, views: Views) -> Floats:
    weak = views.select(views.copies >= views.copies.max() // 3)
    scores = []
    for start in range(0, len(weak.labels), CHUNK):
        own = weak.select(slice(start, start + CHUNK))
        with torch.no_grad():
            scores.append(prints.scores(network.embed(own), own.lengths, prints.plain))
    return fit_handicaps(np.concatenate(scores), weak.labels)


def _folds(labels: Integers, fitted: Mask) -> Iterator[Mask]:
    """Hold out runs of each emitter's bursts, as neighbours in time are more alike than later ones will be."""
    folds = np.full(len(labels), -1)
    for label in np.unique(labels):
        if len(own := np.flatnonzero(fitted & (labels == label))) > 1:
            folds[own] = np.arange(len(own)) * FOLDS // len(own)
    return (folds == fold for fold in np.unique(folds[folds >= 0]))


def _weighed(
    evidence: Floats, labels: Integers, copies: Integers, traits: int, is_folded: bool
) -> tuple[Weighing, float]:
    """Return the weights that make the probabilities truest, and their loss. `traits` of MOST_TRAITS are in use."""
    scales = torch.tensor([1.0] * MOST_TRAITS + [TEMPLATE_SCALE] * (evidence.shape[2] - MOST_TRAITS))
    ties = torch.arange(len(scales))
    if is_folded:  # each fold finds its own minor traits, so those share a weight
        ties[2:MOST_TRAITS] = 2
    values, truths = torch.from_numpy(evidence).float() * scales, torch.from_numpy(labels)
    expected = torch.tensor([1.0, 1.0] + [MINOR_WEIGHT] * (MOST_TRAITS - 2) + [0.0] * (len(scales) - MOST_TRAITS))
    roots = torch.full_like(scales, 0.5, requires_grad=True)
    optimiser = torch.optim.LBFGS([roots], max_iter=60, line_search_fn="strong_wolfe")
    is_first = copies == 0

    def loss() -> Tensor:
        optimiser.zero_grad()
        penalty = PENALTY * ((roots**2 - expected) ** 2).sum() / int(is_first.sum())
        total = nn.functional.cross_entropy(values @ roots[ties] ** 2, truths) + penalty
        torch.autograd.backward(total)
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    weights = (roots[ties] ** 2 * scales).detach().numpy()
    scores = evidence[is_first] @ weights
    threshold = float(np.quantile(scores.max(1), 1 - ACCEPTED, method="lower"))
    accuracy = float(np.mean(scores.argmax(1) == labels[is_first]))
    return Weighing(np.delete(weights, np.s_[traits:MOST_TRAITS]).tolist(), threshold, accuracy), loss().item()
