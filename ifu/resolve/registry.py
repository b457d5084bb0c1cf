"""Every strategy, in the order of `StrategyName`, which is the one list of them."""

from importlib import import_module
from pkgutil import iter_modules
from typing import get_args

from ifu.config.rules import StrategyName
from ifu.resolve import strategies
from ifu.resolve.context import Strategy

_DEFINED = {
    record.name: record
    for module in iter_modules(strategies.__path__, f"{strategies.__name__}.")
    for record in vars(import_module(module.name)).values()
    if isinstance(record, Strategy)
}
STRATEGIES: dict[str, Strategy] = {
    name: _DEFINED[name] for name in get_args(StrategyName) if name != "manual"
}
