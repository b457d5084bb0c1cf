"""A Report in a named format. Each renderer is imported only when it is asked for."""

from ifu.model.report import Report
from ifu.report.links import Links

_NO_LINKS = Links()


def render(report: Report, output_format: str, links: Links = _NO_LINKS) -> str:
    """It shows what the report holds, so pass it through `report.explain` first."""
    if output_format == "json":
        from ifu.report.data import render_json

        return render_json(report)
    if output_format == "markdown":
        from ifu.report.pull_request import pull_request_body

        return pull_request_body(report, links, None)
    if output_format == "html":
        from ifu.report.page import render_page

        return render_page(report, links)
    from ifu.report.text import render_text

    return render_text(report)
