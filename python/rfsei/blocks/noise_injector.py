"""A stream in; the same with noise out."""

import numpy as np

from ..arrays import Samples
from ..emitters.noise import add_noise
from ..emitters.parts import FRAME_LENGTHS
from ..emitters.recipe import SNRS_DB
from ..errors import require_range
from .block import WORK_DONE, Block
from .pdus import glue

BUFFER_SAMPLES = 1 << 16


class noise_injector(Block):
    """Adds fresh white noise to each run of `frame_length` samples, `snr_db` under that run's own mean power.

    Args:
        snr_db: over the whole band. The stream's own noise counts as signal.
        frame_length: samples over which the power is measured
        seed: the same one gives the same noise; None gives new noise in each run
    """

    def __init__(self, snr_db: float, frame_length: int = 128, seed: int | None = None) -> None:
        self.set_snr_db(snr_db)
        require_range("frame_length", frame_length, 1, FRAME_LENGTHS[1])
        require_range("seed", seed or 0, 0, 2**63)
        super().__init__("noise_injector", [np.complex64], [np.complex64])
        self._length, self._rng = int(frame_length), np.random.Generator(np.random.SFC64(seed))
        self.set_output_multiple(self._length)
        self.set_min_output_buffer(0, 2 * BUFFER_SAMPLES)  # without the port, it logs to standard output
        self._stop()

    def _start(self) -> None:
        self.set_relative_rate(1, 1)

    def _stop(self) -> None:
        self._size_input_buffer(BUFFER_SAMPLES // self._length)  # for the next start

    def set_snr_db(self, snr_db: float) -> None:
        require_range("snr_db", snr_db, *SNRS_DB)
        self.snr_db = snr_db

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        return [1 if glue.items_left(self.gateway) >= 0 else self._length]

    def general_work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        with self._guard():
            return WORK_DONE if self.error else self._inject(input_items[0], output_items[0])
        return WORK_DONE

    def _inject(self, samples: Samples, output: Samples) -> int:
        is_last = glue.items_left(self.gateway) == len(samples) < self._length
        length = len(samples) if is_last else self._length
        count = min(len(samples), len(output)) // length * length
        output[:count] = add_noise(samples[:count].reshape(-1, length), self.snr_db, self._rng).ravel()
        self.consume(0, count)
        return count
