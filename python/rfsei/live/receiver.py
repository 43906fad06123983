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
        self.wanted = self._tried = settings  # a new frequency or gain in `wanted` is taken up between reads
        self.settings = settings  # those that the radio has accepted
        self.radio = open_radio(settings)
        self.backlog = Backlog(warn=warn)
        self._warn = warn
        self._is_stopping = False
        self._given_up_at: float | None = None  # while the radio is away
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
            if len(chunk) and self._given_up_at is not None:
                self._given_up_at = None
                self._warn(f"{radio.name} is back.")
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
            if self.wanted is not self._tried:
                self._adjust(radio, self.wanted)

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
