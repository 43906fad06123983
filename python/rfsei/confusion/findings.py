"""A few plain sentences that say what was found."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from ..reports.wording import counted
from .analysis import Analysis
from .measures import tenth
from .wording import listed, place, short, unit

NAMED = 3  # classes or pairs in one sentence
COLLAPSE = 2.0  # times the share of the examples that as many classes hold
WORTHWHILE = 0.005  # a gain in accuracy
LONGEST_MODEL = 60


def findings(analysis: Analysis) -> list[str]:
    tellers = (_spellings, _accuracy, _collapse, _attractors, _veins, _entropy, _aggregation, _corrections)
    return [sentence for tell in tellers if (sentence := tell(analysis))]


def overview(analyses: Sequence[Analysis], pairs: pd.DataFrame) -> list[str]:
    """What holds across several models."""
    ranked = sorted(analyses, key=lambda one: one.curves["accuracy"].mean())
    worst, best = (
        f"{one.curves['accuracy'].mean():.1%} ({short(one.model, LONGEST_MODEL)})" for one in (ranked[0], ranked[-1])
    )
    sentences = [f"Each model's accuracy, averaged over its values, runs from {worst} to {best}."]
    if collapsed := sum(collapses(one) for one in analyses):
        sentences.append(f"In {collapsed} of the {len(analyses)} models, predictions collapse onto a few classes.")
    leading = Counter(
        name for one in analyses for name in one.attractors["class"][: max(tenth(len(one.classes)), NAMED)]
    )
    if common := [f"{short(name)} (in {count})" for name, count in leading.most_common(NAMED) if count > 1]:
        sentences.append(f"The classes most often among a model's worst attractors are {listed(common)}.")
    if pairs["correlation"].notna().any():
        sentences.append(
            f"Between two models, the errors that each class draws have a median rank correlation of "
            f"{pairs['correlation'].median():.2f}, where 1 is the same order and 0 is no relation. On average, two "
            f"models share {pairs['shared_attractors'].mean():.1f} attractors and {pairs['shared_veins'].mean():.1f} "
            f"veins; chance would give {pairs['attractors_by_chance'].mean():.1f} and "
            f"{pairs['veins_by_chance'].mean():.1f}."
        )
    return sentences


def collapses(analysis: Analysis) -> bool:
    """Whether an attractor and its like take far more predictions than they hold examples, at some value."""
    curves, classes = analysis.curves, len(analysis.classes)
    crowded = (curves["top_share"] > COLLAPSE * curves["true_top_share"]) & (curves["decisions"] >= 10 * classes)
    return bool(crowded.any() and len(analysis.attractors))


def _at(analysis: Analysis, scores: pd.Series) -> tuple[pd.Series, str]:
    """The row with the highest score, and where it is."""
    row = analysis.curves.loc[scores.idxmax()]
    return row, place(analysis.over, row["value"])


def _spellings(analysis: Analysis) -> str:
    seen: dict[str, str] = {}
    for name in analysis.classes:
        if (other := seen.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)) != name:
            return (
                f"{short(other)!r} and {short(name)!r} are counted as two classes. If they are one, spell them alike."
            )
    return ""


def _accuracy(analysis: Analysis) -> str:
    def stated(row: pd.Series, where: str) -> str:
        return (
            f"{row['accuracy']:.1%} at {where} (95% interval {row['accuracy_low']:.1%} to {row['accuracy_high']:.1%})"
        )

    curves = analysis.curves
    lowest, highest = _at(analysis, -curves["accuracy"]), _at(analysis, curves["accuracy"])
    if len(curves) == 1:
        return f"Accuracy is {stated(*lowest)}."
    if lowest[0]["accuracy"] == highest[0]["accuracy"]:
        return f"Accuracy is {lowest[0]['accuracy']:.1%} throughout."
    sentence = f"Accuracy runs from {stated(*lowest)} to {stated(*highest)}."
    if lowest[0]["accuracy_high"] >= highest[0]["accuracy_low"]:
        return f"{sentence} Those intervals overlap."
    if not analysis.numeric or len(curves) < 3:
        return sentence
    row, where = _at(analysis, curves["accuracy_gradient"].abs())
    slope = f"{100 * row['accuracy_gradient']:+.2g} points per {unit(analysis.over)}"
    return f"{sentence} It changes fastest at {where}, by {slope}."


def _collapse(analysis: Analysis) -> str:
    if not collapses(analysis):
        return ""
    row, where = _at(analysis, analysis.curves["top_share"] / analysis.curves["true_top_share"])
    few = tenth(len(analysis.classes))
    return (
        f"Predictions collapse at {where}: {row['top_share']:.0%} of them go to {few} of the {len(analysis.classes)} "
        f"classes, where a faultless model would give {row['true_top_share']:.0%}."
    )


def _attractors(analysis: Analysis) -> str:
    found = analysis.attractors
    if found.empty:
        return "No class draws significantly more than its share of the errors."
    worst = [
        f"{short(row['class'])} ({row['ratio']:.1f} times its share)"
        if row["ratio"] > 1
        else f"{short(row['class'])} (at {place(analysis.over, row['peak_value'])})"
        for _, row in found.head(NAMED).iterrows()
    ]
    lead = ", led by" if len(found) > NAMED else ":"
    return f"{counted(len(found), 'class attracts', 'classes attract')} errors{lead} {listed(worst)}."


def _veins(analysis: Analysis) -> str:
    found = analysis.veins
    if found.empty:
        return "No pair of classes is persistently confused" + (", beyond that." if len(analysis.attractors) else ".")
    worst = [
        f"{short(row['true'])} taken for {short(row['predicted'])} ({row['rate']:.0%} of the time)"
        for _, row in found.head(NAMED).iterrows()
    ]
    lead = ", led by" if len(found) > NAMED else ":"
    return f"{counted(len(found), 'pair is', 'pairs are')} persistently confused{lead} {listed(worst)}."


def _entropy(analysis: Analysis) -> str:
    shortfall = analysis.curves["even_entropy"] - analysis.curves["entropy"]
    if shortfall.isna().all():
        return ""
    row, where = _at(analysis, shortfall)
    return (
        f"Errors are least even at {where}, with a normalised entropy of {row['entropy']:.2f}; "
        f"as many evenly spread errors would give {row['even_entropy']:.2f}."
    )


def _aggregation(analysis: Analysis) -> str:
    means = analysis.by_frames.groupby(["frames", "rule"])["accuracy"].mean()
    if (most := means.index[-1][0]) == analysis.frames:
        return ""
    rule = means[most].idxmax()
    return (
        f"Deciding on {most} frames{f' ({short(rule)})' if rule else ''} instead of {analysis.frames} takes the mean "
        f"accuracy from {analysis.curves['accuracy'].mean():.1%} to {means[most][rule]:.1%}."
    )


def _corrections(analysis: Analysis) -> str:
    curves, sentences = analysis.curves, []
    if "top2_accuracy" in curves:
        sentences.append(
            f"Mean top-2 accuracy is {curves['top2_accuracy'].mean():.1%}, against {curves['accuracy'].mean():.1%} "
            "for the first choice alone."
        )
    gain = curves.filter(like="_gain").max(axis=1)
    if gain.max() < WORTHWHILE:
        return " ".join([*sentences, "Correcting for the known bias would gain next to nothing."])
    gained = f"{100 * gain.max():.1f} points of accuracy, at {_at(analysis, gain)[1]}"
    return " ".join([*sentences, f"Correcting for the known bias would gain at most {gained}."])
