import re
from pathlib import Path
from typing import get_args

import pytest

from ifu.config.audit import CheckName
from ifu.model.fixes import FixKind

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_architecture_page_names_real_paths():
    text = (ROOT / "docs/architecture.md").read_text()
    paths = [path for path in re.findall(r"`(\w+/[\w./]*)`", text) if "NAME" not in path]
    assert [p for p in paths if not (ROOT / p).exists() and not (ROOT / "ifu" / p).exists()] == []


@pytest.mark.parametrize(("names", "page"), [(CheckName, "audit.md"), (FixKind, "porting.md")])
def test_every_check_and_kind_of_fix_is_in_the_manual(names, page):
    text = (ROOT / "docs" / page).read_text()
    assert [name for name in get_args(names) if f"`{name}`" not in text] == []
