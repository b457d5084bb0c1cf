"""What one line of a header says: whose copyright it is, and which years are that holder's."""

import re
from functools import cache

from ifu.model.value import encode

# Not licence prose such as "the above copyright notice", nor an assignment.
_NOTICE = re.compile(
    rb"(?i:copyright[ :]*(\(c\)|\xc2?\xa9|\d{4})|SPDX-FileCopyrightText)"
    rb"|^[\W_]*((Modifications |Portions )?Copyright:? (?!notice|holder)\w"
    rb"|(\([cC]\)|\xc2?\xa9) *\d{4})"
)
# The marker's wording drifts over the years, but not what it says.
_MARKER = re.compile(
    rb"(?i)(this file (was|is|has been) )?(modified|changed|adapted|ported) (?!from)"
    rb".*(\bAMD|ROCm|\bHIP\b|portability)"
)
_YEARS = rb"\b\d{4}(?:(?P<joiner> ?(?:[-,]|\xe2\x80\x93) ?)(?P<last>\d{4}|\d\d)\b)*"
_COMPANY = r"(?i:,? (?:Inc|Corp|Corporation|Ltd|LLC)\b\.?)"
_BETWEEN = rb"(?P<open> ?- ?(?i:present))?(?:[ ,.:]|\([cC]\)|\xc2?\xa9|by )*"
# Another holder that the same years cover.
_JOINED = rb"(?:,? *(?:and |& |/)|, )(?! *(?i:all rights|(?:/?or )?its |copyright|\(c\))| *\d)"


def is_notice(text: bytes) -> bool:
    return bool(_NOTICE.search(text))


def is_marker(text: bytes, marker: str = "") -> bool:
    is_given = bool(marker) and encode(marker).rstrip(b".") in text
    return (is_given or bool(_MARKER.match(text))) and not is_notice(text)


def without_years(text: bytes) -> bytes:
    return re.sub(_YEARS, b"", text)


@cache
def holder_name(holder: str) -> re.Pattern[bytes]:
    """Matches the holder as people write it: in any case, with or without "Inc.", as initials."""
    name = re.split(f",|{_COMPANY}", holder)[0].strip() or holder
    spellings = [f"(?i:{re.escape(name)})"]
    if len(words := name.split()) > 2:
        initials = re.escape("".join(word[0] for word in words))
        # Only where a holder stands, and not as in "tuned for AMD GPUs".
        spellings.append(rf"(?:(?<=[\d),:] )|(?<=by |© )|(?<=right |esent )){initials}\b")
    return re.compile(encode(rf"(?:{'|'.join(spellings)}){_COMPANY}?+"))


def is_notice_of(holder: str, text: bytes) -> bool:
    return bool(holder_name(holder).search(text)) and is_notice(text)


def years_of(holder: str, line: bytes) -> re.Match[bytes] | None:
    """The years, as group `years`, that are this holder's alone: those beside its name."""
    name = holder_name(holder).pattern
    years = rb"(?P<years>%s)" % _YEARS
    before = rb"%s%s%s(?!%s)" % (years, _BETWEEN, name, _JOINED)
    start = rb"(?i:copyright(?:text)?)(?:[ :]|\([cC]\)|\xc2?\xa9)*"
    after = rb"%s%s[ ,]*%s%s(?:\W*$|(?i:all rights)|;)" % (start, name, years, _BETWEEN)
    return re.search(before, line) or re.search(after, line)


def extended(line: bytes, holder: str, year: int, joiner: str) -> bytes:
    """The line with the holder's years ending in `year`. `joiner` adds it to a single year."""
    found = years_of(holder, line)
    if found is None or found["open"]:
        return line
    end = found.end("years")
    last = found["last"] or found["years"]
    # "2022-24" borrows its century.
    if int(found["years"][: 4 - len(last)] + last) >= year:
        return line
    if found["joiner"] and b"," not in found["joiner"]:
        return line[: end - len(last)] + (b"%d" % year)[-len(last) :] + line[end:]
    return b"%s%s%d%s" % (line[:end], encode(joiner), year, line[end:])
