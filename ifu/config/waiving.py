"""Add a waiver to a config's text. Every other byte stays, and with it the comments."""

from typing import Any

import yaml

from ifu.model.errors import UsageError
from ifu.model.value import decode, encode

_PATH = ("audit", "waivers")
_BOM = "\ufeff"


class _AsWritten(yaml.SafeLoader):
    """An alias is a node at its own place, and not at its anchor's."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):
            return super().compose_node(parent, index)
        alias = self.get_event()  # type: ignore[no-untyped-call]
        return yaml.ScalarNode("", "", alias.start_mark, alias.end_mark)


def with_waiver(name: str, data: bytes, identity: str, reason: str) -> bytes:
    bom = _BOM if decode(data).startswith(_BOM) else ""
    text = decode(data).removeprefix(_BOM)
    waiver = {"id": identity, "reason": encode(reason).decode(errors="replace")}
    try:
        at, end, added = _insertion(text, {key: _quoted(value) for key, value in waiver.items()})
        edited = text[:at] + added.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[end:]
        expected = _loaded(text)
        audit = expected.get("audit") or {}
        expected["audit"] = audit | {"waivers": [*(audit.get("waivers") or ()), waiver]}
        if _loaded(edited) == expected:
            return encode(bom + edited)
    except (yaml.YAMLError, TypeError):
        pass
    raise UsageError(
        f"{name} is laid out in a way that ifu cannot add to, so it was left as it is.",
        f"Add this under `audit.waivers` yourself: {{id: {_quoted(identity)}, reason: ...}}",
    )


def _loaded(text: str) -> Any:
    return yaml.safe_load(text) or {}


def _quoted(value: str) -> str:
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=1 << 30).rstrip()


def _insertion(text: str, waiver: dict[str, str]) -> tuple[int, int, str]:
    """The span to replace, and its new text."""
    node, missing, column = yaml.compose(text, Loader=_AsWritten), list(_PATH), 0
    is_flow = False
    while missing and isinstance(node, yaml.MappingNode):
        found = next((pair for pair in node.value if pair[0].value == missing[0]), None)
        if found is None:
            break
        is_flow, column, node = bool(node.flow_style), found[0].start_mark.column + 2, found[1]
        missing.pop(0)
    fields = [f"{key}: {value}" for key, value in waiver.items()]
    inline = f"{{{', '.join(fields)}}}"
    if isinstance(node, yaml.CollectionNode) and node.flow_style:
        at = _last(node.value[-1]).end_mark.index if node.value else node.end_mark.index - 1
        return at, at, (", " if node.value else "") + _nested(missing, inline)
    if node is not None and is_flow:
        value = f"{{{_nested(missing, inline)}}}" if missing else f"[{inline}]"
        return node.start_mark.index, node.end_mark.index, f" {value}"
    if isinstance(node, yaml.CollectionNode):
        column = node.start_mark.column
    lines = [f"{'  ' * depth}{key}:" for depth, key in enumerate(missing)]
    lines += ["  " * len(missing) + line for line in (f"- {fields[0]}", f"  {fields[1]}")]
    block = "".join(f"{' ' * column}{line}\n" for line in lines)
    end = len(text) if node is None else _last(node).end_mark.index
    at = end if text[end - 1 : end] in ("", "\n") else text.find("\n", end) + 1 or len(text)
    if text[at - 1 : at] not in ("", "\n"):
        block = "\n" + block
    if isinstance(node, yaml.ScalarNode):
        # It is null. The word goes, and a comment after it stays.
        return node.start_mark.index, at, text[end:at].replace("\r\n", "\n") + block
    return at, at, block


def _nested(missing: list[str], item: str) -> str:
    """What to add inside the innermost brackets that are there."""
    if not missing:
        return item
    inner = f"{missing[-1]}: [{item}]"
    return f"{missing[0]}: {{{inner}}}" if missing[1:] else inner


def _last(member: Any) -> Any:
    """A block's own end lies past the comments that belong to what follows it."""
    node = member[1] if isinstance(member, tuple) else member
    is_block = isinstance(node, yaml.CollectionNode) and not node.flow_style
    return _last(node.value[-1]) if is_block else node
