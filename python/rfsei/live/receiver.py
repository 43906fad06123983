"""Reading a radio on a thread of its own, so that nothing else can stall it."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Self

from ..errors import require_range
from ..radios import Chunk, Radio, RadioError, RadioLostError, RadioSettings, open_radio
from .backlog import Backlog

RECONNECT_S = 30.0  # how long a radio may be away, as after a reset of its USB port
RETRY_S = 1.0


class Receiver:
    """Opens the radio at once, and reads it inside `with`. Iterate over it as over a `Backlog`.

    It ends after `duration_s` of samples, with the stream, or at `stop`. The radio's error follows its last chunk.
    """

    def __init__(self, settings: RadioSettings, warn: Callable[[str], None], duration_s: float | None = None) -> None:
        self._left_s = math.inf if duration_s is None else duration_s
        require_range("duration", self._left_s, 1e-6, math.inf)
        self.wanted = self._settings = settings  # a new frequency or gain in `wanted` is taken up between reads
        self.radio = open_radio(settings)
        self.backlog = Backlog()
        self._warn = warn
        self._is_stopping = False
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="rfsei-radio", daemon=True)

    def stop(self) -> None:
        """It takes no lock, so a signal handler may call it."""
        self._is_stopping = True

    def start(self) -> Self:
        self._thread.start()
        return self

    __enter__ = start

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.stop()
        self.backlog.close()
        if self._thread.is_alive():
            self._thread.join()
        self.radio.close()

    def __iter__(self) -> Iterator[Chunk | None]:
        yield from self.backlog
        self.raise_error()

    def raise_error(self) -> None:
        """Raise what ended the stream, if anything did."""
        if self._error:
            raise self._error

    def _run(self) -> None:
        try:
            while not self._is_stopping:
                try:
                    return self._read(self.radio)
                except RadioLostError as loss:
                    self._reconnect(loss)
        except Exception as error:
            self._error = error
        finally:
            self.backlog.close()

    def _read(self, radio: Radio) -> None:
        counts = self.backlog.counts
        is_resuming = counts.received > 0
        while not self._is_stopping and (chunk := radio.read()) is not None:
            if len(chunk) or chunk.starts_segment:
                count = round(min(len(chunk), self._left_s * chunk.sample_rate))
                tuning = replace(chunk.tuning, position=counts.received)  # a radio opened again counts from 0
                lost, is_resuming = None if is_resuming else chunk.lost, False
                self.backlog.put(
                    replace(chunk, samples=chunk.samples[:count], tuning=tuning, lost=lost), wait=radio.can_wait
                )
                self._left_s -= count / chunk.sample_rate
                if self._left_s * chunk.sample_rate <= 0.5:
                    return
                if not count:
                    self._warn(f"{radio.name} is silent. Still waiting for it.")
            if self.wanted is not self._settings:
                self._adjust(radio, self.wanted)

    def _adjust(self, radio: Radio, wanted: RadioSettings) -> None:
        before, self._settings = self._settings, wanted
        try:
            if wanted.frequency_hz is not None and wanted.frequency_hz != before.frequency_hz:
                radio.tune(wanted.frequency_hz)
            if wanted.gain_db is not None and wanted.gain_db != before.gain_db:
                radio.set_gain(wanted.gain_db)
        except RadioLostError:
            raise
        except RadioError as refusal:
            self._warn(str(refusal))
            self.wanted = self._settings = before

    def _reconnect(self, loss: RadioLostError) -> None:
        self._warn(f"{loss} Trying to open it again for {RECONNECT_S:g} s.")
        self.radio.close()
        deadline = time.monotonic() + RECONNECT_S
        while time.monotonic() < deadline and not self._is_stopping:
            time.sleep(RETRY_S)
            with suppress(RadioError):
                self.radio = open_radio(self._settings)
                return self._warn(f"{self.radio.name} is back.")
        raise loss
