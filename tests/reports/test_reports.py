import csv
import io

import numpy as np
import pandas as pd
import pytest
from browser import offline_page

from gnuradio.rfsei.errors import RfseiError
from gnuradio.rfsei.reports.folder import write_folder
from gnuradio.rfsei.reports.page import figure_text, render_page
from gnuradio.rfsei.reports.spreadsheet import csv_bytes, guard, unguard

MARKUP = "</script><b>a</b> &amp; %{y} {{ 1 }} <img src=x>"


def test_users_text_stays_text_in_a_page(tmp_path):
    (tmp_path / "t.html").write_text(
        '{% extends "base.html" %}{% import "parts.html" as parts %}{% block content %}'
        "{{ parts.findings([name]) }}{{ parts.table(['A'], [[name]]) }}{{ parts.figure(spec, name) }}{% endblock %}"
    )
    spec = {"data": [{"y": np.array([1.0, np.nan, 2.0]), "name": figure_text(MARKUP), "showlegend": True}]}
    (tmp_path / "page.html").write_text(render_page(tmp_path / "t.html", MARKUP, name=MARKUP, spec=spec), "utf-8")
    with offline_page(tmp_path / "page.html") as page:
        for selector in ("h1", "li", "td", "figcaption", ".legendtext"):
            assert page.text_content(selector) == MARKUP
        buttons = page.eval_on_selector_all(".modebar-btn", "all => all.map(button => button.dataset.title).join()")
        assert "Download" in buttons
        assert "Share" not in buttons


def test_formulas_are_guarded_and_numbers_are_not():
    names = ["=1+1", "@A1", "-2+3", " +x", "-10", "é,\n", None]
    table = pd.DataFrame({"=name": names, "value": -1.5})
    rows = list(csv.reader(io.StringIO(csv_bytes(table).decode("utf-8-sig"), newline="")))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'@A1", "'-2+3", "' +x", "-10", "é,\n", ""]
    assert rows[1][1] == "-1.5"


@pytest.mark.parametrize("text", ["=1", "'=1", "''@", "'a", "-3", "'-3", ""])
def test_guarding_can_be_undone(text):
    assert unguard(guard(text)) == text


def test_a_folder_is_replaced_only_on_request_and_keeps_other_files(tmp_path):
    write_folder(tmp_path, {"a": "1", "mine": "kept"}, overwrite=False)
    with pytest.raises(RfseiError, match="--force"):
        write_folder(tmp_path, {"b": "2", "a": "2"}, overwrite=False)
    assert not (tmp_path / "b").exists()
    write_folder(tmp_path, {"a": "3", "sub/b": b"3"}, overwrite=True)
    assert [(tmp_path / name).read_text() for name in ("a", "sub/b", "mine")] == ["3", "3", "kept"]


def test_a_failure_leaves_the_old_report(tmp_path):
    write_folder(tmp_path, {"a": "old"}, overwrite=False)
    (tmp_path / "b").mkdir()
    with pytest.raises(RfseiError, match="not a regular file"):
        write_folder(tmp_path, {"a": "new", "b": "new"}, overwrite=True)
    assert (tmp_path / "a").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]
