"""What each kind of standards model takes as its input. Their networks are in `network`, which needs PyTorch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..arrays import Floats
from ..defaults import Arch
from ..standards.base import Excerpt
from . import features, paper_features


@dataclass(frozen=True)
class Input:
    arch: Arch
    extract: Callable[[Excerpt], Floats]
    size: int
    description: Mapping[str, object]  # stored in the model, which is known by it


_FIRST_SIZE = sum(features.PARTS[:3])
_FIRST_DEFAULT = Input(
    Arch.DEFAULT,
    lambda excerpt: features.features(excerpt)[:_FIRST_SIZE],
    _FIRST_SIZE,
    {
        "rows": list(features.ROWS),
        "points": features.POINTS,
        "tracks": list(features.TRACKS),
        "steps": features.STEPS,
        "facts": list(features.FACTS),
    },
)
_FIRST_PAPER = Input(
    Arch.PAPER,
    paper_features.first_features,
    len(paper_features.FIRST_ROWS) * paper_features.POINTS,
    {"rows": list(paper_features.FIRST_ROWS), "points": paper_features.POINTS},
)
# What new models are trained on.
INPUTS = {
    Arch.DEFAULT: Input(
        Arch.DEFAULT,
        features.features,
        features.SIZE,
        {**_FIRST_DEFAULT.description, "start": [*features.START_ROWS, *features.START_FACTS]},
    ),
    Arch.PAPER: Input(
        Arch.PAPER,
        paper_features.features,
        paper_features.SIZE,
        {"rows": list(paper_features.ROWS), "points": paper_features.POINTS},
    ),
}
# What any stored model may have been trained on.
READABLE_INPUTS = (*INPUTS.values(), _FIRST_DEFAULT, _FIRST_PAPER)
