"""Scanning a radio for as long as it streams, and keeping count of all that was skipped."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace

from ..classify.hybrid import Analyser
from ..dsp.levels import mean_power, to_db
from ..engine import Identify, Scanner
from ..radios import Chunk
from ..record import Record
from ..recordings.plausibility import FAINTEST_DBFS
from ..sensing.array.antennas import Antennas
from ..sensing.array.sensor import ArraySensor
from ..sensing.sensor import Sensor
from ..sensing.settings import DetectorSettings
from .receiver import Receiver
from .scanning import LiveScan, batches

Delivery = Callable[[Sequence[Record]], None]

REPORT_S = 10.0, 3600.0  # the first and the longest time between warnings, which doubles while they go on


class Monitor:
    def __init__(
        self,
        receiver: Receiver,
        detector: DetectorSettings,
        analyser: Analyser,
        warn: Callable[[str], None],
        antennas: Antennas | None = None,
        identify: Identify | None = None,
    ) -> None:
        """The radio's rate takes the place of the `detector`'s."""
        self._receiver, self._warn = receiver, warn
        self._counts = receiver.backlog.counts
        detector = replace(detector, sample_rate=receiver.radio.sample_rate)
        self._scanner = Scanner(ArraySensor(detector, antennas) if antennas else Sensor(detector), analyser, identify)
        self._scan = LiveScan(self._scanner, detector, lambda: receiver.backlog.is_filling)
        self._warned: dict[str, object] = {}
        self._last_report, self._report_s = -math.inf, REPORT_S[0]

    def run(self, deliveries: Sequence[Delivery]) -> None:
        """Return when the stream ends. If the radio fails, the open signals are closed before its error is raised."""
        with closing(self._scanner):
            for chunk in self._receiver.backlog:
                _deliver(self._scan.take(chunk), deliveries)
                if chunk and time.monotonic() >= self._last_report + self._report_s:
                    self._report(chunk)
            _deliver(self._scan.finish(), deliveries)
            self._report_sensor()
        self._receiver.raise_error()

    def status(self) -> str:
        counts = self._counts
        state = "Hurrying" if self._scanner.hurried else "Keeping up"
        dropped = f"{counts.dropped / counts.received:.2%}" if counts.dropped else "nothing"
        return f"{self._receiver.radio.description}\n{state}; {dropped} dropped, {counts.gaps:,} gaps at the source"

    def summary(self) -> str:
        skipped, malformed = self._scanner.skipped, self._receiver.radio.malformed
        return (
            f"In all, {self._counts.summary()}; hurried {skipped.hurried:,} signals, and skipped {skipped.rechecks:,} "
            f"re-checks{f'; passed over {malformed:,} malformed messages' if malformed else ''}."
        )

    def _report(self, chunk: Chunk) -> None:
        self._last_report = time.monotonic()
        skipped, counts = self._scanner.skipped, self._counts
        losses = counts.dropped, counts.gaps, skipped.hurried, skipped.rechecks, self._receiver.radio.malformed
        is_news = self._on_change("losses", any(losses) and losses, f"not all is being scanned. {self.summary()}")
        self._report_s = min(2 * self._report_s, REPORT_S[1]) if is_news else REPORT_S[0]
        level_db = to_db(mean_power(chunk.samples[:4096].flatten()))
        faint = f"the level is only {level_db:.0f} dBFS. Check the antenna, and raise --gain."
        self._on_change("level", level_db < FAINTEST_DBFS, faint)
        self._report_sensor()

    def _report_sensor(self) -> None:
        sensor = self._scanner.sensor
        if isinstance(sensor, ArraySensor):
            self._on_change("array", warnings := sensor.warnings(), " ".join(warnings))
        share = sensor.worst_clipping
        self._on_change(
            "clipping",
            share and f"{share:.0%}",
            f"up to {share:.1%} of the I and Q values are clipped, which adds false signals. Lower --gain.",
        )

    def _on_change(self, topic: str, state: object, warning: str) -> bool:
        if is_news := bool(state) and state != self._warned.get(topic):
            self._warn(warning)
        self._warned[topic] = state
        return is_news


def _deliver(records: Iterable[Record], deliveries: Sequence[Delivery]) -> None:
    for batch in batches(records):
        for deliver in deliveries:
            deliver(batch)
