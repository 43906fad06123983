"""From logs that are written by formula to rows."""

import numpy as np
import pandas as pd
import pytest
from survey_logs import DWELL_S, RATE, VIEW_HZ, carrier, lte, record, write_survey

from gnuradio.rfsei.survey import grouping, lines, observations
from gnuradio.rfsei.survey.baseline import compare
from gnuradio.rfsei.survey.occupancy import interval
from gnuradio.rfsei.survey.site import read_site


@pytest.fixture
def site(tmp_path):
    return lambda air, **options: read_site([write_survey(tmp_path / "log", air, **options)])


def bursts(tuned_hz, frequency_hz, period_s, width_hz=200e3, **fields):
    starts = np.arange(0.002, DWELL_S - 0.002, period_s) if abs(frequency_hz - tuned_hz) < VIEW_HZ / 2 else []
    return [record(tuned_hz, frequency_hz, width_hz, float(start), 1e-3, **fields) for start in starts]


def test_a_carrier_wider_than_the_overlap_comes_out_once(site):
    [row] = site(lambda tuned, _: carrier(tuned, 826e6, 22e6)).signals.itertuples()
    assert (row.low_hz, row.high_hz, row.occupancy) == pytest.approx((815e6, 837e6, 1))
    assert row.power_dbfs == pytest.approx(-100 + 10 * np.log10(22e6), abs=0.01)


def unless_it_fills_the_band(tuned_hz, *carriers):
    found = [one for band in carriers for one in carrier(tuned_hz, *band)]
    return [one for one in found if one.bandwidth_hz < 0.93 * RATE]


def test_carriers_that_fill_several_steps_come_out_once_each(site):
    signals = site(
        lambda tuned, _: unless_it_fills_the_band(tuned, (860e6, 98e6), (950e6, 78e6)), range_hz=(800e6, 1e9)
    ).signals
    assert signals[["low_hz", "high_hz", "occupancy"]].to_numpy().ravel() == pytest.approx(
        [811e6, 909e6, 1, 911e6, 989e6, 1]
    )


def test_carriers_are_not_joined_over_what_was_not_observed(tmp_path):
    def air(tuned, _):
        return unless_it_fills_the_band(tuned, (860e6, 98e6))

    logs = [write_survey(tmp_path / str(low), air, (low, low + 30e6)) for low in (800e6, 890e6)]
    assert read_site(logs).signals.occupancy.tolist() == pytest.approx([1, 1])


def test_a_blip_of_a_faint_image_is_no_signal(site):
    def air(tuned, _):
        blips = [record(tuned, 2 * tuned - 833e6 + 465e3, 1.92e6, start, 5e-6, -52.7) for start in (0.0205, 0.05)]
        return [record(tuned, 833e6, 435e3, 0.02, 1e-3, -41.8), *blips]

    found = site(air, range_hz=(825e6, 835e6), sweeps=1)
    assert found.signals.images.sum() + found.artefacts.images.sum() == 1
    alone = site(lambda tuned, sweep: air(tuned, sweep)[:2], range_hz=(825e6, 835e6), sweeps=1)
    assert (alone.signals.centre_hz.item(), alone.artefacts.mirrors_hz.item()) == pytest.approx((833e6, 833e6))


def test_a_click_in_the_baseline_does_not_hide_a_new_carrier(site):
    click = site(lambda tuned, sweep: bursts(tuned, 830e6, 1) * (sweep == 3), range_hz=(825e6, 835e6))
    steady = site(lambda tuned, _: carrier(tuned, 830e6, 200e3), range_hz=(825e6, 835e6))
    assert compare(steady, click).change.tolist() == ["new", "rare, only before"]
    assert compare(click, steady).change.tolist() == ["rare, only now", "gone"]


def test_cells_are_told_apart_by_carrier_and_id_but_not_by_a_drifting_tuner(site):
    def air(tuned, sweep):
        cells = ((811e6, 7), (811e6, 8), (821e6, 7))
        return [one for hz, pci in cells for one in lte(tuned, hz + 9e3 * sweep, pci)]

    found = site(air)
    assert sorted(zip(found.signals.centre_hz.round(-6), found.signals.pci, strict=True)) == [
        (811e6, 7),
        (811e6, 8),
        (821e6, 7),
    ]
    assert found.signals.occupancy.tolist() == pytest.approx([1, 1, 1])
    assert found.pieces > 0


def test_what_takes_a_cells_place_is_not_taken_for_its_piece(site):
    signals = site(lambda tuned, sweep: lte(tuned, 811e6, 7) if sweep < 4 else carrier(tuned, 811e6, 9e6)).signals
    assert sorted(signals.label) == ["lte_dl", "unknown"]
    assert signals.query("label == 'lte_dl'").occupancy.item() == pytest.approx(0.5, abs=0.1)


def test_a_cell_that_is_proved_in_the_roll_off_may_be_an_alias_and_is_left_out(site):
    assert site(lambda tuned, _: [record(tuned, tuned + 11e6, 9e6, label="lte_dl", evidence={"pci": 1})]).signals.empty


def test_an_nr_carrier_grows_over_the_steps_that_lack_its_sync_block(site):
    def air(tuned, _):
        proved = {"label": "nr_dl", "evidence": {"pci": 9}} if abs(tuned - 812e6) < 6e6 else {}
        return carrier(tuned, 830e6, 48e6, **proved)

    [row] = site(air).signals.itertuples()
    assert (row.label, row.low_hz, row.high_hz, row.occupancy) == ("nr_dl", 806e6, 854e6, pytest.approx(1))


def test_bursts_at_one_frequency_are_grouped_by_width_and_period(site):
    def air(tuned, sweep):
        return bursts(tuned, 830e6, 0.01 if sweep % 2 else 0.007) + bursts(tuned, 830e6, 0.02, width_hz=3e6)

    rows = site(air).signals.sort_values("period_s")
    assert rows[["width_hz", "period_s"]].to_numpy().ravel() == pytest.approx([200e3, 0.007, 200e3, 0.01, 3e6, 0.02])


def test_random_bursts_have_no_period(site, rng):
    def air(tuned, _):
        return [record(tuned, 830e6, 1e5, start, 1e-4) for start in rng.uniform(0.001, 0.09, rng.poisson(5)).tolist()]

    assert site(air, range_hz=(825e6, 835e6), sweeps=300).signals.period_s.isna().tolist() == [True]


def test_signals_that_one_tuning_happens_to_mirror_are_both_real(site):
    def air(tuned, _):
        return carrier(tuned, 827e6, 1e5, -70) + carrier(tuned, 833.35e6, 1e5, -100)

    found = site(air, range_hz=(825e6, 835e6))
    assert found.signals.images.tolist() == [0, 2]
    assert found.artefacts.empty


def test_a_signal_that_needs_one_tuning_is_the_receivers(site):
    def air(tuned, sweep):
        return carrier(tuned, 832e6, 2e6) * (sweep % 4 == 1) + carrier(tuned, 827e6, 2e6) * (sweep == 1)

    found = site(air, range_hz=(825e6, 835e6), sweeps=24)
    assert (found.artefacts.centre_hz.item(), found.signals.centre_hz.item()) == pytest.approx((832e6, 827e6))


def test_many_narrow_signals_in_one_sweep_do_not_line_up_as_a_spur(site, rng):
    tones = rng.uniform(800e6, 2000e6, 800).tolist()
    found = site(
        lambda tuned, _: [one for hz in tones for one in carrier(tuned, hz, 5e3)], range_hz=(800e6, 2000e6), sweeps=1
    )
    assert found.artefacts.empty


def test_overlapping_records_are_not_counted_twice_and_bearings_wrap(site):
    def air(tuned, _):
        return [
            record(tuned, 830e6, 1e6, start, 0.02, azimuth_deg=angle) for start, angle in ((0.02, 175), (0.03, -179))
        ]

    [row] = site(air, range_hz=(825e6, 835e6)).signals.itertuples()
    assert (row.occupancy, row.azimuth_deg) == pytest.approx((0.3, 178), abs=1e-3)


@pytest.mark.parametrize("spell", [1, 8])
@pytest.mark.parametrize("rate", [0.3, 20])
def test_the_interval_holds_the_true_occupancy(rng, spell, rate):
    """Traffic is on for half of all spells of that many looks. A slot has eight looks of 1 s; a packet lasts 10 ms."""
    is_on = np.repeat(rng.random((2000, 24 * 8 // spell)) < 0.5, spell, 1)
    packets = rng.poisson(rate * is_on).reshape(2000, 24, 8).sum(2)
    low, high = interval(0.01 * packets, np.full(packets.shape, 8.0), np.full(2000, 192), packets.sum(1))
    truth = 0.5 * rate * 0.01
    assert 0.935 < np.mean((low <= truth) & (truth <= high)) < 0.995


def test_a_signal_that_was_always_on_has_the_binomial_interval():
    low, high = interval(np.ones((1, 6)), np.ones((1, 6)), np.array([6]), np.array([6]))
    assert (low.item(), high.item()) == pytest.approx((0.025 ** (1 / 6), 1))


def test_the_size_of_a_batch_changes_nothing(site, monkeypatch):
    def air(tuned, _):
        return lte(tuned, 811e6, 7) + bursts(tuned, 830e6, 0.01) + carrier(tuned, 845e6, 14e6)

    whole = site(air, sweeps=4).signals
    monkeypatch.setattr(observations, "BATCH", 15)
    monkeypatch.setattr(lines, "BLOCK", 1)
    pd.testing.assert_frame_equal(site(air, sweeps=4).signals, whole)


def test_too_many_unknowns_are_joined_and_none_is_lost(site, rng, monkeypatch):
    monkeypatch.setattr(grouping, "MOST_KEYS", 100)
    found = site(
        lambda tuned, _: [record(tuned, hz, 1e3) for hz in rng.uniform(825e6, 835e6, 100).tolist()],
        range_hz=(825e6, 835e6),
    )
    assert found.finest_hz > grouping.FINEST_HZ
    assert len(found.signals) <= 100
    assert found.signals.records.sum() + found.artefacts.records.sum() == 800


def test_changes_since_a_baseline(site):
    def before(tuned, sweep):
        cells = lte(tuned, 806e6, 1) + lte(tuned, 806e6, 2) + lte(tuned, 806e6, 3)
        return cells + bursts(tuned, 830e6, 0.01) + bursts(tuned, 835e6, 1) * (sweep == 3)

    def now(tuned, _):  # with 10 dB more gain
        cells = lte(tuned, 806.05e6, 1, power=-19) + lte(tuned, 806.05e6, 2, power=-12) + lte(tuned, 806.05e6, 4)
        return cells + bursts(tuned, 830e6, 0.007, power=-30.0) + carrier(tuned, 890e6, 1e6)

    rows = compare(site(now, range_hz=(800e6, 900e6), gain_db=40.0), site(before))
    assert dict(rows.dropna(subset="pci")[["pci", "change"]].to_numpy()) == {1: "", 2: "stronger", 3: "gone", 4: "new"}
    unknown = rows[rows.label == "unknown"]
    assert list(zip(unknown.centre_hz, unknown.change, strict=True)) == [
        (830e6, "new"),  # its period is another
        (890e6, "not covered before"),
        (830e6, "gone"),
        (835e6, "rare, only before"),
    ]
