import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.generated import generate
from benchmarks.timing import IFU, Cost, Merge, git, measure, medians

_COLUMNS = f"{'':28}{'ifu':>8}{'plain':>8}{'floor':>8}{'/plain':>8}{'/floor':>8}{'peak':>9}"
_runs = click.option("--runs", default=3, help="The median of this many runs counts.")
_config = click.option("--config", type=click.Path(exists=True, resolve_path=True))
_stores = click.option(
    "--repo",
    "repos",
    multiple=True,
    required=True,
    type=click.Path(exists=True, path_type=Path),
    help="A clone that holds the commits. Repeat it if they are in two.",
)


def _objects(repo: Path) -> Path:
    return Path(git(repo, "rev-parse", "--path-format=absolute", "--git-path", "objects"))


def _row(name: str, costs: list[Cost]) -> None:
    ifu, plain, floor = (cost.seconds for cost in costs)
    figures = "".join(f"{value:8.2f}" for value in (ifu, plain, floor, ifu / plain, ifu / floor))
    click.echo(f"{name:28}{figures}{costs[0].megabytes:6.0f} MB")


@click.group()
def bench() -> None:
    """Times are in seconds. `plain` is checkout, merge, add and commit; `floor` is merge-tree."""


@bench.command()
def startup() -> None:
    """`ifu --help` and `ifu rules check` against `python -c pass`."""
    example = (Path(__file__).parents[2] / "ifu.yaml").read_text()
    commands = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "ifu --help": [IFU, "--help"],
        "ifu rules check": [IFU, "rules", "check"],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ifu.yaml").write_text(example.replace("https://", "http://127.0.0.1:9/"))
        costs = medians(40, *(lambda c=c: measure(c, Path(folder)) for c in commands.values()))
    for name, cost in zip(commands, costs, strict=True):
        ratio = cost.seconds / costs[0].seconds
        click.echo(f"{name:20}{cost.seconds:8.3f}{ratio:7.1f} x{cost.megabytes:6.0f} MB")


@bench.command()
@_runs
@click.argument("commits", nargs=-1, type=click.IntRange(10))
def generated(runs: int, commits: tuple[int, ...]) -> None:
    """Forks with this many upstream COMMITS, ten times the files and a tenth the conflicts."""
    click.echo(_COLUMNS)
    for size in commits or (1_000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            _row(f"{size * 10:,} files", generate(Path(folder), size).compare(runs, ()))


@bench.command()
@_runs
@_config
@_stores
@click.argument("pairs", type=click.File())
def merges(runs: int, config: str | None, repos: tuple[Path, ...], pairs: click.File) -> None:
    """Real merges. PAIRS is a tab-separated table with `fork` and `upstream` columns, or -."""
    click.echo(_COLUMNS)
    rows = []
    for pair in csv.DictReader(pairs, delimiter="\t"):
        merge = Merge(list(map(_objects, repos)), pair["fork"], pair["upstream"])
        rows.append(merge.compare(runs, ("--config", config) if config else ()))
        _row(f"{merge.fork[:10]} {merge.upstream[:10]}", rows[-1])
    totals = [
        Cost(sum(c.seconds for c in costs), max(c.megabytes for c in costs))
        for costs in zip(*rows, strict=True)
    ]
    _row("all", totals)


@bench.command()
@_runs
@click.argument("commits", default=1_000, type=click.IntRange(10))
def commands(runs: int, commits: int) -> None:
    """Every local command and format, on a generated fork with this many upstream COMMITS."""
    sides = "--fork fork --upstream upstream"
    with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        generate(Path(source), commits).borrow(folder)
        merge = [IFU, "merge", *sides.split(), "--branch", "ifu", "--format", "json"]
        report = json.loads(subprocess.run(merge, cwd=folder, capture_output=True).stdout)
        left = [c["id"] for c in report["conflicts"] if c["state"] != "applied"]
        lines = [f"report {sides} --format {form}" for form in ("text", "json", "markdown", "html")]
        lines += [f"report {sides} --until-blocked", "status --branch ifu", "audit ifu"]
        lines += ["audit ifu --format sarif", "headers --check --all --branch ifu"]
        lines += ["rules check --fork fork", f"init {sides} --force --config {source}/new.yaml"]
        lines += ["resolve --branch ifu --take fork ID"]

        def attempt(line: str) -> Cost:
            words = [left.pop() if word == "ID" else word for word in line.split()]
            return measure([IFU, *words], folder)

        for line in lines:
            [cost] = medians(runs, lambda line=line: attempt(line))
            label = line.replace(f" {sides}", "").partition(" --force")[0]
            click.echo(f"{label:40}{cost.seconds:8.2f}{cost.megabytes:6.0f} MB")


bench(prog_name="scripts/bench")
