"""How a model is to be trained. It imports nothing heavy."""

from dataclasses import dataclass

from ..errors import SettingError, require_range

DEFAULT = "default"
MEMBERS = ("cnn", "fullconv", "lstm", "cldnn")
ARCHITECTURES = (DEFAULT, *MEMBERS, "ensemble")
SNRS_DB = (-100.0, 200.0)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    arch: str = DEFAULT  # one of ARCHITECTURES, or file.py:factory
    seed: int = 0
    snr_db: tuple[float, float] | None = None  # drawn from evenly; by default a wide range, and some with none added
    frames_per_emitter: int | None = None
    epochs: int = 30  # the most; the default model is solved directly, and takes no notice of this or `steps`
    steps: int | None = None  # of 64 frames, in place of `epochs`; an ensemble's members each take this many
    opening: bool = True  # whether the default model may learn the pattern of a burst's first samples
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.arch not in ARCHITECTURES and ".py:" not in self.arch:
            raise SettingError(f"--arch is {self.arch!r}, but must be {', '.join(ARCHITECTURES)} or FILE.py:FACTORY")
        for end in self.snr_db or ():
            require_range("--snr", end, *SNRS_DB)
        for name in ("frames_per_emitter", "epochs", "steps"):
            if (value := getattr(self, name)) is not None:
                require_range(name, value, 1, 1e12)
