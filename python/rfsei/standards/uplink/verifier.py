"""The search that both uplinks share: prefixes give the symbols, pilots the transmissions, and the standard judges."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ...arrays import Floats, Samples
from ...dsp.levels import to_db
from ...dsp.resample import has_only_factors
from ...frozen import altered
from ...native import kernels
from ..base import Excerpt, Finding, Verdict
from ..cellular.ofdm import BASE_SPACING_HZ, RB_SUBCARRIERS, Numerology, centred, demodulate
from ..cellular.prefix import PrefixMatch, Repetition
from ..cellular.rates import working_rate
from .pilots import find_pilots
from .sequences import Family
from .transmissions import Transmission, join

LONGEST_S = 0.1  # of an excerpt that is read
OVERHANG = 1.5  # fading may hide that much of the narrowest allocation from the detector
SEARCHED_WIDTHS = 4.0  # and it splits a wider one, whose far edge is then well outside either piece
MARGIN_S = 0.3e-3
SMALLEST_FFT = 32
SCREEN_THRESHOLD, PREFIX_THRESHOLD = 7.0, 8.0
LATER_THRESHOLD = 30.0  # a strong signal's own ripple passes the first
RIVAL_SHARE = 0.5  # of the best numerology's score
MOST_TIMINGS = 2
FALSE_CHANCE = 2e-7  # for each timing and comb


@dataclass(frozen=True)
class Uplink:
    label: str
    family: Family
    spacings_hz: tuple[int, ...]  # widest first
    prefixes: tuple[bool, ...]  # whether extended
    narrowest_hz: float
    shortest_s: float
    # Given all the transmissions on one timing and the chance of a false proof that is allowed, return a
    # transmission's symbols if it is this standard's.
    judge: Callable[[Numerology, Transmission, list[Transmission], float], range | None]

    def applies(self, excerpt: Excerpt) -> bool:
        return _width_hz(excerpt, OVERHANG) >= self.narrowest_hz and excerpt.duration_s >= self.shortest_s

    def verify(self, excerpt: Excerpt) -> Verdict:
        return Verdict([self._on_own_timing(finding, excerpt) for finding in self._search(excerpt).findings])

    def _on_own_timing(self, finding: Finding, excerpt: Excerpt) -> Finding:
        """Another transmission's timing can be near enough for a proof, but not for a measurement."""
        is_narrow = excerpt.bandwidth_hz < SEARCHED_WIDTHS * finding.bandwidth_hz
        if is_narrow and excerpt.duration_s < 2 * (finding.duration_s + MARGIN_S):
            return finding
        span = finding.start_s - MARGIN_S, finding.start_s + finding.duration_s + MARGIN_S
        again = excerpt.verify_part(self._search, finding.offset_hz, finding.bandwidth_hz, *span).findings
        return max([finding, *(one for one in again if _overlap(one, finding))], key=lambda one: one.snr_db)

    def _search(self, excerpt: Excerpt) -> Verdict:
        if not self.applies(excerpt):
            return Verdict()
        width_hz = _width_hz(excerpt, SEARCHED_WIDTHS)
        rate = working_rate(width_hz, self.spacings_hz[0], SMALLEST_FFT)
        excerpt = altered(excerpt, samples=excerpt.samples[: round(LONGEST_S * excerpt.sample_rate)])
        # Far above the working rate, what lies outside the band could hide the prefixes.
        if excerpt.sample_rate <= 2 * rate and not self._shows_prefixes(excerpt):
            return Verdict()
        if _is_workable(excerpt.sample_rate, self.spacings_hz[0], rate):
            rate, samples = round(excerpt.sample_rate), excerpt.samples
        else:
            samples = excerpt.resampled(rate)
        timings, allowed = self._timings(samples, rate), FALSE_CHANCE * excerpt.share
        found = [one for timing in timings for one in self._read(samples, *timing, width_hz, allowed)]
        # Two timings can both fit, and a faded pilot can pass for a slightly different one.
        findings: list[Finding] = []
        for finding in sorted(found, key=lambda one: -one.duration_s * one.power):
            if not any(_overlap(finding, known) for known in findings):
                findings.append(finding)
        return Verdict(sorted(findings, key=lambda one: (one.start_s, one.offset_hz)))

    def _shows_prefixes(self, excerpt: Excerpt) -> bool:
        """A rough look at the excerpt's own rate spares most other signals the resampling and the exact search."""
        return any(
            max(scores[extended] for extended in self.prefixes) > SCREEN_THRESHOLD
            for spacing_hz in self.spacings_hz
            for scores in [kernels.screen_prefixes(excerpt.samples, excerpt.sample_rate, spacing_hz // BASE_SPACING_HZ)]
        )

    def _timings(self, samples: Samples, rate: int) -> list[tuple[Numerology, PrefixMatch]]:
        """Phones at other distances, or a TDD downlink, have timings of their own."""
        rivals = []
        for spacing_hz in self.spacings_hz:
            numerologies = [Numerology(spacing_hz, rate // spacing_hz, extended) for extended in self.prefixes]
            repetition = Repetition(numerologies[0], samples)
            rivals += [(one, repetition.matches(one, PREFIX_THRESHOLD, MOST_TIMINGS)) for one in numerologies]
        best = max((matches[0].score for _, matches in rivals if matches), default=0)
        timings = [
            (one, match) for one, matches in rivals for match in matches if matches[0].score > RIVAL_SHARE * best
        ]
        timings.sort(key=lambda timing: -timing[1].score)
        return timings[:1] + [timing for timing in timings[1:MOST_TIMINGS] if timing[1].score > LATER_THRESHOLD]

    def _read(
        self, samples: Samples, numerology: Numerology, match: PrefixMatch, width_hz: float, allowed: float
    ) -> Iterator[Finding]:
        bodies = match.bodies(numerology, len(samples) - numerology.fft_size + numerology.prefix)
        subcarriers = centred(min(round(width_hz / numerology.spacing_hz), numerology.fft_size))
        grid = demodulate(numerology, samples, bodies, subcarriers, match.frequency_hz)
        lowest_hz = match.frequency_hz + int(subcarriers[0]) * numerology.spacing_hz
        for parity in range(self.family.comb):
            pilots = find_pilots(self.family, grid[:, parity :: self.family.comb])
            transmissions = join(self.family, grid, parity, pilots)
            for transmission in transmissions:
                if symbols := self.judge(numerology, transmission, transmissions, allowed):
                    yield self._finding(numerology, transmission, bodies[symbols], lowest_hz)

    def _finding(self, numerology: Numerology, transmission: Transmission, bodies: Floats, lowest_hz: float) -> Finding:
        columns = transmission.subcarriers
        width = columns.stop - columns.start
        pilots = transmission.pilots
        noise = sum(pilot.noise for pilot in pilots) / len(pilots)
        # A comb of pilots is as much stronger than the data as it is sparser.
        power = max(sum(pilot.power for pilot in pilots) / len(pilots) - noise, 0) / self.family.comb
        start = max(float(bodies[0]) - numerology.prefix, 0)
        return Finding(
            label=self.label,
            proof="sync",
            evidence={"n_rb": width // RB_SUBCARRIERS, "scs_hz": numerology.spacing_hz},
            offset_hz=lowest_hz + (columns.start + (width - 1) / 2) * numerology.spacing_hz,
            bandwidth_hz=float(width * numerology.spacing_hz),
            start_s=start / numerology.rate,
            duration_s=(float(bodies[-1]) + numerology.fft_size - start) / numerology.rate,
            power=power * width / numerology.fft_size,
            snr_db=to_db(power) - to_db(noise),
        )


def _width_hz(excerpt: Excerpt, widths: float) -> float:
    return min(widths * excerpt.bandwidth_hz, excerpt.sample_rate)


def _is_workable(rate: float, spacing_hz: int, highest: int) -> bool:
    """Say whether a symbol is already a number of samples that transforms quickly."""
    size, rest = divmod(rate, spacing_hz)
    return not rest and size >= SMALLEST_FFT and rate <= highest and has_only_factors(int(size), (2, 3, 5))


def _overlap(first: Finding, second: Finding) -> bool:
    ends = first.start_s + first.duration_s, second.start_s + second.duration_s
    shared_s = min(ends) - max(first.start_s, second.start_s)
    same_band = abs(first.offset_hz - second.offset_hz) < max(first.bandwidth_hz, second.bandwidth_hz) / 2
    return same_band and shared_s > min(first.duration_s, second.duration_s) / 2
