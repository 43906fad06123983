"""A batch of nearly identical radios, recorded as labelled SigMF."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sigmf import keys

from ..arrays import Samples
from ..errors import require_choice, require_range
from ..files import PathLike, atomic_path, make_folder
from ..recordings.metadata import Fields, dump_json
from ..recordings.writing import check_pair_writable, pair_paths
from .fleet_hardware import FREQUENCY_HZ, MODULATIONS, SAMPLE_RATE, Radio, Receiver
from .truth import simulated_document

FRAME_LENGTH = 128
FULL_SCALE = 1 << 15
MOST_BURSTS = 1_000_000  # whose annotations a recording's metadata can hold


@dataclass(frozen=True, kw_only=True)
class Fleet:
    radios: int = 64
    receivers: int = 4
    bursts: int = 20  # of each radio, at each receiver
    takes: int = 10  # recordings of each receiver, so that whole ones can be held out 80/10/10
    frames: int = 244  # in a burst
    gap: int = 2048  # samples of noise before each burst
    modulations: tuple[str, ...] = MODULATIONS
    seed: int = 0  # of the hardware
    day: int = 0  # the same hardware sends other bursts on another day

    def __post_init__(self) -> None:
        for name, most in (("radios", 10_000), ("receivers", 100), ("bursts", 100_000), ("frames", 10_000)):
            require_range(name, getattr(self, name), 1, most)
        require_range("gap", self.gap, 0, 10**7)
        require_range("the number of bursts in one recording", self.radios * self.bursts / self.takes, 0, MOST_BURSTS)
        for modulation in self.modulations or ("",):
            require_choice("modulation", modulation, list(MODULATIONS))

    def take(self, receiver: int, take: int) -> Iterator[tuple[str, str, Samples]]:
        """Yield the radio, the modulation, and the samples with their gap, of each burst in one recording."""
        listener = Receiver.draw(receiver, self.seed)
        rng = np.random.default_rng([self.seed, 3, self.day, receiver, take])
        radios = [Radio.draw(number, self.seed) for number in range(self.radios)]
        for _ in range(take, self.bursts, self.takes):
            for number in rng.permutation(self.radios):
                radio, modulation = radios[number], str(rng.choice(self.modulations))
                burst = radio.transmit(rng, modulation, self.frames * FRAME_LENGTH)
                yield radio.name, modulation, listener.receive(rng, burst, self.gap)

    def write(
        self, folder: PathLike, overwrite: bool = False, on_burst: Callable[[], object] = lambda: None
    ) -> list[Path]:
        """Write the recordings, each with every radio in it, and return their metadata files."""
        make_folder(folder)
        paths = {
            (receiver, take): Path(folder, f"day{self.day}_take{take}_rx{receiver}")
            for take in range(min(self.takes, self.bursts))
            for receiver in range(self.receivers)
        }
        for path in paths.values():
            check_pair_writable(path, overwrite)
        return [self._write_take(path, *which, on_burst) for which, path in paths.items()]

    def _write_take(self, path: Path, receiver: int, take: int, on_burst: Callable[[], object]) -> Path:
        meta_path, data_path = pair_paths(path)
        annotations, end = [], 0
        with atomic_path(meta_path) as meta, atomic_path(data_path) as data, data.open("wb") as file:
            for name, modulation, samples in self.take(receiver, take):
                file.write(np.rint(samples.view(np.float32) * FULL_SCALE).astype("<i2").data)
                span = {keys.SAMPLE_START_KEY: end + self.gap, keys.SAMPLE_COUNT_KEY: len(samples) - self.gap}
                annotations.append({**span, keys.LABEL_KEY: name, "rfsei:modulation": modulation})
                end += len(samples)
                on_burst()
            meta.write_bytes(dump_json(self._document(receiver, annotations)))
        return meta_path

    def _document(self, receiver: int, annotations: list[Fields]) -> Fields:
        description = f"Simulated by rfsei simulate fleet: {self.radios} radios, seed {self.seed}"
        document = simulated_document("ci16_le", SAMPLE_RATE, FREQUENCY_HZ, description, annotations)
        document["global"] |= {"rfsei:receiver": Receiver.draw(receiver, self.seed).name, "rfsei:day": self.day}
        return document
