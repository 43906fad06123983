"""A survey with the simulated radio, and the report of a long log beside only parsing it."""

import sys

from gnuradio import rfsei

from gnuradio.rfsei.survey.defaults import DWELL_S

from .cases import Case, Size
from .measuring import Call, Command, Seconds
from .survey_log import survey_log

RANGE_HZ = 800e6, 812e6  # one step, with two LTE cells
PARSE = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"


def surveyed(size: Size) -> int:
    settings = rfsei.SurveySettings([RANGE_HZ], sweeps=size.count)
    survey = rfsei.Survey(settings, "log.jsonl", rfsei.RadioSettings("simulated"))
    return sum(len(dwell.records) for dwell in survey.dwells())


def survey_words(size: Size) -> list[object]:
    span = "{:.0f}:{:.0f}".format(*RANGE_HZ)
    return ["rfsei", "survey", span, "--radio", "simulated", "--sweeps", size.count]


def report(unit: str, kind: str, count: int, **jobs: Call | Command) -> Case:
    parse = Command(lambda path: [sys.executable, "-c", PARSE, path])
    jobs["command"] = Command(lambda path: ["rfsei", "report", path])
    return Case("report", count, unit, lambda size: survey_log(size, kind), "`json.loads` of each line", parse, jobs)


DWELLS = Seconds(lambda size: size.count * DWELL_S)
SURVEY = {"library": Call(surveyed), "command": Command(survey_words)}
CASES = [
    Case("survey", 1, "dwells at 30.72 MS/s", lambda size: size, "real time", DWELLS, SURVEY),
    report("records of a survey", "survey", 50_000, library=Call(lambda path: rfsei.write_report([path], "report"))),
    report("records of `live`", "live", 20_000),
]
