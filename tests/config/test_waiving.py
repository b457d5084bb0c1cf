import pytest
import yaml

from ifu.config.waiving import with_waiver


@pytest.mark.parametrize(
    "waivers", ["  - &w {id: a, reason: b}\n  - *w\n", "  - reason: b\n    paths: *p\n"]
)
def test_a_waiver_follows_one_that_ends_in_an_alias(waivers):
    old = f"x: &p [a]\naudit:\n  waivers:\n{waivers}".encode()
    assert with_waiver("f", old, "1", "r") == old + b'  - id: "1"\n    reason: "r"\n'


def test_a_reason_that_is_not_utf8_leaves_a_config_that_loads():
    data = with_waiver("f", b"", "1", "caf\udce9")
    assert yaml.load(data, yaml.CSafeLoader)["audit"]["waivers"][0]["reason"] == "caf\ufffd"
