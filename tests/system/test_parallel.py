import subprocess
import sys

import pytest

# In a process of its own: a test worker has threads, which rule out a fork.
PROGRAM = """
import os, time
from ifu.system.parallel import in_parallel
os.cpu_count = lambda: 3
parent = os.getpid()
def work(number):
    time.sleep(0.01)
    if {failing}:
        raise ValueError("the work failed")
    return number * 2, os.getpid()
results = in_parallel(work, range(40))
in_order = [value for value, _ in results] == list(range(0, 80, 2))
print(in_order, len({{pid for _, pid in results}}) > 1)
"""


@pytest.mark.parametrize(
    ("failing", "expected"),
    [
        ("False", "True True"),
        ("os.getpid() != parent", "True False"),
        ("number == 7", "ValueError: the work failed"),
    ],
)
def test_results_keep_their_order_and_a_failure_is_never_lost(failing, expected):
    command = [sys.executable, "-c", PROGRAM.format(failing=failing)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout + done.stderr).splitlines()[-1] == expected
