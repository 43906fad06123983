"""What each kind of standards model takes as its input. Their networks are in `network`, which needs PyTorch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..arrays import Floats
from ..defaults import Arch
from ..standards.base import Excerpt
from . import features, paper_features


@dataclass(frozen=True)
class Input:
    extract: Callable[[Excerpt], Floats]
    size: int
    description: Mapping[str, object]  # stored in the model, which is known by it


INPUTS = {
    Arch.DEFAULT: Input(
        features.features,
        features.SIZE,
        {
            "rows": list(features.ROWS),
            "points": features.POINTS,
            "tracks": list(features.TRACKS),
            "steps": features.STEPS,
            "facts": list(features.FACTS),
        },
    ),
    Arch.PAPER: Input(
        paper_features.features,
        paper_features.SIZE,
        {"rows": list(paper_features.ROWS), "points": paper_features.POINTS},
    ),
}
