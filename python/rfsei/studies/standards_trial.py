"""The standards CNN's predictions for labelled recordings, with fresh noise at each SNR."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ..classify.cnn import StandardsCnn
from ..classify.labelled import Labelled
from ..classify.matching import labelled_signals
from ..dsp.levels import from_db, unit_power
from ..dsp.resample import resample
from ..errors import RfseiError
from ..record import UNKNOWN
from ..recordings.labels import Label
from ..sensing.measurement import PASSBAND
from ..signal import REPORTED_KINDS
from ..simulate.channel import noise
from ..standards.base import Excerpt
from .predictions import effective_snr_db
from .trial import Trial


def standards_predictions(
    cnn: StandardsCnn, labelled: Labelled, trial: Trial, on_progress: Callable[[float], object] = lambda share: None
) -> Iterator[pd.DataFrame]:
    """Yield the table in parts. Signals are detected as recorded, and the noise is added to what is isolated.

    A label that is none of the CNN's classes counts as "unknown". The excerpts of one label are one burst.
    """
    rng, snr_db = np.random.default_rng(trial.seed), np.array(trial.snr_db, float)
    bursts, taken = dict[Label, int](), Counter[str]()
    for number, (recording, labels) in enumerate(labelled.recordings):
        parts = []
        for signal, (label, *_) in labelled_signals(rng, recording, labels):
            true = label.name if label.name in cnn.classes else UNKNOWN
            if label not in bursts:
                if taken[true] == trial.bursts:
                    continue
                bursts[label] = len(bursts)
                taken[true] += 1
            choices = [_choices(cnn, with_noise(signal.excerpt(), level, rng)) for level in trial.snr_db]
            part = pd.DataFrame(choices, columns=["predicted", "second"])
            part.insert(0, "true", true)
            # A signal with no edges in view has no noise beside it to be measured against.
            has_edges = signal.kind in REPORTED_KINDS and not signal.is_whole_band
            effective = effective_snr_db(snr_db, signal.snr_db if has_edges else np.nan)
            parts.append(part.assign(snr_db=snr_db, effective_snr_db=effective, burst=bursts[label]))
        if parts:
            yield pd.concat(parts)
        on_progress((number + 1) / len(labelled.recordings))
    if not bursts:
        raise RfseiError("The detector finds none of the labelled signals. Check the labels with `rfsei scan --plot`.")


def with_noise(excerpt: Excerpt, snr_db: float, rng: np.random.Generator) -> Excerpt:
    """The SNR is that in the signal's own band, and the noise passes a filter like the one that isolated it."""
    rate, width_hz = excerpt.sample_rate, min(excerpt.bandwidth_hz, excerpt.sample_rate)
    white = noise(rng, len(excerpt.samples), rate / width_hz / from_db(snr_db))
    return replace(excerpt, samples=unit_power(excerpt.samples + resample(white, rate, rate, 0.0, PASSBAND * width_hz)))


def _choices(cnn: StandardsCnn, excerpt: Excerpt) -> tuple[str, str]:
    """The first and the second, where "unknown" ranks as a class whose score is the threshold."""
    scores = cnn.scores(excerpt)
    first = cnn.decide(scores)
    others = {name: score for name, score in (scores | {UNKNOWN: cnn.threshold}).items() if name != first}
    return first, max(others, key=others.__getitem__)
