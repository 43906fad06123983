"""Split one region of time and frequency into beams, one for each source."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Integers, Mask, Samples
from ..grouping import cluster
from .bearings import Manifold
from .grid import LEAST_SNAPSHOTS, OVERLAP, Grid
from .signatures import Found, find_signatures, most_at_once
from .subsets import Subsets
from .tiles import Tiles

SURE = 2e-3  # a doubt that is not worth a second search
PRESENT = 3.0  # a source is in a cell if it explains this many times the noise,
LEAKAGE = 1e-3  # and this share of the cell's power
COHERENT = 0.6  # two signatures whose signals are this alike are paths of one source
NULL_DEPTH = 2.0  # interferers are taken to be this much stronger than on average, as at times they are
BAND_DEPTH = 0.02  # of a source's strongest column, for a column to be in its band
BAND_SIGMAS, BAND_MARGIN = 5.0, 0.05
SMOOTHING = 9
LEAST_CELLS = 2.5
LAST_ROWS = 3
BURSTY = 0.3  # of the region's time
MOST_BURSTS = 64


@dataclass(frozen=True, eq=False)
class Source:
    """Frequencies are in cycles per sample, and powers are those of one antenna over the region's whole rate."""

    paths: Samples  # signatures, the strongest first
    covariance: Samples  # of those paths together
    doubt: float  # bounds the squared sine of the first one's error
    is_guess: bool  # nothing stood out from the noise
    band: tuple[float, float] | None  # None if it is too weak to show its edges
    fill: float  # the share of that band which it uses
    spans: list[tuple[int, int]]  # of samples, in which it is on; none if it is too weak to tell
    is_cut: bool  # it may still be on as the samples end
    density: float  # while it is on
    noise: float  # in its beam, likewise

    @property
    def on_samples(self) -> int:
        return sum(stop - start for start, stop in self.spans)

    def is_bursty(self, count: int) -> bool:
        """Say whether it is clear while it is on, and off for most of that many samples."""
        return 0 < self.on_samples <= BURSTY * count and len(self.spans) <= MOST_BURSTS and self.density >= self.noise


class Separation:
    """Each cell is explained by the fewest signatures that will do, and a beam nulls only the others among those.

    The weights are MMSE for a covariance that is rebuilt from the interferers' signatures. The wanted signal has no
    part in it, so an error in its signature cannot make the beam cancel it, however strong it is.
    """

    def __init__(self, grid: Grid, manifold: Manifold | None) -> None:
        self._grid = grid
        covariances, snapshots = grid.tiles()
        self._explain(find_signatures(Tiles(covariances, snapshots), manifold))
        if len(self._found.doubts) > 1 and self._found.doubts.max() > SURE:
            # The cells that hold the same sources make a better tile than any rectangle.
            terms = self._terms.sum(0)
            usable = (terms >= LEAST_SNAPSHOTS * OVERLAP * grid.antennas) & (self._subsets.sizes > 0)
            covariances = np.concatenate([covariances, self._sums.sum(0)[usable] / terms[usable, None, None]])
            snapshots = np.append(snapshots, terms[usable] / OVERLAP)
            self._explain(find_signatures(Tiles(covariances, snapshots), manifold))
        self.is_crowded = len(self._found.doubts) > most_at_once(grid.antennas)
        spectra = self._cross_spectra()
        energies = np.maximum(np.einsum("ckk->k", spectra).real, 1e-60)
        groups = _coherent_groups(np.abs(spectra).sum(0), energies)
        powers = energies / np.maximum(self._terms.sum(0) @ self._subsets.members, 1)
        self._weights = np.stack([self._mmse_weights(group, powers) for group in groups], 1)
        self.sources = [self._measure(index, group, spectra) for index, group in enumerate(groups)]

    def beams(self, wanted: Sequence[int]) -> list[Samples]:
        """Return the samples of each of those sources, at the level that one antenna receives."""
        grid, weights = self._grid, (self._weights / np.sqrt(self._grid.antennas)).astype(np.complex64)
        if len(self.sources) == 1:
            return list(weights[0, wanted].conj() @ grid.samples)
        # One set of weights that nulls all the others is much quicker, and will do while a source is off.
        can_null_all = len(self._found.doubts) < grid.antennas
        brief = [index for index in wanted if can_null_all and self.sources[index].is_bursty(grid.samples.shape[1])]
        beams = dict(zip(brief, weights[-1, brief].conj() @ grid.samples, strict=True))
        for index, beam in beams.items():
            for start, stop in self.sources[index].spans:
                first, last = max(start // grid.row_samples - 1, 0), stop // grid.row_samples + 2
                (part,) = grid.beams(self._choices, weights[:, [index]], first, last)
                beam[first * grid.row_samples :][: len(part)] = part
        if lasting := [index for index in wanted if index not in brief]:
            beams.update(zip(lasting, grid.beams(self._choices, weights[:, lasting]), strict=True))
        return [beams[index] for index in wanted]

    def _explain(self, found: Found) -> None:
        count, antennas = found.signatures.shape
        self._found = found
        self._subsets = Subsets(found.signatures, count if count <= antennas else most_at_once(antennas))
        self._choices = self._choose()
        self._sums, self._terms = self._sum_by_choice()

    def _choose(self) -> Integers:
        costs = self._subsets.residues(self._grid.sums)
        price = np.float32(PRESENT * self._found.noise) * self._grid.terms[:, None].astype(np.float32)
        costs += (price + LEAKAGE * costs[..., 0])[..., None] * self._subsets.sizes.astype(np.float32)
        choices: Integers = costs.argmin(-1)
        return choices

    def _sum_by_choice(self) -> tuple[Samples, Floats]:
        """Return the sum of the covariances, and of their terms, by column and subset."""
        grid = self._grid
        chosen = (self._choices.T.copy()[:, None] == np.arange(len(self._subsets.sizes))[:, None]).astype(np.float32)
        values = grid.sums.reshape(grid.rows, grid.columns, -1).view(np.float32).transpose(1, 0, 2)
        sums = (chosen @ values).view(np.complex64).reshape(*chosen.shape[:2], grid.antennas, grid.antennas)
        return sums.astype(complex), chosen @ grid.terms.astype(np.float32)

    def _cross_spectra(self) -> Samples:
        """Return the energy that each pair of signatures shares in each column, without the noise's."""
        noise = self._found.noise * self._terms[..., None, None] * np.eye(self._grid.antennas)
        unmixing = self._subsets.unmixing
        spectra: Samples = (unmixing @ (self._sums - noise) @ unmixing.conj().swapaxes(-1, -2)).sum(1)
        return spectra

    def _mmse_weights(self, group: list[int], powers: Floats) -> Samples:
        """Return a row for each subset, which passes the group's first signature unchanged."""
        signatures = self._found.signatures
        levels = self._subsets.members * NULL_DEPTH * np.minimum(powers / self._found.noise, 1e9)
        levels[:, group] = 0
        unwanted = np.eye(self._grid.antennas) + (signatures.T * levels[:, None]) @ signatures.conj()
        weights = np.linalg.inv(unwanted) @ signatures[group[0]]
        scaled: Samples = weights / (weights @ signatures[group[0]].conj())[:, None]
        return scaled

    def _measure(self, index: int, group: list[int], spectra: Samples) -> Source:
        grid, found = self._grid, self._found
        paths, shared = found.signatures[group], spectra[:, group][:, :, group]
        energies = np.einsum("ckk->c", shared).real + self._faint_energies(paths[0])
        used = _used_columns(energies / (found.noise * grid.terms.sum()), grid.terms.sum() / OVERLAP)
        is_member: Mask = np.any(self._subsets.members[:, group], axis=1)
        used |= _loud_columns(np.einsum("ckk->c", shared).real, self._terms @ is_member, grid.terms.max())
        if self.is_crowded and used.any():  # mixtures of its signatures can stand for a source that was not found
            main = max(cluster(used), key=lambda columns: energies[columns].sum())
            used[: main.start] = used[main.stop :] = False
        has_band = bool(used.any()) and not found.is_guess
        places = np.flatnonzero(used) if has_band else np.arange(grid.columns)
        low, high = int(places[0]), int(places[-1]) + 1
        present = is_member[self._choices[:, low:high]]
        is_clear = energies[low:high].sum() < 2 * np.einsum("ckk->", shared[low:high]).real
        runs = _runs(present.sum(1)) if is_clear else []
        on_terms = sum(grid.terms[run].sum() for run in runs) or grid.terms.sum()
        own_terms = self._terms[low:high].sum(0) * (is_member if runs else 1)
        gain = np.sum(np.abs(self._weights[:, index]) ** 2, 1) @ own_terms / own_terms.sum()
        edges = np.clip(grid.first_sample(np.arange(grid.rows + 1)), 0, grid.samples.shape[1]).tolist()
        return Source(
            paths=paths,
            covariance=paths.T @ shared.sum(0) @ paths.conj(),
            doubt=float(found.doubts[group[0]]),
            is_guess=found.is_guess,
            band=(grid.lower_edge(low), grid.lower_edge(high)) if has_band else None,
            fill=len(places) / (high - low),
            spans=[(edges[run.start], edges[run.stop]) for run in runs],
            is_cut=not runs or bool(present[-LAST_ROWS:].sum() > LEAST_CELLS),
            density=max(float(energies[low:high].sum() / (on_terms * (high - low))), 1e-3 * found.noise)
            / grid.antennas,
            noise=float(gain) * found.noise / grid.antennas,
        )

    def _faint_energies(self, signature: Samples) -> Floats:
        """Return what each column's empty cells hold from one direction, beyond what they hold from the others."""
        empty, antennas = self._sums[:, 0], self._grid.antennas
        along = (signature.conj() @ empty @ signature).real
        energies: Floats = along - (np.einsum("caa->c", empty).real - along) / max(antennas - 1, 1)
        return energies


def _coherent_groups(shared: Floats, energies: Floats) -> list[list[int]]:
    """Return the signatures of each source, with the strongest sources and paths first."""
    alike = shared > COHERENT * np.sqrt(np.outer(energies, energies))
    groups: list[list[int]] = []
    for index in np.argsort(-energies).tolist():
        group = next((group for group in groups if alike[index, group].any()), None)
        (groups.append([index]) if group is None else group.append(index))
    return groups


def _used_columns(snrs: Floats, snapshots: float) -> Mask:
    limit = BAND_SIGMAS / np.sqrt(snapshots)
    used: Mask = snrs > max(limit + BAND_MARGIN, BAND_DEPTH * snrs.max())
    if snrs.max() < 4 * (limit + BAND_MARGIN) and len(snrs) > SMOOTHING:  # single columns miss parts of a weak band
        smooth = np.convolve(snrs, np.full(SMOOTHING, 1 / SMOOTHING), "same")
        used |= smooth > max(limit / np.sqrt(SMOOTHING) + BAND_MARGIN / 2, snrs.max() / 4)
    return used


def _loud_columns(energies: Floats, terms: Floats, cell_terms: float) -> Mask:
    """Go by the level while it is on, since a part of a source's band may be in use only now and then."""
    levels = np.where(terms > LEAST_CELLS * cell_terms, energies / np.maximum(terms, 1), 0)
    loud: Mask = levels > BAND_DEPTH * levels.max()
    return loud


def _runs(counts: Integers) -> list[slice]:
    """Return the rows in which a source is on. A few cells alone are a close neighbour's, taken for its own."""
    most = counts.max()
    return [run for run in cluster(counts > most / 8, 1, 0) if counts[run].max() > most / 2]
