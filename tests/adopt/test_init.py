import re

import pytest

from ifu.history.find_config import find_config
from tests.support.fork import BRANCH, Fork

GUARDED = """\
// This file was modified to run on ROCm
// Copyright (c) 2025 Advanced Micro Devices, Inc.
#if defined(ACME_USE_ROCM) && !defined(ACME_USE_HIP_GRAPHS) && !defined(DONT_USE_HIP)
#endif
"""


@pytest.fixture
def clone(fork, tmp_path):
    upstream = Fork(tmp_path / "upstream")
    upstream.commit({"a.txt": "0\n"})
    upstream.git("branch", "-m", "main")
    fork.git("remote", "add", "-f", "upstream", str(upstream.path))
    fork.git("reset", "-q", "--hard", "upstream/main")
    upstream.commit({"a.txt": "1\n"})
    return fork


def test_the_config_works_unedited(clone):
    clone.commit({"k.cu": GUARDED, "m.py": "if platform.is_on_rocm() or acme_use_hip:\n    pass\n"})

    assert clone.ifu("init").status == 0

    config = find_config(None, clone.path / "ifu.yaml")
    assert (config.upstream.ref, config.fork.branch) == ("main", "dev")
    assert (config.headers.enabled, config.headers.marker) == (True, None)
    assert (
        '# marker: "This file was modified to run on ROCm"' in (clone.path / "ifu.yaml").read_text()
    )
    assert clone.ifu("merge").status == 0
    assert clone.show("a.txt", BRANCH) == b"1\n"


def test_what_is_unsure_waits_as_a_comment_that_works_once_uncommented(clone):
    clone.commit({"k.cu": "#if defined(WITH_CUDA) || defined(USE_ROCM)\n#endif\n"})
    clone.ifu("init")
    path = clone.path / "ifu.yaml"
    assert find_config(None, path).profile.widenings == ()

    path.write_text(re.sub(r"(?m)^# (profile:|  widenings:|  - )", r"\1", path.read_text()))

    (widening,) = find_config(None, path).profile.widenings
    assert (widening.language, widening.switch, widening.add) == ("c", "WITH_CUDA", "USE_ROCM")


def test_it_reads_the_headers_before_upstream_is_fetched(fork):
    fork.commit({"k.cu": GUARDED})

    assert fork.ifu("init", "--upstream-url", "../upstream").status == 0

    assert find_config(None, fork.path / "ifu.yaml").headers.enabled


def test_it_knows_a_project_and_keeps_credentials_out(clone):
    clone.commit({"aten/src/ATen/a.cpp": ""})
    clone.git("remote", "set-url", "upstream", "http://user:secret@127.0.0.1:9/a.git")

    clone.ifu("init")

    text = (clone.path / "ifu.yaml").read_text()
    assert ("extends: pytorch" in text, "secret" in text) == (True, False)


def test_an_existing_config_is_kept(clone):
    clone.write({"ifu.yaml": "# mine\n"})

    assert clone.ifu("init").status == 2
    assert clone.ifu("init", "--workflow").status == 0
    assert (clone.path / "ifu.yaml").read_text() == "# mine\n"
    assert list(clone.path.glob(".github/workflows/*.yml"))


def test_with_no_upstream_it_asks_for_one(fork):
    fork.commit({"a": ""})
    outcome = fork.ifu("init")
    assert (outcome.status, "--upstream-url" in outcome.err) == (2, True)
