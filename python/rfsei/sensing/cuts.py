"""A signal whose samples are still to be isolated, which any thread may do."""

import threading
from collections.abc import Callable

from ..signal import Signal


class Cut:
    """Call it for the signal. The first call does the work, and then lets go of the stream's history."""

    def __init__(self, signal_id: int, isolate: Callable[[], Signal], is_routine: bool = False) -> None:
        self.signal_id = signal_id
        self.is_routine = is_routine  # its receipt is not needed until the sensor lists it as `awaited`
        self._signal: Signal | Callable[[], Signal] = isolate
        self._lock = threading.Lock()

    def __call__(self) -> Signal:
        with self._lock:
            if callable(self._signal):
                self._signal = self._signal()
            return self._signal
