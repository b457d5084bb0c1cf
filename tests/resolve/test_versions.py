"""A version is never put together from parts of both sides' versions."""

import pytest

from tests.support.resolver import settle

PLACES = [
    ("Dockerfile", "FROM base/{}:latest\n"),
    ("ci.yml", "image: rocm:{}\n"),
    ("a.py", 'require("{}")\n'),
    ("a.py", "run()  # since {}\n"),
    ("a.cu", "/* since {} */\n"),
    ("CMakeLists.txt", 'set(TAG "{}")\n'),
    ("CMakeLists.txt", "set(TAG {})\n"),
]
VERSIONS = [
    ("1.19.1", "1.20.0", "1.20.1"),
    ("v1.2", "v2.3", "v2.2"),
    ("2.3.0rc1", "2.4.0rc2", "2.4.0rc1"),
    ("12.3.1-devel", "12.4.1-runtime", "12.4.1-devel"),
    ("2024-01-05", "2024-02-01", "2024-02-05"),
    ("2024-01-05 10:00", "2024-02-01 09:00", "2024-02-01 10:00"),
    ("2024/01/05", "2024/02/01", "2024/02/05"),
]


def states(path, base, *sides):
    both_ways = (settle(path, base, *sides), settle(path, base, *sides[::-1]))
    return {each.decision.state for each in both_ways}


@pytest.mark.parametrize(("path", "line"), PLACES)
@pytest.mark.parametrize("versions", VERSIONS)
def test_two_new_versions_need_a_person(path, line, versions):
    assert "applied" not in states(path, *map(line.format, versions))


@pytest.mark.parametrize(("path", "line"), [("a.py", "eps = {}\n"), ("a.cu", "float eps = {};\n")])
@pytest.mark.parametrize("numbers", [("1.5", "2.0", "2.5"), ("1e-5", "2e-6", "2e-5")])
def test_two_new_numbers_need_a_person(path, line, numbers):
    assert "applied" not in states(path, *map(line.format, numbers))


def test_one_new_version_merges_with_an_edit_beside_it():
    sides = ('need("a", "1.19.1")\n', 'need("a", "1.20.0", hip)\n', 'need("a", "1.20.0")\n')
    assert settle("a.py", *sides).text == sides[1]
