import re
from pathlib import Path

import pytest

from ifu.config.load import ConfigSource, load

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["smoke.md", "runners.md"])
def test_the_examples_are_valid_configs(page):
    examples = re.findall(rb"```yaml\n(.*?)```", (DOCS / page).read_bytes(), re.DOTALL)
    assert examples
    for example in examples:
        settings = load(page, ConfigSource({page: example}.get)).smoke
        assert settings.runners or settings.image
