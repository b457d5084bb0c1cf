"""With torch's own hipify, and clang for gfx942."""

from math import ceil, log2

import pytest

from ifu.demo.fork import demo_steps, generate
from tests.support.fork import ifu
from tests.support.smoke import config, smoke

pytestmark = [pytest.mark.service, pytest.mark.usefixtures("hip_tools")]

LANE = """\
#pragma once

__device__ inline int lane() {
  int id = threadIdx.x % 32;
  return id;
}
"""
KERNEL = """\
#include <cuda_runtime.h>
#include "lane.cuh"

__global__ void fill(int* out) { out[threadIdx.x] = lane(); }

void launch(int* out, cudaStream_t stream) {
  fill<<<1, 64, 0, stream>>>(out);
}
"""
BASE = {"src/lane.cuh": LANE, "src/fill.cu": KERNEL}
ROCM = {"src/rocm.txt": "The fork's own file.\n"}


def test_a_cuda_fork_is_hipified_and_compiled(fork):
    fork.diverge(BASE, ROCM, {"README": "news\n"}).merge()
    done = smoke(fork, config(*demo_steps(), device_check="echo no GPU"))
    assert (done.status, done.statuses) == (0, ["passed", "passed", "not run"])
    assert "Compiling src/fill.hip for gfx942" in done.err


def test_an_api_that_hipify_does_not_know_fails_it(fork):
    call = "  cudaGridDependencySynchronize();\n"
    guarded = f"#ifndef USE_ROCM\n{call}#endif\n  // {call}"
    upstream = {
        "src/fill.cu": KERNEL.replace("  fill<<<", f"{guarded}  fill<<<"),
        "src/lane.cuh": LANE.replace("  return", f"{call}  return"),
    }
    fork.diverge(BASE, ROCM, upstream).merge()
    done = smoke(fork, config(*demo_steps()))
    assert (done.status, done.statuses) == (1, ["failed", "not run", "not run"])
    assert "It left 1 CUDA name" in done.steps["hipify"]["reason"]
    diagnosis = done.steps["hipify"]["diagnosis"]
    assert (diagnosis["path"], diagnosis["line"]) == ("src/lane.cuh", 5)
    assert diagnosis["classification"] == "regression"


def test_inline_ptx_is_a_regression_and_is_found_among_30_commits(fork):
    fork.diverge(BASE, ROCM, {"docs/0.txt": "0\n"})
    fork.git("checkout", "-q", "upstream")
    ptx = '{\n  asm volatile("bar.warp.sync 0xffffffff;");\n  out['
    changes = [{f"docs/{number}.txt": f"{number}\n"} for number in range(1, 30)]
    changes[18] = {"src/fill.cu": KERNEL.replace("{ out[", ptx)}
    commits = [fork.commit(change) for change in changes]
    fork.git("checkout", "-q", "dev")
    fork.merge()
    hipify, compile_step, _ = demo_steps()
    done = smoke(fork, config(hipify, compile_step, retries=0), "--bisect")
    assert (done.status, done.statuses) == (1, ["passed", "failed"])
    diagnosis = done.steps["compile"]["diagnosis"]
    assert diagnosis["message"] == "invalid instruction"
    assert (diagnosis["path"], diagnosis["line"]) == ("src/fill.cu", 5)
    assert diagnosis["classification"] == "regression"
    assert diagnosis["first_bad_commit"] == commits[18]
    assert done.err.count("Running compile") <= 2 + ceil(log2(31))


@pytest.mark.parametrize(("options", "compiling"), [(["--no-port"], "failed"), ([], "passed")])
def test_the_demo_compiles_for_gfx942_only_once_it_is_ported(tmp_path, options, compiling):
    repo = generate(tmp_path / "demo")
    branch = ifu("merge", "--repo", repo, "--format", "json", *options).json["branch"]
    done = ifu("smoke", "--repo", repo, "--branch", branch, "--format", "json")
    step = next(each for each in done.json["smoke"]["steps"] if each["name"] == "compile")
    assert (step["arch"], step["status"]) == ("gfx942", compiling)
    if compiling == "failed":
        assert step["diagnosis"]["path"] == "rocm/waves.hip"
        assert "tile_size" in step["diagnosis"]["message"]
    else:
        assert "Compiling rocm/norm.hip for gfx942" in done.err
