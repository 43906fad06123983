"""The costs as Markdown."""

from collections.abc import Sequence

from .cases import Case
from .measuring import Cost

COLUMNS = (
    *("Feature", "Through", "Input", "Baseline", "Small", "Large", "The difference"),
    *("Seconds", "Growth of time", "Growth of memory, MB"),
)
HEADER = f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|"
LEAST_DIFFERENCE = 0.25  # of the large input's time; a smaller one is mostly noise


def row(case: Case, through: str, counts: Sequence[int], ours: Sequence[Cost], theirs: Sequence[Cost]) -> str:
    """Only a case's first row says what its input and its baseline are."""
    times, base = ([cost.wall_s if case.on_wall_clock else cost.cpu_s for cost in each] for each in (ours, theirs))
    given = f"{counts[0]:,} and {counts[-1]:,} {case.unit}" if case.count else case.unit
    baseline = case.baseline_name + " (wall clock)" * case.on_wall_clock
    is_first = through == next(iter(case.jobs))
    cells = [case.feature * is_first, through, given * is_first, baseline * is_first, _ratio(times[0], base[0])]
    if case.count:
        differs = all(large - small > LEAST_DIFFERENCE * large for small, large in (times, base))
        cells += [_ratio(times[1], base[1]), _ratio(times[1] - times[0], base[1] - base[0]) if differs else ""]
        cells += [_figure(times[1]), f"{times[1] / times[0]:.1f}x", f"{round(ours[1].peak_mb - ours[0].peak_mb):+}"]
    else:
        cells += ["", "", _figure(times[0]), "", ""]
    return f"| {' | '.join(cells)} |"


def _ratio(ours_s: float, theirs_s: float) -> str:
    if max(ours_s, theirs_s) < 1.05 * min(ours_s, theirs_s):
        return "the same"
    return f"{_figure(theirs_s / ours_s)}x faster" if ours_s < theirs_s else f"{_figure(ours_s / theirs_s)}x slower"


def _figure(value: float) -> str:
    return f"{value:#.2g}" if value < 9.95 else f"{value:.0f}"
