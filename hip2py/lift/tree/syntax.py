"""Expressions and statements.

Every conversion is explicit here; the printer leaves out those that the kernel language implies.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from hip2py.errors import Location
from hip2py.lang.types import ArrayType, CType, VolatileType

if TYPE_CHECKING:
    from hip2py.lang.records import Field
    from hip2py.lift.tree.definitions import Constant, Definition

# What evaluating an expression does, besides reading the thread's own variables.
READS = 1
WRITES = 2
PINNED = 4  # must run once, in the same lanes: a wavefront operation or a volatile read
ANYTHING = READS | WRITES | PINNED


T = TypeVar("T")


class _computed_once(Generic[T]):
    """functools.cached_property takes a lock in Python 3.11, which costs more than these properties do."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type) -> T:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


class Untranslatable(Exception):
    """Names a construct that has no counterpart in the kernel language."""


@dataclass(eq=False)
class Variable:
    name: str
    type: CType
    temporary: bool = True  # The source has no name for it.
    escaped: bool = False  # Its address is taken, so any store or call may change it.
    scopes: tuple[int, ...] = ()  # the lexical blocks around it, innermost first
    align: int = 0
    lengths: dict[int, Expression] = field(default_factory=dict)  # how the source spelled an array's


@dataclass(frozen=True)
class Expression:
    type: CType
    operands: tuple[Expression, ...]

    @_computed_once
    def variables(self) -> frozenset[Variable]:
        return frozenset().union(*(operand.variables for operand in self.operands))

    @_computed_once
    def depth(self) -> int:
        return 1 + max((operand.depth for operand in self.operands), default=0)

    @_computed_once
    def effects(self) -> int:
        """Valid only once the whole function is lifted, when it is known which variables escape."""
        return self.own_effects() | self.operand_effects()

    def own_effects(self) -> int:
        return 0

    def operand_effects(self) -> int:
        effects = 0
        for operand in self.operands:
            effects |= operand.effects
        return effects

    def walk(self) -> Iterator[Expression]:
        stack: list[Expression] = [self]
        while stack:
            yield (expression := stack.pop())
            stack += reversed(expression.operands)

    def with_operands(self, *operands: Expression) -> Expression:
        return replace(self, operands=operands)


@dataclass(frozen=True)
class Literal(Expression):
    value: int | float
    is_letter: bool = field(default=False, kw_only=True)  # The source wrote it between quotes.
    # How the source wrote it: by a name, as the size of a type or variable, or as a formula of such.
    constant: Constant | CType | Variable | Binary | None = None


@dataclass(frozen=True)
class Text(Expression):
    data: bytes


@dataclass(frozen=True)
class Name(Expression):
    variable: Variable

    @_computed_once
    def variables(self) -> frozenset[Variable]:
        return frozenset([self.variable])

    def own_effects(self) -> int:
        return READS if self.variable.escaped else 0


@dataclass(frozen=True)
class Symbol(Expression):
    """A module-level name."""

    definition: Definition
    is_place: bool = False

    def own_effects(self) -> int:
        return READS if self.is_place else 0


@dataclass(frozen=True)
class Builtin(Expression):
    """A name of hip2py.lang or of Python, such as `threadIdx.x` or `min`."""

    name: str


@dataclass(frozen=True)
class Element(Expression):
    """operands: an array or a pointer, and an index."""

    stored: CType  # `type` with its qualifier

    def own_effects(self) -> int:
        if isinstance(self.stored, VolatileType):
            return READS | PINNED
        return 0 if isinstance(self.operands[0].type, ArrayType) else READS


@dataclass(frozen=True)
class Member(Expression):
    field: Field

    def own_effects(self) -> int:
        return PINNED if isinstance(self.field.type, VolatileType) else 0


@dataclass(frozen=True)
class AddressOf(Expression):
    def operand_effects(self) -> int:
        return address_effects(self.operands[0])


@dataclass(frozen=True)
class Reference(Expression):
    """A pointer that is passed or returned as a `Ref`."""


@dataclass(frozen=True)
class Convert(Expression):
    pass


@dataclass(frozen=True)
class Bitcast(Expression):
    pass


@dataclass(frozen=True)
class Unary(Expression):
    operator: str


@dataclass(frozen=True)
class Binary(Expression):
    operator: str  # Python's spelling, or cdiv or cmod


@dataclass(frozen=True)
class Compare(Expression):
    operator: str


@dataclass(frozen=True)
class Logical(Expression):
    operator: str


@dataclass(frozen=True)
class Conditional(Expression):
    """operands: the test, then the two values."""


@dataclass(frozen=True)
class Call(Expression):
    """operands: the callee, then the arguments."""

    behaviour: int
    typed_arguments: int  # how many leading arguments the callee converts; the others show their types
    unwinding: object = None  # the scope to which its exceptions go

    def own_effects(self) -> int:
        return self.behaviour


@dataclass(frozen=True)
class New(Call):
    """A constructor's call as a value. operands: the constructor, then its arguments after `self`."""


@dataclass(frozen=True)
class Launch(Expression):
    """operands: the kernel, the grid, the block, the shared bytes and the stream, then the arguments."""

    def own_effects(self) -> int:
        return ANYTHING


@dataclass(frozen=True)
class Construct(Expression):
    """A struct with these fields set, or an array with its first elements set. The rest is zero."""

    fields: tuple[Field, ...] = ()


def is_place(expression: Expression) -> bool:
    if isinstance(expression, Member):
        return is_place(expression.operands[0])
    return isinstance(expression, Name | Element) or (isinstance(expression, Symbol) and expression.is_place)


def is_inside_operand(place: Expression) -> bool:
    """Whether a place is part of its first operand, and not reached through a pointer."""
    return isinstance(place, Member) or (
        isinstance(place, Element) and isinstance(place.operands[0].type, ArrayType)
    )


def root_variable(place: Expression) -> Variable | None:
    while is_inside_operand(place):
        place = place.operands[0]
    return place.variable if isinstance(place, Name) else None


def address_effects(place: Expression) -> int:
    """The effects of finding a place without reading it."""
    effects = 0
    while is_inside_operand(place):
        effects |= place.operands[1].effects if isinstance(place, Element) else 0
        place = place.operands[0]
    return effects | (place.operand_effects() if is_place(place) else place.effects)


@dataclass(eq=False)
class Statement:
    """`values` are the expressions that the statement itself evaluates; `bodies` are its nested blocks."""

    location: Location | None
    values: list[Expression] = field(default_factory=list)
    bodies: list[list[Statement]] = field(default_factory=list)


@dataclass(eq=False)
class Assign(Statement):
    """values: the target and the value."""

    operator: str = ""

    @property
    def target(self) -> Expression:
        return self.values[0]

    @property
    def value(self) -> Expression:
        return self.values[1]

    @property
    def variable(self) -> Variable | None:
        """The variable that this replaces whole, without reading it."""
        target = self.values[0]
        return target.variable if isinstance(target, Name) and not self.operator else None


class AssignAll(Statement):
    """values: a value, then the elements and fields that get it, as in `a[i] = b[i] = x`. Only tidying makes it."""


class Evaluate(Statement):
    pass


@dataclass(eq=False, kw_only=True)
class Declare(Statement):
    variable: Variable


@dataclass(eq=False)
class Assert(Statement):
    text: bytes = b""


class Return(Statement):
    pass


class Break(Statement):
    pass


class Continue(Statement):
    pass


class Stop(Statement):
    """Follows a call that never returns. It prints as nothing."""


class If(Statement):
    """bodies: then and else."""


class While(Statement):
    """values: the test, or nothing for an endless loop."""


class ForRange(Statement):
    """values: the variable, start, stop and step."""


@dataclass(eq=False)
class Match(Statement):
    """Each body has a list of values; the default's is empty."""

    cases: list[list[Expression]] = field(default_factory=list)


@dataclass(eq=False)
class Try(Statement):
    """bodies: what is tried, then the code of each catch clause, or else of one cleanup."""

    catches: list[Expression | None] = field(default_factory=list)  # a type_info, or None for any
    is_final: bool = False  # The cleanup also runs when nothing is thrown.


@dataclass(eq=False)
class Raise(Statement):
    scope: object = None  # where the exception goes next


def walk(body: list[Statement]) -> Iterator[Statement]:
    """Every statement, in the order of the text."""
    stack = body[::-1]
    while stack:
        yield (statement := stack.pop())
        for nested in reversed(statement.bodies):
            stack += reversed(nested)


def blocks_of(body: list[Statement]) -> list[list[Statement]]:
    """The body and every list of statements inside it, outer ones first."""
    return [body, *(nested for statement in walk(body) for nested in statement.bodies)]


def reads_of(statement: Statement) -> Iterator[Variable]:
    """Each mention of a variable, other than as the whole target of a plain assignment."""
    skip = isinstance(statement, Assign) and statement.variable is not None
    for value in statement.values[skip:]:
        yield from (node.variable for node in value.walk() if isinstance(node, Name))


def assigned_variable(statement: Statement) -> Variable | None:
    """The variable that a statement changes, in whole or in part."""
    return root_variable(statement.values[0]) if isinstance(statement, Assign | ForRange) else None


def falls_through(body: list[Statement]) -> bool:
    if not body:
        return True
    last = body[-1]
    if isinstance(last, If | Try) or (isinstance(last, Match) and [] in last.cases):
        return any(falls_through(nested) for nested in last.bodies)
    return not isinstance(last, Return | Break | Continue | Stop | Raise)
