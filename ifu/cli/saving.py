"""--save: what a workflow keeps of a run, as artifacts, a job summary and step outputs."""

import json
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from ifu.forge.actions import job_limits
from ifu.forge.address import find_links
from ifu.forge.statuses import is_clear
from ifu.model.report import Report
from ifu.report.data import render_json
from ifu.report.explain import explain
from ifu.report.page import render_page
from ifu.report.pull_request import pull_request_body
from ifu.session import Session
from ifu.smoke.jobs import local_seconds
from ifu.system.files import replace_file

# GitHub drops a job summary of more than 1 MiB, and a character takes up to four bytes.
_LONGEST_SUMMARY = 250_000


def save_reports(
    session: Session, folder: Path, reports: list[Report], untested: list[Report]
) -> None:
    links, summaries = find_links(session), []
    for report in (explain(session, report) for report in reports):
        name = quote(report.plan.target, safe="").replace("%2F", "+")
        replace_file(folder / f"{name}.html", render_page(report, links).encode())
        replace_file(folder / f"{name}.json", render_json(report).encode())
        if report.pull_request:
            summaries.append(f"<{report.pull_request}>")
        summaries.append(pull_request_body(report, links, _LONGEST_SUMMARY // len(reports)))
    replace_file(folder / "summary.md", "".join(f"{text}\n\n" for text in summaries).encode())
    published = [report for report in reports if report.branch and report.pull_request]
    limits = job_limits(local_seconds(session.config.smoke))

    def listed(due: Iterable[Report]) -> str:
        return json.dumps([{"branch": r.branch, "commit": r.commit} | limits for r in due])

    outputs = {
        "branch": " ".join(report.branch for report in published),
        "pull-request": " ".join(report.pull_request for report in published),
        "needs-person": json.dumps(any(report.needs_person for report in reports)),
        "ready": json.dumps(bool(published) and all(map(is_clear, published))),
        "published": json.dumps([{"branch": r.branch, "commit": r.commit} for r in published]),
        "untested": listed(untested),
        "running": listed(r for r in untested if r.smoke and any(s.pending for s in r.smoke.steps)),
    }
    lines = "".join(f"{key}={' '.join(value.split())}\n" for key, value in outputs.items())
    replace_file(folder / "outputs.txt", lines.encode())
