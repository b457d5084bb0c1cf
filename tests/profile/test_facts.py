"""The profile as statements."""

from ifu.profile.facts import facts_of
from tests.support.profiles import profile_of


def test_an_edit_that_the_fork_repeats_is_shown():
    base = {f"{name}.cc": f"static inline void {name}();\n" for name in ("one", "two")}
    own = {path: text.replace("inline ", "") for path, text in base.items()}
    facts = [each for each in facts_of(profile_of(base, own)) if each.topic == "substitutions"]
    assert [each.text for each in facts] == ["`static inline void` becomes `static void`"]
