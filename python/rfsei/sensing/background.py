"""What the band looks like without its bursts, and without any signal at all. The work is in lib/background.cc."""

from typing import Protocol

from ..arrays import Floats
from ..native import kernels
from .settings import DetectorSettings
from .spectrogram import Epoch


class Background(Protocol):
    """Power per bin."""

    frames: int
    padding: tuple[int, int]  # frames of zeros before and after those
    floor: Floats  # noise alone
    quiet_level: float  # over the whole band between bursts, so with the steady carriers

    def level_and_noise(self, bins: tuple[int, int]) -> tuple[float, float]:
        """Return a band's mean above the floor, and the floor's."""

    def stands_out(self, bins: tuple[int, int]) -> bool:
        """Say whether a band is far above what lies on both sides of it, as no sidelobe or ripple is."""


def estimate_background(epoch: Epoch, last: Background | None, settings: DetectorSettings) -> Background:
    background: Background = kernels.Background(epoch.planes, settings.row_frames, last)
    return background
