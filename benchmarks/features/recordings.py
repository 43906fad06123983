"""The simulated recordings that several features take, and the ways to scan one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from gnuradio import gr, rfsei

from gnuradio.rfsei.arrays import Samples
from gnuradio.rfsei.recordings import RecordingWriter
from gnuradio.rfsei.simulate.placing import Placed, draw_where, render
from gnuradio.rfsei.simulate.scene import scene
from gnuradio.rfsei.standards import PACKAGES

from .cases import Size, kept
from .measuring import Command, Seconds

SCENE_S, FREQUENCY_HZ, SNR_DB = 0.04, 2.44e9, 20.0
BAND_RATE, BAND_CLASSES = 61.44e6, (*PACKAGES, "fm", "ofdm")
BAND_MS, BAND_UNIT = 120, "ms of nine classes at 61.44 MS/s"
PACKET_RATE, PACKETS_S, PACKET_S = 8e6, 2.0, 0.4e-3
PACKET_OFFSETS_HZ, LEAST_SPACING_S = (-2e6, 2e6), 2e-3
PACKETS, PACKETS_UNIT = 100, "BLE packets in 2 s at 8 MS/s"

REAL_TIME = Seconds(lambda path: (opened := rfsei.open_recording(path, channel=0)).sample_count / opened.sample_rate)


def looped(folder: Path, samples: Samples, rate: float, milliseconds: int) -> Path:
    channels = samples.size // len(samples)
    with RecordingWriter(folder / "recording", rate, FREQUENCY_HZ, channels=channels) as writer:
        while left := round(milliseconds * 1e-3 * rate) - writer.sample_count:
            writer.append(samples[:left])
    return writer.path


@kept
def band(folder: Path, size: Size) -> Path:
    samples = scene(BAND_CLASSES, BAND_RATE, SCENE_S, (SNR_DB, SNR_DB), size.seed).samples
    return looped(folder, samples, BAND_RATE, size.count)


@kept
def packets(folder: Path, size: Size) -> Path:
    """The length is the same whatever their number, until they would come so close that the detector joins them."""
    rng = np.random.default_rng(size.seed)
    waveforms = [draw_where(rng, "ble", PACKET_S, phy="1m") for _ in range(16)]
    duration_s = max(PACKETS_S, size.count * LEAST_SPACING_S)
    placed = [
        Placed("ble", waveforms[number % len(waveforms)], PACKET_OFFSETS_HZ[number % 2], start_s, SNR_DB)
        for number, start_s in enumerate(np.linspace(0, duration_s, size.count + 2)[1:-1])
    ]
    return looped(folder, render(rng, placed, PACKET_RATE, duration_s), PACKET_RATE, round(1e3 * duration_s))


def scanned(path: Path, analyser: rfsei.Analyser | None = None) -> int:
    return sum(1 for _ in rfsei.Scan(rfsei.open_recording(path), analyser).records())


def counted(flowgraph: gr.top_block, sender: gr.basic_block) -> int:
    """Run the flowgraph, and return how many records that block sent."""
    count = 0

    def tally(record: rfsei.Record) -> None:
        nonlocal count
        count += 1

    sink = rfsei.record_sink(tally)
    flowgraph.msg_connect(sender, "records", sink, "records")
    flowgraph.run()
    return count


def through_block(path: Path, name: str = "scanner", **settings: object) -> int:
    source, flowgraph = rfsei.sigmf_source(path), gr.top_block()
    block = getattr(rfsei, name)(source.sample_rate, **settings)
    flowgraph.connect(source, block)
    return counted(flowgraph, block)


def scan_command(*options: str) -> Command:
    return Command(lambda path: ["rfsei", "scan", *files_in(path), "--json", *options])


def files_in(path: Path) -> Sequence[Path]:
    return sorted(path.glob("*.sigmf-meta")) if path.is_dir() else [path]
