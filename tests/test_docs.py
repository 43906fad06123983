"""The manual is held to the product."""

import dataclasses
import re
import runpy
import shlex
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
import typer.main

from gnuradio.rfsei import standards
from gnuradio.rfsei.cli import application
from gnuradio.rfsei.record import Record
from gnuradio.rfsei.scan import scan_samples
from gnuradio.rfsei.simulate.demo import Placed, render

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = {page: page.read_text() for page in [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def links(page):
    """Each file that a page links to, and the anchor in it."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCED.sub("", PAGES[page]))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", PAGES[page]), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_command_reference_is_up_to_date():
    expected = runpy.run_path(DOCS / "commands.py")["page"]()
    assert PAGES[DOCS / "commands.md"] == expected, "run: ./run python docs/commands.py"


def test_every_command_in_the_manual_has_a_valid_form():
    root = typer.main.get_command(application())
    scripts = "".join(code for text in PAGES.values() for _, code in FENCED.findall(text))
    scripts = re.sub(r"\\\n|\$\(.*?\)", " ", scripts)  # continued lines, and other commands' output
    lines = re.findall(r"^(?:\./run |\S+/bin/)?rfsei ([^|>\n]*)", scripts, re.MULTILINE)
    assert len(lines) > 30
    for line in lines:
        command, words = root, shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context(line, words)  # parses it, and runs nothing


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_every_page_and_picture_is_linked():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert {file for file in DOCS.rglob("*") if file.suffix in (".md", ".png", ".jpg")} <= linked


def test_every_field_of_a_record_is_described():
    described = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|.*?\|", PAGES[DOCS / "records.md"], re.MULTILINE)))
    assert {field.name for field in dataclasses.fields(Record)} <= set(described)


@pytest.fixture
def toy(monkeypatch):
    module = ModuleType(f"{standards.__name__}.toy")
    module.__package__ = standards.__name__
    exec(dict(FENCED.findall(PAGES[DOCS / "new-standard.md"]))["python"], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(standards.PACKAGES, "toy", "toy")
    return module.STANDARD


def test_the_guides_toy_standard_is_proved_by_a_scan(toy):
    rng, rate = np.random.default_rng(0), 4e6
    sent = [
        Placed("toy", toy.draw(rng, 1e-3), offset_hz, start_s, 18) for offset_hz, start_s in ((1e6, 0.004), (0, 0.02))
    ]
    records = sorted(scan_samples(render(rng, sent, rate, 0.04), rate), key=lambda record: record.sample_start)
    assert [(record.label, record.proof, record.evidence) for record in records] == [
        ("toy", "crc", packet.waveform.evidence) for packet in sent
    ]
    assert [record.sample_start / rate for record in records] == pytest.approx([0.004, 0.02], abs=1e-5)
    assert [record.snr_db for record in records] == pytest.approx([18, 18], abs=3)
