"""Whatever `same-change` applies is the merge that a model of both sides' edits gives."""

import pytest

from tests.support.model.merges import check
from tests.support.model.program import PATHS


@pytest.mark.parametrize("language", PATHS)
def test_applied_results_are_the_models(language):
    check("same-change", language, least_share=0.2, shared=True)
