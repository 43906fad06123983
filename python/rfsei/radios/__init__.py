"""Receivers as sources of samples: USRPs, SoapySDR's radios, ZeroMQ streams and replayed recordings."""

from .base import Chunk, Radio, RadioError, RadioLostError, RadioSettings
from .opening import open_radio, recorded_rate

__all__ = ["Chunk", "Radio", "RadioError", "RadioLostError", "RadioSettings", "open_radio", "recorded_rate"]
