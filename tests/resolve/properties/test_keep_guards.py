"""Whatever `keep-guards` applies is the merge that a model of both sides' edits gives."""

import pytest

from tests.support.model.merges import check
from tests.support.model.program import PATHS


@pytest.mark.parametrize("language", PATHS)
def test_applied_results_are_the_models(language):
    check("keep-guards", language, least_share=0.1, guarded=True)
