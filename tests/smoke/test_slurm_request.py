import pytest

from ifu.config.smoke import RunnerSettings
from ifu.smoke.runners.slurm import read_partition, requests

LISTING = (
    "cpu* infinite 8 1\ngpu 1-12:00:00 192 2000000\ngpu 1-12:00:00 128+ 1000000+\nq 30:00 4 1\n"
)
TWO_DAYS = 2 * 86400


def asked(**keys):
    settings = RunnerSettings("slurm", **keys)
    return " ".join(requests(settings, read_partition(LISTING, settings.partition), TWO_DAYS))


@pytest.mark.parametrize(
    ("keys", "options"),
    [
        ({}, "--time=2880 --nodes=1 --cpus-per-task=8"),
        ({"partition": "q"}, "--time=30 --nodes=1 --partition=q --cpus-per-task=4"),
        (
            {"partition": "gpu"},
            "--time=2160 --nodes=1 --partition=gpu --cpus-per-task=16 --mem=112500M",
        ),
        (
            {"cpus": 2, "memory": "9G", "time_limit": 600},
            "--time=10 --nodes=1 --cpus-per-task=2 --mem=9G",
        ),
        (
            {"partition": "gpu", "sbatch_options": ("--cpus-per-gpu=8", "--mem-per-cpu=2G")},
            "--time=2160 --nodes=1 --partition=gpu --cpus-per-gpu=8 --mem-per-cpu=2G",
        ),
    ],
)
def test_what_is_asked_for(keys, options):
    assert asked(**keys) == options
