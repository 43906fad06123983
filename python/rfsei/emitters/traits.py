"""Finding from the labels alone what differs between radios. A trait is one number for each radio."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import torch
from torch import Tensor
from torch.nn.functional import normalize

from .clusters import RIDGES, Cluster, class_means

LESSER = 0.1  # the weight of a cluster's other orders, which mostly show its best one's trait again
KINSHIP = 0.7  # the correlation of two orders that show one trait


def orders(clusters: Sequence[Cluster], groups: Sequence[int], labels: Tensor, emitters: int) -> list[Tensor]:
    """Return how each group of features best orders the radios in each cluster. `groups` are their sizes."""
    found = []
    for cluster in clusters:
        own = [_order(cluster, slice(*span), labels, emitters) for span in pairwise(accumulate(groups, initial=0))]
        best, *others = sorted(own, key=lambda order: -float(order.norm()))
        found += [best, *(LESSER * order for order in others)]
    return found


def recurring(found: Tensor, count: int) -> Tensor:
    """Return the means of the strongest families of like orders. Orthogonal ones would each mix several traits."""
    found, traits = found - found.mean(1, keepdim=True), list[Tensor]()
    while len(found) and len(traits) < count:
        units = normalize(found)
        likeness = units @ units.T
        is_kin = likeness.abs() > KINSHIP
        best = (is_kin * likeness**2 @ found.square().sum(1)).argmax()
        traits.append((likeness[best] * is_kin[best] * found.norm(dim=1)) @ found)
        found = found[~is_kin[best]]
    return standardised(torch.stack(traits, 1))


def measured(clusters: Sequence[Cluster], feature: int, labels: Tensor, emitters: int) -> Tensor:
    """Return the trait that one feature reads directly, but for an offset in each cluster."""
    readings = (
        (each.rows, each.values[:, feature] * each.scales[feature], each.lengths / each.scales[feature] ** 2)
        for each in clusters
    )
    rows, values, weights = map(torch.cat, zip(*readings, strict=True))
    return standardised(class_means(values[:, None].double(), weights[:, None].double(), labels[rows], emitters))


def standardised(traits: Tensor) -> Tensor:
    return (traits - traits.mean(0)) / traits.std(0, correction=0).clamp(min=1e-9)


def _order(cluster: Cluster, group: slice, labels: Tensor, emitters: int) -> Tensor:
    """The first canonical variate, as long as the evidence that it is more than chance."""
    own, values = labels[cluster.rows], cluster.values[:, group] * cluster.shares[:, None]
    roots = own.bincount(cluster.shares, emitters).sqrt()[:, None]
    inverse = torch.where(roots > 0, 1 / roots, 0)
    sums = values.new_zeros(emitters, values.shape[1]).index_add_(0, own, values)
    powers, directions = torch.linalg.eigh(cluster.gram[group, group])
    whitened = inverse * sums @ directions / (powers + RIDGES[0]).sqrt()
    scores, correlations, _ = torch.linalg.svd(whitened, full_matrices=False)
    by_chance = min((values.shape[1] ** 0.5 + emitters**0.5) ** 2 / cluster.burst_count, 0.98)
    evidence = torch.log((1 - by_chance) / (1 - correlations[0].clamp(max=0.995) ** 2)).clamp(min=1e-6)
    return normalize(inverse[:, 0] * scores[:, 0], dim=0) * (evidence * len(own)).sqrt()
