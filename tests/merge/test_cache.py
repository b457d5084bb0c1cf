"""Results are the same with the cache, without it, and when it is damaged."""

import os
import random
import subprocess
import sys

import pytest

from ifu.git.repo import Repo
from ifu.merge import audit_parts, decide
from ifu.merge.protection import protected
from ifu.system import disk_cache
from ifu.system.disk_cache import DiskCache, cache_folder, program_version
from tests.support.fixes import renamed_field
from tests.support.fork import BRANCH, SIDES, Fork
from tests.support.texts import lines

RULES = "rules: [{paths: '*', propose: [keep-both]}]\n"
REPORT = ("report", *SIDES)


def python(first, last, name="helper"):
    return f"A = {first}\n\n\ndef {name}():\n    return 0\n\n\nB = {last}\n"


def cpp(first, last):
    return f"int a = {first};\n\nint f() {{\n  return 0;\n}}\n\nint b = {last};\n"


@pytest.fixture
def diverged(fork):
    user = {"user.py": "from lib import helper\n\nhelper()\n"}
    return fork.diverge(
        {"lib.py": python(0, 0), "k.cpp": cpp(0, 0), "a.txt": lines(), "gone.txt": lines()},
        {"lib.py": python(1, 1), "k.cpp": cpp(1, 1), "a.txt": lines((1, "f")), "gone.txt": "f\n"}
        | user,
        {"lib.py": python(2, 2), "k.cpp": cpp(2, 2), "a.txt": lines((1, "u")), "gone.txt": None},
    )


@pytest.fixture
def same(monkeypatch):
    """Runs a command with the cache and without it, and returns the one result."""

    def run(fork, *args, config=RULES):
        cached = fork.ifu(*args, "--format", "json", config=config).json
        with monkeypatch.context() as patch:
            patch.setenv("IFU_NO_CACHE", "1")
            assert cached == fork.ifu(*args, "--format", "json", config=config).json
        return cached

    return run


@pytest.fixture
def worked(monkeypatch):
    """The files that were decided, and those that were audited."""
    decided, audited = set(), set()
    settle_file, run_check = decide.settle_file, audit_parts.run_check

    def settle(file, context):
        decided.add(file.path)
        return settle_file(file, context)

    def check(view, path, name):
        audited.add(path)
        return run_check(view, path, name)

    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    monkeypatch.setattr(decide, "settle_file", settle)
    monkeypatch.setattr(audit_parts, "run_check", check)
    return decided, audited


def test_answers_and_edits_give_the_results_of_a_cold_run(diverged, same):
    ids = [conflict["id"] for conflict in diverged.merge(config=RULES)["conflicts"]]
    diverged.git("checkout", "-q", BRANCH)
    random.Random(1).shuffle(ids)
    for number, identity in enumerate(ids):
        diverged.ifu("resolve", identity, "--take", ("fork", "upstream")[number % 2], config=RULES)
        same(diverged, ("status", "audit")[number % 2])

    # An edit to one file breaks another, which has not changed.
    for name, is_broken in (("helper", False), ("renamed", True), ("helper", False)):
        diverged.commit({"lib.py": python(3, is_broken, name)})
        found = same(diverged, "audit")["findings"]
        assert any(each["path"] == "user.py" for each in found) == is_broken


def test_only_what_a_change_can_affect_is_worked_out_again(diverged, worked):
    decided, audited = worked
    first = next(c for c in diverged.merge(config=RULES)["conflicts"] if c["path"] == "k.cpp")
    assert decided == {"a.txt", "k.cpp", "lib.py"}
    decided.clear(), audited.clear()

    diverged.ifu("status", "--branch", BRANCH, config=RULES)
    diverged.ifu("audit", BRANCH, config=RULES)
    assert not decided | audited - {""}  # the checks of the whole merge

    diverged.ifu("resolve", first["id"], "--take", "fork", "--branch", BRANCH, config=RULES)
    assert not decided
    assert "k.cpp" in audited
    assert "lib.py" not in audited


def test_an_edited_rule_decides_only_its_own_files_again(diverged, same, worked):
    rules = "rules:\n- {paths: '*', propose: [keep-both]}\n"
    edited = rules.replace("- ", "- {paths: a.txt, use: [take-fork]}\n- ")
    diverged.ifu(*REPORT, config=rules)
    worked[0].clear()

    diverged.ifu(*REPORT, config=edited)

    assert worked[0] == {"a.txt"}
    conflicts = same(diverged, *REPORT, config=edited)["conflicts"]
    assert {c["rule"][-2:] for c in conflicts} == {":2", ":3"}


def test_an_answer_on_another_branch_is_not_missed(diverged, same):
    diverged.merge(config="{}")
    same(diverged, *REPORT, config="{}")
    diverged.ifu("resolve", "a.txt", "--take", "fork", "--branch", BRANCH, config="{}")

    assert same(diverged, *REPORT, config="{}")["conflicts"][0]["strategy"] == "remembered"


def test_a_rule_command_runs_each_time(diverged, tmp_path):
    source = tmp_path / "answer"
    config = f"rules: [{{paths: a.txt, use: [regenerate], run: 'cp {source} a.txt'}}]\n"
    for text in ("one\n", "two\n"):
        source.write_text(text)
        diverged.merge(config=config)
        assert diverged.show("a.txt") == text.encode()


def test_a_blob_that_arrives_later_is_read(fork, same):
    fork.diverge({"a.txt": "a\n"}, {"a.txt": "f\n"}, {"new.py": "print(missing)\n"})
    oid = fork.git("rev-parse", "upstream:new.py")
    loose = fork.path / ".git/objects" / oid[:2] / oid[2:]
    away = loose.rename(fork.path.parent / "away")
    assert same(fork, *REPORT)["unchecked"] == ["new.py"]

    away.rename(loose)

    assert same(fork, *REPORT)["unchecked"] == []


def test_the_year_of_the_headers_is_not_cached(fork, same, monkeypatch):
    fork.diverge({"a.py": python(0, 0)}, {"a.py": python(1, 0)}, {"a.py": python(0, 2)})
    config = "headers: {enabled: true, notice: 'Copyright (c) {year} AMD'}\n"
    before = same(fork, *REPORT, config=config)["tree"]
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1830000000")

    assert same(fork, *REPORT, config=config)["tree"] != before


def test_damage_changes_no_result(diverged):
    def report():
        return diverged.ifu(*REPORT, "--format", "json", config=RULES).json

    expected = report()
    files = sorted(cache_folder().iterdir())
    contents = [file.read_bytes() for file in files]
    for damage in (
        lambda n: contents[n][: len(contents[n]) // 2],
        lambda n: contents[n].replace(b"keep-both", b"keep-none"),
        lambda n: contents[n - 1],
    ):
        for number, file in enumerate(files):
            file.write_bytes(damage(number))
        assert report() == expected


def test_a_cache_that_cannot_be_written_is_done_without(diverged, same, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert same(diverged, *REPORT)["conflicts"]


def test_two_processes_fill_it_at_once(diverged, same):
    command = [sys.executable, "-m", "ifu", *REPORT, "--repo", diverged.path, "--format", "json"]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (process.communicate()[0] for process in running)
    assert first == second
    assert same(diverged, *REPORT, config=None)["conflicts"]


def test_another_clone_gets_its_own_results(diverged, tmp_path, worked):
    diverged.ifu(*REPORT)
    worked[0].clear()
    clone = Fork(tmp_path / "clone", diverged.path)
    clone.ifu("report", "--fork", "dev", "--upstream", "origin/upstream")
    assert "a.txt" in worked[0]


def test_changed_code_is_another_version(tmp_path):
    versions = set()
    for text in ("A = 1\n", "A = 2\n"):
        (tmp_path / "module.py").write_text(text)
        versions.add(program_version.__wrapped__(tmp_path))
    assert len(versions) == 2


def test_the_entries_used_longest_ago_make_room(monkeypatch):
    monkeypatch.setattr(disk_cache, "MOST_BYTES", 250_000)
    cache = DiskCache()
    for key in "abc":
        cache.save(key, bytes, bytes(100_000))
    for file in cache_folder().iterdir():
        os.utime(file, (1, 1))
    cache.load("a", bytes), cache.load("c", bytes)

    cache.trim()

    assert [key for key in "abc" if cache.load(key, bytes)] == ["a", "c"]


def test_fixes_are_those_of_a_cold_run(fork, same):
    config = "fixes: [{paths: '*', propose: [rename]}]"
    fork.diverge(*renamed_field())
    (fix,) = same(fork, *REPORT, config=config)["fixes"]
    fork.merge(config=config)
    assert same(fork, "status", "--branch", BRANCH, config=config)["fixes"] == [fix]

    fork.ifu("fix", fix["id"], "--branch", BRANCH, config=config)

    assert not same(fork, "status", "--branch", BRANCH, config=config)["needs_person"]
    applying = config.replace("propose", "use")
    assert same(fork, *REPORT, config=applying)["fixes"][0]["state"] == "applied"


def test_a_cache_that_is_yet_to_be_made_is_kept_from_steps_too(fork, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "fresh"))
    assert str(tmp_path / "fresh/ifu") in protected(Repo(fork.path)).read_only
    assert (tmp_path / "fresh/ifu").is_dir()
