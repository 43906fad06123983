"""Fitting the default model, and trying it on bursts that it has not seen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Floats, Integers, Mask
from . import features
from .balancing import fit_handicaps, no_handicaps
from .card import Fingerprints
from .dataset import Dataset
from .experts import MOST_TRAITS, fit_experts
from .gallery import Embedding, Gallery
from .recipe import Recipe
from .templates import Whitener
from .views import FEWEST_COPIES, MOST_ROWS, Views, draw_views
from .weighing import weigh

ENOUGH_VALIDATION = 300  # bursts; with fewer, the training bursts take turns at being held out
FOLDS = 5
CHUNK = 2048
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
        self,
        carrier: Tensor,
        centred: Tensor,
        kind: Tensor,
        uncentred: Tensor,
        lengths: Tensor,
        readings: Tensor,
        *opening: Tensor,
    ) -> tuple[Tensor, ...]:
        sources = [torch.cat((centred, uncentred), 1), *(torch.split(opening[0], self.pictures, 1) if opening else ())]
        templates = (whitener(values) for whitener, values in zip(self.whiteners, sources, strict=False))
        return *self.experts(carrier, centred, kind, readings, lengths), *templates

    def embed(self, views: Views, *openings: Floats) -> Embedding:
        columns = (views.carrier, views.centred, views.kind, views.uncentred, views.lengths, views.readings, *openings)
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
    plain, plain_loss = weigh(evidence[..., : MOST_TRAITS + 1], truths, copies, traits, is_scarce)
    opened, opened_loss = weigh(evidence, truths, copies, traits, is_scarce)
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
            scores.append(prints.judge(network.embed(own), own.lengths, prints.plain)[0])
    return fit_handicaps(np.concatenate(scores), weak.labels)


def _folds(labels: Integers, fitted: Mask) -> Iterator[Mask]:
    """Hold out runs of each emitter's bursts, as neighbours in time are more alike than later ones will be."""
    folds = np.full(len(labels), -1)
    for label in np.unique(labels):
        if len(own := np.flatnonzero(fitted & (labels == label))) > 1:
            folds[own] = np.arange(len(own)) * FOLDS // len(own)
    return (folds == fold for fold in np.unique(folds[folds >= 0]))
