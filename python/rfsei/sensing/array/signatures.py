"""Count the sources in a region, and estimate each one's signature: its complex gain at each antenna.

Signals seldom all overlap, so most signatures can be read where their source is alone, with no need of a geometry
or calibration. The tiles are taken from the simplest to the most crowded, and each adds only what is still unexplained.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Integers, Mask, Samples
from .bearings import Manifold
from .subsets import Subsets
from .tiles import WORST_DOUBT, Tiles, doubt

MOST_SOURCES = 8
MOST_STEPS = 24
GOOD_ENOUGH = 3e-4  # a doubt
COST_OF_COMPANY = 3.0  # a tile with one more source is used first only if it is this much more precise
PLANE_WAVE_FIT = 0.99
DISTINCT = 0.02  # the squared sine between two plane waves that are taken for two sources
WAVE_SHARE = 0.65  # in noise alone, the best plane wave stands out about this share as far as the best signature


@dataclass(frozen=True, eq=False)
class Found:
    signatures: Samples  # a row of unit length for each source or path
    doubts: Floats  # bounds on the squared sines of their errors
    noise: float  # in one channel
    is_guess: bool = False  # nothing stands out, so the one signature is only the most likely


def most_at_once(antennas: int) -> int:
    """Return how many sources can be counted in one tile."""
    return max(antennas - 1, 2)


def find_signatures(tiles: Tiles, manifold: Manifold | None) -> Found:
    search = _Search(tiles, manifold)
    for _ in range(MOST_STEPS):
        if len(search.signatures) >= MOST_SOURCES or not search.step():
            break
    if len(search.signatures):
        return Found(search.signatures, search.doubts, tiles.noise)
    return Found(_guess(tiles, manifold)[None], np.array([WORST_DOUBT]), tiles.noise, is_guess=True)


def _guess(tiles: Tiles, manifold: Manifold | None) -> Samples:
    """Noise makes a chance plane wave less easily than a chance signature, so a fainter one can be found."""
    tile = tiles.prominence.argmax()
    signature: Samples = tiles.vectors[tile, :, 0]
    if manifold is None:
        return signature
    excesses = tiles.excesses()
    wave, excess = manifold.loudest(excesses)
    return wave if excess > WAVE_SHARE * (signature.conj() @ excesses[tile] @ signature).real else signature


class _Search:
    def __init__(self, tiles: Tiles, manifold: Manifold | None) -> None:
        self._tiles, self._manifold = tiles, manifold
        self._antennas = tiles.vectors.shape[1]
        self.signatures: Samples = np.zeros((0, self._antennas), complex)
        self.doubts: Floats = np.zeros(0)
        costs = (tiles.doubts + GOOD_ENOUGH) * COST_OF_COMPANY**tiles.ranks
        order = np.argsort(costs)
        self._open = order[tiles.ranks[order] > 0]

    def step(self) -> bool:
        """Learn from the best tile that is still unexplained, and say whether there was one."""
        tile = self._next_tile()
        if tile is None:
            return False
        tiles = self._tiles
        rank = int(tiles.ranks[tile])
        basis, roots = tiles.vectors[tile, :, :rank], np.sqrt(tiles.powers[tile, :rank])
        inside = self._inside(tile, basis, roots)
        known, error = self.signatures[inside], tiles.doubts[tile]
        # In these axes the tile's covariance is the identity, so independent sources are at right angles.
        axes: Samples = np.linalg.svd((known @ basis.conj() / roots).T)[0][:, len(known) :]
        fresh: Samples = (basis * roots @ axes).T
        # Over a finite time they are not quite independent, so a weak source keeps a little of the strong ones.
        tangle = 2 * roots[0] ** 2 / tiles.snapshots[tile] / np.sum(np.abs(fresh) ** 2, 1).min(initial=roots[0] ** 2)
        if rank > 1 and (waves := self._plane_waves(basis, inside, tangle if len(fresh) == 1 else 1.0)) is not None:
            fresh = self._unclaimed(waves, inside, error)
        elif rank > 1:
            error = min(error + tangle, WORST_DOUBT)
            if len(fresh) > 1:
                fresh = (basis * roots @ axes @ self._by_contrast(basis / roots @ axes, basis, roots[-1] ** 2)).T
        self.signatures = np.vstack([self.signatures, _unit(fresh)])[:MOST_SOURCES]
        self.doubts = np.append(self.doubts, np.full(len(fresh), error))[:MOST_SOURCES]
        self._open = self._open[self._open != tile]
        return True

    def _next_tile(self) -> int | None:
        tiles = self._tiles
        if len(self.signatures) and len(self._open):
            subsets = Subsets(self.signatures, most_at_once(self._antennas))
            residues = subsets.residues(tiles.signals[self._open]) / tiles.slack[self._open, None]
            too_many = subsets.sizes > tiles.ranks[self._open, None]
            unexplained = np.where(too_many, np.inf, residues).min(1) > 1
            self._open, residues = self._open[unexplained], residues[unexplained]
            # A mixture of known signatures is an echo's doing, unless it is a plane wave of its own.
            wanted = (residues.min(1) > 1) | self._hold_new_wave(self._open)
            return int(self._open[wanted][0]) if wanted.any() else None
        return int(self._open[0]) if len(self._open) else None

    def _hold_new_wave(self, among: Integers) -> Mask:
        tiles, answers = self._tiles, np.zeros(len(among), bool)
        leading = tiles.vectors[among, :, 0]
        apart = 1 - (np.abs(leading.conj() @ self.signatures.T) ** 2).max(1) > DISTINCT + tiles.doubts[among]
        candidates = np.flatnonzero(apart & (tiles.ranks[among] == 1))
        if self._manifold and len(candidates):
            answers[candidates] = self._manifold.best_fits(leading[candidates]) > PLANE_WAVE_FIT
        return answers

    def _inside(self, tile: int, basis: Samples, roots: Floats) -> Integers:
        """Return the known signatures that the tile holds, having corrected those that it shows more precisely."""
        parts = self.signatures @ basis.conj()
        outside = 1 - np.sum(np.abs(parts) ** 2, 1)
        doubts = doubt(self._tiles.slack[tile] * np.sum(np.abs(parts / roots) ** 2, 1))
        inside = np.flatnonzero(outside < self.doubts + doubts)
        inside = inside[np.argsort(outside[inside])][: len(roots)]
        better = inside[doubts[inside] < self.doubts[inside]]
        self.signatures[better] = _unit(parts[better] @ basis.T)
        return inside

    def _plane_waves(self, basis: Samples, inside: Integers, rival_error: float) -> Samples | None:
        """Return the subspace's sources by MUSIC, if the array's model is true enough to do better that way."""
        if not self._manifold or basis.shape[1] == self._antennas:
            return None
        bearings = self._manifold.bearings(basis)
        if len(bearings) < basis.shape[1] or bearings[-1].fit < PLANE_WAVE_FIT:
            return None
        misfits = 1 - self._manifold.best_fits(self.signatures[inside])
        if len(inside) and misfits.min() > min(rival_error + self.doubts[inside].max(), 1 - PLANE_WAVE_FIT):
            return None
        waves = self._manifold.responses(np.array([bearing.azimuth_deg for bearing in bearings]))
        return _unit(waves @ basis.conj() @ basis.T)

    def _unclaimed(self, waves: Samples, inside: Integers, error: float) -> Samples:
        """Match the known signatures to their waves, which replace the less precise of them, and return the rest."""
        for index in inside[np.argsort(self.doubts[inside])]:
            nearest = np.abs(waves.conj() @ self.signatures[index]).argmax()
            if self.doubts[index] > error:
                self.signatures[index], self.doubts[index] = waves[nearest], error
            waves = np.delete(waves, nearest, 0)
        return waves

    def _by_contrast(self, whitening: Samples, basis: Samples, weakest: float) -> Samples:
        """Return the axes of sources that are never apart, from the tile where their balance differs most."""
        tiles = self._tiles
        values, vectors = np.linalg.eigh(whitening.conj().T @ tiles.signals @ whitening)
        beyond = tiles.powers.sum(1) - np.einsum("ai,tab,bi->t", basis.conj(), tiles.signals, basis).real
        contrasts = np.diff(values).min(1) / (values[:, -1] + tiles.noise / weakest)
        axes: Samples = vectors[np.argmax(contrasts * np.sqrt(tiles.snapshots) * (beyond < 2 * tiles.slack))]
        return axes


def _unit(rows: Samples) -> Samples:
    units: Samples = rows / np.linalg.norm(rows, axis=-1, keepdims=True)
    return units
