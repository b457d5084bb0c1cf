"""Names with two meanings, and values that name nothing."""

import click
import pytest

from ifu.cli.main import COMMANDS
from ifu.cli.main import ifu as group
from tests.support.fork import BRANCH, SIDES, Fork, ifu


@pytest.fixture
def merged(fork):
    fork.diverge({"a.txt": "a\n"}, {"b.txt": "b\n"}, {"a.txt": "u\n"})
    fork.git("branch", "start", "upstream^")
    fork.merge()
    return fork


def in_full(args, name):
    return [f"refs/heads/{name}" if arg == name else arg for arg in args]


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("dev", ("report", *SIDES)),
        ("upstream", ("report", *SIDES)),
        ("start", ("report", *SIDES, "--base", "start")),
        ("dev", ("merge", "--target", "dev", "--upstream", "upstream")),
        (BRANCH, ("merge", *SIDES, "--update", "--branch", BRANCH)),
        (BRANCH, ("status", "--branch", BRANCH)),
        (BRANCH, ("audit", BRANCH)),
        (BRANCH, ("audit", "--branch", BRANCH)),
        (BRANCH, ("smoke", "--branch", BRANCH)),
        (BRANCH, ("headers", "--check", "--branch", BRANCH)),
    ],
)
def test_a_tag_and_a_branch_of_one_name_must_be_told_apart(merged, name, args):
    expected = merged.ifu(*args, "--format", "json").json
    merged.git("tag", name, "upstream^")

    refused = merged.ifu(*args)

    assert refused.status == 2
    assert f"`refs/heads/{name}` or `refs/tags/{name}`" in refused.err
    told = merged.ifu(*in_full(args, name), "--format", "json").json
    assert told.get("tree") == expected.get("tree")


def test_an_expression_is_as_ambiguous_as_its_name(merged):
    merged.git("tag", "upstream", "dev")
    assert merged.ifu("report", "--fork", "dev", "--upstream", "upstream~0").status == 2


@pytest.mark.parametrize("name", ["dev", "upstream"])
def test_the_configs_names_are_checked_on_the_remote(merged, tmp_path, name):
    clone, tree = Fork(tmp_path / "clone", merged.path), merged.merge()["tree"]
    merged.git("tag", name, "start")
    config = "fork: {{branch: {}}}\nupstream: {{url: origin, ref: {}}}".format

    refused = clone.ifu("report", config=config("dev", "upstream"))

    assert (refused.status, f"refs/tags/{name}" in refused.err) == (2, True)
    told = config(*in_full(["dev", "upstream"], name))
    assert clone.ifu("report", "--format", "json", config=told).json["tree"] == tree


def test_a_tag_pattern_means_the_tag(merged, tmp_path):
    merged.git("tag", "v1", "upstream")
    merged.git("branch", "v1", "start")
    clone = Fork(tmp_path / "clone", merged.path)

    for repo, url in ((merged, ""), (clone, "url: origin, ")):
        report = repo.ifu("report", "--format", "json", config=f"upstream: {{{url}ref: 'v*'}}")
        assert report.json["upstream"] == merged.git("rev-parse", "upstream")


def test_a_branch_may_share_its_name_with_a_remote(merged):
    merged.git("update-ref", "refs/remotes/upstream/HEAD", "start")
    assert merged.merge()["upstream"] == merged.git("rev-parse", "refs/heads/upstream")


def slots():
    """Each place on each command line that takes a value."""
    commands = [([name], group.get_command(None, name)) for name in COMMANDS]
    for words, command in commands:
        if isinstance(command, click.Group):
            commands += [([*words, name], inner) for name, inner in command.commands.items()]
        for parameter in command.params:
            if isinstance(parameter, click.Argument):
                yield words
            elif not parameter.is_flag:
                yield [*words, parameter.opts[-1]]


@pytest.mark.parametrize("value", ["", " "])
def test_an_empty_value_is_refused_everywhere(value, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for words in slots():
        outcome = ifu(*words, value)
        assert (outcome.status, "is empty" in outcome.err) == (2, True), words


@pytest.mark.parametrize("value", ["-x", "a\nb"])
@pytest.mark.parametrize("option", ["--upstream", "--upstream-url"])
def test_init_writes_no_impossible_name(merged, option, value):
    outcome = merged.ifu("init", "--upstream-url=../up", f"{option}={value}")
    assert (outcome.status, (merged.path / "ifu.yaml").exists()) == (2, False)


@pytest.mark.parametrize("value", ["^dev", "-x", "dev:a.txt", "dev..upstream"])
def test_an_expression_that_is_no_commit_is_bad_usage(merged, value):
    assert merged.ifu("report", *SIDES, f"--base={value}").status == 2
