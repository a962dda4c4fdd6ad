"""Lifts calls."""

from hip2py.frontend.ir import model as ir
from hip2py.lang.types import FunctionType, function_type, void
from hip2py.lift.functions import abi, intrinsics, memory, shortcuts
from hip2py.lift.functions.coercion import Coercions
from hip2py.lift.functions.state import State, Value, as_argument, as_expression
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree import places
from hip2py.lift.tree.definitions import (
    Parameter,
    Signature,
    as_variable_type,
    is_composite,
)
from hip2py.lift.tree.syntax import (
    ANYTHING,
    WRITES,
    Assert,
    Call,
    Evaluate,
    Expression,
    Symbol,
    Text,
    Untranslatable,
)


def direct_callee(state: State, call: ir.Instruction) -> str | None:
    callee = state.uncast(call.operands[0])
    name = state.unit.unaliased(callee.name) if isinstance(callee, ir.Global) else None
    return name if name and state.unit.is_function(name) else None


def _is_assertion(name: str) -> bool:
    return "__assert_fail" in name


def known_signature(state: State, call: ir.Instruction) -> Signature | None:
    """That of the translated function which a call names, if the call agrees with it."""
    name = direct_callee(state, call)
    if name is None or name.startswith("llvm.") or state.unit.primitive(name) or _is_assertion(name):
        return None
    declared = state.unit.ir_function(name)
    given = [operand.type for operand in call.operands[1:]]
    fixed = given[: len(declared.parameters)] if declared.variadic else given
    agrees = fixed == [parameter.type for parameter in declared.parameters] and declared.result == call.type
    return state.unit.function(name).signature if agrees else None


def lift_call(state: State, coercions: Coercions, call: ir.Instruction) -> Value | None:
    name, operands = direct_callee(state, call), call.operands[1:]
    if isinstance(assembly := call.operands[0], ir.Opaque):
        if assembly.text or call.type != ir.VOID:
            raise Untranslatable(assembly.description)
        return None  # It only keeps a compiler from moving memory accesses.
    if name and name.startswith("llvm."):
        return _intrinsic(state, name, call)
    if name and _is_assertion(name) and isinstance(text := state.expression(operands[0]), Text):
        state.statements.append(Assert(state.location, [build.FALSE], text=text.data))
        return None
    if name and (primitive := state.unit.primitive(name)):
        if primitive.name in ("memcpy", "memmove") and not state.users[call.name]:
            memory.copy(state, primitive.name, *operands)
            return None
        return intrinsics.call_primitive(
            state, primitive, name, [state.value(o) for o in operands], call.type
        )

    signature = known_signature(state, call)
    if name and signature:
        state.unit.first_uses.setdefault(name, state.location)
        callee: Expression = Symbol(void, (), state.unit.function(name))
    else:
        callee, signature = _indirect(state, call)
    given = arguments(state, coercions, signature, call)
    behaviour = state.unit.behaviour(name) if name else ANYTHING
    typed, unwinding = len(signature.parameters), state.unwinding if behaviour & WRITES else None
    result = shortcuts.shortened(
        state, Call(as_variable_type(signature.result), (callee, *given), behaviour, typed, unwinding)
    )
    if not isinstance(result, Expression):
        state.statements += [result] if result else []
        return None

    if signature.result_argument is not None:
        state.assign(places.place_of(state.address(operands[signature.result_argument]), result.type), result)
    elif call.type == ir.VOID:
        state.emit(Evaluate, result)
    else:
        kept = state.keep(result)
        return coercions.result(call, kept) if is_composite(kept.type) else kept
    return None


def arguments(
    state: State, coercions: Coercions, signature: Signature, call: ir.Instruction
) -> list[Expression]:
    operands = call.operands[1:]
    fixed = [_argument(state, coercions, parameter, operands) for parameter in signature.parameters]
    used = sum(len(p.arguments) for p in signature.parameters) + (signature.result_argument is not None)
    return [*fixed, *map(state.expression, operands[used:])]


def _intrinsic(state: State, symbol: str, call: ir.Instruction) -> Value | None:
    name, operands = intrinsics.base_name(symbol), call.operands[1:]
    if name.startswith(intrinsics.IDENTITIES):
        return state.value(operands[0])
    if name.startswith(("memcpy", "memmove")):
        memory.copy(state, name.partition(".")[0], *operands[:3])
    elif name.startswith("memset"):
        memory.fill(state, *operands[:3])
    elif not name.startswith(intrinsics.IGNORED):
        return intrinsics.lift(state, symbol, call)
    return None


def _indirect(state: State, call: ir.Instruction) -> tuple[Expression, Signature]:
    assert isinstance(call.subject, ir.FunctionType)
    # A translated function takes a struct by its address, as the IR gives one that goes on the stack.
    given = [operand.type for operand in call.operands[1:]]
    signature = abi.raw_signature(
        [ir.Parameter(type, "", {}) for type in given], call.type, False, state.types
    )
    if call.subject.variadic and any(isinstance(type, ir.Float) for type in given):
        raise Untranslatable("a call through a pointer that passes floats as variable arguments")
    callee = as_expression(state.value(call.operands[0]))
    raw = function_type([parameter.type for parameter in signature.parameters], signature.result)
    declared = callee.type
    if not isinstance(declared, FunctionType) or len(declared.parameters) != len(raw.parameters):
        return build.convert(raw, callee), signature
    pairs = zip((declared.result, *declared.parameters), (raw.result, *raw.parameters), strict=True)
    if not all(ours is theirs or places.is_same_kind(ours, theirs) for ours, theirs in pairs):
        return build.convert(raw, callee), signature
    signature.result = declared.result
    for parameter, ctype in zip(signature.parameters, declared.parameters, strict=True):
        parameter.type = ctype
    return callee, signature


def _argument(
    state: State, coercions: Coercions, parameter: Parameter, operands: list[ir.Value]
) -> Expression:
    given = [operands[index] for index in parameter.arguments]
    if parameter.passing == "scalar":
        return as_argument(state.value(given[0]), parameter.type)
    if parameter.passing == "memory":
        return state.keep(places.place_of(state.address(given[0]), parameter.type))
    return coercions.join(given, parameter.type) if given else build.zero(parameter.type)
