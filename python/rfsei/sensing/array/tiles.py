"""How many sources each tile of a region holds, and the subspace that they span."""

import numpy as np

from ...arrays import Floats, Integers, Samples

TRACY_WIDOM = 3.0  # noise's largest eigenvalue passes this in a few tiles per million
UNEVEN_NOISE = 0.03  # the channels' noise levels are matched no better than this
DYNAMIC_RANGE = 1e4  # within one tile
CROWDED = 2.0  # a tile whose noise seems this much higher than the rest has more sources than it can show
NOISE_QUANTILE = 0.2
FEWEST_SNAPSHOTS = 4  # for each antenna
WORST_DOUBT = 0.25
ONE_ANTENNA, FAINT = 0.7, 3.0  # a faint source with this share of its power in one channel is that channel's noise
TINY = 1e-60


class Tiles:
    """A tile's sources are its eigenvalues that stand out from the mean of those below them."""

    def __init__(self, covariances: Samples, snapshots: Floats) -> None:
        values, vectors = np.linalg.eigh(covariances)
        values = np.maximum(values[:, ::-1], 1e-9 * values[:, -1:] + TINY)
        self.vectors: Samples = vectors[..., ::-1]  # in columns, the strongest first
        self._covariances, self.snapshots = covariances, snapshots
        each, antennas = np.arange(len(values)), values.shape[1]
        below = np.arange(antennas, 0, -1)
        means = values[:, ::-1].cumsum(1)[:, ::-1] / below
        margins = _noise_edge(snapshots[:, None], below) - 1 + UNEVEN_NOISE
        floors = values[:, :1] / DYNAMIC_RANGE
        self.prominence: Floats = (values[:, 0] / means[:, 0] - 1) / margins[:, 0]
        ranks: Integers = ((values - means > np.maximum(means * margins, floors)) * below[::-1]).max(1)
        noises = means[each, ranks]
        self.noise = float(np.sort(noises)[int(NOISE_QUANTILE * len(noises))])
        is_crowded = noises > CROWDED * self.noise + floors[:, 0]
        ranks[(is_crowded & (ranks == antennas - 1)) | (snapshots < FEWEST_SNAPSHOTS * antennas)] = 0
        if antennas == 2:  # two sources leave it no noise of its own to go by, but the other tiles' will do
            is_full = (ranks == 0) & (values[:, 1] > CROWDED**2 * self.noise + floors[:, 0])
            ranks[is_full], noises[is_full] = antennas, self.noise
        is_lopsided = (np.abs(self.vectors[each, :, ranks - 1]) ** 2).max(1) > max(ONE_ANTENNA, 1.8 / antennas)
        self.ranks: Integers = ranks - (is_lopsided & (ranks > 0) & (values[each, ranks - 1] < FAINT * noises))
        self.powers: Floats = (values - noises[:, None]) * (below[::-1] <= self.ranks[:, None])
        # The covariances without their noise.
        self.signals: Samples = (self.vectors * self.powers[:, None]) @ self.vectors.conj().swapaxes(-1, -2)
        self.slack: Floats = noises * margins[:, 0] + 3 * floors[:, 0]  # the power that could go unseen
        self.doubts = doubt(self.slack / np.maximum(self.powers[each, self.ranks - 1], self.slack))

    def excesses(self) -> Samples:
        """Return what each covariance has beyond white noise of its power, in that noise's standard deviations."""
        antennas = self._covariances.shape[1]
        means = np.einsum("taa->t", self._covariances).real[:, None, None] / antennas + TINY
        excesses: Samples = (self._covariances / means - np.eye(antennas)) * np.sqrt(self.snapshots)[:, None, None]
        return excesses


def doubt(unseen: Floats) -> Floats:
    """Bound the squared sine of a signature's error, given the power that could go unseen as a share of its own."""
    bound: Floats = np.minimum(unseen / 6 + unseen**2, WORST_DOUBT)
    return bound


def _noise_edge(snapshots: Floats, dimensions: Integers) -> Floats:
    """Bound the largest eigenvalue of white noise of power 1, by the Tracy-Widom law."""
    root, other = np.sqrt(snapshots), np.sqrt(dimensions)
    edge: Floats = (root + other) * (root + other + TRACY_WIDOM * np.cbrt(1 / root + 1 / other)) / snapshots
    return edge
