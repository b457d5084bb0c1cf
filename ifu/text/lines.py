import re

BOM = b"\xef\xbb\xbf"


def split_lines(data: bytes) -> list[bytes]:
    """Lines with their ends, as git cuts them: only a line feed ends one."""
    if b"\r" not in data:
        return data.splitlines(keepends=True)
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def indent_of(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(b" \t"))]
