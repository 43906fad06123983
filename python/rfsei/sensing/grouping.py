"""From levels along one axis to the spans that signals occupy, after Martone and Ranney."""

from ..arrays import Mask
from ..native import kernels

GAP_SHARE: float = kernels.GAP_SHARE  # a fade or an unused subcarrier leaves a gap this narrow, beside the wider part
DEPTH: float = kernels.DEPTH  # a signal's width is measured this far below its peak


def cluster(anchors: Mask, least_gap: int = 1, gap_share: float = GAP_SHARE) -> list[slice]:
    """Join anchors into clusters, and merge neighbouring clusters for as long as the gap between them is small."""
    return [slice(*span) for span in kernels.cluster(anchors, least_gap, gap_share)]


def width(span: slice) -> int:
    return span.stop - span.start


def edges(span: slice) -> tuple[int, int]:
    return span.start, span.stop
