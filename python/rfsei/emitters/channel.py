"""Which samples a model sees. Exporting, identifying and scanning all come through here, so they agree."""

from dataclasses import dataclass, field

from ..arrays import Samples
from ..dsp.resample import resample, shift
from ..errors import require_range
from ..record import Record
from ..recordings.opening import MAX_RATE, MIN_RATE
from ..recordings.segments import MAX_FREQUENCY_HZ
from ..sensing.measurement import PASSBAND
from .spectra import has_clear_skirts

SKIRTS = 8.0  # times a burst's width, within which its skirts show its edges and its phase noise

Band = tuple[float, float]


def band_of(record: Record) -> Band:
    return record.offset_hz - record.bandwidth_hz / 2, record.offset_hz + record.bandwidth_hz / 2


@dataclass(frozen=True)
class Channel:
    """A burst is centred on its nominal frequency, never on its own, because the difference is its crystal's error."""

    sample_rate: float
    frequency_hz: float | None = None  # the nominal one; by default, wherever the receiver is tuned
    spacing_hz: float | None = None  # between nominal frequencies, for radios that hop
    keeps_skirts: bool = field(default=False, compare=False)  # of a burst that has no neighbour

    def __post_init__(self) -> None:
        require_range("the channel's rate", self.sample_rate, MIN_RATE, MAX_RATE)
        require_range("the channel's frequency", self.frequency_hz or 0, -MAX_FREQUENCY_HZ, MAX_FREQUENCY_HZ)
        if self.spacing_hz is not None:
            require_range("the channel spacing", self.spacing_hz, 1e-3, MAX_FREQUENCY_HZ)

    def nominal_hz(self, offset_hz: float | None, tuned_hz: float | None, rate: float) -> float | None:
        """Return a burst's nominal frequency, or None if it lies outside the channel. Offsets are from `tuned_hz`."""
        nominal_hz = 0.0 if self.frequency_hz is None or tuned_hz is None else self.frequency_hz - tuned_hz
        if self.spacing_hz:
            return nominal_hz + self.spacing_hz * round(((offset_hz or 0) - nominal_hz) / self.spacing_hz)
        if abs(nominal_hz) > rate / 2 - self.sample_rate / 4:  # the receiver has followed the radios to another band
            nominal_hz = 0.0
        return nominal_hz if offset_hz is None or abs(offset_hz - nominal_hz) <= self.sample_rate / 2 else None

    def cut(self, samples: Samples, rate: float, tuned_hz: float | None, band_hz: Band | None) -> Samples | None:
        """Return a burst from the receiver's own samples. One that is narrow is filtered from its neighbours."""
        if band_hz is None:
            return self.retune(samples, rate, tuned_hz)
        centre_hz, width_hz = sum(band_hz) / 2, band_hz[1] - band_hz[0]
        if (nominal_hz := self.nominal_hz(centre_hz, tuned_hz, rate)) is None:
            return None
        if not 0 < PASSBAND * width_hz < rate / 2:
            return self._whole(samples, rate, nominal_hz)

        def filtered(passband_hz: float) -> Samples:
            isolated = resample(samples, rate, self.sample_rate, centre_hz, passband_hz)
            return shift(isolated, centre_hz - nominal_hz, self.sample_rate)

        if self.keeps_skirts:
            is_narrow = SKIRTS * width_hz < min(rate, self.sample_rate) / 2
            wide = filtered(SKIRTS * width_hz) if is_narrow else self._whole(samples, rate, nominal_hz)
            reach_hz = SKIRTS * width_hz / 2 if is_narrow else rate / 2
            if has_clear_skirts(wide, *(hz / self.sample_rate for hz in (centre_hz - nominal_hz, width_hz, reach_hz))):
                return wide
        return filtered(PASSBAND * width_hz)

    def retune(self, samples: Samples, rate: float, tuned_hz: float | None) -> Samples:
        """Return a burst that fills its samples' band, so is never outside the channel."""
        return self._whole(samples, rate, self.nominal_hz(None, tuned_hz, rate) or 0.0)

    def restore(self, isolated: Samples, rate: float, error_hz: float) -> Samples:
        """Undo the detector's change of rate, and put back the `error_hz` that it took out by centring the burst."""
        if rate > self.sample_rate:
            return resample(isolated, rate, self.sample_rate, -error_hz)
        return shift(resample(isolated, rate, self.sample_rate), error_hz, self.sample_rate)

    def _whole(self, samples: Samples, rate: float, nominal_hz: float) -> Samples:
        if rate == self.sample_rate and not nominal_hz:
            return samples
        return resample(samples, rate, self.sample_rate, nominal_hz)
