"""Three signals on one frequency at four antennas, beside a scan of one of the antennas."""

from pathlib import Path

from gnuradio import gr, rfsei

from gnuradio.rfsei.simulate.array_scene import Site, array_scene

from .cases import Case, Size, kept
from .measuring import Call
from .recordings import SCENE_S, SNR_DB, counted, looped, scan_command

POSITIONS, RATE = "0,0.5,1,1.5", 25e6
LINE = rfsei.Geometry.parse(POSITIONS)


@kept
def four_antennas(folder: Path, size: Size) -> Path:
    site = Site(LINE, azimuths_deg=(-40, 5, 45))
    scene = array_scene(("lte_dl", "wifi", "ble"), site, RATE, SCENE_S, (SNR_DB, SNR_DB), size.seed)
    return looped(folder, scene.samples, RATE, size.count)


def block(path: Path) -> int:
    sources = [rfsei.sigmf_source(path, channel=channel) for channel in range(len(LINE.points))]
    beamformer, classifier, flowgraph = rfsei.mmse_beamformer(RATE, LINE), rfsei.hybrid_classifier(), gr.top_block()
    for channel, source in enumerate(sources):
        flowgraph.connect(source, (beamformer, channel))
    flowgraph.msg_connect(beamformer, "signals", classifier, "signals")
    flowgraph.msg_connect(classifier, "records", beamformer, "done")
    return counted(flowgraph, classifier)


ONE = Call(lambda path: list(rfsei.Scan(rfsei.open_recording(path, channel=0)).records()))
WAYS = {
    "library": Call(lambda path: list(rfsei.Scan(rfsei.open_array(path, geometry=LINE)).records())),
    "block": Call(block),
    "command": scan_command("--array", POSITIONS),
}
CASES = [Case("array", 40, "ms of four antennas at 25 MS/s", four_antennas, "scanning one of them", ONE, WAYS)]
