"""The default model on the simulated fleet: collapse at -10 dB, strangers, enrolment, a new receiver, and a scan."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path

import numpy as np
from fleets import LATER, exported, trained, work_folder

from gnuradio.rfsei import EmitterIdentifier, Scan, open_recording
from gnuradio.rfsei.arrays import Floats, Samples
from gnuradio.rfsei.emitters.dataset import Dataset
from gnuradio.rfsei.emitters.enrolling import enrol
from gnuradio.rfsei.emitters.marks import Mark, annotated, are_simultaneous
from gnuradio.rfsei.emitters.model import EmitterModel
from gnuradio.rfsei.emitters.noise import add_noise
from gnuradio.rfsei.simulate.fleet import Fleet

BANDWIDTH = attrgetter("bandwidth_hz")
KNOWN, ENROLMENT_BURSTS = 48, 5
CROWD = Fleet(radios=864, receivers=1, bursts=1, takes=1, gap=0, day=4)  # 16 strangers may have a twin by luck, or none


def judged(model: EmitterModel, bursts: Iterable[Samples]) -> tuple[Floats, Floats]:
    """Return each burst's best class and its margin."""
    scores, margins = map(np.concatenate, zip(*(model.judge(burst.reshape(1, -1)) for burst in bursts), strict=True))
    return scores.argmax(1), margins


def top_six(predictions: Floats) -> float:
    return np.sort(np.bincount(predictions.ravel()))[-6:].sum() / predictions.size


def collapse(model: EmitterModel, clean: Sequence[Samples]) -> None:
    rng = np.random.default_rng(0)
    bursts = [add_noise(burst.reshape(-1, model.frame_length), -10, rng) for burst in clean]
    frames = model.frame_logits(np.array([burst[::61] for burst in bursts])).argmax(2)
    shares = top_six(judged(model, bursts)[0]), top_six(frames), top_six(rng.integers(64, size=len(bursts)))
    print("At -10 dB the top six classes take {:.1%} of bursts and {:.1%} of frames; by chance {:.1%}.".format(*shares))


def strangers(model: EmitterModel, names: Sequence[str], modulations: Sequence[str], bursts: Sequence[Samples]) -> None:
    is_known, is_keyed = np.isin(names, model.classes), np.array(modulations) == "ook"
    _, margins = judged(model, bursts)
    _, crowd = judged(model, (burst for name, _, burst in CROWD.take(0, 0) if name not in names))
    for name, limit in (("its own threshold", 0), ("95% accepted", np.quantile(margins[is_known], 0.05))):
        accepted, rejected = np.mean(margins[is_known] >= limit), margins < limit
        print(
            f"At {name}: {accepted:.1%} of known bursts accepted, and {1 - rejected[is_known & is_keyed].mean():.1%} "
            f"of their OOK ones; {rejected[~is_known].mean():.1%} of "
            f"{np.sum(~is_known)} strangers rejected, and {rejected[~is_known & ~is_keyed].mean():.1%} without OOK; "
            f"{np.mean(crowd < limit):.1%} of {len(crowd)} other radios, with a burst each."
        )


def enrolment(folder: Path, model: EmitterModel, data: Dataset) -> None:
    test, others = data.where(split="test"), data.emitters[KNOWN:]
    is_known = test.labels(model.classes) >= 0
    few = data.where(split="train", emitter=others).thinned(ENROLMENT_BURSTS * len(others))
    (folder / "enrolled.onnx").write_bytes(enrol((folder / "known.onnx").read_bytes(), model, few))
    model = EmitterModel.load(folder / "enrolled.onnx")
    right = judged(model, test)[0] == test.labels(model.classes)
    print(
        f"After enrolling {len(few)} bursts: {right[~is_known].mean():.1%} of theirs right, {right.mean():.1%} of all."
    )


def receivers(model: EmitterModel) -> None:
    for receiver in range(4):
        fleet = Fleet(bursts=3, takes=1, gap=0, day=1)
        names, _, bursts = zip(*fleet.take(receiver, 0), strict=True)
        right = np.mean(np.array(model.classes)[judged(model, bursts)[0]] == names)
        print(f"Trained on rx0, {right:.1%} of {len(names)} bursts at rx{receiver} are right.")


def scanning(folder: Path, model: EmitterModel) -> None:
    """A scan has to find each burst, which `identify` is given. `unknown` counts as wrong."""
    (path,) = Fleet(receivers=1, bursts=2, takes=1, frames=32, gap=26_000, day=5).write(folder / "scan", overwrite=True)
    recording, identifier = open_recording(path), EmitterIdentifier(model)
    marks, found = annotated(recording), list(Scan(recording, identify=identifier).records())
    widest = (
        max((each for each in found if are_simultaneous(Mark.of(each), mark)), key=BANDWIDTH, default=None)
        for mark in marks
    )
    is_keyed = np.array([mark.fields["rfsei:modulation"] == "ook" for mark in marks])
    for way, records in (("A scan", widest), ("identify", identifier.records(recording))):
        right = np.array(
            [bool(record) and record.emitter == mark.name for record, mark in zip(records, marks, strict=True)]
        )
        fsk, ook = right[~is_keyed], right[is_keyed]
        print(f"{way} names {fsk.sum()} of {len(fsk)} FSK bursts, and {ook.sum()} of {len(ook)} OOK ones.")


if __name__ == "__main__":
    folder = work_folder(__doc__)
    data = exported(folder)
    model, _ = trained(folder, "default", data)
    known, _ = trained(folder, "known", data.where(emitter=data.emitters[:KNOWN]))
    names, modulations, bursts = zip(*LATER.take(0, 0), strict=True)
    strangers(known, names, modulations, bursts)
    enrolment(folder, known, data)
    collapse(model, bursts)
    receivers(model)
    scanning(folder, model)
