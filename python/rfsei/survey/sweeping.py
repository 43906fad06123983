"""The survey itself: tune, listen, scan and log, step after step."""

import itertools
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from ..classify.hybrid import Analyser
from ..engine import Scanner
from ..errors import SettingError, require_range
from ..files import PathLike
from ..radios import Radio, RadioError, RadioLostError, RadioSettings, open_radio
from ..radios.base import Range
from ..record import UNKNOWN, Record, iso_time
from ..sensing.sensor import Sensor
from ..sensing.settings import DetectorSettings
from ..sensing.tuning import Tuning
from ..signal import LONGEST_PACKET_S
from ..standards import PACKAGES, standard
from ..standards.base import Stage
from .clips import Clips
from .defaults import DWELL_S, SETTLE_S
from .listening import Take, listen
from .log import Dwell, Start, SurveyLog
from .plan import Step, merge_ranges, plan_sweep

SHORTEST_DWELL_S = 0.01
MOST_SAMPLES = 1 << 27  # a dwell is held in memory
FOLLOW_UP_FACTOR = 4
FOLLOW_UP_SWEEPS = 8  # a step that a longer dwell did not help waits this long for another
REFUSAL_PAUSE_S = 0.1  # or a radio that refuses every step would fill the disk
RETRY_PAUSES_S = (0.0, 1.0, 2.0, 5.0, 10.0, 30.0)


@dataclass(frozen=True)
class SurveySettings:
    ranges_hz: Sequence[Range]
    dwell_s: float = DWELL_S
    settle_s: float = SETTLE_S
    duration_s: float | None = None  # of this run
    sweeps: int | None = None  # in the whole log

    def __post_init__(self) -> None:
        if not self.ranges_hz or not all(0 <= low_hz < high_hz <= 1e12 for low_hz, high_hz in self.ranges_hz):
            raise SettingError("a range must run from a lower frequency to a higher one, such as 700M:6G")
        require_range("the dwell in seconds", self.dwell_s, SHORTEST_DWELL_S, 600)
        if self.duration_s is not None:
            require_range("the duration in seconds", self.duration_s, SHORTEST_DWELL_S, math.inf)
        require_range("the settling time in seconds", self.settle_s, 0, 10)


class Survey:
    """Iterate over `dwells` to run it. A log that exists is resumed."""

    def __init__(
        self,
        settings: SurveySettings,
        log: PathLike,
        radio: RadioSettings | None = None,
        *,
        clips: Clips | None = None,
        analyser: Analyser | None = None,
        opener: Callable[[RadioSettings], Radio] = open_radio,
    ) -> None:
        self._settings, self._log_path, self._clips, self._opener = settings, log, clips, opener
        self._ranges = merge_ranges(settings.ranges_hz)
        self._wanted = replace(radio or RadioSettings(), frequency_hz=sum(self._ranges[0]) / 2)
        self._analyser = analyser
        self._radio: Radio | None = None
        self._position = 0  # the scanner remembers its proofs by position, so dwells must not share any
        self._follow_up_from: Counter[int] = Counter()  # the sweep, by step
        self._deadline = math.inf
        self.steps = 0  # in the present sweep

    def dwells(self) -> Iterator[Dwell]:
        """Yield each dwell once it is in the log."""
        self._deadline = time.monotonic() + (self._settings.duration_s or math.inf)
        try:
            start = self._prepare()
            with closing(self._scanner), SurveyLog(self._log_path) as log:
                for dwell in self._sweeps(*log.begin(start)):
                    log.append(dwell)
                    yield dwell
        finally:
            self._let_go()

    def _prepare(self) -> Start:
        radio = self._radio = self._opener(self._wanted)
        if radio.frequency_range is None:
            raise RadioError(
                f"{radio.name} cannot be tuned from here, so it cannot sweep. "
                "Run `rfsei live --json` on it, and give its records to `rfsei report`."
            )
        self._rate, self._tunable = radio.sample_rate, radio.frequency_range
        self._view_hz = radio.usable_fraction * self._rate
        self._wanted = replace(self._wanted, sample_rate=self._rate, gain_db=radio.gain_db)
        require_range("the dwell in seconds", self._settings.dwell_s, SHORTEST_DWELL_S, MOST_SAMPLES / self._rate)
        plan_sweep(self._ranges, self._view_hz, self._tunable, 0)
        self._scanner = Scanner(Sensor(DetectorSettings(self._rate)), self._analyser)
        return Start(
            time=_iso(time.time()),
            radio=radio.name,
            ranges_hz=self._ranges,
            sample_rate=self._rate,
            gain_db=radio.gain_db,
            antenna=self._wanted.antenna,
            ppm=self._wanted.ppm,
            dwell_s=self._settings.dwell_s,
        )

    def _sweeps(self, first_sweep: int, first_step: int) -> Iterator[Dwell]:
        for sweep in itertools.islice(itertools.count(), first_sweep, self._settings.sweeps):
            steps = plan_sweep(self._ranges, self._view_hz, self._tunable, sweep)
            self.steps = len(steps)
            for index in range(first_step if sweep == first_sweep else 0, len(steps)):
                if time.monotonic() >= self._deadline:
                    return
                yield from self._visit(sweep, index, steps[index])

    def _visit(self, sweep: int, index: int, step: Step) -> Iterator[Dwell]:
        planned = Dwell(
            time="",
            sweep=sweep,
            step=index,
            tuned_hz=step.tuned_hz,
            sample_rate=self._rate,
            view_hz=self._view_hz,
            range_hz=step.range_hz,
        )
        for pause_s in itertools.chain(RETRY_PAUSES_S, itertools.repeat(RETRY_PAUSES_S[-1])):
            yield (dwell := self._dwell(planned, self._settings.dwell_s))
            if self._radio:
                time.sleep(REFUSAL_PAUSE_S * (dwell.status == "dropped"))
                break
            time.sleep(max(min(pause_s, self._deadline - time.monotonic()), 0))
            if time.monotonic() >= self._deadline:
                return
        if sweep >= self._follow_up_from[index] and any(_is_nearly_proved(one, dwell) for one in dwell.records):
            longer_s = min(FOLLOW_UP_FACTOR * self._settings.dwell_s, MOST_SAMPLES / self._rate)
            yield (longer := self._dwell(replace(planned, follow_up=True), longer_s))
            if _cells(longer) <= _cells(dwell):
                self._follow_up_from[index] = sweep + FOLLOW_UP_SWEEPS

    def _dwell(self, planned: Dwell, duration_s: float) -> Dwell:
        count = round(duration_s * self._rate)
        try:
            self._radio = self._radio or self._reopen()
            take = listen(self._radio, planned.tuned_hz, self._settings.settle_s, count)
        except RadioError as error:
            # A radio that is there but refuses this one frequency must not hold up the rest.
            if isinstance(error, RadioLostError):
                self._let_go()
            return replace(planned, time=_iso(time.time()), reason=str(error))
        dwell = replace(planned, time=_iso(take.time), reason=None if len(take.samples) == count else "overflows")
        observed_s = len(take.samples) / self._rate
        if dwell.reason and observed_s < SHORTEST_DWELL_S:
            return dwell
        records = self._scan(take, planned.tuned_hz)
        dwell = replace(dwell, status="short" if dwell.reason else "ok", observed_s=observed_s, records=records)
        if self._clips:
            self._clips.keep(dwell, take.samples)
        return dwell

    def _scan(self, take: Take, tuned_hz: float) -> list[Record]:
        first, self._position = self._position, self._position + 2 * len(take.samples)
        self._scanner.start_segment(Tuning(first, tuned_hz, take.time))
        records = [*self._scanner.push(take.samples), *self._scanner.end_segment()]
        return [replace(one, sample_start=one.sample_start - first) for one in records if one.state == "closed"]

    def _reopen(self) -> Radio:
        radio = self._opener(self._wanted)
        if radio.sample_rate != self._rate:
            radio.close()
            raise RadioError(f"{radio.name} came back at another sample rate")
        return radio

    def _let_go(self) -> None:
        radio, self._radio = self._radio, None
        if radio:
            radio.close()


def _is_nearly_proved(record: Record, dwell: Dwell) -> bool:
    """Say whether a verifier found this steady signal's sync, or the CNN takes it for a cell."""
    is_whole = abs(record.offset_hz) + record.bandwidth_hz / 2 < dwell.view_hz / 2
    if record.label != UNKNOWN or record.duration_s < LONGEST_PACKET_S:
        return False
    looks_like_cell = record.guess in PACKAGES and standard(record.guess).periodic and (record.guess_score or 0) >= 0.5
    return record.stage not in (None, str(Stage.NO_SYNC)) or (looks_like_cell and is_whole)


def _cells(dwell: Dwell) -> set[tuple[str, object]]:
    return {(record.label, record.evidence["pci"]) for record in dwell.records if "pci" in record.evidence}


def _iso(seconds: float) -> str:
    return iso_time(datetime.fromtimestamp(seconds, UTC))
