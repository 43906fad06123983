"""Cut what the detector found out of the stream, in time and frequency."""

import numpy as np

from ..dsp.levels import LARGEST_SAMPLE, mean_power, to_db, without_corrupt
from ..frozen import altered
from ..signal import BRIEF_KINDS, REPORTED_KINDS, Kind, Signal
from .clipping import WorstClipping, clipped_share
from .detection import Detection
from .grouping import width
from .history import History
from .measurement import Measured, is_dc_spike, narrowed, refine_band, refine_time
from .schedule import Request
from .settings import DetectorSettings
from .tuning import Tuning

LOWEST_SNR = 1e-3
FAINTEST_BURST = 0.6  # real noise wanders by nearly this much


class Isolator:
    def __init__(self, history: History, settings: DetectorSettings, clipping: WorstClipping) -> None:
        self._history = history
        self._settings = settings
        self._clipping = clipping

    def isolate(self, request: Request, tuning: Tuning, dc: complex, offered: range) -> Signal:
        """`offered` is what the history held when the request was made. Threads may call this at once."""
        rate, kind, clipping = self._settings.sample_rate, request.kind, 0.0
        found = self._outline(request.extent)
        if request.excerpt:
            found, clipping = self._cut(found, request.excerpt, kind, dc, offered)
            self._clipping.note(clipping)
            found, kind = self._refined(found, request)
        return Signal(
            signal_id=request.signal_id,
            kind=kind,
            continues=request.continues,
            cut=request.cut,
            input_rate=rate,
            sample_start=found.start,
            sample_count=found.stop - found.start,
            tuned_hz=tuning.frequency_hz,
            start_time=tuning.moved_to(found.start, rate).time,
            offset_hz=found.offset_hz,
            bandwidth_hz=found.bandwidth_hz,
            snr_db=to_db(max(found.snr, LOWEST_SNR)),
            power_dbfs=to_db(found.power),
            clipped=clipping > 0,
            samples=found.samples,
            sample_rate=found.sample_rate,
            excerpt_start=found.excerpt_start,
            excerpt_stop=found.excerpt_stop,
            beacons=request.look.beacons,
            hurried=request.hurried,
        )

    def _refined(self, found: Measured, request: Request) -> tuple[Measured, Kind]:
        """Measure the signal again in its own samples, which may show that it is not worth a record."""
        kind = request.kind
        # A carrier can also begin and end within the only epoch of a short recording.
        if kind in BRIEF_KINDS or (kind == "carrier" and not request.cut and request.excerpt == request.extent):
            found = refine_time(found, self._settings)
        if kind in REPORTED_KINDS:
            found = refine_band(found, self._settings)
            if (kind == "burst" and found.snr < FAINTEST_BURST) or is_dc_spike(found, self._settings):
                kind = "probe" if kind == "carrier" else "fringe"
        return found, kind

    def _outline(self, found: Detection) -> Measured:
        rate, bins = self._settings.sample_rate, width(found.bins)
        bandwidth_hz = bins * self._settings.bin_hz
        whole_band = bins == self._settings.fft_size
        return Measured(
            samples=np.zeros(0, np.complex64),
            sample_rate=rate,
            passband_hz=rate,
            excerpt_start=found.stop,
            excerpt_stop=found.stop,
            start=found.start,
            stop=found.stop,
            offset_hz=0.0 if whole_band else self._settings.edge_hz(found.bins.start) + bandwidth_hz / 2,
            bandwidth_hz=bandwidth_hz,
            power=found.level * bandwidth_hz / rate,
            noise_density=found.noise / rate,
        )

    def _cut(
        self, outline: Measured, excerpt: Detection, kind: Kind, dc: complex, offered: range
    ) -> tuple[Measured, float]:
        """Return the excerpt at a rate that just holds it, and the share of its values that are clipped."""
        margin = 2 * self._settings.hop if kind in BRIEF_KINDS else 0
        first = max(excerpt.start - margin, offered.start)
        raw = self._history.read(first, min(excerpt.stop + margin, offered.stop))
        uncut = altered(outline, samples=raw, excerpt_start=first, excerpt_stop=first + len(raw))
        cut = narrowed(uncut, uncut.offset_hz, self._settings.bin_hz, dc)
        if not mean_power(cut.samples) < LARGEST_SAMPLE**2:
            raw = without_corrupt(raw)
            cut = narrowed(altered(uncut, samples=raw), uncut.offset_hz, self._settings.bin_hz, dc)
        return cut, clipped_share(raw)
