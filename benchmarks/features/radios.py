"""A recording that is played as a radio, at its own speed: scanned live, and captured."""

from pathlib import Path

from gnuradio import blocks, gr, rfsei

from gnuradio.rfsei.live.monitor import Monitor
from gnuradio.rfsei.live.receiver import Receiver
from gnuradio.rfsei.live.recorder import Recorder
from gnuradio.rfsei.sensing.settings import DetectorSettings

from .cases import Case
from .measuring import Call, Command
from .recordings import BAND_MS, BAND_UNIT, band, counted, scanned


def live_library(path: Path) -> int:
    batches: list[object] = []
    with Receiver(rfsei.RadioSettings(str(path)), print, None) as receiver:
        Monitor(receiver, DetectorSettings(1), rfsei.Analyser(), print, None, None).run([batches.append])
    return len(batches)


def live_block(path: Path) -> int:
    source, flowgraph = rfsei.radio_source(str(path)), gr.top_block()
    scanner = rfsei.scanner(source.sample_rate)
    flowgraph.connect(source, scanner)
    return counted(flowgraph, scanner)


def capture_library(path: Path) -> int:
    settings = rfsei.RadioSettings(str(path))
    with Receiver(settings, print, None) as receiver:
        Recorder(Path("copy"), settings).record(receiver)
    return Path("copy.sigmf-data").stat().st_size


def copied(source: gr.basic_block, sink: gr.basic_block) -> int:
    flowgraph = gr.top_block()
    flowgraph.connect(source, sink)
    flowgraph.run()
    return Path("copy.sigmf-data").stat().st_size


def capture_block(path: Path) -> int:
    source = rfsei.radio_source(str(path))
    return copied(source, rfsei.sigmf_sink("copy", source.sample_rate))


def stock_copy(path: Path) -> int:
    source = blocks.file_source(gr.sizeof_gr_complex, str(path.with_suffix(".sigmf-data")))
    return copied(source, blocks.file_sink(gr.sizeof_gr_complex, "copy.sigmf-data"))


LIVE = {
    "library": Call(live_library),
    "block": Call(live_block),
    "command": Command(lambda path: ["rfsei", "live", "--radio", path, "--json"]),
}
CAPTURE = {
    "library": Call(capture_library),
    "block": Call(capture_block),
    "command": Command(lambda path: ["rfsei", "capture", "copy", "--radio", path]),
}
CASES = [
    Case("live", BAND_MS, BAND_UNIT, band, "scanning the file", Call(scanned), LIVE),
    Case("capture", BAND_MS, BAND_UNIT, band, "stock file source and sink", Call(stock_copy), CAPTURE),
]
