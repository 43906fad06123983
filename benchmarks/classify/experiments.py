"""One fresh scene through the CNNs, or through the three classifiers. A case is "name snr_db conditions"."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from models import CLASSES, ideal_excerpt

from gnuradio.rfsei.classify.cnn import StandardsCnn
from gnuradio.rfsei.classify.examples import PRESENT_SHARE, detect, transmitted_share
from gnuradio.rfsei.classify.hybrid import Analyser
from gnuradio.rfsei.dsp.levels import mean_power
from gnuradio.rfsei.engine import Scanner
from gnuradio.rfsei.record import UNKNOWN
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


def main_signals(reception: Reception) -> tuple[Signal, Signal] | None:
    """Return the burst or carrier with most of the transmitter's energy, or else such a probe. Figures judge that one.

    Also return the signal of any kind with most of it, which differs where the detector reports only a sliver.
    """
    energies = {
        signal: share * mean_power(signal.samples) * len(signal.samples) / signal.sample_rate
        for signal in detect(reception.samples, reception.sample_rate)
        if (share := transmitted_share(signal, reception)) > PRESENT_SHARE
    }
    if not energies:
        return None
    ranked = sorted(energies, key=energies.__getitem__, reverse=True)
    return max(ranked, key=lambda signal: signal.kind in REPORTED_KINDS), ranked[0]


def score_scene(models: dict[str, StandardsCnn], rng: np.random.Generator, case: str) -> dict:
    """Return each model's scores in the order of CLASSES. There are none if the detector isolated nothing."""
    reception = scene(rng, case)
    if not (signals := main_signals(reception)):
        return {}
    name, excerpt = case.split()[0], signals[0].excerpt()
    wanted = ("ours", "paper", "paper_ideal", "small", f"small_without_{name}")
    scores = {model: models[model].scores(excerpt) for model in wanted if model in models}
    scores["ours_on_fullest"] = models["ours"].scores(signals[1].excerpt())
    scores["paper_ideal_on_ideal"] = models["paper_ideal"].scores(ideal_excerpt(reception))
    outcome = {model: [each[label] for label in CLASSES] for model, each in scores.items()}
    return outcome | {"width_share": signals[0].bandwidth_hz / reception.bandwidth_hz}


def prove_scene(analyser: Analyser, rng: np.random.Generator, case: str) -> dict:
    """Return the standards that a whole scan proves, and the signal's width, which explains most misses."""
    reception = scene(rng, case, keep_apart=True)
    return {"proved": _proved(reception, analyser), "bandwidth_hz": reception.bandwidth_hz}


def time_scene(analysers: dict[str, Analyser], rng: np.random.Generator, case: str) -> dict:
    """Return each classifier's CPU time for the transmitter's own signal, once its tables are made."""
    if not (signals := main_signals(scene(rng, case, keep_apart=True))):
        return {}
    works = {"all seven verifiers": partial(_verify_all, signals[0], screened=False)}
    works["those that apply"] = partial(_verify_all, signals[0], screened=True)
    works |= {name: partial(analyser.analyse, signals[0]) for name, analyser in analysers.items()}
    works["all seven verifiers"]()
    return {"cpu_s": {name: _cpu_s(work) for name, work in works.items()}}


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


def _verify_all(signal: Signal, screened: bool) -> None:
    """Run every verifier as the paper does, or with `screened` only those that the signal's width and length allow."""
    excerpt = signal.excerpt()
    for candidate in map(standard, CLASSES):
        if not screened or (not (candidate.periodic and signal.kind in BRIEF_KINDS) and candidate.applies(excerpt)):
            candidate.verify(excerpt)


def _cpu_s(work: Callable[[], object], calls: int = 1) -> float:
    start = time.process_time()
    for _ in range(calls):
        work()
    return (time.process_time() - start) / calls
