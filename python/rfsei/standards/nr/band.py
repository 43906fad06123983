"""An excerpt at the rate of one subcarrier spacing, and the search for a PSS in a small part of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Samples
from ...dsp.correlator import Correlator
from ...dsp.resample import resample
from ..cellular.ofdm import Numerology, demodulate, subtract
from . import ssb

SEARCH_FFT = 192  # timing between two of its samples costs at most 1.6 dB
SEARCH_REACH = 22  # subcarriers by which a PSS can be off centre and still pass that rate's filter
SEARCH_STEP = 0.5  # subcarriers; a frequency between two steps costs at most 0.9 dB


class Sighting(NamedTuple):
    """A possible PSS."""

    body: float  # the sample at which its prefix ends
    frequency_hz: float  # of the block's centre
    sector: int


@dataclass(eq=False)
class Band:
    samples: Samples  # read-only ones are copied when a proved block is first taken away
    numerology: Numerology
    width_hz: float  # in which to search
    share: float = 1.0  # of the chance of a false proof

    @property
    def symbol(self) -> float:
        """The length of each of a block's symbols, none of which has the long prefix."""
        return self.numerology.fft_size + self.numerology.prefix

    @property
    def prefix_share(self) -> float:
        """Of a symbol's body."""
        return self.numerology.prefix / self.numerology.fft_size

    def block_at(self, body: float, frequency_hz: float) -> Samples:
        return demodulate(self.numerology, self.samples, self._bodies(body), ssb.SUBCARRIERS, frequency_hz)

    def subtract(self, block: Samples, body: float, frequency_hz: float) -> None:
        self.samples = np.require(self.samples, np.complex64, ["C", "W"])
        subtract(self.numerology, self.samples, self._bodies(body), ssb.SUBCARRIERS, frequency_hz, block)

    def find_pss(
        self, span: Sequence[float], frequency_hz: float, threshold: float, limit: int, reach: int = 0
    ) -> list[Sighting]:
        """Return the best matches whose bodies start within `span`, up to `reach` subcarriers from the frequency.

        In noise, each hypothesis passes the threshold with a chance of about exp(-threshold).
        """
        spacing_hz, size = self.numerology.spacing_hz, self.numerology.fft_size
        first, last = max(round(span[0]), 0), max(round(span[1]) + size, 0)
        narrow = resample(self.samples[first:last], self.numerology.rate, spacing_hz * SEARCH_FFT, frequency_hz)
        surface = _correlator().search(narrow, np.arange(-reach, reach + SEARCH_STEP, SEARCH_STEP))
        return [
            Sighting(first + peak.lag * size / SEARCH_FFT, frequency_hz + peak.frequency_hz * spacing_hz, peak.waveform)
            for peak in surface.peaks(threshold / SEARCH_FFT, SEARCH_FFT // 8, limit)
        ]

    def _bodies(self, first: float) -> Floats:
        return first + self.symbol * np.arange(ssb.SYMBOLS)


@cache
def _correlator() -> Correlator:
    """Its unit of frequency is the subcarrier, so it serves every spacing."""
    spectra = np.zeros((ssb.SECTORS, SEARCH_FFT), np.complex64)
    spectra[:, ssb.SUBCARRIERS[ssb.SYNC]] = [ssb.pss(sector) for sector in range(ssb.SECTORS)]
    return Correlator(np.fft.ifft(spectra), SEARCH_FFT)
