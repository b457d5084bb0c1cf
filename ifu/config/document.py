"""One YAML file as a tree of nodes that know their lines."""

import yaml

from ifu.model.errors import UsageError

MAX_BYTES = 1 << 20
MAX_NODES = 100_000
MAX_DEPTH = 50


def mistake(name: str, node: yaml.Node, cause: str, next_step: str = "") -> UsageError:
    return UsageError(f"{place(name, node)}: {cause}", next_step)


def place(name: str, node: yaml.Node) -> str:
    return f"{name}:{node.start_mark.line + 1}"


def compose(name: str, data: bytes) -> yaml.Node | None:
    """Nodes, not values: YAML would turn `no` into False and `2.10` into 2.1."""
    if len(data) > MAX_BYTES:
        raise UsageError(
            f"{name} is larger than {MAX_BYTES >> 20} MiB.", "Split it up with `extends`."
        )
    try:
        _check_depth(name, data)
        root: yaml.Node | None = yaml.compose(data, Loader=yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(name, data, error) from None
    except yaml.YAMLError:
        raise UsageError(f"{name} is not UTF-8 text.", "Save it as UTF-8.") from None
    if root is not None:
        _check_growth(name, root)
    return root


def _check_depth(name: str, data: bytes) -> None:
    """libyaml composes recursively, and overflows the stack instead of raising."""
    depth = 0
    for event in yaml.parse(data, Loader=yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise UsageError(
                f"{name} nests deeper than {MAX_DEPTH} levels.", "Look for an unclosed bracket."
            )


def _check_growth(name: str, root: yaml.Node) -> None:
    pending, seen = [root], 1
    while pending:
        node = pending.pop()
        if isinstance(node, yaml.ScalarNode):
            continue
        is_mapping = isinstance(node, yaml.MappingNode)
        pending += [value for _, value in node.value] if is_mapping else node.value
        seen += len(node.value)
        if seen > MAX_NODES:
            raise UsageError(
                f"{name} holds more than {MAX_NODES:,} values once its aliases are expanded.",
                "Remove aliases that refer to themselves or multiply each other.",
            )


def _syntax_error(name: str, data: bytes, error: yaml.MarkedYAMLError) -> UsageError:
    number = error.problem_mark.line if error.problem_mark else 0
    line = b"".join(data.splitlines()[number : number + 1])
    where = f"{name}:{number + 1}"
    if b"\t" in line[: len(line) - len(line.lstrip())]:
        return UsageError(f"{where}: this line is indented with a tab.", "Indent with spaces.")
    if "\xa0".encode() in data:
        number = data.count(b"\n", 0, data.index("\xa0".encode()))
        return UsageError(
            f"{where}: not valid YAML, and line {number + 1} has a no-break space.",
            "Replace it with a plain space.",
        )
    if line.startswith(b"```"):
        return UsageError(f"{where}: this is a Markdown fence.", "Remove the ``` lines.")
    if "alias" in f"{error.context} {error.problem}":
        return UsageError(
            f"{where}: YAML reads a leading `*` as an alias.", 'Quote patterns, as in "*.cu".'
        )
    return UsageError(
        f"{where}: not valid YAML: {' '.join(filter(None, (error.problem, error.context)))}.",
        "Check the indentation, brackets and quotes on this line and the one above.",
    )
