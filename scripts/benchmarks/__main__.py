import csv
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.commands import after_merge
from benchmarks.generated import generate
from benchmarks.timing import ENVIRONMENT, IFU, Cost, Merge, git, measure, median, medians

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
@click.option("--repo", "repos", multiple=True, type=click.Path(exists=True, path_type=Path))
@click.option("--pair", nargs=2, metavar="FORK UPSTREAM", help="A real merge, from the clones.")
@click.option("--no-cache", is_flag=True, help="Time each command as in a fresh clone.")
@click.argument("commits", default=1_000, type=click.IntRange(10))
def commands(
    runs: int, repos: tuple[Path, ...], pair: tuple[str, str] | None, no_cache: bool, commits: int
) -> None:
    """Each local command after a cold merge: of --pair, or of this many generated COMMITS."""
    if no_cache:
        ENVIRONMENT["IFU_NO_CACHE"] = "1"
    with tempfile.TemporaryDirectory() as source:
        merge = (
            Merge(list(map(_objects, repos)), *pair) if pair else generate(Path(source), commits)
        )
        rounds = [dict(after_merge(merge, until_blocked=not pair)) for _ in range(runs)]
    costs = {label: median([each[label] for each in rounds]) for label in rounds[0]}
    click.echo(f"{'':40}{'wall':>8}{'/merge':>8}{'CPU':>8}{'/merge':>8}{'peak':>9}")
    for label, cost in costs.items():
        cold = costs["merge"]
        figures = (cost.seconds, cost.seconds / cold.seconds, cost.cpu, cost.cpu / cold.cpu)
        click.echo(f"{label:40}{''.join(f'{x:8.2f}' for x in figures)}{cost.megabytes:6.0f} MB")


bench(prog_name="scripts/bench")
