"""Reading a radio on a thread of its own, so that nothing else can stall it."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Self

from ..errors import require_range
from ..frozen import altered
from ..radios import Chunk, Radio, RadioError, RadioLostError, RadioSettings, open_radio
from ..radios.base import WAIT_S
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
        self.wanted = self._tried = settings  # a new frequency or gain in `wanted` is taken up between reads
        self.settings = settings  # those that the radio has accepted
        self.radio = open_radio(settings)
        self.backlog = Backlog(warn=warn)
        self._warn = warn
        self._is_stopping = False
        self._given_up_at: float | None = None  # while the radio is away
        self._error: Exception | None = None
        self._thread: threading.Thread | None = None

    def stop(self) -> None:
        """It takes no lock, so a signal handler may call it."""
        self._is_stopping = True

    def start(self) -> Self:
        """After a `pause`, the counts and the duration go on from where they were."""
        if self._thread:
            self._is_stopping, self._error, self._given_up_at = False, None, None
            self.radio = self.radio if self.radio.can_wait else open_radio(self.settings)
            self.backlog.reopen()
        self._thread = threading.Thread(target=self._run, name="rfsei-radio", daemon=True)
        self._thread.start()
        return self

    __enter__ = start

    def __exit__(self, *exception: object) -> None:
        self.pause()
        self.radio.close()

    def pause(self) -> None:
        """Stop reading, and release a real radio. A recording keeps its place."""
        self.stop()
        if self._thread:
            self._thread.join()
        if not self.radio.can_wait:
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
        is_resuming = self.backlog.counts.received > 0
        while not self._is_stopping and self._left_s:
            if radio.can_wait and not self.backlog.has_room(WAIT_S):
                continue
            if (chunk := radio.read()) is None:
                return
            if len(chunk) or chunk.starts_segment:
                self._put(altered(chunk, lost=None) if is_resuming and chunk.starts_segment else chunk)
                is_resuming = False
            if self.wanted is not self._tried:
                self._adjust(radio, self.wanted)

    def _put(self, chunk: Chunk) -> None:
        if not len(chunk):
            self._warn(f"{self.radio.name} is silent. Still waiting for it.")
        elif self._given_up_at is not None:
            self._given_up_at = None
            self._warn(f"{self.radio.name} is back.")
        count = round(min(len(chunk), self._left_s * chunk.sample_rate))
        left = self._left_s * chunk.sample_rate - count
        self._left_s = left / chunk.sample_rate if left > 0.5 else 0.0
        tuning = altered(chunk.tuning, position=self.backlog.counts.received)  # a radio opened again counts from 0
        self.backlog.put(altered(chunk, samples=chunk.samples[:count], tuning=tuning))

    def _adjust(self, radio: Radio, wanted: RadioSettings) -> None:
        """Each setting is tried alone, so that one that is refused does not take the other with it."""
        before, self._tried = self._tried, wanted
        for name, change in {"frequency_hz": radio.tune, "gain_db": radio.set_gain}.items():
            if (value := getattr(wanted, name)) not in (None, getattr(before, name)):
                try:
                    change(value)
                except RadioLostError:
                    self._tried = before  # to try again when it is back
                    raise
                except RadioError as refusal:
                    self._warn(str(refusal))
                else:
                    self.settings = replace(self.settings, **{name: value})

    def _reconnect(self, loss: RadioLostError) -> None:
        """Only samples show that it is back: a radio may open every time, and never stream."""
        self.radio.close()
        if self._given_up_at is None:
            self._warn(f"{loss} Trying to open it again for {RECONNECT_S:g} s.")
            self._given_up_at = time.monotonic() + RECONNECT_S
        while time.monotonic() < self._given_up_at and not self._is_stopping:
            time.sleep(RETRY_S)
            with suppress(RadioError):
                self.radio = open_radio(self.settings)
                return
        raise loss
