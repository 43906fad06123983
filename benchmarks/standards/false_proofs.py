"""Send look-alikes, noise and each standard's signals through every verifier, and count the false proofs.

Every excerpt has been through a random channel and a faulty receiver. The exit status is 1 if any proof is false.
"""

import math
import sys
from collections import Counter
from dataclasses import replace

import near_misses
import numpy as np
from scenes import isolate, names_the_sender
from trials import Case, Outcome, options, print_table, run

from gnuradio.rfsei.classify.witnesses import Witnesses
from gnuradio.rfsei.dsp.levels import unit_power
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.simulate.receiver import add_faults
from gnuradio.rfsei.simulate.reception import log_uniform, receive
from gnuradio.rfsei.simulate.unknowns import draw_unknown
from gnuradio.rfsei.standards import PACKAGES, standard
from gnuradio.rfsei.standards.base import Claim, Excerpt, Waveform

NEAR_MISSES = near_misses.STEADY | near_misses.BURSTS
# Of every 40 excerpts.
MIX = {"noise": 4, "unknown": 11, "mirrored": 2} | dict.fromkeys(NEAR_MISSES, 1) | dict.fromkeys(PACKAGES, 2)
STEADY_S, BURST_S = (6e-3, 45e-3), (0.2e-3, 6e-3)
NOISE_RATES = (0.25e6, 1e6, 2.048e6, 2.4e6, 4e6, 8e6, 10e6, 15.36e6, 20e6, 30.72e6, 61.44e6)
MOST_SAMPLES = 250_000  # a wide excerpt is cut to this


def draw_source(rng: np.random.Generator, kind: str) -> tuple[Waveform, str | None, bool]:
    """Return a waveform, the label that it may be given, and whether it is steady."""
    if kind == "mirrored":  # as when I and Q are swapped
        waveform, label, steady = draw_source(rng, str(rng.choice(list(PACKAGES))))
        return replace(waveform, samples=waveform.samples.conj()), label, steady
    if kind in PACKAGES:
        draw, steady = standard(kind).draw, standard(kind).periodic
    elif kind in NEAR_MISSES:
        draw, steady = NEAR_MISSES[kind], kind in near_misses.STEADY
    else:
        draw, steady = draw_unknown, rng.random() < 0.5
    waveform = draw(rng, log_uniform(rng, *(STEADY_S if steady else BURST_S)))
    label = kind if waveform.evidence else None
    rate = waveform.sample_rate if draw is not draw_unknown else float(f"{waveform.sample_rate:.2g}")
    return replace(waveform, samples=waveform.samples[:MOST_SAMPLES], sample_rate=rate), label, steady


def nominal_rate(stated_rate: float, sent_rate: float) -> float:
    """Take the clock's error out again: a radio states a round rate, and those resample far faster."""
    mantissa, exponent = math.frexp(stated_rate / sent_rate)
    return sent_rate * math.ldexp(round(32 * mantissa) / 32, exponent)


def draw_excerpt(rng: np.random.Generator, kind: str) -> tuple[Excerpt, str | None, dict]:
    """A fifth are the receiver's whole band, and the rest are cut out with some error in centre and width."""
    if kind == "noise":
        rate = float(rng.choice(NOISE_RATES))
        count = min(round(rate * log_uniform(rng, BURST_S[0], 0.1)), MOST_SAMPLES)
        return Excerpt(unit_power(add_faults(rng, noise(rng, count), rate)), rate, rate), None, {}
    waveform, label, steady = draw_source(rng, kind)
    reception = receive(rng, waveform, steady)
    rate, on = nominal_rate(reception.sample_rate, waveform.sample_rate), np.flatnonzero(reception.clean)
    first, last = (on[0], on[-1]) if len(on) else (0, len(reception.samples))
    idle = round(rng.uniform(20e-6, 200e-6) * rate)
    samples = reception.samples[max(first - idle, 0) : last + idle][:MOST_SAMPLES]
    centre_hz = (reception.low_hz + reception.high_hz) / 2 + rng.normal(0, 0.05) * reception.bandwidth_hz
    band = (0.0, rate) if rng.random() < 0.2 else (centre_hz, rng.uniform(0.8, 1.3) * reception.bandwidth_hz)
    return isolate(samples, rate, *band), label, waveform.evidence


def trial(rng: np.random.Generator, kind: str) -> Outcome:
    excerpt, label, truth = draw_excerpt(rng, kind)
    verdicts = {name: standard(name).verify(excerpt) for name in PACKAGES if standard(name).applies(excerpt)}
    findings = [finding for verdict in verdicts.values() for finding in verdict.findings]
    false = [one for one in findings if not names_the_sender(one.label, one.evidence, label, truth)]
    claims = [claim for verdict in verdicts.values() for claim in verdict.claims]
    return {
        "label": label,
        "duration_s": excerpt.duration_s,
        "bandwidth_hz": excerpt.bandwidth_hz,
        "ran": list(verdicts),
        "proved": len(findings) > len(false),
        "false": [(one.label, one.evidence) for one in false],
        "claims": [(repr(claim.key), repr(claim.token), claim.needed, claim.finding.label) for claim in claims],
    }


def count_witnesses(outcomes: list[Outcome]) -> None:
    """Count the whole run's claims as one scan would. No source has a connection, so any proof is false."""
    witnesses = Witnesses()
    for outcome in outcomes:
        outcome["false"] += [(label, "claims") for label in witnesses.proved([Claim(*c) for c in outcome["claims"]])]


def report(outcomes: list[Outcome]) -> None:
    false = Counter(label for outcome in outcomes for label, _ in outcome["false"])
    rows = []
    for label in PACKAGES:
        ran = [outcome for outcome in outcomes if label in outcome["ran"]]
        own = [outcome["proved"] for outcome in ran if outcome["label"] == label]
        seconds = sum(outcome["duration_s"] for outcome in ran)
        rows.append((f"`{label}`", len(ran), f"{seconds:.0f}", len(own), sum(own), false[label]))
    print_table(("Verifier", "Ran on", "Seconds", "Of its own standard", "Of those, proved", "False proofs"), rows)
    attempts, claims = (sum(len(outcome[key]) for outcome in outcomes) for key in ("ran", "claims"))
    print(f"{len(outcomes)} excerpts were {attempts} attempts at a proof, and made {claims} claims.")
    for field in ("duration_s", "bandwidth_hz"):
        percentiles = np.percentile([outcome[field] for outcome in outcomes], (5, 50, 95))
        print(f"{field} at 5, 50 and 95%:", *(f"{value:.3g}" for value in percentiles))
    for outcome in outcomes:
        for label, evidence in outcome["false"]:
            print(f"{outcome['kind']} {outcome['number']} was proved to be {label}: {evidence}")


def cases(count: int) -> list[Case]:
    kinds = list(Counter(MIX).elements())
    return [(kinds[number % len(kinds)], number) for number in range(count)]


def main() -> None:
    arguments = options(__doc__, 25_000, "excerpts in all").parse_args()
    outcomes = run("false_proofs", arguments, cases(arguments.trials), trial)
    count_witnesses(outcomes)
    report(outcomes)
    sys.exit(any(outcome["false"] for outcome in outcomes))


if __name__ == "__main__":
    main()
