"""The array's CPU time as ratios: bearings against pyArgus, and four channels against one.

usage: ./run python benchmarks/array/speed.py [RECORDING...]

Each recording has four channels, half a wavelength apart. With none, the scenes are simulated.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from pyargus.directionEstimation import DOA_Capon, corr_matrix_estimate, gen_ula_scanning_vectors

from gnuradio.rfsei.arrays import Samples
from gnuradio.rfsei.classify.hybrid import Analyser
from gnuradio.rfsei.recordings import Recording, open_array, open_recording
from gnuradio.rfsei.scan import Scan, scan_samples
from gnuradio.rfsei.sensing.array.antennas import Antennas
from gnuradio.rfsei.sensing.array.bearings import Manifold
from gnuradio.rfsei.sensing.array.geometry import Geometry, steering
from gnuradio.rfsei.simulate.array_scene import Site, array_scene
from gnuradio.rfsei.simulate.channel import noise

POSITIONS = np.array([0, 0.5, 1, 1.5])
LINE = Geometry.line(POSITIONS)
RATE = 25e6
SCENES = {
    "LTE, WiFi and BLE on one frequency, 40 ms": (("lte_dl", "wifi", "ble"), False, 0.04),
    "two cells on one frequency, 200 ms": (("lte_dl", "nr_dl"), False, 0.2),
    "five signals side by side, 40 ms": (("lte_dl", "nr_dl", "nbiot", "ble", "ofdm"), True, 0.04),
}


def cpu_s(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def compare_bearings(snapshots: int, trials: int = 20) -> None:
    """Both go from samples to azimuths on a half-degree grid, with their steering vectors made beforehand."""
    rng, manifold = np.random.default_rng(0), Manifold(np.array(LINE.points))
    angles, fine = np.arange(0, 180.1, 0.5), np.arange(0, 180.01, 0.05)  # from the line's axis
    coarse_waves, fine_waves = (gen_ula_scanning_vectors(POSITIONS, each) for each in (angles, fine))

    def ours() -> list[float]:
        return sorted(found.azimuth_deg for found in manifold.of_covariance(samples.T @ samples.conj(), 2))

    def theirs(angles: np.ndarray = angles, waves: np.ndarray = coarse_waves) -> list[float]:
        levels = np.abs(DOA_Capon(corr_matrix_estimate(samples, "fast"), waves))
        peaks = np.flatnonzero((levels[1:-1] > levels[:-2]) & (levels[1:-1] > levels[2:])) + 1
        return sorted(90 - angles[peaks[np.argsort(-levels[peaks])[:2]]])

    differences = []
    for _ in range(trials):
        waves = steering(np.array(LINE.points), [rng.uniform(-60, -10), rng.uniform(10, 60)]).astype(np.complex64)
        samples = noise(rng, 2 * snapshots, 100).reshape(-1, 2) @ waves + noise(rng, 4 * snapshots).reshape(-1, 4)
        differences.append(np.abs(np.subtract(ours(), theirs(fine, fine_waves))).max())
    ratio = cpu_s(theirs, 20) / cpu_s(ours, 20)
    print(f"{snapshots} snapshots: within {max(differences):.2f}° of pyArgus's Capon, and {ratio:.1f} times as fast")


def compare_lengths(analyser: Analyser) -> None:
    """One antenna misses packets under a cell and idles, so the fair baseline is one antenna for each source alone."""
    names, antennas = ("lte_dl", "wifi", "ble"), Antennas(4, LINE)
    mixed = array_scene(names, Site(LINE), RATE, 0.2, (20, 20), seed=1).samples
    alone = [array_scene([name], Site(LINE), RATE, 0.2, (20, 20), seed=1).samples[:, 0] for name in names]

    def scan_s(samples: Samples, repeats: int) -> float:
        tiled, array = np.concatenate([samples] * repeats), antennas if samples.ndim > 1 else None
        return cpu_s(lambda: scan_samples(tiled, RATE, None, analyser, array), 1)

    for repeats in (1, 2, 5):
        four, one = scan_s(mixed, repeats), scan_s(mixed[:, 0], repeats)
        apart = sum(scan_s(each, repeats) for each in alone)
        ratios = f"{four / one:.1f} times one channel, {four / apart:.1f} times the sources alone"
        print(f"packets under a cell for {0.2 * repeats:.1f} s: {four:.2f} s, {ratios}")


def compare_channels(name: str, path: Path | str, analyser: Analyser) -> None:
    def scan_s(recording: Recording) -> float:
        return cpu_s(lambda: list(Scan(recording, analyser).records()), 2)

    one, four = scan_s(open_recording(path, channel=0)), scan_s(open_array(path, geometry=LINE))
    print(f"{name}: one channel {one:.2f} s, four {four:.2f} s, {four / one:.1f} times")


if __name__ == "__main__":
    shared = Analyser()
    for recording_path in sys.argv[1:]:
        compare_channels(recording_path, recording_path, shared)
    if not sys.argv[1:]:
        compare_bearings(1024)
        compare_bearings(16384)
        for title, (names, apart, duration_s) in SCENES.items():
            with tempfile.TemporaryDirectory() as folder:
                scene = array_scene(names, Site(LINE, apart=apart), RATE, duration_s, (20, 20), seed=1)
                compare_channels(title, scene.write(Path(folder, "scene"), title), shared)
        compare_lengths(shared)
