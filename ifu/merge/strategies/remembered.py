"""Settle a hunk the way people settled it before."""

from ifu.merge.context import Answer, Offer, Resolution, Site
from ifu.merge.diff3 import clean_text, merge3
from ifu.merge.sides import Sides

_PEOPLES_OWN = 20  # points: an answer that people gave outranks any guess


def on_hunk(site: Site) -> Answer:
    outside, path = site.file.setting.outside, site.file.path
    earlier = [*outside.attempted(path), *outside.resolutions(path)]
    exact = [each for each in earlier if each.hunk == site.hunk]
    if exact:
        # A short hunk can occur twice in a file, and be settled in two ways.
        answers = {each.text for each in exact if each.commit == exact[0].commit}
        doubt = "It was settled in more than one way." if len(answers) > 1 else ""
        reason = f"The same conflict was settled this way in {exact[0].commit[:9]}."
        return [Offer(exact[0].text, reason, doubt, points=_PEOPLES_OWN)]
    offers = (_brought_up_to_date(site, each) for each in earlier)
    return next(([offer] for offer in offers if offer), "No earlier merge had this conflict.")


def _brought_up_to_date(site: Site, earlier: Resolution) -> Offer | None:
    old, now, commit = earlier.hunk, site.hunk, earlier.commit[:9]
    if old.fork != now.fork or len(now.fork.split()) + len(now.base.split()) < 4:
        return None
    if old.base == now.base and old.base.strip():
        text = clean_text(merge3(Sides(old.upstream, earlier.text, now.upstream)))
        reason = f"As settled in {commit}, plus what upstream has changed since."
        return (
            None
            if text is None
            else Offer(text, reason, "Upstream has changed it since.", points=_PEOPLES_OWN)
        )
    if earlier.text == now.fork and old.upstream == now.base:
        reason = f"The fork kept these lines against upstream's change in {commit}."
        return Offer(now.fork, reason, "Upstream has changed them again.")
    return None
