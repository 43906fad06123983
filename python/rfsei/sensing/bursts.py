"""What stands out of the background for part of an epoch. It is found by lib/bursts.cc, and pieced together here."""

from ..native import kernels
from .bands import Bands
from .detection import Detection
from .grouping import edges, width
from .settings import DetectorSettings
from .spectrogram import Epoch

SIDE = 4  # bursts start and stop on a grid of this many frames
WEAK_SNR, WEAK_GAP = 8.0, 2.0
TONE_GAP, TONE_RATIO = 1.25, 3.0  # between the two lobes of wide FSK: in their widths, and of their powers
FADED_HZ = (2.5e6, 20e6)  # a piece that is wider than any narrow packet, and the channel that all pieces must fit

Expected = tuple[slice, float]  # bins in which a power per bin is expected


def find_bursts(
    epoch: Epoch, bands: Bands, carriers: list[Detection], masks: list[Expected], settings: DetectorSettings
) -> list[Detection]:
    """Return the bursts above the quiet level and the masks. The carriers' own modulation is not a burst."""
    found = kernels.find_bursts(
        epoch.planes,
        bands.background,
        bool(bands.carriers),
        [edges(carrier.bins) for carrier in carriers],
        [(edges(bins), level) for bins, level in masks if width(bins) > 0],
        settings.row_frames,
        settings.false_alarm_rate / 2 * settings.hop / settings.sample_rate,
    )
    bursts = []
    for (first, end), bins, level, noise in found:
        stop = epoch.stop if end >= epoch.frames else epoch.start + end * settings.hop
        start = min(epoch.start + first * settings.hop, max(stop - settings.fft_size, epoch.start))
        bursts.append(Detection(start, stop, slice(*bins), level, noise))
    return _join_pieces(bursts, settings)


def _join_pieces(bursts: list[Detection], settings: DetectorSettings) -> list[Detection]:
    """Join the bursts that start together and are pieces of one."""
    row = SIDE * settings.hop
    joined: list[Detection] = []
    highest: dict[int, int] = {}  # by start, the place in `joined` of the burst that reaches highest so far
    for burst in sorted(bursts, key=lambda burst: burst.bins.start):
        starts = (burst.start + rows * row for rows in (0, -1, 1, -2, 2, -3, 3, -4, 4))
        places = (highest[start] for start in starts if start in highest)
        place = next((place for place in places if _are_pieces(joined[place], burst, settings)), None)
        if place is None:
            highest[burst.start] = len(joined)
            joined.append(burst)
        else:
            joined[place] = joined[place].joined(burst)
    return joined


def _are_pieces(lower: Detection, upper: Detection, settings: DetectorSettings) -> bool:
    """Pieces are on together, and no further apart than some cause of holes in a spectrum allows."""
    narrower, wider = sorted((width(lower.bins), width(upper.bins)))
    weaker, stronger = sorted((lower.power, upper.power))
    are_weak = all(burst.level <= WEAK_SNR * burst.noise for burst in (lower, upper))
    slack = max(SIDE * settings.hop, (lower.stop - lower.start) / 4 * are_weak)  # noise blurs a weak one's ends
    if max(abs(lower.start - upper.start), abs(lower.stop - upper.stop)) > slack:
        return False
    holes = (
        (are_weak, WEAK_GAP * wider),  # noise hides all but the spectrum's peaks
        (stronger < TONE_RATIO * weaker, TONE_GAP * wider),  # FSK has two lobes
        (wider * settings.bin_hz >= FADED_HZ[0], FADED_HZ[1] / settings.bin_hz - wider - narrower),  # fading
    )
    return any(applies and upper.bins.start - lower.bins.stop <= widest for applies, widest in holes)
