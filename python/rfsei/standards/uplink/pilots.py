"""Find the symbols of a grid that are base sequences, at any place and of any length."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Integers, Samples, inner
from ...dsp.fourier import fft
from ...dsp.levels import mean_power
from ...native import kernels
from ..cellular.ofdm import phasors
from .sequences import GROUPS, Family, chirp_rates, tabled

DELAY_STEPS = 4  # per element
TONE_MARGIN = 5.0  # above the logarithm of a symbol's width, which is what noise reaches
SHORTEST = 12  # six elements match chance too often to count
FLANK, FLANK_RISE = 6, 2.0  # elements on each side of a short sequence, which must be that many times quieter
NUDGES = (-1, 0, 1)
ROUGH_THRESHOLD = 6.5
LEVELLED_DOWN_TO = 0.05  # of the typical power
TWIN_RATES = 4.0  # times the length squared; the edges then differ by half a turn
LONGEST_ECHO = 0.04  # of a symbol
PATH_PRICE = 1.5  # times the noise
# A tabled sequence is a QPSK word. Only its 16 turns and shifts by quarters match this well, since one wrong element
# leaves at most 0.93. The count is doubled for the words that noise may carry over.
EXACT_SHARE, EXACT_WORDS, LONGEST_EXACT = 0.95, 32, 24
CLEAR_SHARE = 0.6
LEAST_EVIDENCE = 2.0
FARTHEST_PARTNER = 14  # symbols
MOST_FAILURES = 12
MOST_USERS = 6  # in one symbol
DYNAMIC_RANGE = 100.0  # in one symbol; below it lie a phone's own mirror image and leakage


@dataclass(frozen=True)
class Pilot:
    symbol: int
    first: int  # element
    length: int
    number: int  # of its sequence
    delay: float  # in turns per element: its cyclic shift, and any error of timing
    surprise: float  # minus the logarithm of the chance that one sequence, at one delay, matches this well
    power: float  # per element, with the noise
    noise: float

    @property
    def elements(self) -> slice:
        return slice(self.first, self.first + self.length)


def find_pilots(family: Family, grid: Samples) -> list[Pilot]:
    """Search grid[symbol, element]. Each pilot is blanked, so that weaker users in its symbol come out in turn."""
    rows, symbols = np.ascontiguousarray(grid), np.arange(len(grid))
    pilots: list[Pilot] = []
    strongest: dict[int, float] = {}
    for _ in range(MOST_USERS):
        best: dict[int, Pilot] = {}
        for row, *match in (*_tabled_matches(family, rows), *_chirp_matches(family, rows, symbols)):
            pilot = _measure(family, rows[row], int(symbols[row]), *match)
            best[row] = max(best.get(row, pilot), pilot, key=lambda rival: rival.surprise)
        found = {
            row: new
            for row, new in sorted(best.items())
            if DYNAMIC_RANGE * new.power > strongest.setdefault(new.symbol, new.power)
        }
        if not found:
            break
        pilots += found.values()
        rows, symbols = rows[list(found)], symbols[list(found)]
        for values, pilot in zip(rows, found.values(), strict=True):
            values[pilot.elements] = 0
    return pilots


def delay_profile(values: Samples, sequences: Samples) -> Floats:
    """Return, along the last axis, the share of the values' energy that the sequence explains at each delay."""
    length = values.shape[-1]
    energies = _energies(values)[..., None]
    return np.square(np.abs(fft(values * sequences.conj(), DELAY_STEPS * length))) / (length * energies + 1e-30)


def tones(rows: Samples) -> tuple[Floats, Floats]:
    """Return each row's score as a Zadoff-Chu sequence, and its chirp rate.

    The products of neighbouring elements are then a tone, whatever the sequence's place, length and delay.
    """
    least = 3 * (rows.shape[1] - 1) // 2
    octave = 1 << max(least.bit_length() - 3, 0)
    size = octave * next(factor for factor in (4, 5, 6, 8) if octave * factor >= least)
    scores, bins = kernels.step_tones(rows, size)
    return scores, bins / size


def _chirp_matches(family: Family, rows: Samples, symbols: Integers) -> Iterator[tuple[int, int, int, int]]:
    """Yield the row, first element, length and number of each Zadoff-Chu sequence."""
    lengths = [length for length in family.lengths if length not in family.phases and length <= rows.shape[1]]
    if not lengths:
        return
    scores, rates = tones(rows)
    tonal = np.flatnonzero(scores > TONE_MARGIN + math.log(rows.shape[1]))
    if family.comb == 1:  # a downlink's PSS is a tone too, but has no other near it, and no comb
        near = np.diff(symbols[tonal], prepend=-math.inf, append=math.inf) <= FARTHEST_PARTNER
        tonal = tonal[near[:-1] | near[1:]]
    failures = 0
    settled: dict[int, int] = {}
    for row in sorted(tonal.tolist(), key=lambda row: -scores[row]):
        if match := _best_chirp(family, rows[row], float(rates[row]), lengths, settled):
            yield row, *match
        elif (failures := failures + 1) == MOST_FAILURES:
            return


def _best_chirp(
    family: Family, row: Samples, rate: float, lengths: list[int], settled: dict[int, int]
) -> tuple[int, int, int] | None:
    """The tone's extent gives the length roughly, and each length has rates of its own.

    Sizes are levelled here, so that a faded part weighs nearly as much as a strong one. `settled` gathers the
    lengths that clear pilots gave for their extents, which spares a transmission's other pilots the search.
    """
    powers = np.square(np.abs(row))
    levelled = row / np.sqrt(powers + LEVELLED_DOWN_TO * (powers / powers.sum()) @ powers)
    scores, firsts = kernels.best_runs(levelled, rate, lengths)
    extent = lengths[scores.argmax()]
    explained = {
        (first, length, number): _explained(family, levelled, first, length, number)
        for first, length in zip(firsts.tolist(), lengths, strict=True)
        if (length == settled[extent] if extent in settled else 0.6 * extent <= length <= 3 * extent)
        for number in (np.abs(chirp_rates(length) - rate) < 0.8 / extent).nonzero()[0].tolist()
    }
    if not explained:
        return None
    _, length, number = max(explained, key=lambda match: explained[match])
    # Two lengths can have the same rate, or all but. The longer then always explains as much.
    found_rate = chirp_rates(length)[number]
    twins = [match for match in explained if abs(chirp_rates(match[1])[match[2]] - found_rate) * length**2 < TWIN_RATES]
    first, length, number = max(twins, key=lambda match: explained[match] ** 2 / match[1])
    share = float(delay_profile(row[first : first + length], family.sequence(length, number)).max())
    if share > CLEAR_SHARE:
        settled[extent] = length
    return (first, length, number) if _is_evidence(share, length) else None


def _explained(family: Family, row: Samples, first: int, length: int, number: int) -> float:
    """Return about how many elements are this sequence through a few paths. Each path has a price."""
    reach = 2 + round(2 * length * family.comb * LONGEST_ECHO)
    return kernels.explained(row[first : first + length], family.sequence(length, number), reach, PATH_PRICE)


def _tabled_matches(family: Family, rows: Samples) -> Iterator[tuple[int, int, int, int]]:
    """Short sequences have no tone, so try them all, where a symbol's strongest part is as narrow as they are."""
    for length, phases in family.phases.items():
        if SHORTEST <= length <= rows.shape[1]:
            rises, firsts = kernels.strongest_parts(rows, length, FLANK)
            narrow = np.flatnonzero(rises > FLANK_RISE)
            places = np.clip(firsts[narrow, None] + NUDGES, 0, rows.shape[1] - length)
            windows = rows[narrow[:, None, None], places[..., None] + np.arange(length)]
            for index, nudge, group in _best_tabled(windows, tabled(phases)):
                yield int(narrow[index]), int(places[index, nudge]), length, group


def _best_tabled(windows: Samples, table: Samples) -> Iterator[tuple[int, int, int]]:
    """Yield the symbol, nudge and group of each match in windows[symbol, nudge, element]."""
    length = table.shape[1]
    products = _steps(windows).reshape(-1, length - 1)
    rough = np.square(np.abs(products @ _steps(table).conj().T)) / (_energies(products)[:, None] + 1e-30)
    rough = rough.reshape(len(windows), len(NUDGES) * GROUPS)
    symbols = np.flatnonzero(rough.max(1) > ROUGH_THRESHOLD)
    nudges, groups = np.divmod(rough[symbols].argmax(1), GROUPS)
    shares = delay_profile(windows[symbols, nudges], table[groups]).max(1)
    for symbol, nudge, group, share in zip(symbols, nudges, groups, shares, strict=True):
        if _is_evidence(float(share), length):
            yield int(symbol), int(nudge), int(group)


def _steps(values: Samples) -> Samples:
    """Return the products of neighbouring elements, which a delay only turns as a whole."""
    return values[..., :-1] * values[..., 1:].conj()


def _energies(values: Samples) -> Floats:
    return inner(values, values).real


def _measure(family: Family, row: Samples, symbol: int, first: int, length: int, number: int) -> Pilot:
    values, sequence = row[first : first + length], family.sequence(length, number)
    shares = delay_profile(values, sequence)
    delay = int(shares.argmax()) / len(shares)
    gains = values * sequence.conj() * phasors(-delay * np.arange(length))
    noise = mean_power(np.diff(gains)) / 2  # neighbours would otherwise be equal
    surprise = _surprise(float(shares.max()), length)
    return Pilot(symbol, first, length, number, delay, surprise, mean_power(values), noise)


def _surprise(share: float, length: int) -> float:
    """Chernoff's bound for QPSK, which matches by chance more readily than noise or any denser modulation.

    It is loose for an exact match of a short sequence, whose chance over all delays can be counted instead.
    """
    if share > EXACT_SHARE and length <= LONGEST_EXACT:
        return math.log(DELAY_STEPS * length * 4**length / EXACT_WORDS)
    size = min(math.sqrt(share), 1 - 1e-9)
    return (length - 1) * ((1 + size) * math.log1p(size) + (1 - size) * math.log1p(-size))


def _is_evidence(share: float, length: int) -> bool:
    return _surprise(share, length) > LEAST_EVIDENCE + math.log(GROUPS * DELAY_STEPS * length)
