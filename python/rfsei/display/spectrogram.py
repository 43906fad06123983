"""The levels of a whole recording, in a time that does not grow with it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats
from ..dsp.fourier import fft
from ..recordings import Recording

COLUMNS = 1200
MOST_FRAMES = 16  # in a column
LONGEST_LOOK = 32  # in frames. A longer column shows only its middle, since each read has a cost.
COLUMNS_PER_READ = 32  # where no samples lie between them


def spectrogram(recording: Recording) -> Floats:
    """Return dBFS for each column and bin. The columns divide the recording evenly; its channels are averaged."""
    count = recording.sample_count
    size = int(np.clip(1 << (count.bit_length() // 2), 32, 1024))
    columns = int(np.clip(2 * count // size, 1, COLUMNS))
    width = count / columns
    frames = int(np.clip(np.ceil(2 * width / size), 1, MOST_FRAMES))
    look = min(width, LONGEST_LOOK * size)
    middles = (np.arange(columns)[:, None] + 0.5) * width + ((np.arange(frames) + 0.5) / frames - 0.5) * look
    starts = np.clip(middles - size / 2, 0, max(count - size, 0)).astype(int)
    step = COLUMNS_PER_READ if look == width else 1
    powers = [_powers(recording, starts[first : first + step], size) for first in range(0, columns, step)]
    return 10 * np.log10(np.fft.fftshift(np.concatenate(powers), 1) + 1e-37)


def _powers(recording: Recording, starts: np.ndarray, size: int) -> Floats:
    first = starts[0, 0]
    samples = recording.read(first, starts[-1, -1] + size - first).reshape(-1, recording.channels)
    if len(samples) < size:
        samples = np.pad(samples, ((0, size - len(samples)), (0, 0)))
    window = np.hanning(size)
    frames = sliding_window_view(samples, size, 0)[starts - first] * (window / window.sum()).astype(np.float32)
    with np.errstate(over="ignore"):  # a damaged sample
        return np.nan_to_num(np.mean(np.abs(fft(frames)) ** 2, (1, 2)))
