import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from ifu.config.load import PRESETS, load_preset
from ifu.config.rules import rule_for
from ifu.history.find_config import find_config
from ifu.model.errors import UsageError
from tests.support.fork import SIDES, ifu
from tests.support.texts import conflicting

ROOT = Path(__file__).parents[2]


@pytest.fixture
def load(tmp_path):
    def load(text, **others):
        for name, content in {"ifu": text, **others}.items():
            data = content if isinstance(content, bytes) else content.encode()
            (tmp_path / f"{name}.yaml").write_bytes(data)
        return find_config(None, tmp_path / "ifu.yaml")

    return load


BOMB = "a: &a [x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"{name}: &{name} [{','.join([f'*{earlier}'] * 9)}]\n"
    for earlier, name in zip("abcdefgh", "bcdefghi", strict=True)
)
MISTAKES = {
    "unknown key": ("fork:\n  brnch: dev\n", ["ifu.yaml:2", "`brnch`", "Did you mean `branch`"]),
    "strategy": (
        "rules:\n- paths: a\n  use: [header,\n    keep-gaurds]\n",
        ["ifu.yaml:4", "rules[0].use[1]", "Did you mean `keep-guards`"],
    ),
    "duplicate": ("rules: []\nfork: {}\nrules: []\n", ["ifu.yaml:3", "duplicate", "line 1"]),
    "missing": ("rules:\n- use: manual\n", ["ifu.yaml:2", "`paths` is missing"]),
    "no strategy": ("rules:\n- paths: a\n", ["ifu.yaml:2", "`use` or `propose`"]),
    "tab": ("fork:\n\tbranch: dev\n", ["ifu.yaml:2", "tab"]),
    "no-break space": ("fork:\xa0{}\nrules: []\n", ["line 1 has a no-break space"]),
    "NUL": ('extends: "\\0"', ["NUL"]),
    "fence": ("```yaml\nrules: []\n```\n", ["ifu.yaml:1", "Markdown fence"]),
    "bare star": ("rules:\n- paths: *.cu\n", ["ifu.yaml:2", "Quote patterns"]),
    "bare bang": ("withhold:\n- !docs\n", ["ifu.yaml:2", "quotes"]),
    "number": ("smoke:\n  steps: [{name: a, run: b, timeout: 1h}]\n", ["ifu.yaml:2", "whole"]),
    "flag": ("headers: {enabled: ture}\n", ["Did you mean `true`"]),
    "preset": ("extends: pytroch\n", ["ifu.yaml:1", "Did you mean `pytorch`"]),
    "circle": ("extends: ifu.yaml\n", ["circle"]),
    "internal key": ("files: [a]\n", ["unknown key `files`"]),
    "newer version": ("version: 2\n", ["`version` cannot be `2`"]),
    "a list": ("- a\n", ["`key: value`"]),
    "Latin-1": (b"# caf\xe9\n", ["UTF-8"]),
    "aliases": (BOMB, ["aliases"]),
    "own alias": ("rules: &a [*a]\n", ["aliases"]),
    "deep": ("[" * 200, ["nests deeper"]),
    "large": ("#" * (2 << 20), ["1 MiB"]),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_names_its_place_and_the_next_step(load, name):
    text, expected = MISTAKES[name]
    with pytest.raises(UsageError) as raised:
        load(text)
    said = f"{raised.value.cause} {raised.value.next_step}"
    assert [words for words in expected if words not in said] == []


CLEAN = "upstream:\n  ref: '2.10'\nfork:\n  branch: 'no'\nwithhold: ['a/**']\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace("'", ""),
        CLEAN.replace("[", "").replace("]", ""),
        f"---\n{CLEAN}rules:\n# - paths: a\n",
    ],
)
def test_a_config_as_people_save_it(load, saved):
    assert load(saved) == load(CLEAN)
    assert (load(saved).upstream.ref, load(saved).fork.branch) == ("2.10", "no")


def test_own_settings_lie_over_inherited_ones(load):
    config = load(
        "extends: [pytorch, team.yaml]\nrules: [{paths: '*.cu', use: manual}]\nfork: {branch: dev}",
        team="rules: [{paths: '*.c*', use: union}]\nfork: {remote: amd}\nguards: {c: {hip: AMD}}",
    )

    assert [rule_for(config.rules, path).use for path in ("a.cu", "a.cc")] == [
        ("manual",),
        ("union",),
    ]
    assert config.rules[2:] == load_preset("pytorch").rules
    assert (config.fork.remote, config.fork.branch) == ("amd", "dev")
    assert {"AMD", "USE_ROCM"} <= set(config.guards.c.hip)


def test_a_bare_repository_uses_the_config_in_the_forks_commit(fork):
    conflicting(fork).commit(
        {"ifu.yaml": "extends: ci/a.yaml", "ci/a.yaml": "rules: [{paths: '*', use: take-fork}]"}
    )

    outcome = ifu("report", *SIDES, "--repo", fork.path / ".git", "--format", "json")

    assert outcome.json["conflicts"][0]["strategy"] == "take-fork"


def test_check_names_idle_rules(fork):
    fork.commit({"src/a.cu": "", "docs/a.rst": ""})
    config = (
        "rules:\n- {paths: 'src/**', use: manual}\n- {paths: '*.cu', use: manual}\n"
        "- {paths: '*.f90', use: manual}\n- {paths: ['*.rst', '*.tex'], use: manual}\n"
    )

    lines = fork.ifu("rules", "check", config=config).out.splitlines()

    assert [line.split(".yaml:")[1].split(":")[0] for line in lines[:3]] == ["3", "4", "5"]
    assert "shadowed" in lines[0]
    assert lines[1].endswith("matches no file.")
    assert "matches no file: *.tex" in lines[2]
    assert fork.ifu("rules", "check", "--strict", config=config).status == 1


def test_check_finds_shadows_without_a_repository(tmp_path):
    paths = ("*.cu", "src/*.cu", "src/**")
    rules = [{"paths": path, "use": "manual"} for path in paths]
    (tmp_path / "ifu.yaml").write_text(yaml.safe_dump({"rules": rules}))

    [warning] = ifu("rules", "check", "--repo", tmp_path, "--format", "json").json["warnings"]

    assert "src/*.cu is shadowed" in warning


def test_explain_gives_the_winning_rule(fork):
    config = "rules:\n- {paths: 'docs/**', use: take-upstream}\n- {paths: '*.rst', use: manual}\n"

    out = fork.ifu("rules", "explain", "docs/a.rst", config=config).out

    assert "fork.yaml:2 (docs/**)" in out
    assert "use:      take-upstream" in out
    assert "fork.yaml:3 (*.rst)" in out
    assert "withheld" in fork.ifu("rules", "explain", ".github/workflows/a.yml").out


def test_every_shipped_config_is_valid_and_the_schema_refuses_typos():
    validator = jsonschema.Draft202012Validator(json.loads(ifu("rules", "schema").out))
    shipped = [ROOT / "ifu.yaml", *(ROOT / "rules").rglob("*.yaml")]

    assert len(shipped) > len(PRESETS)
    for path in shipped:
        find_config(None, path)
        validator.validate(yaml.safe_load(path.read_text()))
    assert not validator.is_valid({"rules": [{"paths": "a", "use": ["take-frok"]}]})
    assert not validator.is_valid({"rulez": []})
