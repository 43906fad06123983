import itertools
import json
import random
import subprocess
import time

import numpy as np
import pytest
from survey_logs import record

from gnuradio.rfsei.classify.hybrid import Analyser
from gnuradio.rfsei.errors import RfseiError
from gnuradio.rfsei.radios import Chunk, RadioError, RadioSettings
from gnuradio.rfsei.sensing.tuning import Tuning
from gnuradio.rfsei.simulate.radio import SimulatedRadio
from gnuradio.rfsei.survey import sweeping
from gnuradio.rfsei.survey.listening import listen
from gnuradio.rfsei.survey.log import SurveyLog
from gnuradio.rfsei.survey.reading import read_logs
from gnuradio.rfsei.survey.sweeping import Survey, SurveySettings

RATE = 2.4e6
QUIET = [(433e6, 436e6)]
STEPS = 3


def quiet_radio(settings, **options):
    return SimulatedRadio(settings, (), seed=0, **options)


def survey(log, opener=quiet_radio, gain_db=None, **settings):
    wanted = SurveySettings(QUIET, **{"dwell_s": 0.02, "sweeps": 2} | settings)
    radio = RadioSettings(sample_rate=RATE, gain_db=gain_db)
    return Survey(wanted, log, radio, analyser=Analyser("expert", labels=["ble"]), opener=opener)


def logged_steps(log):
    steps = []
    for line in log.read_bytes().splitlines():
        try:
            fields = json.loads(line)
        except ValueError:
            continue
        if fields["kind"] == "dwell" and not fields["follow_up"]:
            steps.append((fields["sweep"], fields["step"]))
    return steps


def test_settling_is_discarded():
    def peak(settle_s):
        samples = listen(quiet_radio(RadioSettings(sample_rate=RATE)), 433e6, settle_s, 24_000).samples
        return np.abs(samples - samples.mean()).max()

    assert peak(0.005) < 0.01 < peak(0.0)


class Overflowing(SimulatedRadio):
    """Gives unbroken runs of these lengths, each of one value: its length."""

    def __init__(self, settings, lengths):
        super().__init__(settings, ())
        self.lengths = itertools.cycle(lengths)

    def read(self):
        length = next(self.lengths)
        return Chunk(np.full(length, length, np.complex64), Tuning(time=1.8e9), RATE, starts_segment=True)


@pytest.mark.parametrize(("lengths", "status", "observed_s"), [((9, 30_000, 5), "short", 0.0125), ((9,), "dropped", 0)])
def test_a_dwell_never_spans_a_gap(tmp_path, lengths, status, observed_s):
    run = survey(tmp_path / "log", lambda settings: Overflowing(settings, lengths), settle_s=0, sweeps=1)
    assert [(dwell.status, dwell.observed_s) for dwell in run.dwells()] == [(status, observed_s)] * STEPS


def test_it_waits_for_a_radio_that_is_away(tmp_path, monkeypatch):
    monkeypatch.setattr(sweeping, "RETRY_PAUSES_S", (0.0,))
    openings = itertools.count()

    def opener(settings):
        if (number := next(openings)) in (1, 2):
            raise RadioError("no radio was found")
        return quiet_radio(settings, lost_after=None if number else 1)

    dwells = list(survey(tmp_path / "log", opener, sweeps=1).dwells())
    assert [(dwell.step, dwell.status) for dwell in dwells] == [(0, "ok"), *[(1, "dropped")] * 3, (1, "ok"), (2, "ok")]
    [outage] = read_logs([tmp_path / "log"]).outages
    assert (outage.dwells, outage.reason) == (3, "the simulated radio was unplugged")


def test_the_duration_ends_a_wait_for_the_radio(tmp_path):
    dwells = survey(tmp_path / "log", lambda settings: quiet_radio(settings, lost_after=0), duration_s=0.5).dwells()
    assert {dwell.status for dwell in dwells} == {"dropped"}


def test_it_dwells_longer_for_a_near_proof_until_that_proves_fruitless(tmp_path, monkeypatch):
    def scan(self, take, tuned_hz):
        return [record(tuned_hz, tuned_hz, 1e6, stage="bad CRC")] if tuned_hz < 434e6 else []

    monkeypatch.setattr(Survey, "_scan", scan)
    longer = [dwell for dwell in survey(tmp_path / "log", sweeps=10).dwells() if dwell.follow_up]
    assert [(dwell.sweep, dwell.step, dwell.observed_s) for dwell in longer] == [(0, 0, 0.08), (8, 0, 0.08)]


def test_a_log_cut_at_any_byte_resumes_with_nothing_else_lost(tmp_path, rng):
    log = tmp_path / "log"
    list(survey(log).dwells())
    whole, steps = log.read_bytes(), logged_steps(log)
    assert steps == list(itertools.product(range(2), range(STEPS)))
    for cut in (0, 7, 40, len(whole) - 1, *rng.integers(len(whole), size=6)):
        log.write_bytes(whole[:cut])
        list(survey(log).dwells())
        assert log.read_bytes().startswith(whole[:cut])
        assert logged_steps(log) == steps
        assert read_logs([log]).counts["ok"] == len(steps)


def test_a_killed_survey_loses_at_most_the_dwell_in_progress(tmp_path):
    log = tmp_path / "log"
    command = ["rfsei", "survey", "433M:436M", "--radio", "simulated", "--rate", "2.4M", "--dwell", "20ms"]
    with subprocess.Popen([*command, "--log", log], stderr=subprocess.PIPE) as running:
        announced = running.stderr.readline()
        time.sleep(random.Random(0).uniform(0, 0.2))
        running.kill()
    assert announced.startswith(b"Sweep 1, step 3 of 3")
    before, sweeps = log.read_bytes(), logged_steps(log)[-1][0] + 2
    subprocess.run([*command, "--log", log, "--sweeps", str(sweeps)], check=True, timeout=300, capture_output=True)
    assert log.read_bytes().startswith(before)
    assert logged_steps(log) == list(itertools.product(range(sweeps), range(STEPS)))


def test_only_the_same_survey_is_resumed(tmp_path):
    log = tmp_path / "log"
    list(survey(log, sweeps=1).dwells())
    before = log.read_bytes()
    with pytest.raises(RfseiError, match="Give the same --gain"):
        list(survey(log, gain_db=10.0).dwells())
    with SurveyLog(log), pytest.raises(RfseiError, match="another survey is writing it"):
        list(survey(log).dwells())
    assert log.read_bytes() == before


@pytest.mark.parametrize(
    ("content", "message"), [(b"my notes", "not a survey's log"), (b'{"kind":"start","log_version":2}\n', "Upgrade")]
)
def test_another_file_is_left_alone(tmp_path, content, message):
    (tmp_path / "log").write_bytes(content)
    with pytest.raises(RfseiError, match=message):
        list(survey(tmp_path / "log").dwells())
    assert (tmp_path / "log").read_bytes() == content


@pytest.mark.parametrize("setting", [{"frequency_hz": 9e9}, {"gain_db": 99}, {"antenna": "RX9"}, {"sample_rate": 1e8}])
def test_the_simulated_radio_refuses_what_it_does_not_have(setting):
    with pytest.raises(RadioError, match="Simulated radio"):
        SimulatedRadio(RadioSettings("simulated", **setting), ())
