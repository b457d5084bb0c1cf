"""Settle a hunk the way people settled it before."""

from itertools import chain

from ifu.model.sides import Sides
from ifu.resolve.context import Answer, Offer, Resolution, Site
from ifu.text.diff3 import clean_text, merge3

_PEOPLES_OWN = 20  # points: an answer that people gave outranks any guess
# Last, so that the other candidates have the same numbers in every clone.
_PERHAPS_REJECTED = -1000


def on_hunk(site: Site) -> Answer:
    outside, path = site.file.setting.outside, site.file.path
    # The newest answer decides: a doubt about it is not lifted by an older one.
    for offer_from in (_repeated, _brought_up_to_date):
        merges = (
            each.commit for each in outside.resolutions(path) if each.hunk.fork == site.hunk.fork
        )
        landed = (
            each for merge in dict.fromkeys(merges) for each in outside.confirmed(path, merge)
        )
        for earlier in chain(outside.attempted(path), landed):
            if offer := offer_from(site, earlier):
                return [offer]
    return "No earlier merge had this conflict."


def _repeated(site: Site, earlier: Resolution) -> Offer | None:
    if earlier.hunk != site.hunk:
        return None
    is_same = site.file.twins.is_same(site.index, earlier.items, earlier.place)
    if is_same == "no":
        return None
    doubt = "" if is_same == "yes" else "It may have been at another place in the file."
    reason = f"The same conflict was settled this way in {earlier.commit[:9]}."
    return _offer(earlier, earlier.text, reason, doubt)


def _brought_up_to_date(site: Site, earlier: Resolution) -> Offer | None:
    old, now, commit = earlier.hunk, site.hunk, earlier.commit[:9]
    if old == now or old.fork != now.fork or len(now.fork.split()) + len(now.base.split()) < 4:
        return None
    if old.base == now.base and old.base.strip():
        text = clean_text(merge3(Sides(old.upstream, earlier.text, now.upstream)))
        reason = f"As settled in {commit}, plus what upstream has changed since."
        doubt = "Upstream has changed it since."
        return None if text is None else _offer(earlier, text, reason, doubt)
    if earlier.text == now.fork and old.upstream == now.base:
        reason = f"The fork kept these lines against upstream's change in {commit}."
        return _offer(earlier, now.fork, reason, "Upstream has changed them again.", points=0)
    return None


def _offer(
    earlier: Resolution, text: bytes, reason: str, doubt: str, points: int = _PEOPLES_OWN
) -> Offer:
    doubts = [doubt, earlier.doubt]
    if earlier.may_be_rejected:
        doubts.append("That branch was pushed, and its pull request may have been closed.")
        points = _PERHAPS_REJECTED
    must_ask = earlier.is_partial or earlier.may_be_rejected
    doubt = " ".join(filter(None, doubts))
    return Offer(text, reason, doubt, patches=earlier.patches, points=points, must_ask=must_ask)
