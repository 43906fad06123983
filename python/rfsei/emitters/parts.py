"""The transient, the preamble and the bulk of a burst."""

from dataclasses import dataclass
from typing import Self

from ..errors import require_choice, require_range

NAMES = ("all", "transient", "preamble", "bulk")
FRAME_LENGTHS = (8, 1 << 20)
END = 1 << 62


@dataclass(frozen=True)
class Part:
    name: str = "all"
    transient_end: int = 128  # in samples from the burst's start
    preamble_end: int = 512

    def __post_init__(self) -> None:
        require_choice("part", self.name, list(NAMES))
        require_range("the transient's end", self.transient_end, 1, END)
        if self.name in ("preamble", "bulk"):
            require_range("the preamble's end", self.preamble_end, self.transient_end + (self.name != "bulk"), END)

    @classmethod
    def spanning(cls, first: int, last: int) -> Self:
        if last == END:
            return cls("bulk", first, first) if first else cls()
        return cls("preamble", first, last) if first else cls("transient", last)

    @property
    def span(self) -> tuple[int, int]:
        return {
            "all": (0, END),
            "transient": (0, self.transient_end),
            "preamble": (self.transient_end, self.preamble_end),
            "bulk": (self.preamble_end, END),
        }[self.name]
