"""Linear estimators of what differs between radios, one for each kind of signal.

A radio has a few traits: its carrier, its phase noise, and whatever else the data shows, such as its deviation or its
ramp. Among bursts of one modulation and SNR these are nearly linear in the features, but they are a tiny part of their
variance, which gradient descent does not find. So bursts are clustered by kind, and each cluster is solved exactly.
"""

import numpy as np
import torch
from torch import Tensor, nn

from . import gauges
from .clusters import UNSEEN, WIDEST, Cluster, Rows, class_means, clustered, distances, noise_terms, place
from .traits import measured, orders, recurring, standardised
from .views import Views

MOST_TRAITS = 8
ROWS_PER_EXPERT = (8000, 4000, 2000)  # one partition for each; their estimates are combined
BURSTS_PER_EXPERT = (240, 120, 60)
BURSTS_PER_FINE_EXPERT, MOST_FINE = 30, 6  # more would each see only some of the radios
SHORTEST_FINE = 1 / 8  # of the usual burst, for a view to teach a fine expert
FINE_SAY = 1000.0  # in the refinement, where the broad experts meet each burst many times over
KEYING_WEIGHT = 20.0  # in the clustering, which makes modulations lie much further apart than lengths do
EXTRAPOLATION = 8.0  # times the longest view, beyond which a longer burst is not trusted more


class Panel(nn.Module):
    """Asks the nearest cluster of each partition. One that is strict says nothing of a burst unlike its own."""

    centres: Tensor
    firsts: Tensor
    means: Tensor
    scales: Tensor
    weights: Tensor
    offsets: Tensor
    noise: Tensor

    def __init__(self, partitions: list[list[Cluster]], longest: float, is_strict: bool) -> None:
        super().__init__()
        size = max(map(len, partitions))
        padded = [cluster for clusters in partitions for cluster in [*clusters, *clusters[:1] * size][:size]]
        for name in ("centres", "means", "scales", "weights", "offsets", "noise"):
            self.register_buffer(name, torch.stack([getattr(cluster, name) for cluster in padded]).float())
        self.register_buffer("firsts", size * torch.arange(len(partitions)))
        self.shape, self.longest, self.is_strict = (-1, len(partitions), size), longest, is_strict

    def forward(self, features: Tensor, kind: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        own = place(kind, lengths.clamp(max=self.longest))
        chosen = distances(own, self.centres).reshape(self.shape).argmin(2) + self.firsts
        standard = ((features[:, None] - self.means[chosen]) / self.scales[chosen]).clamp(-WIDEST, WIDEST)
        estimates = (standard[:, :, None] @ self.weights[chosen])[:, :, 0] + self.offsets[chosen]
        terms = noise_terms(standard, kind[:, None], lengths.clamp(max=EXTRAPOLATION * self.longest)[:, None])
        variances = (terms[:, :, None] @ self.noise[chosen])[:, :, 0]
        if self.is_strict:
            variances = variances + 10 * UNSEEN * (standard.abs().amax(2, keepdim=True) >= WIDEST)
        precisions = 1 / variances
        shares = precisions / precisions.sum(1, keepdim=True)
        mean = (shares * estimates).sum(1)
        disagreement = (shares * (estimates - mean[:, None]) ** 2).sum(1)
        return mean, 1 / precisions.mean(1) + disagreement


class Experts(nn.Module):
    """Gives each trait's estimate and variance, on a scale where the trait's variance between radios is 1.

    The broad experts read the averages at any SNR. The fine ones read the gauges, of bursts as clean as those recorded.
    """

    carrier_gains: Tensor

    def __init__(self, broad: list[list[Cluster]], fine: list[Cluster], carrier_gains: Tensor, longest: float) -> None:
        super().__init__()
        self.broad, self.fine = Panel(broad, longest, is_strict=False), Panel([fine], longest, is_strict=True)
        self.register_buffer("carrier_gains", carrier_gains.float())

    def forward(
        self, carrier: Tensor, centred: Tensor, kind: Tensor, readings: Tensor, lengths: Tensor
    ) -> tuple[Tensor, Tensor]:
        broad, broad_variances = self.broad(centred, kind, lengths)
        fine, fine_variances = self.fine(readings, _keying(readings), lengths)
        surer = torch.where(fine_variances < broad_variances, fine, broad)
        return surer + carrier[:, None] * self.carrier_gains, torch.minimum(fine_variances, broad_variances)


def fit_experts(views: Views, groups: list[int], emitters: int, device: str) -> Experts:
    """`groups` are the sizes of the groups of averages."""
    bursts, labels = (torch.from_numpy(values).to(device) for values in (views.bursts, views.labels))
    lengths, carrier, centred, kind, readings = (
        torch.from_numpy(values).float().to(device)
        for values in (views.lengths, views.carrier, views.centred, views.kind, views.readings)
    )
    partitions = _partitions(Rows(centred, kind, lengths, bursts))
    broad, fine = (
        [each for own in partitions for each in own],
        _fine(views, Rows(readings, _keying(readings), lengths, bursts)),
    )

    carriers = class_means(carrier[:, None].double(), lengths[:, None].double(), labels, emitters)
    spread = carriers.std(correction=0).clamp(min=1e-6)
    found = orders(broad, groups, labels, emitters) + orders(fine, gauges.GROUPS, labels, emitters)
    found_traits = recurring(torch.stack(found), min(MOST_TRAITS - 1, emitters) - 1)
    traits = torch.cat((carriers / spread, found_traits, measured(fine, gauges.PHASE_NOISE, labels, emitters)), 1)
    gains = torch.zeros_like(traits[0])
    gains[0] = 1 / spread
    known = carrier[:, None] * gains
    # Few bursts show the phase noise, so the others' guesses would turn it into whatever it chances to resemble.
    traits[:, :-1] = _refined(broad, fine, traits, known, labels)[:, :-1]
    for cluster in broad + fine:
        cluster.fit(traits[labels], known)
    return Experts(partitions, fine, gains, float(lengths.max()))


def _keying(readings: Tensor) -> Tensor:
    """Return the fine experts' kinds. As with the others', the last is for the noise, of which they have none."""
    return torch.cat((KEYING_WEIGHT * readings[:, gauges.KEYING], torch.zeros_like(readings[:, :1])), 1)


def _partitions(table: Rows) -> list[list[Cluster]]:
    rows, bursts = torch.arange(len(table.bursts), device=table.bursts.device), len(torch.unique(table.bursts))
    shares = zip(ROWS_PER_EXPERT, BURSTS_PER_EXPERT, strict=True)
    sizes = {max(min(len(rows) // most_rows, bursts // most_bursts), 1) for most_rows, most_bursts in shares}
    return [clustered(table, rows, size) for size in sorted(sizes)]


def _fine(views: Views, table: Rows) -> list[Cluster]:
    is_long = views.lengths >= SHORTEST_FINE * np.median(views.lengths[views.copies == 0])
    rows = torch.from_numpy(np.flatnonzero(views.is_clean & is_long)).to(table.bursts.device)
    count = len(torch.unique(table.bursts[rows])) // BURSTS_PER_FINE_EXPERT
    return clustered(table, rows, min(max(count, 1), MOST_FINE))


def _refined(broad: list[Cluster], fine: list[Cluster], traits: Tensor, known: Tensor, labels: Tensor) -> Tensor:
    """Return the means of each radio's estimates. Vague ones count for little, as their errors do not average out."""
    fitted = (cluster.fit(traits[labels], known) for cluster in broad + fine)
    rows, estimates, variances = map(torch.cat, zip(*fitted, strict=True))
    weights, repeated = variances**-2, sum(len(cluster.rows) for cluster in broad)
    weights[repeated:] *= FINE_SAY
    means = class_means(estimates, weights, labels[rows], len(traits))
    return torch.cat((means[:, :1], standardised(means[:, 1:])), 1)
