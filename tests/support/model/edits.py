"""What a side may do to a program. An edit names nodes, so it can be made on the other side too."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from tests.support.model.program import Node

GONE = "gone"  # the claim of an edit that deletes or replaces a node
_STATEMENTS = ("do", "set", "return")
_VALUES = ("name", "call", "op")


class ClashError(Exception):
    """What the edit was about is gone."""


class Edit(NamedTuple):
    # The flag says which neighbour a new node follows, if the two have been parted.
    make: Callable[[Node, bool], None]
    touches: int | None  # the node that it is about
    claim: tuple  # two edits with one claim clash
    freezes: Collection[int] = ()  # nodes that the other side must leave alone


def _locate(program, wanted):
    """The node's parent, and its place there."""
    for parent in program.walk():
        for at, kid in enumerate(parent.kids):
            if kid.id == wanted:
                return parent, at
    raise ClashError


def _find(program, wanted):
    parent, at = _locate(program, wanted)
    return parent.kids[at]


def _pick(maker, program, *kinds):
    if found := [node for node in program.walk() if node.kind in kinds]:
        return maker.rng.choice(found)
    raise ClashError


def ids_in(*nodes):
    return {each.id for node in nodes for each in node.walk()}


def _gap(maker, parent):
    """A place among the kids: its claim, and a function that puts a node there."""
    at = maker.rng.randint(0, len(parent.kids))
    before, after = [None, *(kid.id for kid in parent.kids), None][at : at + 2]

    def put(program, node, follows):
        present = ids_in(program) | {None}
        follows = after not in present or (follows and before in present)
        anchor = before if follows else after
        if anchor is None:
            kids = _find(program, parent.id).kids
            kids.insert(0 if follows else len(kids), node)
            return
        holder, place = _locate(program, anchor)
        # Unless both neighbours went into a new block, the node stays outside it.
        if not {before, after} <= ids_in(holder):
            for at, kid in enumerate(_find(program, parent.id).kids):
                if anchor in ids_in(kid):
                    holder, place = _find(program, parent.id), at
        holder.kids.insert(place + follows, node)

    return (parent.id, before, after), put


def _adding(maker, parent, new):
    claim, put = _gap(maker, parent)
    return Edit(lambda program, follows: put(program, new.copy(), follows), parent.id, claim)


def _replacing(node, build, aspect, freezes=()):
    def make(program, _):
        parent, at = _locate(program, node.id)
        parent.kids[at] = build(parent.kids[at])

    return Edit(make, node.id, (node.id, aspect), freezes)


def _retexting(node, text, freezes=()):
    def build(old):
        return Node(old.id, old.kind, text, old.kids, old.is_tall)

    return _replacing(node, build, "text", freezes)


def _wrapping(node, wrapper, place, freezes=()):
    def build(old):
        new = wrapper.copy()
        new.kids.insert(place, old)
        return new

    return _replacing(node, build, "wrap", freezes)


def _deleting(node):
    def make(program, _):
        if node.id in ids_in(program):
            parent, at = _locate(program, node.id)
            if parent.kind not in ("call", "block"):
                raise ClashError
            del parent.kids[at]

    return Edit(make, None, (node.id, GONE))


def add_statement(maker, program):
    return _adding(maker, _pick(maker, program, "block"), maker.statement())


def add_argument(maker, program):
    return _adding(maker, _pick(maker, program, "call"), maker.name())


def add_parameter(maker, program):
    parent = _pick(maker, program, "parameters", *["marks"] * (maker.language != "cmake"))
    return _adding(maker, parent, maker.node("parameter", maker.word()))


def delete_statement(maker, program):
    return _deleting(_pick(maker, program, *_STATEMENTS))


def delete_argument(maker, program):
    if len(arguments := _pick(maker, program, "call").kids) < 2:
        raise ClashError
    return _deleting(maker.rng.choice(arguments))


def move_statement(maker, program):
    return _moving(maker, program, _pick(maker, program, *_STATEMENTS))


def move_and_edit(maker, program):
    node = _pick(maker, program, *_STATEMENTS)
    move, edit = (
        _moving(maker, program, node),
        maker.rng.choice((rename, add_argument))(maker, node),
    )

    def make(program, follows):
        edit.make(program, follows)
        move.make(program, follows)

    return edit._replace(make=make)


def _moving(maker, program, node):
    rest = program.copy()
    _deleting(node).make(rest, True)
    claim, put = _gap(maker, _pick(maker, rest, "block"))

    home = _locate(program, node.id)[0].id

    def make(program, follows):
        # A block that the other side put around it goes with it.
        around = (kid.id for kid in _find(program, home).kids if node.id in ids_in(kid))
        parent, at = _locate(program, next(around, node.id))
        put(program, parent.kids.pop(at), follows)

    make(moved := program.copy(), True)
    if moved == program:
        raise ClashError
    return Edit(make, node.id, claim)


def rename(maker, program):
    node = _pick(maker, program, "call", "set")
    return _retexting(node, f"{node.text}_{maker.word()}")


def change_value(maker, program):
    node = _pick(maker, program, "name", "version")
    return _retexting(node, maker.word() if node.kind == "name" else maker.version())


def replace_call(maker, program):
    """By an unrelated one, which may well take the same arguments."""
    statement = _pick(maker, program, "do")
    call, new = statement.kids[0], maker.node("do", "", maker.call())
    if maker.rng.random() < 0.5:
        new.kids[0].kids = [maker.node("name", kid.text) for kid in call.kids if kid.kind == "name"]
    new.id = statement.id  # as a neighbour, it stands for the old one
    return _replacing(statement, lambda _: new.copy(), GONE, ids_in(statement))


def extend_expression(maker, program):
    is_cmake = maker.language == "cmake"
    within = _pick(maker, program, "if").kids[0] if is_cmake else program
    node = maker.rng.choice(
        [each for each in _operands(within) if each.kind in _VALUES] or [within]
    )
    sign = maker.rng.choice(["and", "or", "not", *["+", "*", "<"] * (not is_cmake)])
    if node is program:
        raise ClashError
    if sign == "not":
        return _wrapping(node, maker.node("op", sign), 0)
    wrapper = maker.node("op", sign, maker.name(), is_tall=maker.rng.random() < 0.3)
    return _wrapping(node, wrapper, maker.rng.randint(0, 1))


def _operands(within):
    bare_calls = {node.kids[0].id for node in within.walk() if node.kind == "do"}
    return [node for node in within.walk() if node.id not in bare_calls]


def _operand(maker, program):
    found = [node for node in _operands(program) if node.kind in _VALUES]
    if maker.language == "cmake" or not found:
        raise ClashError
    return maker.rng.choice(found)


def wrap_in_call(maker, program):
    others = [maker.name() for _ in range(maker.rng.randint(0, 1))]
    return _wrapping(_operand(maker, program), maker.node("call", maker.word(), *others), 0)


def unwrap(maker, program):
    """A call or an operation gives way to its first operand."""
    node = _operand(maker, program)
    if not node.kids:
        raise ClashError
    others = {node.id} | ids_in(*node.kids[1:])
    return _replacing(node, _first, "wrap", others)


def _first(node):
    if not node.kids:
        raise ClashError
    return node.kids[0]


def wrap_in_ternary(maker, program):
    node = _operand(maker, program)
    wrapper = maker.node("op", "?", maker.name(), maker.name(), is_tall=maker.rng.random() < 0.3)
    return _wrapping(node, wrapper, maker.rng.randint(1, 2), ids_in(node))


def _blocking(node, wrapper, arm):
    def build(old):
        new = wrapper.copy()
        new.kids[arm].kids.append(old)
        return new

    return _replacing(node, build, "wrap")


def wrap_in_if(maker, program):
    wrapper = maker.node("if", "", maker.name(), maker.node("block"))
    return _blocking(_pick(maker, program, *_STATEMENTS), wrapper, 1)


def guard(maker, program):
    hip = [maker.statement() for _ in range(maker.rng.randint(0, 1))]
    wrapper = maker.node("guard", "", maker.node("block"), maker.node("block", "", *hip))
    return _blocking(_pick(maker, program, *_STATEMENTS, "if"), wrapper, 0)


def return_early(maker, program):
    """The last statement of a block becomes a `return`."""
    block = _pick(maker, program, "block")
    if maker.language == "cmake" or not block.kids or block.kids[-1].kind not in ("do", "set"):
        raise ClashError
    return _replacing(block.kids[-1], lambda old: Node(old.id, "return", "", old.kids), "text")


def rename_function(maker, program):
    node = _pick(maker, program, "function")
    return _retexting(node, f"{node.text}_{maker.word()}", ids_in(*node.kids[:2]))


def split_function(maker, program):
    """Its first or last statements go to a new function, which it calls."""
    node = _pick(maker, program, "function")
    marks, parameters, body = node.kids
    size, is_first = maker.rng.randint(1, 3), maker.rng.random() < 0.5
    taken = [kid.id for kid in (body.kids[:size] if is_first else body.kids[-size:])]
    if not taken:
        raise ClashError
    names = [each.text for each in parameters.kids]
    head = maker.node("parameters", "", *(maker.node("parameter", name) for name in names))
    new = maker.node("function", maker.word(), maker.node("marks"), head, maker.node("block"))
    call = maker.node("call", new.text, *(maker.node("name", name) for name in names))
    statement = maker.node("do", "", call)

    def make(program, _):
        (parent, first), (other, last) = (_locate(program, taken[at]) for at in (0, -1))
        if parent is not other:
            raise ClashError
        helper = new.copy()
        helper.kids[2].kids = parent.kids[first : last + 1]
        parent.kids[first : last + 1] = [statement.copy()]
        program.kids.insert(_locate(program, node.id)[1] + (not is_first), helper)

    return Edit(make, node.id, (node.id, "split"), ids_in(marks, parameters))


MOVES = (move_statement, move_and_edit, split_function)
ANY = (
    add_statement,
    add_argument,
    add_parameter,
    delete_statement,
    delete_argument,
    move_statement,
    move_and_edit,
    rename,
    change_value,
    replace_call,
    extend_expression,
    wrap_in_call,
    unwrap,
    wrap_in_ternary,
    wrap_in_if,
    return_early,
    rename_function,
    split_function,
)
