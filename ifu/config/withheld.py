"""The paths that upstream may not change: those in `withhold`, and the config's own files."""

from collections.abc import Callable

from ifu.config.paths import matcher
from ifu.config.settings import CONFIG_NAME, Config


def withheld_test(config: Config) -> Callable[[str], bool]:
    by_pattern, own = matcher(config.withhold), {CONFIG_NAME, *config.files}
    return lambda path: path in own or by_pattern(path)
