"""What `rfsei live` and `rfsei capture` share: opening the radio, and ending cleanly on a signal."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from ..live.receiver import Receiver
from ..radios import RadioSettings
from .messages import say, warn

ENDINGS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def receiving(settings: RadioSettings, duration_s: float | None) -> Iterator[Receiver]:
    """Ctrl-C or SIGTERM ends the stream, so that all that was received is dealt with. A second one is not caught."""
    handlers = {number: signal.getsignal(number) for number in ENDINGS}

    def restore() -> None:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def end(*details: object) -> None:
        receiver.stop()
        restore()

    with Receiver(settings, warn, duration_s) as receiver:
        try:
            for number in ENDINGS:
                signal.signal(number, end)
            say(f"Receiving {receiver.radio.description}. Ctrl-C ends it.")
            yield receiver
        finally:
            restore()
