"""Radios that need no hardware, and a way to read them."""

from collections import deque

import numpy as np

from gnuradio.rfsei.radios import Radio
from gnuradio.rfsei.radios.timeline import Timeline


class Scripted(Radio):
    """Each step is samples to deliver, stream tags for the next ones, an error to raise, or a function to call."""

    name = "a scripted radio"

    def __init__(self, steps, rate, frequency_hz=2401e6, channels=1):
        self.sample_rate, self.frequency_hz, self.channels = rate, frequency_hz, channels
        self.timeline, self.steps, self.is_closed = Timeline(rate, frequency_hz), deque(steps), False

    def read(self):
        while self.steps:
            match step := self.steps.popleft():
                case np.ndarray():
                    return self.timeline.chunk(step.astype(np.complex64))
                case dict():
                    self.timeline.read_tags(step)
                case Exception():
                    raise step
                case _:
                    step()
        return None

    def close(self):
        self.is_closed = True


def plug_in(monkeypatch, *radios):
    """Make the live commands and the radio source open these in turn. An error among them is raised instead."""
    waiting = deque(radios)

    def open_radio(settings):
        radio = waiting.popleft() if len(waiting) > 1 else waiting[0]
        if isinstance(radio, Exception):
            raise radio
        return radio

    monkeypatch.setattr("gnuradio.rfsei.live.receiver.open_radio", open_radio)


def read_samples(radio, count):
    """Return the chunks that hold at least the next `count` samples."""
    chunks = []
    for _ in range(600):
        chunks += filter(None, [radio.read()])
        if sum(map(len, chunks)) >= count:
            return chunks
    raise TimeoutError(f"only {sum(map(len, chunks))} of {count} samples came")
