"""The standards CNN beside the network and features of its paper, and a scan that takes its word."""

from functools import partial
from pathlib import Path

from gnuradio.rfsei.classify.cnn import StandardsCnn
from gnuradio.rfsei.standards import PACKAGES
from gnuradio.rfsei.standards.base import Excerpt

from .cases import Case, Size
from .measuring import Call
from .recordings import PACKETS, PACKETS_UNIT, REAL_TIME, packets, scan_command, through_block
from .verifiers import DISTINCT, excerpts

PAPER_MODEL = Path(__file__).parents[2] / "tests/formats/standards-v1-paper.onnx"


def all_standards(size: Size) -> list[Excerpt]:
    return [one for label in PACKAGES for one in excerpts(size.of(-(-size.count // len(PACKAGES))), label)]


def scores(model: Path | None) -> Call:
    return Call(lambda loaded: list(map(loaded[0].scores, loaded[1])), lambda given: (StandardsCnn(model), given))


COUNT = DISTINCT * len(PACKAGES)
WAYS = {"block": Call(partial(through_block, mode="cnn")), "command": scan_command("--mode", "cnn")}
CASES = [
    Case("cnn", COUNT, "excerpts", all_standards, "the paper's CNN", scores(PAPER_MODEL), {"library": scores(None)}),
    Case("cnn", PACKETS, PACKETS_UNIT, packets, "real time", REAL_TIME, WAYS),
]
