"""Edits on bytes, and the verdicts on a draft."""

from hypothesis import given
from hypothesis import strategies as st

from ifu.config.guards import GuardSettings
from ifu.config.settings import Config
from ifu.model.findings import Finding
from ifu.model.fixes import LineEdit, Remedy
from ifu.port.drafts import Drafter, fixed_file, without_overlaps
from ifu.port.edits import edited, line_edits
from ifu.port.faults import Round, breaking, harmful, ineffective, likeliest_harmful, new_errors
from ifu.resolve.assemble import Ids
from ifu.text.lines import BOM

lines = st.lists(st.sampled_from([b"a", b"b", b"c c"]), min_size=1, max_size=8)
CONFLICT = b"<<<<<<< fork\nold()\n||||||| base\n=======\nx = 1\n>>>>>>> upstream\n"


@given(lines, lines, st.sampled_from([b"\n", b"\r\n"]), st.booleans(), st.booleans())
def test_edits_keep_the_files_form(old, new, end, has_bom, is_ended):
    def saved(texts):
        return BOM * has_bom + end.join([b"first", *texts]) + end * is_ended

    changes = line_edits("a", saved(old), b"\n".join([b"first", *new, b""]))
    assert edited(saved(old), changes) == saved(new)


def finding(subject, *edits, kind="rename", message="", path="a.py"):
    remedy = Remedy(kind, "Why.", tuple(LineEdit(path, *each) for each in edits)) if edits else None
    return Finding("api-drift", "error", path, 1, message, subject=subject, remedy=remedy)


def drafts_of(data, *findings):
    return Drafter(Config(), lambda path: data, lambda path: "", ()).drafts(findings, Ids())


def test_insertions_at_one_place_keep_their_order_and_overlaps_wait():
    edits = [(1, 1, b"b\n"), (1, 1, b"c\n"), (0, 1, b"x\n"), (0, 1, b"y\n")]
    drafts = drafts_of(b"a\n", *(finding(str(n), edit) for n, edit in enumerate(edits)))
    assert fixed_file("a.py", b"a\n", without_overlaps(drafts)) == b"x\nb\nc\n"


def test_no_edit_lands_inside_markers():
    data, edits = b"old()\n" + CONFLICT, [(0, 1, b"new()\n"), (2, 3, b"new()\n")]
    (rename,) = drafts_of(data, finding("old", *edits))
    assert fixed_file("a.py", data, [rename]) == b"new()\n" + CONFLICT
    (signature,) = drafts_of(data, finding("old", *edits, kind="signature"))
    assert signature.is_blocked and "waits until the conflict" in signature.fix.reason


def test_only_the_draft_that_breaks_a_file_is_at_fault():
    data = b"a = 1\nb = 2\n"
    good, bad = drafts_of(data, finding("a", (0, 1, b"a = 3\n")), finding("b", (1, 2, b"b = (\n")))
    assert list(breaking(good.paths[0], [good, bad], lambda path: data, GuardSettings())) == [
        bad.fix.id
    ]


def test_a_draft_must_clear_its_finding_and_add_no_error():
    before = [finding("a", (0, 1, b"left()\n")), finding("b", (2, 3, b"right()\n"))]
    drafts = one, other = drafts_of(b"a()\n\nb()\n", *before)
    assert list(ineffective(drafts, before, [finding("a")])) == [one.fix.id]
    errors = new_errors(drafts, before, [finding("right", message="`right` is undefined.")])
    assert list(harmful(drafts, errors)) == [other.fix.id]


def test_an_error_in_a_newly_listed_source_falls_on_the_fix_that_listed_it():
    def unlisted(path):
        remedy = Remedy("list", "Why.", (LineEdit("CMakeLists.txt", 1, 1, f"{path}\n".encode()),))
        return Finding("sources", "warning", path, 0, "", remedy=remedy)

    drafts = _, culprit = drafts_of(b"old.cu\n", unlisted("good.cu"), unlisted("ptx.cu"))
    assert list(harmful(drafts, [finding("asm", path="ptx.cu")])) == [culprit.fix.id]


def test_an_error_falls_on_the_fix_whose_file_it_cites():
    def guarding(path):
        remedy = Remedy("guard", "Why.", (LineEdit(path, 0, 0, b"#if X\n"),))
        return Finding("cuda-only", "error", path, 1, "", remedy=remedy)

    drafts = culprit, _ = drafts_of(b"a\n", guarding("impl.cu"), guarding("other.cu"))
    error = Finding("guard-contract", "error", "bind.cpp", 1, "impl.cu:4 defines it only on CUDA.")
    assert list(harmful(drafts, [error])) == [culprit.fix.id]


def editing(*paths):
    return drafts_of(b"a\n", *(finding("a", (0, 1, b"b\n"), path=path) for path in paths))


def test_an_error_that_points_to_no_draft_falls_on_its_round_alone():
    first, second, third = editing("1.py", "2.py", "3.py")
    errors = [finding("far", path="far.py")]
    rounds = [Round([first], [], []), Round([second], [], errors), Round([third], errors, errors)]
    assert list(likeliest_harmful(rounds, errors)) == [second.fix.id]


def test_a_draft_with_an_error_of_its_own_is_left_out_before_all_are():
    drafts = culprit, _ = editing("1.py", "2.py")
    own, far = finding("own", path="1.py"), finding("far", path="far.py")
    assert list(likeliest_harmful([Round(drafts, [], [own, far])], [own, far])) == [culprit.fix.id]
    shared = likeliest_harmful([Round(drafts, [], [far])], [far])
    assert [why.split(" would")[0] for why in shared.values()] == [
        "It, or a fix that was tried with it,"
    ] * 2


def test_an_old_error_on_a_reworded_line_is_not_new():
    before = [finding("a", (0, 1, b"left(x)\n")), finding("a(x)")]
    assert new_errors(drafts_of(b"a(x)\n", *before), before, [finding("left(x)")]) == []
