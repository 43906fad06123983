"""The settings of a test over SNR. It imports nothing heavy."""

from dataclasses import dataclass

from ..emitters.recipe import SNRS_DB
from ..errors import SettingError, require_range

MOST_SNRS = 256
MOST_FRAMES = 2048


@dataclass(frozen=True, kw_only=True)
class Trial:
    snr_db: tuple[float, ...] = tuple(range(-10, 41, 5))
    frames: tuple[int, ...] = (4, 16, 64, 244)  # in an aggregated decision; no more than the most are read of a burst
    bursts: int | None = None  # the most of each class
    seed: int = 0

    def __post_init__(self) -> None:
        require_range("the number of SNRs", len(self.snr_db), 1, MOST_SNRS)
        if len(set(self.snr_db)) < len(self.snr_db):
            raise SettingError("an SNR is given twice")
        for snr_db in self.snr_db:
            require_range("an SNR", snr_db, *SNRS_DB)
        for frames in self.frames or (0,):
            require_range("the number of frames", frames, 1, MOST_FRAMES)
        require_range("the number of bursts", 1 if self.bursts is None else self.bursts, 1, 1e12)
        require_range("the seed", self.seed, 0, 2**32 - 1)
