"""Each verifier on its own standard: alone on excerpts, and behind the detector on a radio that keeps retuning."""

from functools import partial
from pathlib import Path

import numpy as np
from standards.scenes import draw_scene

from gnuradio.rfsei.recordings import RecordingWriter
from gnuradio.rfsei.standards import PACKAGES, standard
from gnuradio.rfsei.standards.base import Excerpt

from .cases import Case, Size, kept
from .measuring import Call, Seconds
from .recordings import FREQUENCY_HZ, REAL_TIME, SNR_DB, scan_command, through_block

DISTINCT = 4
RETUNE_HZ = 1e5


def excerpts(size: Size, label: str) -> list[Excerpt]:
    rng = np.random.default_rng(size.seed)
    drawn = [draw_scene(rng, label).true_excerpt(SNR_DB) for _ in range(DISTINCT)]
    return [drawn[number % DISTINCT] for number in range(size.count)]


@kept
def dwells(folder: Path, size: Size, label: str) -> Path:
    """A scan searches a band afresh after each retune, where it would only check a steady cell now and then."""
    scene = draw_scene(np.random.default_rng(size.seed), label)
    samples = scene.samples(SNR_DB)
    samples *= 0.5 / np.abs(samples).max()
    with RecordingWriter(folder / "recording", scene.rate) as writer:
        for number in range(size.count):
            writer.start_segment(FREQUENCY_HZ + number * RETUNE_HZ)
            writer.append(samples)
    return writer.path


def cases(label: str) -> list[Case]:
    proofs = Call(lambda given: sum(len(standard(label).verify(excerpt).findings) for excerpt in given))
    air_time = Seconds(lambda given: sum(excerpt.duration_s for excerpt in given))
    sink = f"{label.partition('_')[0]}_sink"
    ways = {"block": Call(partial(through_block, name=sink)), "command": scan_command()}
    count = 1 if standard(label).periodic else 2
    return [
        Case(label, DISTINCT, "excerpts", partial(excerpts, label=label), "real time", air_time, {"library": proofs}),
        Case(label, count, "dwells", lambda size: dwells(size, label), "real time", REAL_TIME, ways),
    ]


CASES = [case for label in PACKAGES for case in cases(label)]
