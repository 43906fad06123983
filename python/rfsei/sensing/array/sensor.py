"""The stage that turns the streams of several antennas into Signals, one per direction."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ...arrays import Samples
from ...errors import SettingError
from ...frozen import altered
from ...signal import BRIEF_KINDS, Receipt, Signal
from ..cuts import Cut
from ..sensor import IN_FLIGHT, Sensor, Skipped
from ..settings import DetectorSettings
from ..tuning import Tuning
from .antennas import Antennas
from .channels import Channels, first_live
from .compass import Compass
from .parts import footprint
from .splitter import Splitter

LEVELS_LAST_S = 1.0


@dataclass(eq=False)
class _Region:
    """Gathers the receipts for a region's signals into one, for the detector."""

    receipt: Receipt
    owed: int


class ArraySensor:
    """Is driven as a `Sensor` is, with samples that have one column per antenna.

    A `Sensor` watches one antenna, and each region that it sends is cut from all of them and split by direction.
    """

    awaited: frozenset[int] = frozenset()  # it waits for no routine signal, as it sends none
    keeps_unfiltered = False  # and setting it changes nothing, as one antenna's input holds every direction

    def __init__(
        self,
        settings: DetectorSettings,
        antennas: Antennas,
        receipts: int = 1,
        lossless: bool = True,
        limit: int = IN_FLIGHT,
    ) -> None:
        self.antennas = antennas
        self._watcher = Sensor(settings, min(receipts, 1), lossless, limit)
        self._receipts = receipts
        self._channels = Channels(antennas.channels, settings)
        self._compass = Compass(antennas)
        self._splitter = Splitter(self._compass)
        self._owed: defaultdict[int, deque[_Region]] = defaultdict(deque)  # by signal, once for each receipt
        self._steps: Iterator[Signal | None] | None = None
        self._watched: int | None = None
        self._tuning: Tuning | None = Tuning()  # until the compass has been told
        self._measure_at = 0

    @property
    def settings(self) -> DetectorSettings:
        return self._watcher.settings

    @property
    def lossless(self) -> bool:
        return self._watcher.lossless

    @property
    def receipts(self) -> int:
        return self._receipts

    @receipts.setter
    def receipts(self, receipts: int) -> None:
        self._receipts, self._watcher.receipts = receipts, min(receipts, 1)

    @property
    def hurried(self) -> bool:
        return self._watcher.hurried

    @hurried.setter
    def hurried(self, hurried: bool) -> None:
        self._watcher.hurried = hurried

    @property
    def position(self) -> int:
        return self._watcher.position

    @property
    def waiting(self) -> bool:
        return self._watcher.waiting

    @property
    def skipped(self) -> Skipped:
        return self._watcher.skipped

    @property
    def dropped(self) -> int:
        return self._watcher.dropped

    @property
    def in_flight(self) -> int:
        return len(self._owed)

    @property
    def worst_clipping(self) -> float:
        return self._watcher.worst_clipping

    def warnings(self) -> list[str]:
        """What has been wrong with the channels or the bearings so far."""
        return self._compass.warnings()

    def start_segment(self, tuning: Tuning, settings: DetectorSettings | None = None) -> None:
        if settings and settings != self.settings:
            self._channels = Channels(self.antennas.channels, settings)
        self._watcher.start_segment(tuning, settings)
        self._channels.restart(tuning.position)
        self._tuning, self._measure_at = tuning, tuning.position

    def push(self, samples: Samples) -> int:
        if np.shape(samples)[1:] != (self.antennas.channels,):
            raise SettingError(
                f"samples have the shape {np.shape(samples)}, but must have a column for each of "
                f"{self.antennas.channels} antennas"
            )
        if self.waiting or not len(samples):
            return 0
        if self._watched is None:
            self._watched = first_live(samples)
        count = self._watcher.push(samples[: self.settings.epoch_samples, self._watched])
        self._channels.append(samples[:count])
        return count

    def end_segment(self) -> None:
        self._watcher.end_segment()

    def cuts(self) -> Iterator[Cut]:
        return (Cut(signal.signal_id, _given(signal)) for signal in self.signals())

    def signals(self) -> Iterator[Signal]:
        self._steps = self._steps or self._split_regions()
        for signal in self._steps:
            if signal is None:
                return
            yield signal
        self._steps = None

    def acknowledge(self, receipt: Receipt) -> None:
        if receipt.signal_id not in self._owed:
            return
        region = self._owed[receipt.signal_id].popleft()
        if not self._owed[receipt.signal_id]:
            del self._owed[receipt.signal_id]
        self._splitter.follower.acknowledge(receipt)
        region.receipt, region.owed = region.receipt.merged(receipt), region.owed - 1
        if not region.owed:
            self._watcher.acknowledge(region.receipt)

    def _split_regions(self) -> Iterator[Signal | None]:
        for found in self._watcher.signals():
            self._keep_up()
            signals = self._splitter.split(found, self._channels)
            # Bursts that only the array can see keep the detector sending all of their band.
            hidden = (footprint(each) for each in signals if each.kind == "burst" and found.kind not in BRIEF_KINDS)
            receipt = altered(self._splitter.follower.resting(found), packets=tuple(hidden))
            region = _Region(receipt, len(signals) * self.receipts)
            if not region.owed:
                self._watcher.acknowledge(region.receipt)
            for signal in signals:
                if self.receipts:
                    self._owed[signal.signal_id].extend([region] * self.receipts)
                yield signal
            # What is sent next depends on the cells that these prove.
            while region.owed and found.continues and self.lossless:
                yield None

    def _keep_up(self) -> None:
        if self._tuning:
            self._compass.tune(self._tuning.frequency_hz)
            self._tuning = None
        if self.position >= self._measure_at:
            self._measure_at = self.position + round(LEVELS_LAST_S * self.settings.sample_rate)
            self._channels.measure()
            self._compass.set_channels(self._channels.live, self._channels.scales, self._channels.copies)
        hearing = [channel for channel in self._channels.live.tolist() if channel not in self._compass.deaf]
        if self._watched not in hearing and hearing:
            self._watched = hearing[0]


def _given(signal: Signal) -> Callable[[], Signal]:
    return lambda: signal
