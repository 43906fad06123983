"""One HTML page that works offline, and in which users' text stays text."""

import html
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from plotly.io.json import to_json_plotly

from .. import __version__

Figure = dict[str, Any]
"""Plotly's `data` and `layout` as plain dicts, which may hold NumPy arrays."""

SHARED_TEMPLATES = Path(__file__).with_name("templates")
# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")


def render_page(template: Path, title: str, **context: Any) -> str:
    """Fill a template that extends `base.html`. It can include its neighbours, and every value is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, SHARED_TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["script_data"] = _script_data
    return environment.get_template(template.name).render(
        title=title, version=__version__, colours=COLOURS, plotly_script=_plotly_script(), **context
    )


def figure_text(text: object) -> str:
    """Make a user's text literal inside a figure, where Plotly would obey tags, links and `%{fields}`."""
    return html.escape(str(text), quote=False).replace("%", "&#37;")


def _script_data(value: Any) -> Markup:
    # Plotly's encoder writes <, > and / as escapes, so no text can end the script element.
    return Markup(to_json_plotly(value))


@cache
def _plotly_script() -> Markup:
    return Markup(files("plotly").joinpath("package_data/plotly.min.js").read_text(encoding="utf-8"))
