"""The Report as one HTML page that needs no network."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from ifu import __version__
from ifu.model.report import Report
from ifu.report import advice, summary
from ifu.report.escape import for_script, for_terminal
from ifu.report.links import Links, safe_url
from ifu.report.page_data import page_data
from ifu.report.patches import lines_of
from ifu.text import phrases

_SCRIPTS = ("dom.js", "code.js", "conflicts.js", "overview.js", "address.js", "page.js")


def render_page(report: Report, links: Links) -> str:
    style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.from_string(_asset("page.html")).render(
        report=report,
        links=links,
        summary=summary,
        advice=advice,
        phrases=phrases,
        lines_of=lines_of,
        safe_url=safe_url,
        version=__version__,
        data=Markup(for_script(page_data(report, links))),
        style=Markup(style),
        script=Markup(script),
        # The browser then runs nothing else and fetches nothing, whatever the page holds.
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}",
    )


def _asset(name: str) -> str:
    return (files("ifu.report") / "assets" / name).read_text("utf-8")


def _as_text(value: object) -> object:
    return for_terminal(value) if type(value) is str else value


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
