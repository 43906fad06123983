"""Simulated recordings as SigMF, with annotations that say what was sent."""

from dataclasses import dataclass
from pathlib import Path

import sigmf
from sigmf import keys

from ..arrays import Samples
from ..errors import RfseiError
from ..files import PathLike, atomic_path, check_writable
from ..record import UNKNOWN
from ..recordings.extension import EXTENSIONS, SPATIAL, bearing_field
from ..recordings.faults import about
from ..recordings.metadata import Fields, dump_json
from ..recordings.spatial import ELEMENTS_KEY, GEOMETRY_KEY, INDEX_KEY
from ..recordings.writing import pair_paths
from ..sensing.array.geometry import Geometry
from ..standards import PACKAGES
from ..standards.base import Waveform

TRUTH_KEY, SIMULATED_KEY = "rfsei:truth", "rfsei:simulated"


@dataclass(frozen=True)
class Truth:
    kind: str  # a standard's label, or a kind of unknown signal
    waveform: Waveform
    sample_start: int
    sample_count: int
    low_hz: float  # of what is in view, relative to the centre
    high_hz: float
    snr_db: float
    azimuth_deg: float | None = None

    def annotation(self, centre_hz: float = 0.0) -> Fields:
        fields: Fields = {
            keys.SAMPLE_START_KEY: self.sample_start,
            keys.SAMPLE_COUNT_KEY: self.sample_count,
            keys.FREQ_LOWER_EDGE_KEY: round(centre_hz + self.low_hz, 1),
            keys.FREQ_UPPER_EDGE_KEY: round(centre_hz + self.high_hz, 1),
            keys.LABEL_KEY: self.kind if self.kind in PACKAGES else UNKNOWN,
            keys.GENERATOR_KEY: "gr-rfsei simulate",
            TRUTH_KEY: {
                "kind": self.kind,
                "snr_db": round(self.snr_db, 2),
                "bandwidth_hz": round(self.waveform.bandwidth_hz, 1),
                "evidence": self.waveform.evidence,
            },
        }
        return fields if self.azimuth_deg is None else fields | bearing_field(self.azimuth_deg)


@dataclass(frozen=True, eq=False)
class Simulated:
    samples: Samples
    sample_rate: float
    truths: list[Truth]
    frequency_hz: float | None = None
    geometry: Geometry | None = None  # in metres, of the antennas whose samples are the columns

    def write(self, path: PathLike, description: str, overwrite: bool = False) -> Path:
        """Write a pair and return its metadata file. Neither file appears until both are complete."""
        with about(path):
            meta_path, data_path = pair_paths(Path(path))
            metadata = dump_json(self._document(description))
        with atomic_path(meta_path, overwrite=overwrite) as meta, atomic_path(data_path, overwrite=overwrite) as data:
            meta.write_bytes(metadata)
            data.write_bytes(self.samples.astype("<c8", copy=False).data)
        return meta_path

    def _document(self, description: str) -> Fields:
        truths = sorted(self.truths, key=lambda truth: truth.sample_start)
        capture: Fields = {keys.SAMPLE_START_KEY: 0}
        document: Fields = {
            "global": {
                keys.DATATYPE_KEY: "cf32_le",
                keys.SAMPLE_RATE_KEY: self.sample_rate,
                keys.VERSION_KEY: sigmf.__specification__,
                keys.RECORDER_KEY: "gr-rfsei",
                keys.DESCRIPTION_KEY: description,
                keys.EXTENSIONS_KEY: [{"name": "rfsei", "version": EXTENSIONS["rfsei"], "optional": True}],
                SIMULATED_KEY: True,
            },
            "captures": [capture],
            "annotations": [truth.annotation(self.frequency_hz or 0.0) for truth in truths],
        }
        if self.frequency_hz is not None:
            capture[keys.FREQUENCY_KEY] = self.frequency_hz
        if self.geometry:
            count = len(self.geometry.points)
            capture[GEOMETRY_KEY] = [{"point": [x, y, 0.0]} for x, y in self.geometry.points]
            document["global"] |= {keys.NUM_CHANNELS_KEY: count, ELEMENTS_KEY: count, INDEX_KEY: 0}
            document["global"][keys.EXTENSIONS_KEY].append(
                {"name": "spatial", "version": SPATIAL["spatial"], "optional": True}
            )
        return document


def check_pair_writable(path: PathLike, overwrite: bool) -> None:
    """Raise now, before anything is simulated, what `Simulated.write` would raise."""
    with about(path):
        pair = pair_paths(Path(path))
    for file in pair:
        if file.is_file() and not overwrite:
            raise RfseiError(f"{file}: already exists. Choose another name, or replace it with --force.")
        check_writable(file)
