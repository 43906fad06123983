import re

import numpy as np
import pytest

from gnuradio.rfsei.confusion import analyse, confusion_cube
from gnuradio.rfsei.confusion.findings import findings
from gnuradio.rfsei.errors import RfseiError

CLEAN = "true,predicted,snr_db\n1,1,-2.5\n2,1,-2.5\n10,2,-2.5\n1,1,10\n2,2,10\n10,1,10\n"
COUNTS = [[[1, 0, 0], [1, 0, 0], [0, 1, 0]], [[1, 0, 0], [0, 1, 0], [1, 0, 0]]]  # class 10 is never predicted
FORMS = {
    "clean": CLEAN,
    "excel": "\ufeff" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n") + ";;\r\n",
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "aligned": CLEAN.replace(",", "    "),
    "headings": CLEAN.replace("true,predicted,snr_db", '"TRUE", Predicted ,SNR (dB)'),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "title": "Run 4, on Tuesday\n# true labels\n\n" + CLEAN,
    "floats": re.sub(r"(?m)^(\d+),(\d+)", r"\1,\2.0", CLEAN),
    "joined": CLEAN.replace("1,1,10", "true,predicted,snr_db\n1,1,10"),
    "units": CLEAN.replace("-2.5", "\N{MINUS SIGN}2.5 dB"),
    "index": "".join(f"{number or ''},{line}\n" for number, line in enumerate(CLEAN.splitlines())),
    "trailing separators": CLEAN.replace("5\n", "5,\n").replace("0\n", "0,\n"),
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "t.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / "t.csv"

    return save


@pytest.mark.parametrize("form", FORMS)
def test_tables_as_people_save_them(saved, form):
    cube = confusion_cube(saved(FORMS[form]))
    assert (cube["true"].values.tolist(), cube["snr_db"].values.tolist()) == (["1", "2", "10"], [-2.5, 10])
    np.testing.assert_array_equal(cube, COUNTS)


def test_names_that_look_like_something_else_stay_apart(saved):
    names = ["NA", "None", "nan", "007", "7", "1.10", "1.1", "True", "true"]
    cube = confusion_cube(saved("true,predicted,snr_db\n" + "".join(f"{name},{name},0\n" for name in names)))
    assert sorted(cube["true"].values) == sorted(names)


def test_other_encodings_of_a_name_are_joined_and_other_spellings_pointed_out(saved):
    (analysis,) = analyse(saved("true,predicted,snr_db\nZo\xeb 1,Zoe\u0308\xa01,0\nLTE,lte,0\n"))
    assert analysis.classes == ["LTE", "lte", "Zoë 1"]
    assert findings(analysis)[0].startswith("'LTE' and 'lte' are counted as two")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("true,predicted,snr_db\n\n", "no predictions"),
        (CLEAN.replace("predicted", "guess"), "no column named predicted. Its columns are 'true', 'guess'"),
        (CLEAN.replace("snr_db", "snr"), "no column named snr_db.*--over"),
        (CLEAN.replace("snr_db", "snr_db,True"), "more than one column named true"),
        (CLEAN + "\n1,,3\n", "predicted is empty in line 9"),
        (CLEAN + "1,1,n/a\n", "snr_db is 'n/a' in line 8"),
        (CLEAN + "1,1,inf\n", "finite number"),
        (CLEAN + '1,1,"1,562"\n', "decimals or thousands"),
        (CLEAN + "1,1,2,5\n", "do not match its header"),
        (CLEAN.replace("-2.5", "-2,5"), "do not match its header"),
        ("true,predicted,snr_db,count\na,a,0,-1\n", "count is '-1' in line 2"),
        ("true;predicted;snr_db;count\na;a;0;1.000\n", "thousands"),
        ("true,predicted,snr_db,count\na,a,0,0\n", "every count is 0"),
        ("true,predicted,snr_db\na,0,0\nb,1,0\n", "none in common"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN + "".join(f"1,1,{value}\n" for value in range(300)), "301 values of snr_db.*--step"),
        (CLEAN + "".join(f"1,0.{score},0\n" for score in range(2000)), "2,003 classes"),
    ],
    ids=lambda case: str(case)[-24:],
)
def test_a_faulty_table_is_refused_with_its_cause(saved, text, message):
    with pytest.raises(RfseiError, match=rf"t\.csv: .*{message}"):
        analyse(saved(text))


def test_rows_can_be_chosen_rounded_and_split(saved):
    path = saved("true,predicted,snr_db,arch,size\na,a,0.4,x,10\nb,a,4.9,x,10.0\nb,b,6,y,10\nb,b,6,y,20\n")
    found = analyse(path, by="Arch", where={"size": [10]}, step=5)
    assert [(one.model, one.values, one.curves["accuracy"].tolist()) for one in found] == [
        ("x", [0, 5], [1, 0]),
        ("y", [5], [1]),
    ]


RULES = "true,predicted,snr_db,frames,rule\na,b,0,1,frame\n" + "".join(
    f"a,a,0,{frames},joint\na,b,0,{frames},sum\n" for frames in (4, 16)
)


@pytest.mark.parametrize(
    ("choice", "mixed"),
    [
        ({"where": {"frames": [4]}}, "rule is 'joint', 'sum'"),
        ({"by": "frames"}, "rule is 'joint', 'sum'"),
        ({"over": "frames"}, "rule is 'frame', 'joint', 'sum'"),
        ({"over": "rule"}, "frames is '1', '4', '16'"),
    ],
)
def test_no_rule_is_chosen_or_left_out_silently(saved, choice, mixed):
    with pytest.raises(RfseiError, match=f"mixes rows whose {mixed}"):
        analyse(saved(RULES), **choice)


def test_rules_can_be_compared_and_need_no_choice_where_they_agree(saved):
    (compared,) = analyse(saved(RULES), "rule", where={"frames": [1, 16]})
    assert (compared.values, compared.curves["accuracy"].tolist()) == (["frame", "joint", "sum"], [0, 1, 0])
    (alike,) = analyse(saved(RULES + "a,b,0,1,sum\n"))
    assert (alike.frames, alike.curves["decisions"].tolist()) == (1, [1])
