"""How much weaker one emitter can be at four antennas than at one, and still be proved.

usage: ./run python benchmarks/array/gain.py [--scenes N] [--seed N]

In each scene, bisection finds the lowest SNR that gives a proof: for the array's scan, and for a one-antenna scan of
the beam that is told the direction. That beam is exactly one antenna with 6.02 dB more SNR, and holds the same noise as
the array's, so far fewer scenes are needed than against one of the antennas.
"""

import argparse
from collections.abc import Callable

import numpy as np
from accuracy import DURATION_S, LABELS, RATE, UNIFORM, emitters, proved

from gnuradio.rfsei.sensing.array.geometry import steering
from gnuradio.rfsei.simulate.placing import NOISE_POWER, render

POINTS = np.array(UNIFORM.points)
TOLD_GAIN_DB = 10 * np.log10(len(POINTS))
SNRS_DB, HALVINGS = (-24.0, 8.0), 6


def threshold_db(is_proved: Callable[[float], bool]) -> float:
    low, high = SNRS_DB
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if is_proved(middle) else (middle, high)
    return (low + high) / 2


def thresholds_db(seed: int, scene: int) -> tuple[float, float]:
    """Return the array's threshold and the told beam's."""
    (emitter,) = emitters(np.random.default_rng([seed, scene]), scene % len(LABELS), 1, 0.0)
    noise, both = (
        render(np.random.default_rng([seed, scene, 1]), placed, RATE, DURATION_S, POINTS) / np.float32(NOISE_POWER**0.5)
        for placed in ([], [emitter])
    )
    signal, weights = both - noise, steering(POINTS, [emitter.azimuth_deg])[0].conj().astype(np.complex64)

    def at(snr_db: float) -> np.ndarray:
        return noise + np.float32(10 ** (snr_db / 20)) * signal

    return (
        threshold_db(lambda snr_db: emitter.label in proved(at(snr_db), UNIFORM)),
        threshold_db(lambda snr_db: emitter.label in proved(at(snr_db) @ weights)),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scenes", type=int, default=100, help="a multiple of 5, from 10")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    gains_db = np.zeros(options.scenes)
    for scene in range(options.scenes):
        blind_db, told_db = thresholds_db(options.seed, scene)
        gains_db[scene] = TOLD_GAIN_DB - (blind_db - told_db)
        print(f"{scene:4} {LABELS[scene % len(LABELS)]:7} array {blind_db:6.2f} dB, told {told_db:6.2f} dB", flush=True)
    by_label = {label: gains_db[index :: len(LABELS)] for index, label in enumerate(LABELS)}
    for name, gains in (by_label | {"all": gains_db}).items():
        print(f"{name:7} gains {gains.mean():.2f} dB, standard error {gains.std(ddof=1) / len(gains) ** 0.5:.2f}")
