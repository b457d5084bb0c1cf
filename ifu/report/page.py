"""The Report as one HTML page that needs no network."""

from html import escape

from ifu.report.links import Links
from ifu.report.model import Report
from ifu.report.text import render_text


def render_page(report: Report, links: Links) -> str:
    return (
        f'<!doctype html><meta charset="utf-8"><pre>{escape(render_text(report, "full"))}</pre>\n'
    )
