"""Merge two sides by hand, as a maintainer would, and audit the result."""

from textwrap import dedent


def plain(files):
    return {
        path: dedent(text).lstrip("\n") if isinstance(text, str) else text
        for path, text in (files or {}).items()
    }


def merge_by_hand(repo, base, fork, upstream, resolution=None):
    """`resolution` is written over git's result, conflicts or none, before the commit."""
    repo.diverge(plain(base), plain(fork), plain(upstream))
    repo.git("merge", "--no-commit", "--no-ff", "upstream", check=False)
    repo.commit(plain(resolution), "Merge upstream")
    return repo


def findings(repo, *args, config=None):
    return repo.ifu("audit", "--no-headers", "--format", "json", *args, config=config).json[
        "findings"
    ]


def audited(repo, base, fork, upstream, resolution=None, config=None):
    return findings(merge_by_hand(repo, base, fork, upstream, resolution), "HEAD", config=config)


def places(found, check=None):
    """Severity, path and line: of one check's findings, or with their checks of all but notes."""
    if check:
        return [(f["severity"], f["path"], f["line"]) for f in found if f["check"] == check]
    serious = (f for f in found if f["severity"] != "note")
    return [(f["check"], f["severity"], f["path"], f["line"]) for f in serious]


def guarded(cuda, hip=None):
    return f"#ifndef USE_ROCM\n{cuda}\n" + (f"#else\n{hip}\n" if hip else "") + "#endif\n"


# Keeps two sides' edits apart, so that git merges them.
GAP = "".join(f"// {n}\n" for n in range(5))
PY_GAP = GAP.replace("//", "#")
