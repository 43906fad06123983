"""The default model beside the paper's five, on the simulated fleet: error over 244 frames, and training time."""

import json
from pathlib import Path

import numpy as np
from fleets import LATER, exported, trained, work_folder

from gnuradio.rfsei.emitters.dataset import Dataset
from gnuradio.rfsei.emitters.model import EmitterModel
from gnuradio.rfsei.emitters.noise import add_noise

SNRS_DB = (0, 10, 20)
MEMBER_STEPS = 360
STEPS = {"cldnn": 900, "cnn": MEMBER_STEPS, "lstm": MEMBER_STEPS, "fullconv": MEMBER_STEPS, "ensemble": MEMBER_STEPS}


def errors(model: EmitterModel, test: Dataset, snr_db: float) -> dict[str, float]:
    """Return the share that is wrong by each rule, and by single frames. Every model gets the same noise."""
    truths, rng = test.labels(model.classes), np.random.default_rng(snr_db)
    bursts = add_noise(np.stack([test.frames(burst) for burst in range(len(test))]), snr_db, rng)
    each = model.frame_log_probabilities(bursts)
    scores = {rule: model.aggregate(each, rule) for rule in ("sum", "multinomial")}
    if "joint" in model.rules:
        scores["joint"] = np.vstack([model.judge(burst.reshape(1, -1))[0] for burst in bursts])
    wrong = {rule: float(np.mean(found.argmax(1) != truths)) for rule, found in scores.items()}
    return {**wrong, "frame": float(np.mean(each.argmax(2) != truths[:, None]))}


def report(folder: Path, arch: str, data: Dataset, test: Dataset) -> None:
    model, seconds = trained(folder, arch, data, arch=arch, steps=STEPS.get(arch))
    stored = folder / f"{arch}.errors.json"
    if not stored.exists():
        stored.write_text(json.dumps({snr_db: errors(model, test, snr_db) for snr_db in SNRS_DB}))
    shared = " beside its members' checkpoints" * (arch == "ensemble")
    print(f"{arch}: trained in {seconds:.0f} CPU s{shared}; wrong of {len(test)} bursts:")
    for snr_db, wrong in json.loads(stored.read_text()).items():
        print(f"  {snr_db:>2} dB ", "  ".join(f"{rule} {share:.1%}" for rule, share in wrong.items()), flush=True)


def closer_look(folder: Path, arch: str, data: Dataset) -> None:
    """The margin at 0 dB is narrow, so it takes more bursts."""
    (model, _), rng = trained(folder, arch, data), np.random.default_rng(0)
    wrong = []
    for name, _, burst in LATER.take(0, 0):
        noisy = add_noise(burst.reshape(-1, model.frame_length), 0, rng).reshape(1, -1)
        wrong.append(model.classes[model.judge(noisy)[0].argmax()] != name)
    print(f"{arch}: {np.mean(wrong):.1%} of {len(wrong)} later bursts are wrong at 0 dB", flush=True)


if __name__ == "__main__":
    folder = work_folder(__doc__)
    data = exported(folder)
    test = data.where(split="test")
    for arch in STEPS:  # they are slow, so they get one burst of each radio
        report(folder, arch, data, test.select(np.arange(64)))
    report(folder, "default", data, test)
    for arch in ("default", "cldnn"):
        closer_look(folder, arch, data)
