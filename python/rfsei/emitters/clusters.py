"""Views of one kind of signal, and the ridge regression from their features to the radios' traits."""

from typing import NamedTuple

import torch
from torch import Tensor

from .gallery import TAILS

RIDGES = (1e-4, 1e-3, 1e-2, 0.1, 1.0)
FOLDS = 4
CLUSTERING_ROUNDS, NOISE_ROUNDS = 20, 15
LENGTH_WEIGHT = 0.5  # of its logarithm, in the clustering
FEWEST_BURSTS = 12  # in a cluster
WIDEST = 5.0  # standard deviations that a feature may stray before it is held
LEAST_SLOPE, LEAST_VARIANCE = 0.02, 1e-6
UNSEEN = 1e3  # the variance of a trait that the features do not show
FIRST_PARTS = (
    0.55,
    0.15,
    0.15,
    0.15,
)  # of the noise terms: an error is drift, which length does not cure, until shown not

Solver = tuple[Tensor, Tensor]  # the eigenvalues and eigenvectors of the features' correlations


class Rows(NamedTuple):
    """One for each view."""

    features: Tensor
    kind: Tensor
    lengths: Tensor
    bursts: Tensor


class Cluster:
    """A view counts for more the longer and cleaner it is."""

    def __init__(self, table: Rows, rows: Tensor, centre: Tensor) -> None:
        features, kind, self.lengths, bursts = (column[rows] for column in table)
        self.rows, self.centres = rows, centre
        self.shares = torch.nn.functional.normalize((self.lengths * kind[:, -1].exp()).double(), 1, 0)
        values = features.double()
        self.means = self.shares @ values
        self.scales = (self.shares @ (values - self.means) ** 2).sqrt() + 1e-5
        self.values = ((values - self.means) / self.scales).clamp(-WIDEST, WIDEST).float()
        self._terms = noise_terms(self.values, kind, self.lengths).double()
        owners = torch.unique(bursts, return_inverse=True)[1]
        self.burst_count = 1 / float((owners.bincount(self.shares) ** 2).sum())
        self._folds = [(owners % FOLDS == fold).nonzero()[:, 0] for fold in range(FOLDS)]
        grams = [self._correlated(fold, self.values[fold]) for fold in self._folds]
        self.gram = torch.stack(grams).sum(0)
        self._solvers = [torch.linalg.eigh(gram) for gram in (*(self.gram - own for own in grams), self.gram)]

    def fit(self, traits: Tensor, known: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the rows, with the estimate and variance that each gets when its burst is left out."""
        wanted = (traits - known)[self.rows]
        self.offsets = self.shares @ wanted
        wanted = wanted - self.offsets
        sums = [self._correlated(fold, wanted[fold]) for fold in self._folds]
        total = torch.stack(sums).sum(0)
        tried = wanted.new_empty(len(RIDGES), *wanted.shape)
        for fold, own, solver in zip(self._folds, sums, self._solvers, strict=False):
            tried[:, fold] = (self.values[fold] @ _solved(solver, total - own).float()).double()
        best, each = (self.shares @ (tried - wanted) ** 2).argmin(0), torch.arange(wanted.shape[1])
        found = tried[best, :, each].T
        # Regression leans toward the mean, which would draw weak bursts to the most ordinary radios.
        slopes = (self.shares @ (found * wanted) / (self.shares @ wanted**2 + LEAST_VARIANCE)).clamp(min=LEAST_SLOPE)
        slopes[0] = 1  # the carrier's expert only corrects a measurement
        self.weights = _solved(self._solvers[-1], total)[best, :, each].T / slopes
        self.noise = self._noise((found / slopes - wanted) ** 2)
        self.noise[0] += LEAST_VARIANCE + UNSEEN * (slopes <= LEAST_SLOPE)
        return self.rows, found / slopes + self.offsets + known[self.rows], self._terms @ self.noise

    def _correlated(self, rows: Tensor, values: Tensor) -> Tensor:
        return (self.values[rows].T * self.shares[rows]) @ values.double()

    def _noise(self, errors: Tensor) -> Tensor:
        """Fit each trait's variance as a sum of the terms, by the multiplicative steps that raise its likelihood."""
        terms = self._terms
        parts = errors.mean(0) / terms.mean(0)[:, None] * terms.new_tensor(FIRST_PARTS)[:, None] + LEAST_VARIANCE
        for _ in range(NOISE_ROUNDS):
            precisions = 1 / (terms @ parts + LEAST_VARIANCE)
            held = errors * (TAILS + 1) / (TAILS + errors * precisions)
            parts *= (terms.T @ (held * precisions**2)) / (terms.T @ precisions + 1e-30)
        return parts


def clustered(table: Rows, rows: Tensor, count: int) -> list[Cluster]:
    """Group those rows by k-means. Long views count most, and too small a cluster is dropped."""
    places, weights, bursts = place(table.kind, table.lengths)[rows], table.lengths[rows].sqrt(), table.bursts[rows]
    centres = _seeds(places, weights, count)
    for _ in range(CLUSTERING_ROUNDS):
        found = distances(places, centres).argmin(1)
        centres = class_means(places, weights[:, None], found, count)
    sizes = torch.tensor([len(torch.unique(bursts[found == cluster])) for cluster in range(count)])
    centres = centres[sizes >= min(FEWEST_BURSTS, int(sizes.max()))]
    found = distances(places, centres).argmin(1)
    return [Cluster(table, own, centre) for number, centre in enumerate(centres) if len(own := rows[found == number])]


def place(kind: Tensor, lengths: Tensor) -> Tensor:
    return torch.cat((kind, LENGTH_WEIGHT * lengths.log()[:, None]), 1)


def distances(places: Tensor, centres: Tensor) -> Tensor:
    """Squared, less a constant for each place."""
    return (centres**2).sum(1) - 2 * places @ centres.T


def noise_terms(standard: Tensor, kind: Tensor, lengths: Tensor) -> Tensor:
    """Errors come from drift, from the payload, from noise, and from features unlike those of the cluster."""
    strangeness = standard.square().mean(-1).square()
    ones = torch.ones_like(strangeness)
    return torch.stack((ones, ones / lengths, ones * (-kind[..., -1]).exp() ** 2 / lengths, strangeness), -1)


def class_means(values: Tensor, weights: Tensor, labels: Tensor, count: int) -> Tensor:
    sums, totals = (
        part.new_zeros(count, part.shape[1]).index_add_(0, labels, part) for part in (values * weights, weights)
    )
    return sums / totals.clamp(min=1e-30)


def _seeds(places: Tensor, weights: Tensor, count: int) -> Tensor:
    """Draw each centre far from those before it (k-means++), so that no kind is left without one."""
    chosen, apart = [], torch.full_like(weights, 1e6)
    for _ in range(count):
        chosen.append(places[int(torch.multinomial((weights * (apart + 1e-9)).cpu(), 1))])
        apart = torch.minimum(apart, (places - chosen[-1]).square().sum(1))
    return torch.stack(chosen)


def _solved(solver: Solver, sums: Tensor) -> Tensor:
    """Return [ridge, feature, trait]."""
    powers, directions = solver
    return directions @ (directions.T @ sums / (powers[:, None] + sums.new_tensor(RIDGES)[:, None, None]))
