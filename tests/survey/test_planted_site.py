"""Surveys of the simulated radio, from its samples to the report."""

import itertools

import numpy as np
import pytest
from browser import offline_page

from gnuradio.rfsei.recordings import open_recording
from gnuradio.rfsei.simulate.radio import SPUR_SHARE, SimulatedRadio
from gnuradio.rfsei.simulate.site import interferer, planted_site
from gnuradio.rfsei.survey.clips import Clips
from gnuradio.rfsei.survey.report import write_report
from gnuradio.rfsei.survey.sweeping import Survey, SurveySettings

RANGES = [(755e6, 875e6), (2409e6, 2427e6)]
PLANTED = [one for one in planted_site() if one.frequency_hz < RANGES[-1][1]]
STRONG_HZ = 856.3e6
CLIP_LIMIT = 1e6


def run_survey(log, site, seed, sweeps, clips=None):
    """The radio goes away once, in the second sweep."""
    openings = itertools.count()

    def opener(settings):
        number = next(openings)
        lost_after = None if number else 12
        return SimulatedRadio(settings, site, seed=seed + number, start_time=1.8e9 + number, lost_after=lost_after)

    return list(Survey(SurveySettings(RANGES, dwell_s=0.04, sweeps=sweeps), log, clips=clips, opener=opener).dwells())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="module")
def dwells(folder):
    return run_survey(folder / "first.jsonl", PLANTED, 0, 2, Clips(folder / "clips", CLIP_LIMIT))


@pytest.fixture(scope="module")
def table(folder, dwells):
    return write_report([folder / "first.jsonl"], folder / "first").table


def test_the_disconnection_costs_one_dwell_whose_step_is_repeated(dwells):
    [lost] = [index for index, dwell in enumerate(dwells) if dwell.status != "ok"]
    dropped, again = dwells[lost : lost + 2]
    assert (dropped.status, dropped.observed_s) == ("dropped", 0)
    assert (again.sweep, again.step, again.observed_s) == (dropped.sweep, dropped.step, 0.04)


def test_everything_planted_appears_once_with_its_occupancy(table):
    on_air = table[table.receiver_made.isna()]
    for planted in PLANTED:
        rows = on_air[(on_air.label == planted.label) & ((on_air.frequency_hz - planted.frequency_hz).abs() < 100e3)]
        rows = rows[rows.pci.fillna(-1) == planted.waveform.evidence.get("pci", -1)]
        assert len(rows) == 1, planted.frequency_hz
        row = rows.iloc[0]
        assert row.occupancy_low <= planted.occupancy <= row.occupancy_high
        assert row.bandwidth_hz == pytest.approx(planted.waveform.bandwidth_hz, rel=0.2)
        assert row.power_dbfs == pytest.approx(planted.power_dbfs, abs=3)
        assert (
            row.period_s == pytest.approx(planted.period_s, rel=0.01)
            if planted.chance == 1 and planted.period_s
            else np.isnan(row.period_s)
        )
    assert ((on_air.label != "unknown") | (on_air.records > 1)).sum() == len(PLANTED)
    assert on_air.query("label == 'wifi'").channel.tolist() == [1]


def test_the_image_and_the_spur_are_marked(table):
    causes = table.receiver_made.dropna().tolist()
    assert sum(cause.startswith("image: mirrors the signal at 856.") for cause in causes) == 1
    [spur] = [cause for cause in causes if cause.startswith("spur")]
    assert float(spur.split()[2]) == pytest.approx(SPUR_SHARE * 30.72, abs=0.005)


def test_clips_open_hold_their_signal_and_keep_to_the_limit(folder, dwells):
    assert CLIP_LIMIT / 2 < sum(path.stat().st_size for path in (folder / "clips").iterdir()) <= CLIP_LIMIT
    clips = sorted((folder / "clips").glob("856.*.sigmf-meta"))
    assert 1 <= len(clips) <= 2
    clip = open_recording(clips[0])
    assert clip.segments[0].frequency_hz == pytest.approx(STRONG_HZ, abs=20e3)
    assert 10 * np.log10(np.mean(np.abs(clip.read(0, clip.sample_count)) ** 2)) == pytest.approx(-20, abs=1)


def test_a_second_survey_reports_just_the_added_interferer(folder, dwells):
    run_survey(folder / "second.jsonl", [*PLANTED, interferer()], 10, 1)
    report = write_report([folder / "second.jsonl"], folder / "second", baseline=[folder / "first.jsonl"])
    [new] = report.table[report.table.change.isin(["new", "gone", "stronger", "weaker"])].itertuples()
    assert (new.change, new.label) == ("new", "unknown")
    assert new.frequency_hz == pytest.approx(interferer().frequency_hz, abs=50e3)
    assert new.period_s == pytest.approx(interferer().period_s, rel=0.01)
    with offline_page(report.page) as page:
        assert page.locator(".findings li").first.inner_text().startswith("New: unknown, 796.")
        assert page.locator(".plot .main-svg").count() >= 3
        text = page.inner_text("main")
    assert all(words in text for words in ("Levels are dBFS", "names no operator", "GSM and UMTS", "was simulated"))
