"""Which candidate comes first, and which ones --accept-proposals may take."""

from tests.support.resolver import settle

PAD = "".join(f"step_{n}()\n" for n in range(6))


def test_the_side_that_wrote_far_more_of_the_file_comes_first():
    more = "".join(f"more_{n}()\n" for n in range(9))
    sides = [f"size = {size}\n{PAD}" for size in ("1", "wave_size", "2")]
    first = settle("a.py", sides[0], sides[1], sides[2] + more).decision.candidates[0]
    assert first.strategy == "take-upstream"
    assert "Upstream wrote far more" in first.reason


def test_two_versions_of_one_change_are_not_combined():
    call = "run(\n    {},\n    {},\n)\n".format
    decision = settle(
        "a.py", call("x", "y"), call("x * out_scale", "y"), call("x", "y, out_scale")
    ).decision
    strategies = [each.strategy for each in decision.candidates]
    assert decision.state != "applied"
    assert "adjacent" in strategies[1:]


def test_a_guess_follows_the_guesses_for_the_files_other_hunks():
    def points(*others):
        first = zip(("a = 1\n", "a = 2\n", "a = 3\n"), *others, strict=True)
        candidates = settle("a.py", *map(PAD.join, first)).decisions[0].candidates
        return {each.strategy: each.points for each in candidates}

    alone, together = points(), points(("b = 1\n", "b = 2\n", "b = 3\n"))
    assert together["take-upstream"] > alone["take-upstream"]
    assert together["take-fork"] == alone["take-fork"]


def test_the_larger_of_two_short_deletions_is_applied():
    lines = ["flush_queue()\n", "sync()\n", "reset_counters()\n"]
    base, less, least = (PAD + "".join(kept) + "done()\n" for kept in (lines, lines[::2], []))
    for sides in ((less, least), (least, less)):
        result = settle("a.py", base, *sides)
        assert (result.states, result.text) == ([("applied", "same-change")], least)


def test_a_long_deletion_may_be_a_move_that_lacks_the_other_one():
    lines = [f"configure_device_{n}(handle)\n" for n in range(5)]
    base, less, least = (PAD + "".join(kept) + "done()\n" for kept in (lines, lines[::2], []))
    assert settle("a.py", base, less, least).decision.state != "applied"


def test_a_name_that_the_fork_took_out_counts_against_a_candidate():
    sides = ("use_graph(x)\n", "run(x)\n", "use_graph(x, y)\n")
    candidates = settle("a.py", *sides, propose=("take-upstream",)).decision.candidates
    assert "`use_graph`, which the fork's file no longer has" in candidates[0].reason


def test_dropping_what_the_fork_wrote_for_rocm_costs_points():
    def points(own):
        candidates = settle("a.py", "size = 1\n", own, "size = 2\n").decision.candidates
        return next(each.points for each in candidates if each.strategy == "take-upstream")

    assert points("size = rocm_size\n") < points("size = wave_size\n")
