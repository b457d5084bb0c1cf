"""A preset may apply a strategy unseen only if a property test holds it to a model."""

from pathlib import Path

import pytest

from ifu.config.load import PRESETS, load_preset

HERE = Path(__file__).parent


def is_tested(strategy):
    """It has a file of its own here, or a test named after it in a related strategy's file."""
    name = f"test_{strategy.replace('-', '_')}"
    files = HERE.glob("test_*.py")
    return any(each.stem == name or f"def {name}_" in each.read_text() for each in files)


@pytest.mark.parametrize("preset", PRESETS)
def test_each_strategy_in_use_has_a_property_test(preset):
    used = {name for rule in load_preset(preset).rules for name in rule.use} - {"manual"}
    assert used
    assert [name for name in sorted(used) if not is_tested(name)] == []
