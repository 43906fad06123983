"""Linear estimators of what differs between radios, one for each kind of signal.

A radio has a few traits: its carrier, and whatever else the data shows, such as its deviation or its ramp. Among
bursts of one modulation and SNR these are nearly linear in the features, but they are a tiny part of their variance,
which gradient descent does not find. So bursts are clustered by kind, and each cluster is solved exactly.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

from .views import Views

MOST_TRAITS = 8
ROWS_PER_EXPERT = (8000, 4000, 2000)  # one partition for each; their estimates are combined
BURSTS_PER_EXPERT = (240, 120, 60)
RIDGES = (1e-4, 1e-3, 1e-2, 0.1, 1.0)
FOLDS = 4
LESSER = 0.1  # the weight of a cluster's other orders, which mostly show its best one's trait again
KINSHIP = 0.7  # the correlation of two orders that show one trait
CLUSTERING_ROUNDS, NOISE_ROUNDS, REFINEMENTS = 20, 15, 1
LENGTH_WEIGHT = 0.5  # of its logarithm, in the clustering
FEWEST_BURSTS = 12  # in a cluster
WIDEST = 5.0  # standard deviations that a feature may stray before it is held
LEAST_SLOPE, LEAST_VARIANCE = 0.02, 1e-6
EXTRAPOLATION = 8.0  # times the longest view, beyond which a longer burst is not trusted more


class Experts(nn.Module):
    """Gives each trait's estimate and variance, on a scale where the trait's variance between radios is 1."""

    centres: Tensor
    firsts: Tensor
    means: Tensor
    scales: Tensor
    weights: Tensor
    offsets: Tensor
    noise: Tensor
    carrier_gains: Tensor

    def __init__(self, partitions: list[list["_Cluster"]], carrier_gains: Tensor, longest: float) -> None:
        super().__init__()
        size = max(map(len, partitions))
        padded = [cluster for clusters in partitions for cluster in [*clusters, *clusters[:1] * size][:size]]
        for name in ("centres", "means", "scales", "weights", "offsets", "noise"):
            self.register_buffer(name, torch.stack([getattr(cluster, name) for cluster in padded]).float())
        self.register_buffer("carrier_gains", carrier_gains.float())
        self.register_buffer("firsts", size * torch.arange(len(partitions), device=carrier_gains.device))
        self.shape, self.longest = (-1, len(partitions), size), longest

    def forward(self, carrier: Tensor, centred: Tensor, kind: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        place = _place(kind, lengths.clamp(max=self.longest))
        chosen = _distances(place, self.centres).reshape(self.shape).argmin(2) + self.firsts
        standard = ((centred[:, None] - self.means[chosen]) / self.scales[chosen]).clamp(-WIDEST, WIDEST)
        estimates = (standard[:, :, None] @ self.weights[chosen])[:, :, 0] + self.offsets[chosen]
        terms = _noise_terms(standard, kind[:, None], lengths.clamp(max=EXTRAPOLATION * self.longest)[:, None])
        precisions = 1 / (terms[:, :, None] @ self.noise[chosen])[:, :, 0]
        shares = precisions / precisions.sum(1, keepdim=True)
        mean = (shares * estimates).sum(1)
        disagreement = (shares * (estimates - mean[:, None]) ** 2).sum(1)
        return mean + carrier[:, None] * self.carrier_gains, 1 / precisions.mean(1) + disagreement


def fit_experts(views: Views, groups: list[int], emitters: int, device: str) -> Experts:
    """`groups` are the sizes of the groups of features."""
    bursts, labels = (torch.from_numpy(values).to(device) for values in (views.bursts, views.labels))
    lengths, carrier, centred, kind = (
        torch.from_numpy(values).float().to(device)
        for values in (views.lengths, views.carrier, views.centred, views.kind)
    )
    place, count = _place(kind, lengths), len(torch.unique(bursts))
    sizes = {
        max(min(len(bursts) // rows, count // own), 1)
        for rows, own in zip(ROWS_PER_EXPERT, BURSTS_PER_EXPERT, strict=True)
    }
    partitions = [
        [
            _Cluster(rows, centre, centred, kind, lengths, bursts)
            for centre, rows in _clustered(place, lengths, bursts, size)
        ]
        for size in sorted(sizes)
    ]
    clusters = [cluster for partition in partitions for cluster in partition]
    carriers = _class_means(carrier[:, None].double(), lengths[:, None].double(), labels, emitters)
    spread = carriers.std(correction=0).clamp(min=1e-6)
    traits = torch.cat((carriers / spread, _first_traits(clusters, labels, groups, emitters)), 1)
    gains = torch.zeros_like(traits[0])
    gains[0] = 1 / spread
    known = carrier[:, None] * gains
    for _ in range(REFINEMENTS):
        rows, estimates, variances = map(
            torch.cat, zip(*(each.fit(traits[labels], known) for each in clusters), strict=True)
        )
        traits = _class_means(estimates, 1 / variances, labels[rows], emitters)
        traits[:, 1:] = (traits[:, 1:] - traits[:, 1:].mean(0)) / traits[:, 1:].std(0, correction=0).clamp(min=1e-9)
    for cluster in clusters:
        cluster.fit(traits[labels], known)
    return Experts(partitions, gains, float(lengths.max()))


class _Cluster:
    """Ridge regression, in which a view counts for more the longer and cleaner it is."""

    def __init__(
        self, rows: Tensor, centre: Tensor, centred: Tensor, kind: Tensor, lengths: Tensor, bursts: Tensor
    ) -> None:
        self.rows, self.centres = rows, centre
        self.shares = nn.functional.normalize((lengths * kind[:, -1].exp())[rows].double(), 1, 0)
        values = centred[rows].double()
        self.means = self.shares @ values
        self.scales = (self.shares @ (values - self.means) ** 2).sqrt() + 1e-5
        self.values = ((values - self.means) / self.scales).clamp(-WIDEST, WIDEST).float()
        self.terms = _noise_terms(self.values, kind[rows], lengths[rows]).double()
        owners = torch.unique(bursts[rows], return_inverse=True)[1]
        self.burst_count = 1 / float((owners.bincount(self.shares) ** 2).sum())
        self.folds = [(owners % FOLDS == fold).nonzero()[:, 0] for fold in range(FOLDS)]
        grams = [self._correlated(fold, self.values[fold]) for fold in self.folds]
        self.gram = torch.stack(grams).sum(0)
        self.solvers = [torch.linalg.eigh(gram) for gram in (*(self.gram - own for own in grams), self.gram)]

    def fit(self, traits: Tensor, known: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the rows, with the estimate and variance that each gets when its burst is left out."""
        wanted = (traits - known)[self.rows]
        self.offsets = self.shares @ wanted
        wanted = wanted - self.offsets
        sums = [self._correlated(fold, wanted[fold]) for fold in self.folds]
        total = torch.stack(sums).sum(0)
        tried = wanted.new_empty(len(RIDGES), *wanted.shape)
        for fold, own, solver in zip(self.folds, sums, self.solvers, strict=False):
            tried[:, fold] = (self.values[fold] @ _solved(solver, total - own).float()).double()
        best, each = (self.shares @ (tried - wanted) ** 2).argmin(0), torch.arange(wanted.shape[1])
        found = tried[best, :, each].T
        # Regression leans toward the mean, which would draw weak bursts to the most ordinary radios.
        slopes = (self.shares @ (found * wanted) / (self.shares @ wanted**2 + LEAST_VARIANCE)).clamp(min=LEAST_SLOPE)
        slopes[0] = 1  # the carrier's expert only corrects a measurement
        self.weights = _solved(self.solvers[-1], total)[best, :, each].T / slopes
        self.noise = self._noise((found / slopes - wanted) ** 2, slopes)
        return self.rows, found / slopes + self.offsets + known[self.rows], self.terms @ self.noise

    def _correlated(self, rows: Tensor, values: Tensor) -> Tensor:
        return (self.values[rows].T * self.shares[rows]) @ values.double()

    def _noise(self, errors: Tensor, slopes: Tensor) -> Tensor:
        """Fit each trait's variance as a sum of the terms, by the multiplicative steps that raise its likelihood."""
        parts = errors.mean(0) / self.terms.mean(0)[:, None] / self.terms.shape[1] + LEAST_VARIANCE
        for _ in range(NOISE_ROUNDS):
            precisions = 1 / (self.terms @ parts + LEAST_VARIANCE)
            parts *= (self.terms.T @ (errors * precisions**2)) / (self.terms.T @ precisions + 1e-30)
        parts[0] += LEAST_VARIANCE + 1e3 * (slopes <= LEAST_SLOPE)
        return parts


def _noise_terms(standard: Tensor, kind: Tensor, lengths: Tensor) -> Tensor:
    """Errors come from drift, from the payload, from noise, and from features unlike those of the cluster."""
    strangeness = standard.square().mean(-1).square()
    ones = torch.ones_like(strangeness)
    return torch.stack((ones, ones / lengths, ones * (-kind[..., -1]).exp() ** 2 / lengths, strangeness), -1)


def _solved(solver: tuple[Tensor, Tensor], sums: Tensor) -> Tensor:
    """Return [ridge, feature, trait]."""
    powers, directions = solver
    return directions @ (directions.T @ sums / (powers[:, None] + sums.new_tensor(RIDGES)[:, None, None]))


def _first_traits(clusters: list[_Cluster], labels: Tensor, groups: list[int], emitters: int) -> Tensor:
    """Find how each group of features best orders the radios in each cluster, and keep the orders that recur."""
    orders = []
    edges = [sum(groups[:count]) for count in range(len(groups) + 1)]
    for cluster in clusters:
        own = labels[cluster.rows]
        roots = own.bincount(cluster.shares, emitters).sqrt()[:, None]
        inverse = torch.where(roots > 0, 1 / roots, 0)
        sums = roots.new_zeros(emitters, edges[-1]).index_add_(0, own, cluster.values * cluster.shares[:, None])
        found = []
        for start, stop in pairwise(edges):
            powers, directions = torch.linalg.eigh(cluster.gram[start:stop, start:stop])
            whitened = inverse * sums[:, start:stop] @ directions / (powers + RIDGES[0]).sqrt()
            scores, correlations, _ = torch.linalg.svd(whitened, full_matrices=False)
            by_chance = min(((stop - start) ** 0.5 + emitters**0.5) ** 2 / cluster.burst_count, 0.98)
            evidence = torch.log((1 - by_chance) / (1 - correlations[0].clamp(max=0.995) ** 2)).clamp(min=1e-6)
            found.append(nn.functional.normalize(inverse[:, 0] * scores[:, 0], dim=0) * (evidence * len(own)).sqrt())
        best, *others = sorted(found, key=lambda order: -float(order.norm()))
        orders += [best, *(LESSER * order for order in others)]
    return _recurring(torch.stack(orders), min(MOST_TRAITS, emitters) - 1) * emitters**0.5


def _recurring(orders: Tensor, count: int) -> Tensor:
    """Return the means of the strongest families of like orders. Orthogonal ones would each mix several traits."""
    orders, found = orders - orders.mean(1, keepdim=True), list[Tensor]()
    while len(orders) and len(found) < count:
        units = nn.functional.normalize(orders)
        likeness = units @ units.T
        is_kin = likeness.abs() > KINSHIP
        best = (is_kin * likeness**2 @ orders.square().sum(1)).argmax()
        found.append(nn.functional.normalize((likeness[best] * is_kin[best] * orders.norm(dim=1)) @ orders, dim=0))
        orders = orders[~is_kin[best]]
    return torch.stack(found, 1)


def _class_means(values: Tensor, weights: Tensor, labels: Tensor, emitters: int) -> Tensor:
    sums, totals = (
        part.new_zeros(emitters, part.shape[1]).index_add_(0, labels, part) for part in (values * weights, weights)
    )
    return sums / totals.clamp(min=1e-30)


def _place(kind: Tensor, lengths: Tensor) -> Tensor:
    return torch.cat((kind, LENGTH_WEIGHT * lengths.log()[:, None]), 1)


def _distances(places: Tensor, centres: Tensor) -> Tensor:
    """Squared, less a constant for each place."""
    return (centres**2).sum(1) - 2 * places @ centres.T


def _clustered(places: Tensor, lengths: Tensor, bursts: Tensor, count: int) -> list[tuple[Tensor, Tensor]]:
    """Return each centre and its rows, by k-means. Long views count most, and too small a cluster is dropped."""
    weights = lengths.sqrt()
    centres = places[torch.multinomial(weights.cpu(), count)]
    for _ in range(CLUSTERING_ROUNDS):
        nearest = _distances(places, centres).argmin(1)
        centres = _class_means(places, weights[:, None], nearest, count)
    sizes = torch.tensor([len(torch.unique(bursts[nearest == cluster])) for cluster in range(count)])
    centres = centres[sizes >= min(FEWEST_BURSTS, int(sizes.max()))]
    nearest = _distances(places, centres).argmin(1)
    return [(centre, rows) for number, centre in enumerate(centres) if len(rows := (nearest == number).nonzero()[:, 0])]
