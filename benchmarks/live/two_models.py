"""The standards CNN and an emitter model in turn, against each alone. Spinning thread pools would slow each other.

usage: ./run python benchmarks/live/two_models.py
"""

import sys
import timeit
from collections.abc import Callable

import numpy as np
from gnuradio import rfsei

from gnuradio.rfsei.classify.cnn import StandardsCnn
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.standards.base import Excerpt

CALLS, ROUNDS = 20, 30
GOAL = 1.2


def seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=CALLS, repeat=ROUNDS)) / CALLS


def main() -> int:
    samples = noise(np.random.default_rng(0), 4096)
    cnn, excerpt = StandardsCnn(), Excerpt(samples, 4e6, 2e6)
    model = rfsei.EmitterIdentifier(rfsei.demo_emitter_model()).model
    works = (lambda: cnn.scores(excerpt), lambda: model.identify(samples))
    alone, together = [*map(seconds, works)], seconds(lambda: [work() for work in works])
    print(
        f"alone {1e6 * alone[0]:.0f} and {1e6 * alone[1]:.0f} us; in turn {together / sum(alone):.2f} times their sum"
    )
    return int(together > GOAL * sum(alone))


if __name__ == "__main__":
    sys.exit(main())
