"""A recording, or the demo's band, played at its own speed as if it were a radio."""

import itertools
import time
from collections.abc import Iterator

import numpy as np

from ..recordings import Recording, open_recording
from ..recordings.opening import count_channels
from ..simulate.demo import FREQUENCY_HZ, SAMPLE_RATE, demo_scene
from .base import CHUNK_S, WAIT_S, Chunk, Radio, RadioError, RadioSettings, too_few_channels
from .timeline import Timeline

DEMO = "demo"


class Replay(Radio):
    can_wait = True
    usable_fraction = 1.0

    def __init__(self, settings: RadioSettings) -> None:
        self.name, self.channels = settings.radio, settings.channels
        self._chunks = self._demo(settings) if settings.radio == DEMO else self._recording(settings)
        self._next = next(self._chunks, None)
        self._due = time.monotonic()

    def read(self) -> Chunk | None:
        time.sleep(min(max(self._due - time.monotonic(), 0), WAIT_S))
        chunk, self._next = self._next, next(self._chunks, None)
        if chunk:
            self._due = max(self._due, time.monotonic() - WAIT_S) + len(chunk) / self.sample_rate
        return chunk

    def close(self) -> None:
        self._next = None

    def _demo(self, settings: RadioSettings) -> Iterator[Chunk]:
        if settings.channels > 1 or settings.sample_rate not in (None, SAMPLE_RATE):
            raise RadioError(f"the demo is one channel at {SAMPLE_RATE:g} S/s. Leave out the rate and the channels.")
        self.name = "a simulated band"
        self.sample_rate, self.frequency_hz = SAMPLE_RATE, settings.frequency_hz or FREQUENCY_HZ
        timeline, scene = Timeline(SAMPLE_RATE, self.frequency_hz), demo_scene().astype(np.complex64)
        scene.flags.writeable = False
        return map(timeline.chunk, itertools.cycle(np.array_split(scene, round(len(scene) / SAMPLE_RATE / CHUNK_S))))

    def _recording(self, settings: RadioSettings) -> Iterator[Chunk]:
        if self.channels > (present := count_channels(settings.radio)):
            raise too_few_channels(self.name, present, self.channels)
        recordings = [
            open_recording(settings.radio, rate=settings.sample_rate, frequency=settings.frequency_hz, channel=channel)
            for channel in range(self.channels)
        ]
        self.sample_rate, self.frequency_hz = recordings[0].sample_rate, recordings[0].segments[0].frequency_hz
        return _played(recordings, 1 + settings.ppm * 1e-6)


def _played(recordings: list[Recording], oscillator: float) -> Iterator[Chunk]:
    rate = recordings[0].sample_rate
    timeline = Timeline(rate, is_live=False)
    for segment in recordings[0].segments:
        timeline.restart(segment.frequency_hz and segment.frequency_hz * oscillator)
        if segment.time:
            timeline.stamp(int(segment.time.replace(microsecond=0).timestamp()), segment.time.microsecond / 1e6)
        for parts in zip(*(one.chunks(segment, max(round(CHUNK_S * rate), 1)) for one in recordings), strict=True):
            yield timeline.chunk(np.stack(parts, 1) if len(parts) > 1 else parts[0])
