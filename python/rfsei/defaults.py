"""The choices and defaults that the library, the blocks and the command share. It imports nothing heavy."""

from enum import StrEnum

FFT_SIZE = 1024
FALSE_ALARM_RATE = 1e-3  # per second


class Mode(StrEnum):
    HYBRID = "hybrid"
    CNN = "cnn"
    EXPERT = "expert"


class Arch(StrEnum):
    """The standards CNN's features and network."""

    DEFAULT = "default"
    PAPER = "paper"


class Device(StrEnum):
    """Where a network is fitted."""

    CPU = "cpu"
    CUDA = "cuda"
