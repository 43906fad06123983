"""What the default model measures: averages over a whole burst, and pictures of its opening.

All take [burst, sample] and ignore the level and the phase.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers, Samples, inner

VERSION = 2  # a model of version 1 takes no readings from the gauges
FEWEST_SAMPLES = 32
LAGS = np.array([*range(1, 25), 28, 32, 40, 48, 64])
HARMONIC_LAGS = np.array([1, 2, 3, 4, 6, 8])
ENVELOPE_LAGS = np.array([0, 1, 2, 3, 4, 6, 8, 12, 16, 32, 64])
FOURTH_DIFFERENCE = np.array([-56, 28, -8, 1], np.float32) / 35  # its power, from the correlations at lags 1 to 4
TINY = 1e-9

OPENING = 512  # samples
WINDOW, HOP = 16, 8
REPEAT_LAGS = (1, 4, 16, 64)
REPEAT_SPAN = 64


class Averages(NamedTuple):
    carrier: Floats  # a rough one, in radians per sample
    groups: list[Floats]  # taken about that carrier, so that they show only what else differs between radios
    kind: Floats  # the few that say what sort of signal it is, and how noisy; the last is 2 log(coherence)
    uncentred: Floats


def rough_carrier(bursts: Samples) -> Floats:
    return np.angle(inner(bursts[:, :-1], bursts[:, 1:]))


def averages(bursts: Samples) -> Averages:
    """The spectrum shows the carrier and the deviation; its harmonics show them whatever the payload."""
    bursts = unit_power(bursts)
    raw = _correlations(bursts, LAGS)
    carrier, coherence = np.angle(raw[:, 0]), np.abs(raw[:, :1])
    centred = raw * _turned(carrier, LAGS)
    shape = centred / (coherence + 1e-3)
    incoherence = np.log(1.001 - np.minimum(coherence, 1))
    spectrum = np.hstack((_parts(shape), np.abs(shape), coherence, incoherence))

    amplitude = np.abs(bursts)
    harmonics = _harmonics(bursts, amplitude, carrier, 3, HARMONIC_LAGS)
    halved = _halved(bursts, carrier)  # each halving of the rate takes out half of the noise
    quartered = _halved(halved, 2 * carrier)
    smooth = _harmonics(halved, np.abs(halved), 2 * carrier, 2, HARMONIC_LAGS)
    smoother = _harmonics(quartered, np.abs(quartered), 4 * carrier, 2, HARMONIC_LAGS[:4])
    envelope = _envelope(amplitude)

    floor = np.log(np.maximum(1 + centred[:, :4].real @ FOURTH_DIFFERENCE, 1e-6))[:, None]
    # The weights make each count about alike in telling kinds apart.
    outline = envelope[:, 1:3] * (0.5, 2), 3 * np.abs(centred[:, :12]), 3 * np.abs(harmonics[0])
    kind = (0.7 * floor, incoherence, *outline, 2 * np.log(coherence + 0.05))
    leaks = np.abs(np.stack((bursts.mean(1), inner(bursts.conj(), bursts) / bursts.shape[1]), 1))  # DC, image
    described = [np.hstack([*map(_parts, each), *map(np.abs, each)]) for each in (harmonics, smooth, smoother)]
    groups = [spectrum, *described, envelope]
    return Averages(carrier, groups, np.hstack(kind, dtype=np.float32), np.hstack((_parts(raw), leaks)))


def opening(bursts: Samples) -> list[Floats]:
    """Return how the spectrum, the frequency, the amplitude and the phase between repeats run from the start."""
    start = unit_power(bursts[:, :OPENING])
    start = np.pad(start, ((0, 0), (0, OPENING - start.shape[1])))
    slices = np.lib.stride_tricks.sliding_window_view(start, WINDOW, 1)[:, ::HOP]
    spectra = np.abs(np.fft.fft(slices * np.hanning(WINDOW + 2)[1:-1].astype(np.float32))).astype(np.float32)
    spectra /= np.linalg.norm(spectra, axis=2, keepdims=True) + TINY
    amplitude = np.abs(start[:, : OPENING // 2]).reshape(len(start), -1, 2).mean(2)
    repeats = np.hstack([_phase_steps(start, lag, REPEAT_SPAN) for lag in REPEAT_LAGS])
    return [spectra.reshape(len(start), -1), _phase_steps(start, 1, 4), amplitude, repeats]


def unit_power(bursts: Samples) -> Samples:
    bursts = np.asarray(bursts, np.complex64)
    return bursts * (1 / np.sqrt(inner(bursts, bursts).real / bursts.shape[1] + 1e-30))[:, None]


def _correlations(values: Samples | Floats, lags: Integers) -> Samples:
    count, earlier, later = values.shape[1], values.conj()[:, None], values[..., None]  # one conjugate serves every lag
    sums = [earlier[..., : max(count - lag, 0)] @ later[:, lag:] for lag in lags.tolist()]
    return np.concatenate(sums, 1)[..., 0] / np.maximum(count - lags, 1).astype(np.float32)


def _turned(carrier: Floats, lags: Integers) -> Samples:
    return np.exp(-1j * (carrier[:, None] * lags.astype(np.float32)))


def _parts(values: Samples) -> Floats:
    return np.hstack((values.real, values.imag))


def _harmonics(bursts: Samples, amplitude: Floats, carrier: Floats, count: int, lags: Integers) -> list[Samples]:
    """Return the correlations with the phase doubled once, twice and so on, and the amplitude kept."""
    phasors, found = bursts * (1 / (amplitude + TINY)), list[Samples]()
    for doublings in range(1, count + 1):
        bursts = bursts * phasors
        found.append(_correlations(bursts, lags) * _turned(carrier, lags << doublings))
        if doublings < count:
            phasors *= phasors
    return found


def _halved(bursts: Samples, carrier: Floats) -> Samples:
    count = bursts.shape[1] // 2 * 2
    return 0.5 * (bursts[:, 0:count:2] + bursts[:, 1:count:2] * np.exp(-1j * carrier)[:, None])


def _envelope(amplitude: Floats) -> Floats:
    """The way that the correlation falls over the first lags shows how steep the ramps are."""
    mean = amplitude.mean(1, keepdims=True)
    ripple = amplitude - mean
    sums, squares = _correlations(ripple, ENVELOPE_LAGS).real, ripple * ripple
    variance = sums[:, :1] + TINY
    skew, peakedness = (inner(squares, other)[:, None] / ripple.shape[1] for other in (ripple, squares))
    steps = np.log(np.maximum(sums[:, :1] - sums[:, 1:5], TINY))
    moments = np.arcsinh(skew / variance**1.5), np.log(peakedness / variance**2 + TINY)
    return np.hstack((mean, np.log(variance), sums[:, 1:] / variance, steps, *moments))


def _phase_steps(start: Samples, lag: int, span: int) -> Floats:
    products = np.pad(start[:, lag:] * start[:, :-lag].conj(), ((0, 0), (0, lag)))
    sums = products.reshape(len(start), -1, span).sum(2)
    return _parts(sums / (np.abs(sums) + TINY))
