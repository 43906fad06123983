"""What travels between the detector and the classifier: signals one way, receipts the other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from .arrays import Samples
from .dsp.levels import from_db, unit_power
from .record import Record
from .standards.base import Excerpt

# A burst is sent once, whole; so is a fringe, a burst that may be only a stronger one's splatter. A carrier is steady
# energy with edges, sent as excerpts; so is a probe, a band that may hide something provable.
Kind = Literal["burst", "fringe", "carrier", "probe"]
BRIEF_KINDS = ("burst", "fringe")
REPORTED_KINDS = ("burst", "carrier")  # these give a record even without a proof

# A proved label, with the offset of a cell's sync signals from the tuned frequency, or None for packets.
Beacon = tuple[str, float | None]

LONGEST_PACKET_S = 0.018  # excerpts overlap by this, so that a packet cut by one is whole in the next

# Resource blocks that are boosted, beamformed or less faded than a cell's sync signals are still the cell's.
CELL_HEADROOM = 20.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Signal:
    """Where a signal is, and its isolated samples. Positions count the input's samples."""

    signal_id: int  # the excerpts of one carrier or probe share it
    kind: Kind = "burst"
    continues: bool = False  # a later Signal with this id will end it, perhaps with no samples
    cut: bool = False  # the stream goes on after these samples, so a packet that they cut short comes again
    input_rate: float
    sample_start: int
    sample_count: int  # so far
    tuned_hz: float | None = None
    start_time: float | None = None  # of `sample_start`, in seconds since 1970
    offset_hz: float  # from the tuned frequency; 0 Hz in `samples`
    bandwidth_hz: float
    snr_db: float = 0.0
    power_dbfs: float = 0.0
    clipped: bool = False
    samples: Samples = field(default_factory=lambda: np.zeros(0, np.complex64), repr=False)
    unfiltered: Samples | None = field(default=None, repr=False)  # the input over the excerpt, if the sensor keeps it
    sample_rate: float
    excerpt_start: int  # where `samples` begin and end
    excerpt_stop: int
    scores: Mapping[str, float] | None = None  # the CNN's, by label
    beacons: tuple[Beacon, ...] = ()  # if there are any, only these are checked again, and nothing else is searched for
    hurried: bool = False  # time is short, so only the CNN's two best standards are tried
    # The rest is set only by an array.
    direction: int | None = None  # signals with the same signature at the antennas share it
    more_beams: bool = False  # the next Signal is the same time and band, from another direction
    azimuth_deg: float | None = None  # these three are the record's
    azimuth_fit: float | None = None
    calibrated: bool | None = None

    @property
    def frequency_hz(self) -> float | None:
        return None if self.tuned_hz is None else self.tuned_hz + self.offset_hz

    @property
    def sample_stop(self) -> int:
        return self.sample_start + self.sample_count

    @property
    def band_hz(self) -> tuple[float, float]:
        return self.offset_hz - self.bandwidth_hz / 2, self.offset_hz + self.bandwidth_hz / 2

    @property
    def is_whole_band(self) -> bool:
        return self.bandwidth_hz >= self.input_rate

    def excerpt(self, power: float | None = None) -> Excerpt:
        """Return the samples as the CNN and the verifiers take them. Give their mean power if it is known."""
        return Excerpt(unit_power(self.samples, power), self.sample_rate, self.bandwidth_hz, self.frequency_hz)


class Footprint(NamedTuple):
    """The time, band and power density of something proved."""

    sample_start: int
    sample_stop: int
    low_hz: float
    high_hz: float
    density: float  # power per hertz

    @staticmethod
    def of(place: Record) -> "Footprint":
        half = place.bandwidth_hz / 2
        return Footprint(
            place.sample_start,
            place.sample_start + place.sample_count,
            place.offset_hz - half,
            place.offset_hz + half,
            from_db(place.power_dbfs) / place.bandwidth_hz,
        )

    @property
    def energy(self) -> float:
        return self.density * (self.high_hz - self.low_hz) * (self.sample_stop - self.sample_start)

    def band_share(self, other: "Footprint") -> float:
        """Return how much of the other's band lies in this one's channel, which is a ninth wider than its signal."""
        guard = (self.high_hz - self.low_hz) / 18
        shared = min(self.high_hz + guard, other.high_hz) - max(self.low_hz - guard, other.low_hz)
        return max(shared, 0) / (other.high_hz - other.low_hz)

    def time_share(self, other: "Footprint") -> float:
        shared = min(self.sample_stop, other.sample_stop) - max(self.sample_start, other.sample_start)
        return max(shared, 0) / max(other.sample_stop - other.sample_start, 1)

    def accounts_for(self, other: "Footprint") -> bool:
        """Say whether energy at the other's frequency and level could be this cell's or packet's own."""
        return self.band_share(other) > 0.7 and other.density < CELL_HEADROOM * self.density


@dataclass(frozen=True)
class Receipt:
    """Tells the tracker that a Signal has been dealt with, and what was proved in it."""

    signal_id: int
    cells: tuple[Footprint, ...] = ()
    packets: tuple[Footprint, ...] = ()
    promising: bool = False  # a verifier found sync but no proof, so another excerpt may succeed
    beacons: tuple[Beacon, ...] = ()  # of what this excerpt proved

    def merged(self, other: "Receipt | None") -> "Receipt":
        """Join the receipts of several classifiers for one signal."""
        if other is None:
            return self
        return Receipt(
            self.signal_id,
            self.cells + other.cells,
            self.packets + other.packets,
            self.promising or other.promising,
            self.beacons + other.beacons,
        )
