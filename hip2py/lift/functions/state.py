"""What is known while one function is lifted: the value of each IR name, and the statements so far."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from hip2py.errors import Location
from hip2py.frontend.ir import model as ir
from hip2py.lang.types import CType, array_of, u8
from hip2py.lift.functions import arithmetic
from hip2py.lift.source.spelling import Speller
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree import names, places
from hip2py.lift.tree.definitions import as_variable_type, is_ref
from hip2py.lift.tree.places import Address
from hip2py.lift.tree.syntax import (
    Assign,
    Expression,
    Literal,
    Reference,
    Statement,
    Untranslatable,
    Variable,
)

if TYPE_CHECKING:
    from hip2py.lift.units.unit import Unit

# A vector, struct or array in registers is a list of its parts. None of these forms reads memory or a
# variable that changes, so one may be used any number of times, anywhere that the IR could use it.
Value: TypeAlias = Expression | Address | list["Value"]


def leaves(value: Value) -> list[Expression | Address]:
    return [leaf for part in value for leaf in leaves(part)] if isinstance(value, list) else [value]


def as_expression(value: Value) -> Expression:
    assert not isinstance(value, list)
    return places.natural_pointer(value) if isinstance(value, Address) else value


def as_address(value: Value) -> Address:
    assert not isinstance(value, list)
    return value if isinstance(value, Address) else places.pointee(value)


def converted(value: Value, ctype: CType) -> Expression:
    assert not isinstance(value, list)
    return places.pointer(value, ctype) if isinstance(value, Address) else build.convert(ctype, value)


def as_argument(value: Value, ctype: CType) -> Expression:
    """The value as a parameter or a result of this type takes it."""
    passed = converted(value, as_variable_type(ctype))
    return Reference(ctype, (passed,)) if is_ref(ctype) else passed


def zero_value(type: ir.Type) -> Value:
    if ir.is_aggregate(type):
        return [zero_value(part) for _, part in ir.parts_of(type)]
    return build.zero(arithmetic.scalar_type(type))


class State:
    def __init__(self, unit: Unit, blocks: list[ir.Block], is_library: bool, is_optimised: bool) -> None:
        self.unit = unit
        self.types = unit.types
        self.is_library = is_library
        self.is_optimised = is_optimised  # Then it has none of clang's patterns or names.
        self.arguments: list[ir.Value] = []  # of the current instruction, if it is a call
        self.unwinding: object = None  # where exceptions from the current call go
        self.values: dict[str, Value] = {}
        self.statements: list[Statement] = []
        self.location: Location | None = None
        self.skipped: set[ir.Instruction] = set()
        self.hints: dict[str, CType] = {}  # the source's type for an unnamed alloca
        self.speller = Speller(unit.sources, unit.types, unit.side == "device")
        self.fixed: set[Variable] = set()  # the parameters that never change
        self.compute: Callable[[ir.Instruction], Value | None]
        self.instructions = [instruction for block in blocks for instruction in block.instructions]
        self.definitions = {instruction.name: instruction for instruction in self.instructions}
        self.users: dict[str, list[ir.Instruction]] = defaultdict(list)
        for instruction in self.instructions:
            if instruction.opcode not in ("addrspacecast", "declare"):
                for operand in instruction.operands:
                    if isinstance(operand := self.uncast(operand), ir.Local):
                        self.users[operand.name].append(instruction)

    def uncast(self, operand: ir.Value) -> ir.Value:
        while True:
            source = operand.instruction if isinstance(operand, ir.Computed) else None
            source = self.definitions.get(operand.name) if isinstance(operand, ir.Local) else source
            if source is None or source.opcode != "addrspacecast":
                return operand
            operand = source.operands[0]

    def producer(self, operand: ir.Value, opcode: str) -> ir.Instruction | None:
        operand = self.uncast(operand)
        instruction = self.definitions.get(operand.name) if isinstance(operand, ir.Local) else None
        return instruction if instruction and instruction.opcode == opcode else None

    def only_user(self, instruction: ir.Instruction) -> ir.Instruction | None:
        users = self.users[instruction.name]
        return users[0] if len(users) == 1 else None

    def value(self, operand: ir.Value) -> Value:
        operand = self.uncast(operand)
        match operand:
            case ir.Local():
                if operand.name not in self.values:
                    self.values[operand.name] = self._first_use(operand)
                return self.values[operand.name]
            case ir.Number():
                return self._number(operand)
            case ir.Global():
                return self.unit.reference(operand.name, self.location)
            case ir.Zero():
                return zero_value(operand.type)
            case ir.Aggregate():
                return [self.value(item) for item in operand.items]
            case ir.Bytes():
                return [build.literal(byte, u8) for byte in operand.data]
            case ir.Computed() if (computed := self.compute(operand.instruction)) is not None:
                return computed
        raise Untranslatable(operand.description if isinstance(operand, ir.Opaque) else "this constant")

    def _first_use(self, operand: ir.Local) -> Value:
        """An unnamed alloca gets its variable late, when more is known about its type."""
        alloca = self.producer(operand, "alloca")
        if alloca is None:
            return zero_value(operand.type)  # Its instruction became `unsupported`.
        count = (
            alloca.operands[0].bits if alloca.operands and isinstance(alloca.operands[0], ir.Number) else 1
        )
        type = alloca.subject if count == 1 else ir.Array(count, alloca.subject)
        hint = self.hints.get(alloca.name)
        ctype = hint if hint and places.size_of(hint) == type.size else self.types.for_ir(type)
        name = (
            "result"
            if alloca.name == "retval"
            else re.sub(r"^(ref|agg)\.|\.ensured.*|(\.i[0-9]*)+$|[0-9]+$", "", alloca.name)
        )
        return Address(build.name(Variable(names.identifier(name, "tmp"), ctype, align=alloca.align)))

    def _number(self, operand: ir.Number) -> Expression:
        number = arithmetic.number(operand.bits, operand.type)
        if self.is_library or not self.location or not isinstance(number, Literal):
            return number
        alike = [
            other for other in self.arguments if isinstance(other, ir.Number) and other.bits == operand.bits
        ]
        place = next((place for place, other in enumerate(alike) if other is operand), None)
        return self.speller.spell(number, self.location, None if place is None else (place, len(alike)))

    def expression(self, operand: ir.Value) -> Expression:
        return as_expression(self.value(operand))

    def address(self, operand: ir.Value) -> Address:
        return as_address(self.value(operand))

    def emit(self, kind: type[Statement], *values: Expression) -> None:
        self.statements.append(kind(self.location, list(values)))

    def assign(self, target: Expression, value: Value) -> None:
        self.emit(Assign, target, converted(value, target.type))

    def keep(self, value: Expression, name: str = "tmp") -> Expression:
        """Evaluate now, into a temporary."""
        if isinstance(value, Literal):
            return value
        temporary = build.name(Variable(name, value.type))
        self.emit(Assign, temporary, value)
        return temporary

    def scratch(self, ctype: CType, size: int) -> Address:
        """Room for a value whose bytes are reached through a type of this size."""
        roomy = ctype if ctype.size >= size else array_of(u8, size)
        return Address(build.name(Variable("parts", roomy, align=max(ctype.align, 8))))
