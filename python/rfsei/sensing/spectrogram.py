"""Power in time and frequency, one epoch at a time."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Samples
from ..dsp.levels import without_corrupt
from ..dsp.packed import FULL_SCALE, MaybePacked, is_packed
from ..native import kernels
from .settings import DetectorSettings

CELL = 16  # frames times bins, in the cells of every plane
HEIGHTS = (1, 4, 16)  # of each plane's cells, in frames
MEAN_SQUARE = 11 / 16  # of the binner's window


@dataclass(frozen=True, eq=False)
class Epoch:
    """Summed powers in cells of three shapes, time down the rows. White noise of power 1 reads CELL in each."""

    start: int  # in samples
    stop: int
    frames: int
    planes: list[Floats]  # 1 frame by 16 bins, 4 by 4, and 16 by 1


class Spectrogram:
    """Bins a stream that comes in chunks of any size."""

    def __init__(self, settings: DetectorSettings, start: int) -> None:
        self._settings = settings
        self._binner = kernels.Binner(settings.fft_size, settings.hop)
        rows, columns = settings.epoch_frames, settings.fft_size
        self._planes = [np.empty((rows // tall, columns * tall // CELL), np.float32) for tall in HEIGHTS]
        self._epoch_reach = settings.epoch_samples - settings.hop + settings.fft_size  # to the end of its last frame
        self._epoch_start = self.position = start
        self._frames = 0

    @property
    def dc(self) -> complex:
        return self._binner.dc

    @property
    def room(self) -> int:
        """How many more samples fill this epoch."""
        return self._epoch_start + self._epoch_reach - self.position

    def push(self, samples: MaybePacked, copy: Samples) -> None:
        """Take at most `room` samples, and write them to `copy` on the way."""
        if is_packed(samples):
            self._frames += self._binner.push_packed(samples, copy, self._planes, self._frames, FULL_SCALE)
        else:
            self._frames += self._binner.push(samples, copy, self._planes, self._frames)
        self.position += len(samples)

    def take(self, last: bool) -> Epoch:
        """Return the epoch so far, which stays valid until the next push."""
        frames, start = self._frames, self._epoch_start
        stop = self.position if last else start + frames * self._settings.hop
        self._frames, self._epoch_start = 0, stop
        planes = [plane[: -(-frames // tall)] for plane, tall in zip(self._planes, HEIGHTS, strict=True)]
        return Epoch(start, stop, frames, planes)

    def finish(self, newest: Samples) -> None:
        """Bin the stream's last `fft_size` samples, so that those after the last whole frame are looked at too."""
        padded = newest
        if missing := self._settings.fft_size - len(newest):  # too short for the window's own taper to reach it
            taper = np.hanning(len(newest) + 2)[1:-1].astype(np.float32)
            scale = np.float32((self._settings.fft_size * MEAN_SQUARE / np.sum(taper**2)) ** 0.5)
            padded = np.pad(without_corrupt(newest) * taper * scale, (missing // 2, missing - missing // 2))
        self._binner.finish(padded, self._planes, self._frames)
        self._frames += 1
