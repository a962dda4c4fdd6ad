"""Lifts the instructions that compute a value from values."""

from collections.abc import Callable

from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.instructions import ORDERINGS
from hip2py.frontend.ir.tokens import BINARY, CASTS
from hip2py.lang.types import FloatType, boolean
from hip2py.lift.functions import arithmetic, memory
from hip2py.lift.functions.intrinsics import call_maths, elementwise, lane_type
from hip2py.lift.functions.state import State, Value, as_expression, converted
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.places import Address
from hip2py.lift.tree.syntax import Evaluate, Expression, Literal, Unary

_DEEPEST_CAST = 6


def _on_lanes(state: State, instruction: ir.Instruction, operation: Callable[..., Expression]) -> Value:
    values = map(state.value, instruction.operands)
    return elementwise(lambda *lanes: state.keep(operation(*map(as_expression, lanes))), *values)


def _binary(state: State, instruction: ir.Instruction) -> Value:
    opcode, type = instruction.opcode, lane_type(instruction.type)

    if opcode == "frem":
        return _on_lanes(state, instruction, lambda a, b: call_maths(state, "fmod", type, [a, b]))
    return _on_lanes(
        state, instruction, lambda a, b: arithmetic.binary(opcode, instruction.flags, type, a, b)
    )


def _compare(state: State, instruction: ir.Instruction) -> Value:
    (predicate,) = instruction.flags
    type = lane_type(instruction.operands[0].type)

    def compare(left: Expression, right: Expression) -> Expression:
        if (
            instruction.name.startswith("tobool")
            and predicate in ("ne", "une")
            and build.is_literal(right, 0)
        ):
            return build.convert(boolean, left)
        if isinstance(left.type, FloatType):
            return arithmetic.compare_floats(predicate, left, right)
        return arithmetic.compare_integers(predicate, type, left, right)

    return _on_lanes(state, instruction, compare)


def _cast(state: State, instruction: ir.Instruction) -> Value:
    value, source = state.value(instruction.operands[0]), instruction.operands[0].type
    if instruction.opcode == "addrspacecast" or source == instruction.type:
        return value
    lengths = {type.length if isinstance(type, ir.Vector) else 0 for type in (source, instruction.type)}
    if len(lengths) > 1:
        return memory.reinterpret(state, value, source, instruction.type)

    def cast(lane: Value) -> Value:
        result = arithmetic.cast(
            instruction.opcode, as_expression(lane), lane_type(source), lane_type(instruction.type)
        )
        return state.keep(result) if result.depth > _DEEPEST_CAST and instruction.name else result

    return elementwise(cast, value)


def common_form(first: Value, second: Value) -> tuple[Expression, Expression]:
    """Two values of one IR type, in one C type."""
    left, right = as_expression(first), as_expression(second)
    is_pointer = isinstance(first, Address) and isinstance(second, Address)
    ctype = left.type if is_pointer else arithmetic.shared_type(left, right)
    return converted(first, ctype), converted(second, ctype)


def _select(state: State, instruction: ir.Instruction) -> Value:
    def choose(test: Value, yes: Value, no: Value) -> Value:
        return state.keep(build.conditional(as_expression(test), *common_form(yes, no)))

    return elementwise(choose, *map(state.value, instruction.operands))


def _parts(value: Value) -> list[Value]:
    assert isinstance(value, list)
    return value


def _extract_value(state: State, instruction: ir.Instruction) -> Value:
    value = state.value(instruction.operands[0])
    for index in instruction.indices:
        value = _parts(value)[index]
    return value


def _inserted(whole: Value, path: tuple[int, ...], part: Value) -> Value:
    if not path:
        return part
    return [
        _inserted(old, path[1:], part) if index == path[0] else old for index, old in enumerate(_parts(whole))
    ]


def _insert_value(state: State, instruction: ir.Instruction) -> Value:
    whole, part = map(state.value, instruction.operands)
    return _inserted(whole, instruction.indices, part)


def _if_lane(state: State, index: Expression, lane: int, yes: Value, no: Value) -> Value:
    if isinstance(index, Literal):
        return yes if index.value == lane else no
    test = build.compare("==", index, build.literal(lane, index.type))
    return state.keep(build.conditional(test, *common_form(yes, no)))


def _extract_element(state: State, instruction: ir.Instruction) -> Value:
    lanes, index = _parts(state.value(instruction.operands[0])), state.expression(instruction.operands[1])
    value = lanes[0]
    for lane in range(1, len(lanes)):
        value = _if_lane(state, index, lane, lanes[lane], value)
    return value


def _insert_element(state: State, instruction: ir.Instruction) -> Value:
    whole, part, index = map(state.value, instruction.operands)
    return [_if_lane(state, as_expression(index), lane, part, old) for lane, old in enumerate(_parts(whole))]


def _shuffle(state: State, instruction: ir.Instruction) -> Value:
    first, second, mask = (_parts(state.value(operand)) for operand in instruction.operands)
    return [[*first, *second][int(index.value)] for index in mask if isinstance(index, Literal)]


def _ordered(
    access: Callable[[State, ir.Instruction], Value | None],
) -> Callable[[State, ir.Instruction], Value | None]:
    """A kernel's atomics promise no order, so fences give the one that the source asked for."""

    def lift(state: State, instruction: ir.Instruction) -> Value | None:
        orderings = instruction.flags & ORDERINGS if state.unit.side == "device" else frozenset()
        if orderings - {"acquire"}:
            _fence(state, instruction)
        value = access(state, instruction)
        if orderings - {"release"}:
            _fence(state, instruction)
        return value

    return lift


def _fence(state: State, instruction: ir.Instruction) -> None:
    state.emit(Evaluate, build.action("threadfence"))


OPERATIONS: dict[str, Callable[[State, ir.Instruction], Value | None]] = {
    **dict.fromkeys(BINARY, _binary),
    **dict.fromkeys(CASTS, _cast),
    "icmp": _compare,
    "fcmp": _compare,
    "fneg": lambda state, instruction: _on_lanes(state, instruction, lambda x: Unary(x.type, (x,), "-")),
    "freeze": lambda state, instruction: state.value(instruction.operands[0]),
    "select": _select,
    "extractvalue": _extract_value,
    "insertvalue": _insert_value,
    "extractelement": _extract_element,
    "insertelement": _insert_element,
    "shufflevector": _shuffle,
    "getelementptr": memory.element_address,
    "load": _ordered(memory.load),
    "store": _ordered(memory.store),
    "atomicrmw": _ordered(memory.read_modify_write),
    "cmpxchg": _ordered(memory.compare_exchange),
    "fence": _fence,
}
