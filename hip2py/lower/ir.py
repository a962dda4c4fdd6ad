"""The typed, structured form that every pass reads and writes.

A body is a list of nodes. An `Op` is both a statement and its value, and is visible only in the rest of
its own body. A value leaves a body through a `Register`: each path to a join sets it, and one `get`
after the join reads it. Floating ops, such as constants, stand in no body and are visible everywhere.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from hip2py.errors import Location
from hip2py.lang.types import CType, IntType, NumberType, boolean, f64, pointer_to, void
from hip2py.lang.variables import Variable

ptr = pointer_to(void)


class GuardType(CType):
    """What an access is checked against: the worker that reports, and an object's start and size."""

    name = "guard"
    size = 24


guard = GuardType()

FLOATING = {"const", "param", "local", "static", "function", "arguments", "position", "group", "lane"}
FLOATING |= {"argument", "private"}
FLOAT_FUNCTIONS = {"sqrt", "floor", "ceil", "trunc", "rint", "fabs", "copysign", "fma"}
BIT_FUNCTIONS = {"popc", "clz", "ctz", "brev", "bswap"}
COMPARISONS = {"eq", "ne", "lt", "le"}
ARITHMETIC = {"add", "sub", "mul", "div", "rem", "and", "or", "xor", "shl", "shr", "neg", "min", "max"}
# These depend on their operands alone and never fail, so they may move or run for idle lanes.
PURE = FLOAT_FUNCTIONS | BIT_FUNCTIONS | COMPARISONS | ARITHMETIC
PURE |= {"select", "convert", "bitcast", "offset"}
WAVE_VALUES = {"ballot", "read_lane", "read_first_lane"}
ACCESSES = {"load", "store", "atomic"}
BARRIERS = {"barrier", "count", "grid_sync"}


class Op:
    __slots__ = ("__weakref__", "args", "attr", "limit", "location", "name", "type")

    def __init__(
        self,
        name: str,
        type: CType,
        args: Sequence[Op] = (),
        attr: Any = None,
        location: Location | None = None,
    ) -> None:
        self.name = name
        self.type = type
        self.args = args
        self.attr = attr
        self.location = location
        # If set, this integer lies between 0 and `limit`.
        self.limit: int | None = None

    def __repr__(self) -> str:
        return f"<{self.name} {self.type} {'' if self.attr is None else self.attr}>"


@dataclass(eq=False)
class If:
    condition: Op
    then: Body = field(default_factory=list)
    orelse: Body = field(default_factory=list)


@dataclass(eq=False)
class Block:
    """An `Exit` inside it continues after it."""

    body: Body = field(default_factory=list)


@dataclass(eq=False)
class Loop:
    """Repeats until an `Exit` leaves it."""

    body: Body = field(default_factory=list)
    location: Location | None = None


@dataclass(eq=False)
class Exit:
    target: Block


Node = Op | If | Block | Loop | Exit
Body = list[Node]


@dataclass(eq=False)
class Register:
    type: CType
    owner: If | Block | Loop


@dataclass(eq=False)
class Local:
    """Memory that each thread has a copy of."""

    name: str
    size: int
    align: int
    location: Location | None = None


class Access(NamedTuple):
    volatile: bool = False
    # For an atomic: add, sub, and, or, xor, min, max, exch, inc, dec, cas, load or store.
    operation: str = ""
    # Part of a copy of a whole object, which may hold bytes that were never set.
    copying: bool = False


PLAIN = Access()


class Extern(NamedTuple):
    """A C function. `fixed` counts the parameters before `...`, if it has one."""

    symbol: str
    fixed: int | None = None
    pure: bool = False


class Fault(NamedTuple):
    kind: str
    message: str


@dataclass(eq=False)
class Procedure:
    """A function. Aggregates are passed by address, and an aggregate result through a last parameter."""

    name: str
    parameters: list[CType]
    result: CType
    location: Location | None
    body: Body = field(default_factory=list)


_floating: WeakValueDictionary[object, Op] = WeakValueDictionary()


def floating(name: str, ctype: CType, attr: object = None, limit: int | None = None) -> Op:
    """The one op with these parts, so that `is` compares them."""
    # By their bytes, since 0.0 equals -0.0 and a NaN equals nothing.
    key = (name, ctype, f64.pack(attr) if isinstance(attr, float) else attr, limit)
    op = _floating.get(key)
    if op is None:
        op = _floating[key] = Op(name, ctype, (), attr)
        op.limit = limit
    return op


def const(ctype: CType, value: float) -> Op:
    number = ctype.convert(value) if isinstance(ctype, NumberType) else int(value) % 2**64
    limit = int(number) if isinstance(ctype, IntType) and number >= 0 else None
    return floating("const", ctype, number, limit)


def local_address(local: Local, offset: int = 0) -> Op:
    return floating("local", ptr, (local, offset))


TRUE = const(boolean, 1)
FALSE = const(boolean, 0)


def bodies(node: Node) -> tuple[Body, ...]:
    if isinstance(node, If):
        return node.then, node.orelse
    return (node.body,) if isinstance(node, Block | Loop) else ()


def walk(body: Body) -> Iterator[Node]:
    """Every node, in the order of the text."""
    pending = [iter(body)]
    while pending:
        for node in pending[-1]:
            yield node
            if type(node) is not Op and (inner := bodies(node)):
                pending.extend(map(iter, reversed(inner)))
                break
        else:
            pending.pop()


def ops(body: Body) -> Iterator[Op]:
    return (node for node in walk(body) if type(node) is Op)


def operands(node: Node) -> Sequence[Op]:
    if isinstance(node, Op):
        return node.args
    return (node.condition,) if isinstance(node, If) else ()


def is_shared(op: Op) -> bool:
    """Whether it is the address of a variable in shared memory."""
    return isinstance(op.attr, Variable) and op.attr.space.endswith("shared")


def has_effect(op: Op) -> bool:
    """Whether it must run even if its value is unused."""
    if op.name == "load":
        return bool(op.attr.volatile)
    if op.name == "extern":
        return not op.attr.pure
    return op.name not in PURE and op.name not in WAVE_VALUES and op.name not in ("get", "set", "lookup")
