"""SigMF clips of unknown signals, in a folder that stays under a size."""

import math
import re
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from ..arrays import Samples
from ..dsp.resample import resample
from ..errors import RfseiError
from ..files import PathLike, check_writable, make_folder, writing_errors
from ..record import UNKNOWN, Record
from ..recordings import RecordingWriter
from .log import Dwell

CLIPS_PER_SIGNAL = 2  # so that one busy signal does not take the room of those that come later
CLIPS_PER_DWELL = 4
MARGIN_S = 1e-3
LONGEST_CLIP = 1 << 18  # samples
NARROWEST_HZ = 20e3
METADATA_BYTES = 1024
NAME = re.compile(r"([\d.]+)MHz_([\d.]+)kHz_.*\.sigmf-meta")


class Clips:
    def __init__(self, folder: PathLike, limit_bytes: float) -> None:
        self.folder = Path(folder)
        make_folder(folder)
        with writing_errors(folder):
            files = [path for path in self.folder.iterdir() if path.is_file()]
        check_writable(self.folder / "clip")
        self._room = limit_bytes - sum(path.stat().st_size for path in files)
        names = filter(None, (NAME.fullmatch(path.name) for path in files))
        self._kept = Counter(_signal(float(name[1]) * 1e6, float(name[2]) * 1e3) for name in names)
        self.refused = 0  # for want of room

    def keep(self, dwell: Dwell, samples: Samples) -> None:
        """Clip the dwell's strongest unknown signals, of those that have few clips so far."""
        unknown = [one for one in dwell.records if one.label == UNKNOWN and abs(one.offset_hz) < dwell.view_hz / 2]
        written = 0
        for record in sorted(unknown, key=lambda record: -record.snr_db):
            signal = _signal(dwell.tuned_hz + record.offset_hz, record.bandwidth_hz)
            if self._kept[signal] < CLIPS_PER_SIGNAL and written < CLIPS_PER_DWELL:
                self._kept[signal] += 1
                written += 1
                try:
                    self._write(dwell, record, samples)
                except RfseiError:  # a full disk ends the clips, and not the survey
                    self._room, self.refused = 0, self.refused + 1

    def _write(self, dwell: Dwell, record: Record, samples: Samples) -> None:
        rate, centre_hz = dwell.sample_rate, dwell.tuned_hz + record.offset_hz
        factor = 2 ** max(int(math.log2(rate / (2 * max(record.bandwidth_hz, NARROWEST_HZ)))), 0)
        margin = round(MARGIN_S * rate)
        first = max(record.sample_start - margin, 0)
        during = samples[first : record.sample_start + record.sample_count + margin][: LONGEST_CLIP * factor]
        size = during.nbytes // factor + METADATA_BYTES
        if size > self._room:
            self.refused += 1
            return
        start = datetime.fromisoformat(dwell.time) + timedelta(seconds=first / rate)
        name = f"{centre_hz / 1e6:.4f}MHz_{record.bandwidth_hz / 1e3:.1f}kHz_{start:%Y%m%dT%H%M%S.%f}Z.sigmf-meta"
        if (self.folder / name).exists():
            return
        description = f"An unknown signal, found with the radio tuned to {dwell.tuned_hz / 1e6:.3f} MHz."
        with RecordingWriter(self.folder / name, rate / factor, centre_hz, description, time=start) as writer:
            writer.append(resample(during, rate, rate / factor, record.offset_hz))
        self._room -= size


def _signal(centre_hz: float, bandwidth_hz: float) -> tuple[int, int]:
    """Return what sightings of one signal mostly share."""
    scale = round(math.log(max(bandwidth_hz, NARROWEST_HZ), 4))
    return scale, round(centre_hz / 4**scale)
