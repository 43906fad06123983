"""Print the tables of docs/study-figures.md from the folder of `rfsei study studies/reduced.toml`."""

import argparse
from pathlib import Path

import pandas as pd

from gnuradio.rfsei.confusion import Analysis, analyse
from gnuradio.rfsei.confusion.agreement import agreement

CONDITION = ["frames_per_emitter", "train_snr_low_db"]
MEMBERS = ["cnn", "fullconv", "lstm", "cldnn"]


def measures(analysis: Analysis) -> dict[str, object]:
    curves = analysis.curves.set_index("value")
    longest = analysis.by_frames.query("value == 40 and frames == frames.max()")
    drawn = analysis.cube.sel(snr_db=-10).sum("true").to_series()
    drawn = drawn[drawn > 0.05 * drawn.sum()].nlargest(3)
    return {
        **{f"right {snr}": 100 * curves["accuracy"][snr] for snr in (-10, 0, 10, 40)},
        "widest interval": 50 * (curves["accuracy_high"] - curves["accuracy_low"]).max(),
        **{rule: 100 * accuracy for rule, accuracy in zip(longest["rule"], longest["accuracy"], strict=True)},
        **{f"top six {snr}": 100 * curves["top_share"][snr] for snr in (-10, 40)},
        "entropy -10": curves["entropy"][-10],
        "if even": curves["even_entropy"][-10],
        "gain": 100 * curves.filter(like="gain").max(axis=None),
        "most named at -10": " ".join(name.removeprefix("radio_") for name in drawn.index),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    cells = pd.read_csv(folder / "cells.csv", index_col="model")
    analyses = {one.model: one for one in analyse(folder / "predictions.csv")}
    rows = pd.DataFrame([measures(analyses[name]) for name in cells.index], cells.index)
    print(rows.round(2).to_string())
    print("\nAgreement of the paper's four networks: means over their six pairs")
    for condition, alike in cells[cells["arch"].isin(MEMBERS)].groupby(CONDITION):
        pairs = agreement([analyses[name] for name in alike.index])
        print(*condition, pairs.mean(numeric_only=True).round(2).to_dict())
    print(f"\nCPU minutes: {(cells.filter(like='cpu_s').sum() / 60).round(1).to_dict()}")


if __name__ == "__main__":
    main()
