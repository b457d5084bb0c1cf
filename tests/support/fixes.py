"""Merge two sides with ifu, and write the fixes."""

from tests.support.audit import plain
from tests.support.fork import BRANCH


def fix(repo, *args, config=None):
    """`ifu fix` on the IFU branch, as JSON."""
    return repo.ifu("fix", "--branch", BRANCH, "--format", "json", *args, config=config).json


def ported(repo, base, fork, upstream, config=None):
    """The report after `ifu merge` and `ifu fix --all`. Read the files with `repo.show`."""
    repo.diverge(plain(base), plain(fork), plain(upstream)).merge("--no-headers", config=config)
    return fix(repo, "--all", config=config)


def states(report):
    return [(each["kind"], each["path"], each["state"]) for each in report["fixes"]]


def renamed_field():
    """Three sides: upstream renames a field that the fork's own file uses."""
    use = '#include "link.h"\nfloat %s(Link* link) {\n  return link->laneWidth * link->hops;\n}\n'
    base = {
        "link.h": "#pragma once\nstruct Link {\n  int kind;\n  float laneWidth;\n  int hops;\n};\n",
        "pci.cc": use % "pci",
    }
    renamed = {path: text.replace("laneWidth", "laneRate") for path, text in base.items()}
    return base, {"xgmi.cc": use % "xgmi"}, renamed
