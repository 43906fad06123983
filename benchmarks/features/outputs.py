"""A scan's annotations and its picture."""

import shutil
from pathlib import Path

import sigmf
from gnuradio import gr, rfsei
from matplotlib.figure import Figure
from sensing.detector import cpu_seconds, stock

from gnuradio.rfsei.display.plot import plot
from gnuradio.rfsei.recordings import Recording, annotate

from .cases import Case
from .measuring import Call, Command, Seconds
from .recordings import BAND_MS, BAND_RATE, BAND_UNIT, PACKETS, PACKETS_UNIT, band, counted, packets, scan_command

Scanned = tuple[Recording, list[rfsei.Record]]


def own_copy(path: Path) -> Path:
    Path(path.stem + ".sigmf-data").symlink_to(path.with_suffix(".sigmf-data"))
    return Path(shutil.copy(path, path.name))


def with_records(path: Path) -> Scanned:
    recording = rfsei.open_recording(own_copy(path))
    return recording, list(rfsei.Scan(recording, rfsei.Analyser("cnn")).records())


def sigmf_annotations(scanned: Scanned) -> int:
    recording, records = scanned
    file = sigmf.fromfile(recording.path, skip_checksum=True)
    for record in records:
        fields = {"core:label": record.label, "rfsei:record": record.to_dict()}
        file.add_annotation(record.sample_start, record.sample_count, fields)
    file.tofile("annotated", skip_validate=True)
    return len(records)


def annotating_block(path: Path) -> int:
    source, flowgraph = rfsei.sigmf_source(path), gr.top_block()
    scanner, sink = rfsei.scanner(source.sample_rate), rfsei.sigmf_sink("annotated", source.sample_rate)
    flowgraph.connect(source, scanner)
    flowgraph.connect(source, sink)
    flowgraph.msg_connect(scanner, "records", sink, "records")
    return counted(flowgraph, scanner)


def specgram(scanned: Scanned) -> bool:
    recording, figure = scanned[0], Figure()
    figure.add_subplot().specgram(recording.read(0, recording.sample_count), 1024, noverlap=0)
    figure.savefig("picture.png")
    return Path("picture.png").exists()


def picture(scanned: Scanned) -> bool:
    plot(Path("picture.png"), [scanned], False)
    return Path("picture.png").exists()


def waterfall(path: Path) -> float:
    """No window is opened, so this is what the stream pays."""
    return cpu_seconds(path.with_suffix(".sigmf-data"), lambda: [rfsei.waterfall(BAND_RATE)])


def case(feature: str, baseline_name: str, baseline: Call | Command, **jobs: Call | Command) -> Case:
    return Case(feature, PACKETS, PACKETS_UNIT, packets, baseline_name, baseline, jobs)


ANNOTATE = Call(lambda scanned: annotate(*scanned), with_records)
ANNOTATE_COMMAND = Command(lambda path: ["rfsei", "scan", own_copy(path), "--json", "--annotate"])
STOCK_FFT = Seconds(lambda path: cpu_seconds(path.with_suffix(".sigmf-data"), stock))
CASES = [
    case("annotation", "the sigmf package", Call(sigmf_annotations, with_records), library=ANNOTATE),
    case("annotation", "`rfsei scan` alone", scan_command(), block=Call(annotating_block), command=ANNOTATE_COMMAND),
    case("picture", "Matplotlib's `specgram`", Call(specgram, with_records), library=Call(picture, with_records)),
    case("picture", "`rfsei scan` alone", scan_command(), command=scan_command("--plot", "picture.png")),
    Case("picture", BAND_MS, BAND_UNIT, band, "stock FFT blocks", STOCK_FFT, {"block": Seconds(waterfall)}),
]
