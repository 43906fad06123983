"""Exporting bursts, naming their radios, enrolling radios, and testing a model over SNR."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import sigmf
from gnuradio import gr, rfsei

from gnuradio.rfsei.emitters.dataset import Dataset
from gnuradio.rfsei.emitters.enrolling import enrol
from gnuradio.rfsei.emitters.exporting import export
from gnuradio.rfsei.emitters.recipe import DEFAULT, Recipe
from gnuradio.rfsei.simulate.fleet import FRAME_LENGTH
from gnuradio.rfsei.simulate.fleet_hardware import SAMPLE_RATE
from gnuradio.rfsei.studies.emitter_trial import emitter_predictions, testable
from gnuradio.rfsei.studies.predictions import write_predictions
from gnuradio.rfsei.studies.trial import Trial

from .cases import Case, Size
from .fleets import BURSTS_UNIT, FRAMES, RADIOS, RADIOS_UNIT, bursts, model, radios, trained
from .measuring import Call, Command
from .recordings import counted

TRIAL = Trial()


class Task(NamedTuple):
    data: Path
    model: Path
    cldnn: Path


def task(data: Path, size: Size) -> Task:
    return Task(data, model(size.of(RADIOS), DEFAULT), model(size.of(RADIOS), "cldnn"))


def through_framer(path: Path, block: gr.basic_block) -> int:
    source, framer, flowgraph = rfsei.sigmf_source(path), rfsei.framer(), gr.top_block()
    flowgraph.connect(source, framer, block)
    return counted(flowgraph, block)


def sigmf_frames(path: Path) -> int:
    file = sigmf.fromfile(path, skip_checksum=True)
    marks = file.get_annotations()
    frames = [file.read_samples(mark["core:sample_start"], mark["core:sample_count"]) for mark in marks]
    np.save("frames.npy", np.concatenate(frames).reshape(-1, FRAME_LENGTH))
    return len(frames)


def identified(path: Path, model_path: Path) -> int:
    return sum(1 for _ in rfsei.EmitterIdentifier(model_path).records(rfsei.open_recording(path)))


def enrolled(given: Task) -> bytes:
    return enrol(given.model.read_bytes(), rfsei.EmitterModel.load(given.model), Dataset.open(given.data), True)


def evaluated(given: Task) -> int:
    export([given.data], "export")
    loaded = rfsei.EmitterModel.load(given.model)
    write_predictions("table.csv", emitter_predictions(loaded, testable(loaded, Dataset.open("export"), TRIAL), TRIAL))
    return Path("table.csv").stat().st_size


def command(name: str, *options: str) -> Command:
    return Command(lambda given: ["rfsei", name, given.data, "--model", given.model, *options])


def later_bursts(size: Size) -> Task:
    return task(bursts(size), size)


EXPORT = {
    "library": Call(lambda path: export([path], "out").frames),
    "block": Call(lambda path: through_framer(path, rfsei.dataset_sink("out", SAMPLE_RATE, "radio"))),
    "command": Command(lambda path: ["rfsei", "export", path, "--out", "out"]),
}
CLDNN = Call(lambda given: identified(given.data, given.cldnn))
IDENTIFY = {
    "library": Call(lambda given: identified(given.data, given.model)),
    "block": Call(lambda given: through_framer(given.data, rfsei.sei_classifier(given.model, FRAMES))),
    "command": command("identify", "--json"),
}
RETRAIN = Call(lambda given: trained(given.data, Recipe()))
ENROLL = {"library": Call(enrolled), "command": command("enroll", "--replace", "--out", "more.onnx")}
AT_EACH_SNR = Call(lambda given: [identified(given.data, given.model) for _ in TRIAL.snr_db])
EVALUATE = {"library": Call(evaluated), "command": command("evaluate", "--out", "table.csv")}
CASES = [
    Case("export", 400, BURSTS_UNIT, bursts, "the sigmf package and `numpy.save`", Call(sigmf_frames), EXPORT),
    Case("identify", 40, BURSTS_UNIT, later_bursts, "the paper's CLDNN", CLDNN, IDENTIFY),
    Case("enroll", RADIOS, RADIOS_UNIT, lambda size: task(radios(size), size), "training anew", RETRAIN, ENROLL),
    Case("evaluate", 16, BURSTS_UNIT, later_bursts, "identifying once for each of 11 SNRs", AT_EACH_SNR, EVALUATE),
]
