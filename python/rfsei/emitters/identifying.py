"""Naming the radio in a record: during a scan, or for a recording's annotated bursts."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ..arrays import Samples
from ..files import PathLike
from ..record import Record
from ..recordings import Recording
from ..signal import Signal
from .aligning import burst_in, trimmed
from .marks import annotated, detected, measured
from .model import MOST_SAMPLES, EmitterModel

Verdict = tuple[str, float] | None


class EmitterIdentifier:
    """A Scanner's `identify`. It leaves a signal alone if it lies outside the model's channel, or is too short."""

    def __init__(self, model: EmitterModel | PathLike, closed_set: bool = False, rule: str | None = None) -> None:
        self.model = model if isinstance(model, EmitterModel) else EmitterModel.load(model)
        self._closed_set, self._rule = closed_set, self.model.checked_rule(rule)
        self._open: dict[int, Verdict] = {}  # a steady signal's last record may come with no samples

    def __call__(self, record: Record, signal: Signal) -> Record:
        verdict = self._open.pop(record.signal_id, None) or self._judge_signal(record, signal)
        if record.state == "open":
            self._open[record.signal_id] = verdict
        return _named(record, verdict)

    def of_samples(self, record: Record, samples: Samples, from_start: bool) -> Record:
        """The samples are already in the model's channel."""
        return _named(record, self._judge(samples, from_start))

    def records(self, recording: Recording) -> Iterator[Record]:
        """Yield one record for each annotated burst, or for each detected one if there are no annotations."""
        channel, marks = self.model.channel, annotated(recording)
        most = math.ceil(MOST_SAMPLES * recording.sample_rate / channel.sample_rate)
        for number, mark in enumerate(marks or detected(recording)):
            record, tuned_hz = measured(recording, mark, number), mark.segment(recording).frequency_hz
            burst = channel.cut(mark.read(recording, most), recording.sample_rate, tuned_hz, mark.band_hz)
            if burst is not None:
                record = self.of_samples(
                    record, burst if marks else trimmed(burst, self.model.card.lead, channel), True
                )
            yield record

    def mismatches(self, recording: Recording) -> list[str]:
        if recording.sample_rate >= (rate := self.model.channel.sample_rate):
            return []
        return [
            f"{recording.path}: the model was trained at {rate:g} S/s, so this lower rate hides part of what it needs"
        ]

    def _judge(self, samples: Samples, from_start: bool) -> Verdict:
        return self.model.identify(samples, from_start=from_start, closed_set=self._closed_set, rule=self._rule)

    def _judge_signal(self, record: Record, signal: Signal) -> Verdict:
        burst = burst_in(signal, record, self.model.channel, self.model.card.lead, MOST_SAMPLES)
        return burst and self._judge(*burst)


def _named(record: Record, verdict: Verdict) -> Record:
    return replace(record, emitter=verdict[0], emitter_score=round(verdict[1], 4)) if verdict else record
