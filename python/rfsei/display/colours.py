"""Each label's colour on a dark spectrogram."""

import itertools
from collections.abc import Iterable

from ..record import UNKNOWN
from ..standards import PACKAGES

PALETTE = ("#4fc3f7", "#ffb300", "#69f0ae", "#ff80ab", "#b388ff", "#eeff41", "#ff6e40", "#ffffff", "#bcaaa4")
UNKNOWN_COLOUR = "#ff5252"


def label_colours(labels: Iterable[str] = ()) -> dict[str, str]:
    """A standard always has the same colour. The other `labels`, such as a model's own, take those that follow."""
    others = sorted({*labels} - {*PACKAGES, UNKNOWN})
    return dict(zip((*PACKAGES, *others), itertools.cycle(PALETTE))) | {UNKNOWN: UNKNOWN_COLOUR}
