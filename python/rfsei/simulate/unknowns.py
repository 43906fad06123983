"""Signals of no standard that we know, for the CNN to learn to reject."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Samples
from ..dsp.levels import unit_power
from ..dsp.resample import resample
from ..standards.base import Waveform
from ..standards.coding.qam import random_qam
from .channel import noise
from .reception import log_uniform

# Each kind makes at least that many samples, and says what share of their rate it occupies.
Kind = Callable[[np.random.Generator, int], tuple[Samples, float]]

OVERSAMPLING = 4
FEWEST_SAMPLES, MOST_SAMPLES = 1024, 200_000
# Other systems borrow the standards' timing, so that alone must not earn a label.
BORROWED_SHARE = 0.4  # of OFDM, SC-FDMA and FSK
# Subcarrier spacing, the prefix's share of it, and the fewest and most subcarriers.
BORROWED_NUMEROLOGIES = ((15e3, 9 / 128, (12, 1400)), (30e3, 9 / 128, (24, 1400)), (312.5e3, 1 / 4, (40, 120)))
BORROWED_SYMBOL_RATES = (1e6, 1e6, 2e6)


def draw_unknown(rng: np.random.Generator, duration_s: float, kind: str | None = None) -> Waveform:
    """A narrow signal may last longer than asked, to hold enough symbols, and a wide one less."""
    make, _, widths_hz = KINDS[kind or draw_kind(rng)]
    if make in (ofdm, sc_fdma) and rng.random() < BORROWED_SHARE:
        return _borrowed(rng, duration_s, spread=make is sc_fdma)
    if make is fsk and rng.random() < BORROWED_SHARE:
        return _borrowed_fsk(rng, duration_s)
    bandwidth_hz = log_uniform(rng, *widths_hz)
    count = int(np.clip(OVERSAMPLING * bandwidth_hz * duration_s, FEWEST_SAMPLES, MOST_SAMPLES))
    samples, fill = make(rng, count)
    rate = bandwidth_hz / fill
    return Waveform(
        unit_power(samples[: max(min(round(duration_s * rate), count), FEWEST_SAMPLES)]), rate, bandwidth_hz, {}
    )


def draw_kind(rng: np.random.Generator) -> str:
    shares = np.array([share for _, share, _ in KINDS.values()])
    return list(KINDS)[rng.choice(len(KINDS), p=shares / shares.sum())]


def am(rng: np.random.Generator, count: int) -> tuple[Samples, float]:
    return (1 + rng.uniform(0.05, 0.5) * _programme(rng, count, 4)).astype(np.complex64), 1 / 4


def fm(rng: np.random.Generator, count: int) -> tuple[Samples, float]:
    slowness = int(rng.choice((8, 16, 32, 64)))
    deviation = rng.uniform(0.01, 0.06)
    return _swept(deviation * _programme(rng, count, slowness)), 4 * deviation + 1 / slowness


def single_carrier(rng: np.random.Generator, count: int) -> tuple[Samples, float]:
    """PSK or QAM on root-raised-cosine or square pulses, now and then spread by a short code or offset."""
    symbols = _symbols(rng, (count // OVERSAMPLING + 1,))
    if rng.random() < 0.2:
        code = rng.choice((-1, 1), int(rng.choice((7, 8, 15, 16, 31, 63))))
        symbols = np.outer(symbols[: len(symbols) // len(code) + 1], code).ravel()
    if rng.random() < 0.2:
        return symbols.repeat(OVERSAMPLING), 1.5 / OVERSAMPLING
    roll_off = rng.uniform(0.1, 0.6)
    spectrum = np.tile(np.fft.fft(symbols, 1 << (len(symbols) - 1).bit_length()), OVERSAMPLING)
    fall = np.clip((np.abs(np.fft.fftfreq(len(spectrum), 1 / OVERSAMPLING)) - 0.5) / roll_off + 0.5, 0, 1)
    samples = np.fft.ifft(spectrum * np.cos(np.pi / 2 * fall.astype(np.float32)))
    if rng.random() < 0.15:
        samples.imag = np.roll(samples.imag, OVERSAMPLING // 2)
    return samples, (1 + roll_off / 2) / OVERSAMPLING


def fsk(rng: np.random.Generator, count: int) -> tuple[Samples, float]:
    """Two or four tones, sharp or smoothed, after a preamble that alternates."""
    tones, index = int(rng.choice((2, 2, 2, 4))), 0.5 if rng.random() < 0.3 else log_uniform(rng, 0.25, 8)
    length = OVERSAMPLING * int(np.ceil(index * (tones - 1)))
    levels = rng.integers(tones, size=count // length + 1)
    preamble = levels[: int(rng.integers(48))]
    preamble[:] = np.arange(len(preamble)) % 2 * (tones - 1)
    pulse = np.hanning(3 + int(rng.uniform(0, 2.5) * length) * (rng.random() < 0.6))
    frequencies = np.convolve((levels - (tones - 1) / 2).repeat(length), pulse / pulse.sum(), "same")
    return _swept(frequencies * index / length), (index * (tones - 1) + 0.6) / length


def pulses(rng: np.random.Generator, count: int) -> tuple[Samples, float]:
    """On-off keying: plain, Manchester-coded, or the sparse and regular pulses of a radar."""
    bits = rng.integers(2, size=count // 8 + 1)
    radar = np.arange(len(bits)) % int(rng.integers(4, 60)) == 0
    chips = (bits, np.column_stack((bits, 1 - bits)).ravel(), radar)[rng.integers(3)]
    return chips[: len(bits)].repeat(8).astype(np.complex64), 1 / 4


def chirps(rng: np.random.Generator, count: int) -> tuple[Samples, float]:
    """Sweeps that all start alike, or each at a frequency that carries data."""
    length = 2 << int(rng.integers(5, 12))
    starts = rng.random((count // length + 1, 1)) * (rng.random() < 0.7)
    return _swept(((starts + np.arange(length) / length).ravel() % 1 - 0.5) * rng.choice((-0.5, 0.5))), 1 / 2


def ofdm(rng: np.random.Generator, count: int, spread: bool = False) -> tuple[Samples, float]:
    size = 1 << int(rng.integers(6, 12))
    used, prefix = int(size * rng.uniform(0.5, 0.85)), int(size * rng.choice((1 / 4, 1 / 8, 1 / 14, 1 / 16, 1 / 32)))
    return _multicarrier(rng, count, size, used, prefix, spread), used / size


def sc_fdma(rng: np.random.Generator, count: int) -> tuple[Samples, float]:
    return ofdm(rng, count, spread=True)


def noise_band(rng: np.random.Generator, count: int) -> tuple[Samples, float]:
    return resample(noise(rng, count // 2 + 1), 1.0, 2.0), 0.47


def tones(rng: np.random.Generator, count: int) -> tuple[Samples, float]:
    frequencies = rng.uniform(-1 / 8, 1 / 8, int(rng.integers(1, 6)))
    return np.sum([rng.uniform(0.2, 1) * _swept(np.full(count, frequency)) for frequency in frequencies], 0), 1 / 4


def _borrowed(rng: np.random.Generator, duration_s: float, spread: bool) -> Waveform:
    """OFDM or SC-FDMA with a standard's spacing and prefix, but none of its frames or sequences."""
    spacing_hz, prefix_share, widths = BORROWED_NUMEROLOGIES[rng.choice(3, p=(0.45, 0.35, 0.2))]
    used = round(log_uniform(rng, *widths))
    size = max(1 << int(used / 0.85).bit_length(), 128)
    count = max(round(min(duration_s * size * spacing_hz, 3 * MOST_SAMPLES)), FEWEST_SAMPLES)
    samples = _multicarrier(rng, count, size, used, round(prefix_share * size), spread)
    return Waveform(unit_power(samples[:count]), size * spacing_hz, used * spacing_hz, {})


def _borrowed_fsk(rng: np.random.Generator, duration_s: float) -> Waveform:
    """Smoothed FSK at BLE's rates, as classic Bluetooth and many private links send, with any preamble but BLE's."""
    symbol_rate, index = rng.choice(BORROWED_SYMBOL_RATES), rng.choice((0.5, rng.uniform(0.28, 0.8)))
    bits = rng.integers(2, size=int(np.clip(duration_s * symbol_rate, 100, MOST_SAMPLES // OVERSAMPLING)))
    preamble = bits[: rng.choice((0, 0, 4, 32, 64))]
    preamble[:] = np.arange(len(preamble)) % 2
    pulse = np.hanning(int(rng.integers(5, 11)))
    frequencies = np.convolve((bits - 0.5).repeat(OVERSAMPLING), pulse / pulse.sum(), "same")
    samples = _swept(frequencies * index / OVERSAMPLING)
    return Waveform(samples, OVERSAMPLING * symbol_rate, (index + 0.6) * symbol_rate, {})


def _multicarrier(rng: np.random.Generator, count: int, size: int, used: int, prefix: int, spread: bool) -> Samples:
    """With or without pilots, idle blocks and a repeating first symbol."""
    grid = _symbols(rng, (count // size + 2, used))
    if spread:
        grid = np.fft.fft(grid, norm="ortho")
    elif rng.random() < 0.3:
        blocks = rng.random((len(grid) // 8 + 1, used // 16 + 1)) < rng.uniform(0.2, 1)
        blocks[0, 0] = True
        grid *= blocks.repeat(8, 0).repeat(16, 1)[: len(grid), :used]
    if not spread and rng.random() < 0.5:
        pilots = grid[:: int(rng.integers(1, 5)), :: int(rng.integers(3, 15))]
        pilots[:] = rng.uniform(1, 1.5) * rng.choice((-1, 1), pilots.shape[1])
    if rng.random() < 0.3:
        grid[0] *= np.sqrt(2) * (np.arange(used) % 2)
    symbols = np.fft.ifft(np.roll(np.pad(grid, ((0, 0), (0, size - used))), -(used // 2), 1))
    return np.hstack((symbols[:, -prefix:], symbols)).ravel()


def _symbols(rng: np.random.Generator, shape: tuple[int, ...]) -> Samples:
    if rng.random() < 0.3:
        order = int(rng.choice((2, 8)))
        return np.exp(2j * np.pi * np.arange(order) / order).astype(np.complex64)[rng.integers(order, size=shape)]
    return random_qam(rng, int(rng.choice((4, 4, 16, 64, 256))), shape)


def _programme(rng: np.random.Generator, count: int, slowness: int) -> Floats:
    """Return a real message of unit power that many times slower than the samples: a tone, or band-limited noise."""
    if rng.random() < 0.25:
        return np.sqrt(2) * np.cos(np.arange(count) * np.pi / slowness * rng.uniform(0.2, 1))
    return resample(noise(rng, count // slowness + 1, 2.0), 1.0, slowness).real


def _swept(frequencies: Floats) -> Samples:
    """Return a carrier whose frequency, in turns per sample, follows these."""
    turns = np.cumsum(frequencies, dtype=float)
    phase = (2 * np.pi * (turns - np.rint(turns))).astype(np.float32)
    return np.cos(phase) + 1j * np.sin(phase)


# How each is made, its share of the draws, and the range of its width in hertz.
KINDS: dict[str, tuple[Kind, float, tuple[float, float]]] = {
    "am": (am, 1, (3e3, 8e6)),
    "fm": (fm, 1.5, (5e3, 20e6)),
    "single_carrier": (single_carrier, 3, (10e3, 40e6)),
    "fsk": (fsk, 3, (5e3, 6e6)),
    "pulses": (pulses, 1, (3e3, 10e6)),
    "chirps": (chirps, 1, (30e3, 30e6)),
    "ofdm": (ofdm, 4, (100e3, 50e6)),
    "sc_fdma": (sc_fdma, 2, (100e3, 50e6)),
    "noise": (noise_band, 1, (10e3, 50e6)),
    "tones": (tones, 0.5, (3e3, 5e6)),
}
