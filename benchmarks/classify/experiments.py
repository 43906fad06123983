"""One fresh scene through the CNNs, or through the three classifiers. A case is "name snr_db conditions"."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from models import CLASSES, ideal_excerpt

from gnuradio.rfsei.classify.cnn import StandardsCnn
from gnuradio.rfsei.classify.examples import PRESENT_SHARE, detect, transmitted_share
from gnuradio.rfsei.classify.hybrid import Analyser
from gnuradio.rfsei.classify.model import UNKNOWN
from gnuradio.rfsei.dsp.levels import mean_power
from gnuradio.rfsei.engine import Scanner
from gnuradio.rfsei.sensing.sensor import Sensor
from gnuradio.rfsei.sensing.settings import DetectorSettings
from gnuradio.rfsei.signal import BRIEF_KINDS, REPORTED_KINDS, Signal
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.simulate.reception import Reception, receive
from gnuradio.rfsei.simulate.unknowns import draw_unknown
from gnuradio.rfsei.standards import standard
from gnuradio.rfsei.standards.base import Excerpt

DURATION_S = 20e-3
UNPROVABLE = "nr_ul_cp_ofdm"
TIMED = {
    "0.4 ms at 2 MS/s": (0.4e-3, 2e6),
    "0.2 ms at 20 MS/s": (0.2e-3, 20e6),
    "20 ms at 30.72 MS/s": (20e-3, 30.72e6),
    "20 ms at 125 MS/s": (20e-3, 125e6),
}


def scene(rng: np.random.Generator, case: str, keep_apart: bool = False) -> Reception:
    """With `keep_apart`, "nr_ul" is only the form that can be proved, and UNPROVABLE is the other."""
    name, snr_db, conditions = case.split()
    label = "nr_ul" if name == UNPROVABLE else name
    if label in CLASSES:
        steady, waveform = standard(label).periodic, standard(label).draw(rng, DURATION_S)
        while keep_apart and bool(waveform.evidence) == (name == UNPROVABLE):
            waveform = standard(label).draw(rng, DURATION_S)
    else:
        steady, waveform = rng.random() < 0.5, draw_unknown(rng, DURATION_S, name)
    return receive(rng, waveform, steady, float(snr_db), plain=conditions == "plain")


def main_signal(reception: Reception) -> Signal | None:
    """Return the burst or carrier with most of the transmitter's energy, or else such a probe."""
    energies = {
        signal: share * mean_power(signal.samples) * len(signal.samples) / signal.sample_rate
        for signal in detect(reception.samples, reception.sample_rate)
        if (share := transmitted_share(signal, reception)) > PRESENT_SHARE
    }
    return max(energies, key=lambda signal: (signal.kind in REPORTED_KINDS, energies[signal]), default=None)


def score_scene(models: dict[str, StandardsCnn], rng: np.random.Generator, case: str) -> dict:
    """Return each model's scores in the order of CLASSES. There are none if the detector isolated nothing."""
    reception = scene(rng, case)
    if not (signal := main_signal(reception)):
        return {}
    name, excerpt = case.split()[0], signal.excerpt()
    wanted = ("ours", "paper", "paper_ideal", "small", f"small_without_{name}")
    scores = {model: models[model].scores(excerpt) for model in wanted if model in models}
    scores["paper_ideal_on_ideal"] = models["paper_ideal"].scores(ideal_excerpt(reception))
    return {model: [each[label] for label in CLASSES] for model, each in scores.items()}


def classify_scene(analysers: dict[str, Analyser], rng: np.random.Generator, case: str) -> dict:
    """Return the standards that a whole scan proves, and the CPU time for the transmitter's own signal."""
    reception = scene(rng, case, keep_apart=True)
    outcome = {mode: _proved(reception, analysers[mode]) for mode in ("hybrid", "expert")}
    if case.split()[0] in CLASSES and (signal := main_signal(reception)):
        works = {name: partial(analyser.analyse, signal) for name, analyser in analysers.items()}
        works["every verifier"] = partial(_verify_all, signal)
        outcome["cpu_s"] = {name: _cpu_s(work) for name, work in works.items()}
    return outcome


def time_networks(models: dict[str, StandardsCnn], seed: int) -> dict[str, list[float]]:
    """Return the median CPU time of features and inference for each excerpt. The models take turns."""
    rng, medians = np.random.default_rng(seed), {}
    for name, (duration_s, rate) in TIMED.items():
        excerpt = Excerpt(noise(rng, round(duration_s * rate)), rate, 0.6 * rate)
        times = [[_cpu_s(partial(model.scores, excerpt), 10) for model in models.values()] for _ in range(15)]
        medians[name] = np.median(times, 0).tolist()
    return medians


def _proved(reception: Reception, analyser: Analyser) -> list[str]:
    scanner = Scanner(Sensor(DetectorSettings(reception.sample_rate)), analyser)
    records = [*scanner.push(reception.samples), *scanner.end_segment()]
    return sorted({record.label for record in records} - {UNKNOWN})


def _verify_all(signal: Signal) -> None:
    """Run every verifier that the hybrid could, so none that the signal's width or length rules out."""
    excerpt = signal.excerpt()
    for candidate in map(standard, CLASSES):
        if not (candidate.periodic and signal.kind in BRIEF_KINDS) and candidate.applies(excerpt):
            candidate.verify(excerpt)


def _cpu_s(work: Callable[[], object], calls: int = 1) -> float:
    start = time.process_time()
    for _ in range(calls):
        work()
    return (time.process_time() - start) / calls
