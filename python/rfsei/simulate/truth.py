"""Simulated recordings as SigMF, with annotations that say what was sent."""

from dataclasses import dataclass
from pathlib import Path

import sigmf
from sigmf import keys

from ..arrays import Samples
from ..files import PathLike, atomic_path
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
        annotations = [truth.annotation(self.frequency_hz or 0.0) for truth in truths]
        document = simulated_document("cf32_le", self.sample_rate, self.frequency_hz, description, annotations)
        if self.geometry:
            count = len(self.geometry.points)
            document["captures"][0][GEOMETRY_KEY] = [{"point": [x, y, 0.0]} for x, y in self.geometry.points]
            document["global"] |= {keys.NUM_CHANNELS_KEY: count, ELEMENTS_KEY: count, INDEX_KEY: 0}
            document["global"][keys.EXTENSIONS_KEY].append(
                {"name": "spatial", "version": SPATIAL["spatial"], "optional": True}
            )
        return document


def simulated_document(
    datatype: str, rate: float, frequency_hz: float | None, description: str, annotations: list[Fields]
) -> Fields:
    tuning = {} if frequency_hz is None else {keys.FREQUENCY_KEY: frequency_hz}
    return {
        "global": {
            keys.DATATYPE_KEY: datatype,
            keys.SAMPLE_RATE_KEY: rate,
            keys.VERSION_KEY: sigmf.__specification__,
            keys.RECORDER_KEY: "gr-rfsei",
            keys.DESCRIPTION_KEY: description,
            keys.EXTENSIONS_KEY: [{"name": "rfsei", "version": EXTENSIONS["rfsei"], "optional": True}],
            SIMULATED_KEY: True,
        },
        "captures": [{keys.SAMPLE_START_KEY: 0, **tuning}],
        "annotations": annotations,
    }
