"""A Report in a named format."""

from ifu.model.report import Report
from ifu.report.data import render_json
from ifu.report.links import Links
from ifu.report.page import render_page
from ifu.report.pull_request import pull_request_body
from ifu.report.text import render_text

_NO_LINKS = Links()


def render(report: Report, output_format: str, links: Links = _NO_LINKS) -> str:
    """It shows what the report holds, so pass it through `report.explain` first."""
    if output_format == "json":
        return render_json(report)
    if output_format == "markdown":
        return pull_request_body(report, links, None)
    if output_format == "html":
        return render_page(report, links)
    return render_text(report)
