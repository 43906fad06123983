"""Figure 7 of the open-set paper: accuracy against SNR for one, two and three emitters on one frequency.

usage: ./run python benchmarks/array/accuracy.py [--scenes N] [--plot FILE] [--results FILE]

Each emitter is a simulated downlink, WiFi or BLE, from a random azimuth within 80 degrees. It is right if a record has
its label and a proof. The told receiver gets the true directions and powers, forms one MMSE beam for each emitter, and
scans each beam as a single antenna. All the receivers of one point meet the same emitters.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from gnuradio.rfsei.classify.hybrid import Analyser
from gnuradio.rfsei.scan import scan_samples
from gnuradio.rfsei.sensing.array.antennas import Antennas
from gnuradio.rfsei.sensing.array.geometry import Geometry, steering
from gnuradio.rfsei.simulate.placing import NOISE_POWER, Placed, draw_where, render

RATE, DURATION_S = 20e6, 0.021
WIDEST_HZ = 17e6
LABELS = ("lte_dl", "nr_dl", "nbiot", "wifi", "ble")
UNIFORM, SPARSE = Geometry.line([0, 0.5, 1, 1.5]), Geometry.line([0, 0.5, 2, 3])
PHASE_ERROR_DEG = 5.0  # root mean square
SNRS_DB = {1: range(-18, 13, 3), 2: range(-10, 21, 10), 3: range(-10, 21, 10)}
RECEIVERS = {
    1: ("blind", "told", "one antenna"),
    2: ("blind", "told"),
    3: ("blind", "told", "sparse", "5° errors", "told, 5° errors"),
}
ANALYSER = Analyser("expert", labels=LABELS)


def emitters(rng: np.random.Generator, first: int, count: int, snr_db: float) -> list[Placed]:
    others = rng.permutation([label for label in LABELS if label != LABELS[first]])
    placed = []
    for label in [LABELS[first], *others][:count]:
        is_packet = label in ("wifi", "ble")
        waveform = draw_where(rng, str(label), 1e-3 if is_packet else DURATION_S, WIDEST_HZ)
        start_s = rng.uniform(0.004, 0.006) * is_packet
        placed.append(Placed(str(label), waveform, 3e5, start_s, snr_db, rng.uniform(-80, 80)))
    return placed


def proved(samples: np.ndarray, geometry: Geometry | None = None) -> set[str]:
    antennas = Antennas(4, geometry) if geometry else None
    return {record.label for record in scan_samples(samples, RATE, None, ANALYSER, antennas) if record.proof}


def told(samples: np.ndarray, placed: list[Placed]) -> set[str]:
    waves = steering(np.array(UNIFORM.points), [signal.azimuth_deg for signal in placed]).T
    covariance = np.eye(4) + 10 ** (placed[0].snr_db / 10) * waves @ waves.conj().T
    weights = np.linalg.solve(covariance, waves).conj().astype(np.complex64)
    return {
        signal.label for signal, each in zip(placed, weights.T, strict=True) if signal.label in proved(samples @ each)
    }


def receive(receiver: str, placed: list[Placed], seed: list[int]) -> set[str]:
    rng, geometry = np.random.default_rng(seed), SPARSE if receiver == "sparse" else UNIFORM
    if receiver == "one antenna":
        return proved(render(rng, placed, RATE, DURATION_S))
    samples = render(rng, placed, RATE, DURATION_S, np.array(geometry.points)) / np.float32(NOISE_POWER**0.5)
    if "errors" in receiver:
        samples *= np.exp(1j * np.radians(rng.normal(0, PHASE_ERROR_DEG, 4))).astype(np.complex64)
    return told(samples, placed) if "told" in receiver else proved(samples, geometry)


def measure(scenes: int, path: Path) -> dict[str, int]:
    """Return how many emitters were right in each trial. An interrupted run goes on from the results file."""
    results = json.loads(path.read_text()) if path.exists() else {}
    for scene in range(scenes):
        for count, receivers in RECEIVERS.items():
            for snr_db in SNRS_DB[count]:
                due = [each for each in receivers if f"{count}/{each}/{snr_db}/{scene}" not in results]
                placed = emitters(np.random.default_rng([count, scene]), scene % 5, count, snr_db) if due else []
                for receiver in due:
                    right = receive(receiver, placed, [count, scene, 1]) & {signal.label for signal in placed}
                    results[f"{count}/{receiver}/{snr_db}/{scene}"] = len(right)
        path.write_text(json.dumps(results))
    return results


def report(results: dict[str, int], scenes: int, picture: Path | None) -> None:
    figure = Figure((12, 3.8), dpi=100, layout="constrained")
    for axes, (count, receivers) in zip(figure.subplots(1, 3, sharey=True), RECEIVERS.items(), strict=True):
        snrs_db, curves = list(SNRS_DB[count]), {}
        print(f"\n{count} emitter(s), % right at SNR", *(f"{snr_db:4}" for snr_db in snrs_db))
        for receiver in receivers:
            trials = [[results[f"{count}/{receiver}/{snr_db}/{n}"] for n in range(scenes)] for snr_db in snrs_db]
            curves[receiver] = 100 * np.mean(trials, 1) / count
            print(f"{receiver:>28}", *(f"{value:4.0f}" for value in curves[receiver]))
            axes.plot(snrs_db, curves[receiver], "--" if "told" in receiver else "o-", label=receiver, markersize=4)
        if count > 1:
            axes.plot(20, {2: 93, 3: 68}[count], "k*", label="the paper's CNN")
        axes.set(
            title=f"{count} simulated emitter{'s' * (count > 1)}", xlabel="SNR at one antenna (dB)", ylim=(-3, 103)
        )
        axes.grid(alpha=0.3)
        axes.legend(fontsize=8)
    figure.axes[0].set_ylabel("Proved (%)")
    if picture:
        figure.savefig(picture)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scenes", type=int, default=50, help="for each point; a multiple of 5")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--results", type=Path, default=Path("build/array-accuracy.json"))
    options = parser.parse_args()
    report(measure(options.scenes, options.results), options.scenes, options.plot)
