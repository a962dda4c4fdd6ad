"""Calls that read better as what their callee does."""

import re
from dataclasses import replace

from hip2py.frontend.ir import model as ir
from hip2py.lang.types import void
from hip2py.lift.functions.state import State
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.definitions import Function, Record, is_pinned
from hip2py.lift.tree.syntax import (
    Assign,
    Builtin,
    Call,
    Construct,
    Evaluate,
    Expression,
    Member,
    Name,
    New,
    Reference,
    Return,
    Symbol,
    root_variable,
)

_ALLOCATOR_DESTRUCTOR = "_ZNSaI.*ED[12]Ev$"
_DEEPEST_CALL = 4
_LONGEST = 60  # lines of IR


def shortened(state: State, call: Call) -> Expression | Assign | None:
    """None if the call does nothing."""
    function = build.callee_of(call)
    if function is None:
        return call
    if re.match(_ALLOCATOR_DESTRUCTOR, function.symbol):
        return None
    is_short = len(state.unit.module.function_lines.get(function.symbol, ())) <= _LONGEST
    if function.special == "__init__":
        return (is_short and _as_fields(state, function, call)) or _as_value(state, function, call) or call
    if is_short and function.is_library and not function.owner and state.unit.side == "host":
        return _forwarded(state, function, call) or call
    return call


def _with_arguments(value: Expression, function: Function, call: Call) -> Expression:
    """Arguments are temporaries and constants here, so they may be repeated or reordered."""
    assert function.body
    for parameter, argument in zip(function.body.parameters, call.operands[1:], strict=False):
        value = build.substitute(
            value, parameter, argument.operands[0] if isinstance(argument, Reference) else argument
        )
    return value


def _as_fields(state: State, constructor: Function, call: Call) -> Assign | None:
    """A constructor that only copies its arguments into the fields, such as dim3's."""
    state.unit.program.finish(constructor)
    record, body, target = constructor.owner, constructor.body, build.dereference(call.operands[1])
    if not (
        isinstance(record, Record) and body and record.is_plain and record.fields and not record.has_overlap
    ):
        return None
    this = build.dereference(build.name(body.parameters[0]))
    if len(body.statements) != len(record.fields) or target.type is not record or not root_variable(target):
        return None
    values = []
    for statement, field in zip(body.statements, record.fields, strict=True):
        if (
            not isinstance(statement, Assign)
            or statement.operator
            or statement.target != Member(field.type, (this,), field)
        ):
            return None
        if (
            statement.value.effects
            or statement.value.depth > 2
            or body.parameters[0] in statement.value.variables
        ):
            return None
        values.append(_with_arguments(statement.value, constructor, call))
    return Assign(state.location, [target, Construct(record, tuple(values), tuple(record.fields))])


def _as_value(state: State, constructor: Function, call: Call) -> Assign | None:
    """`x = S(...)` builds a pinned class in place, but any other in a temporary, which its constructor must not notice."""
    target = build.dereference(call.operands[1])
    variable = root_variable(target)
    if (
        target.type is not constructor.owner
        or not constructor.owner
        or any(target.variables & a.variables for a in call.operands[2:] if variable)
    ):
        return None
    previous = state.statements[-1] if state.statements else None
    if (
        isinstance(previous, Assign | Evaluate)
        and previous.values[0].variables & target.variables
        and variable
    ):
        if not isinstance(previous, Assign) or previous.target == target:
            return None  # It was zeroed first, and the constructor may leave parts as they are.
    if is_pinned(target.type):
        is_whole = isinstance(target, Name | Member | Symbol)
    else:
        is_whole = isinstance(target, Name) and _keeps_self_to_itself(state, constructor.symbol, set())
    operands = (call.operands[0], *call.operands[2:])
    value = New(target.type, operands, call.behaviour, call.typed_arguments - 1, call.unwinding)
    return Assign(state.location, [target, value]) if is_whole else None


def _keeps_self_to_itself(state: State, symbol: str, seen: set[str], position: int = 0) -> bool:
    """Whether a function is sure not to store the address that it is given as one of its arguments."""
    unit = state.unit
    blocks = unit.blocks(symbol) if symbol not in seen and len(seen) < _DEEPEST_CALL else None
    if blocks is None:
        return symbol.startswith("llvm.")
    derived = {
        parameter.name
        for parameter in unit.module_of(symbol).function(symbol).parameters[position : position + 1]
    }
    slots = set()  # the variables that clang keeps such an address in
    for instruction in (instruction for block in blocks for instruction in block.instructions):
        given = [operand.name if isinstance(operand, ir.Local) else "" for operand in instruction.operands]
        if instruction.opcode == "load":
            derived |= {instruction.name} if given[0] in slots else set()
        elif instruction.opcode == "store" and given[0] in derived:
            if ".addr" not in given[1]:
                return False
            slots.add(given[1])
        elif instruction.opcode in ("call", "invoke"):
            callee = instruction.operands[0]
            for number in (number for number, name in enumerate(given[1:]) if name in derived):
                if not isinstance(callee, ir.Global) or not _keeps_self_to_itself(
                    state, unit.unaliased(callee.name), seen | {symbol}, number
                ):
                    return False
                derived.add(instruction.name or given[number + 1])
        elif instruction.name and derived.intersection(given):
            derived.add(instruction.name)
    return True


def _forwarded(state: State, wrapper: Function, call: Call) -> Expression | None:
    """A header's wrapper of one library function, such as the template of hipMalloc, or std::sqrt."""
    state.unit.program.finish(wrapper)
    body = wrapper.body
    if not body or len(body.statements) != 1 or not isinstance(body.statements[0], Return | Evaluate):
        return None
    inner = body.statements[0].values[0] if body.statements[0].values else None
    if not isinstance(inner, Call) or any(parameter.escaped for parameter in body.parameters):
        return None
    callee = build.callee_of(inner)
    is_declared = callee.is_external if callee else isinstance(inner.operands[0], Builtin)
    if not is_declared or inner.operand_effects() or call.type not in (inner.type, void):
        return None
    value = _with_arguments(inner, wrapper, call)
    return replace(value, unwinding=call.unwinding) if isinstance(value, Call) else None
