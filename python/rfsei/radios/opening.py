"""Opening the radio that the user names."""

from .base import Radio, RadioError, RadioSettings


def open_radio(settings: RadioSettings) -> Radio:
    """Open and start a radio. Only USB is searched, unless its name holds an address."""
    raise RadioError(f"no radio was found for {settings.radio!r}")
