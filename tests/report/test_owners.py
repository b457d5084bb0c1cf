import pytest

from ifu.report.owners import owners_by_path

CODEOWNERS = b"""\xef\xbb\xbf*  @all\r
# A comment
*.cu @kernels dev@example.invalid  # and another
/build/logs/ @logs
docs/* @docs
apps/ @apps
/apps/free
my\\ file.txt @spaces
!negated @nobody
"""


@pytest.mark.parametrize(
    ("path", "owners"),
    [
        ("setup.py", ("@all",)),
        ("src/a.cu", ("@kernels", "dev@example.invalid")),
        ("build/logs/deep/a.cu", ("@logs",)),
        ("x/build/logs/a", ("@all",)),
        ("docs/a.md", ("@docs",)),
        ("docs/deep/a.md", ("@all",)),
        ("x/apps/a", ("@apps",)),
        ("apps/free/a", ()),
        ("my file.txt", ("@spaces",)),
        ("negated", ("@all",)),
    ],
)
def test_the_last_match_wins(path, owners):
    assert owners_by_path(CODEOWNERS)(path) == owners


def test_in_giteas_file_every_expression_that_matches_counts():
    owners = owners_by_path(b".*\\\\.cu @a\nsrc/.* @b\n!src/.* @c\n( @broken\n", gitea=True)
    assert (owners("src/k.cu"), owners("kcu")) == (("@a", "@b"), ("@c",))
