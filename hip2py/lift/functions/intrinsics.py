"""Lifts calls to LLVM's intrinsics."""

import re
from collections.abc import Callable, Sequence
from functools import reduce

from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.tokens import BINARY
from hip2py.lang.host import f80
from hip2py.lang.types import INTEGERS, CType, FloatType, IntType, boolean, f32, i32, inf, void
from hip2py.lift.functions import arithmetic, primitives
from hip2py.lift.functions.state import State, Value, as_argument, as_expression, leaves
from hip2py.lift.source.types import FLOATS
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.places import is_same_kind
from hip2py.lift.tree.syntax import (
    ANYTHING,
    PINNED,
    Builtin,
    Call,
    Evaluate,
    Expression,
    Literal,
    Symbol,
    Untranslatable,
    Variable,
)

_TYPE_SUFFIX = re.compile(r"(\.(v[0-9]+)?(i[0-9]+|b?f[0-9]+|p[0-9]+))+$")
IGNORED = (
    "lifetime.",
    "dbg.",
    "assume",
    "experimental.noalias",
    "invariant.",
    "prefetch",
    "donothing",
    "sideeffect",
)
IDENTITIES = (
    "expect",
    "launder.invariant",
    "strip.invariant",
    "threadlocal.address",
    "ptr.annotation",
    "annotation",
)
_SAME_NAME = {
    **{name: name for name in ("sqrt", "floor", "ceil", "trunc", "rint", "fabs", "copysign", "fma")},
    **{"nearbyint": "rint", "roundeven": "rint", "minnum": "fmin", "maxnum": "fmax"},
    **{"minimumnum": "fmin", "maximumnum": "fmax"},
}
_TRAPS = ("trap", "debugtrap", "ubsantrap")
_REDUCTIONS = {"fmax": "maxnum", "fmin": "minnum"}
_SMALLEST_NORMAL = {
    "half": 1 << 10,
    "bfloat": 1 << 7,
    "float": 1 << 23,
    "double": 1 << 52,
    "x86_fp80": 3 << 63,
}  # as bits


def base_name(symbol: str) -> str:
    return _TYPE_SUFFIX.sub("", symbol.removeprefix("llvm."))


def behaviour_of(symbol: str, function: ir.Function) -> int:
    if "memory(none)" in function.attributes or base_name(symbol).startswith(IGNORED):
        return PINNED if "convergent" in function.attributes else 0
    return ANYTHING


def elementwise(operation: Callable[..., Value], *values: Value) -> Value:
    """Apply an operation to each lane of its vectors, or once if there are none."""
    length = next((len(value) for value in values if isinstance(value, list)), None)
    if length is None:
        return operation(*values)
    return [
        elementwise(operation, *(v[n] if isinstance(v, list) else v for v in values)) for n in range(length)
    ]


def lane_type(type: ir.Type) -> ir.Type:
    return type.element if isinstance(type, ir.Vector) else type


def lift(state: State, symbol: str, instruction: ir.Instruction) -> Value | None:
    name, operands = base_name(symbol), instruction.operands[1:]
    if name in _TRAPS:
        return call_primitive(state, primitives.find("trap", [], []), name, [], ir.VOID)
    if name == "is.constant":
        return build.FALSE
    if name == "objectsize":
        return build.literal(
            0 if operands[1] == ir.Number(ir.BIT, 1) else -1, arithmetic.scalar_type(instruction.type)
        )
    values = [state.value(operand) for operand in operands if not isinstance(operand, ir.Opaque)]
    types = [lane_type(operand.type) for operand in operands if not isinstance(operand, ir.Opaque)]
    if name.startswith("amdgcn.") or name in ("readcyclecounter", "readsteadycounter"):
        function = name.replace(".", "_") if "." in name else "clock64"
        scalars = [as_expression(leaf) for leaf in leaves(values)]
        flat = [type for type, value in zip(types, values, strict=True) for _ in leaves(value)]
        return call_primitive(state, primitives.find(function, flat, []), symbol, scalars, instruction.type)
    if name.startswith("vector.reduce."):
        return _reduce(state, name.rpartition(".")[2], types[0], values)
    if name.endswith(".with.overflow"):
        return _with_overflow(state, name, types[0], *map(as_expression, values))

    def on_lane(*lanes: Value) -> Value:
        return state.keep(
            _scalar(state, name, types, lane_type(instruction.type), [as_expression(v) for v in lanes])
        )

    if isinstance(instruction.type, ir.Struct):
        return _with_two_results(state, name, instruction.type, values[0])
    return elementwise(on_lane, *values)


def call_primitive(
    state: State,
    primitive: primitives.Primitive | None,
    symbol: str,
    arguments: Sequence[Value],
    type: ir.Type,
) -> Value | None:
    if primitive is None or ir.is_aggregate(type):
        raise Untranslatable(f"the intrinsic {symbol}")
    call: Expression = Builtin(primitive.result, (), primitive.name)
    if primitive.parameters is not None:
        fixed = [
            as_argument(value, ctype) for value, ctype in zip(arguments, primitive.parameters, strict=False)
        ]
        rest = [as_expression(value) for value in arguments[len(fixed) :]]
        typed = 0 if primitive.is_generic else len(fixed)
        call = build.builtin_call(
            primitive.name, primitive.result, *fixed, *rest, behaviour=primitive.behaviour, typed=typed
        )
        if type == ir.VOID:
            state.emit(Evaluate, call)
            return None
        call = state.keep(call)
    expected = arithmetic.scalar_type(type)
    return call if is_same_kind(call.type, expected) else build.convert(expected, call)


def _pure(function: str, *arguments: Expression) -> Expression:
    return build.builtin_call(function, arguments[0].type, *arguments)


def _scalar(
    state: State, name: str, types: list[ir.Type], result: ir.Type, values: list[Expression]
) -> Expression:
    first = values[0] if values else None
    if first is not None and isinstance(first.type, FloatType):
        return _on_floats(state, name, result, values)
    if first is None or not isinstance(first.type, IntType):
        raise Untranslatable(f"the intrinsic llvm.{name}")
    type = types[0]
    assert isinstance(type, ir.Int)
    signed = name.startswith("s") or name == "abs"
    numbers = [
        build.convert(build.plain(number.type), number)
        for value, other in zip(values, types, strict=True)
        if other == type and (number := arithmetic.read_as(value, type, signed))
    ]
    value = _on_integers(state, name, type.bits, numbers)
    keeps_type = is_same_kind(value.type, arithmetic.scalar_type(result))
    return arithmetic.wrapped(
        value if keeps_type else build.convert(arithmetic.scalar_type(result), value), result
    )


def _on_integers(state: State, name: str, bits: int, numbers: list[Expression]) -> Expression:
    x, ctype = numbers[0], numbers[0].type
    assert isinstance(ctype, IntType)
    spare = ctype.bits - bits

    def constant(value: int) -> Expression:
        return build.literal(value, ctype)

    match name:
        case "smin" | "smax" | "umin" | "umax":
            return _pure(name[1:], *numbers)
        case "abs":
            return _pure("abs", x)
        case "ctpop":
            return build.builtin_call("popc", i32, x)
        case "ctlz":
            count = build.builtin_call("clz", i32, x)
            return build.binary("-", count, build.literal(spare)) if spare else count
        case "cttz":
            return build.builtin_call("ctz", i32, build.binary("|", x, constant(1 << bits)) if spare else x)
        case "bswap" | "bitreverse":
            turned = _pure("bswap" if name == "bswap" else "brev", x)
            return build.binary(">>", turned, build.literal(spare)) if spare else turned
        case "scmp" | "ucmp":
            return build.binary(
                "-", *(build.convert(i32, build.compare(relation, *numbers)) for relation in "><")
            )
        case "fshl" | "fshr":
            return _funnel_shift(state, name == "fshl", bits, *numbers)
        case "uadd.sat" | "usub.sat" | "sadd.sat" | "ssub.sat" if bits <= 64:
            wide = INTEGERS[max(ctype.bits * 2, 32), True]
            exact = build.binary("+" if "add" in name else "-", *(build.convert(wide, n) for n in numbers))
            lowest = -(1 << bits - 1) if ctype.signed else 0
            raised = _pure("max", exact, build.literal(lowest, wide))
            return build.convert(ctype, _pure("min", raised, build.literal(lowest + (1 << bits) - 1, wide)))
    raise Untranslatable(f"the intrinsic llvm.{name}")


def _funnel_shift(
    state: State, left: bool, bits: int, high: Expression, low: Expression, count: Expression
) -> Expression:
    def rest(amount: Expression) -> Expression:
        return build.binary("-", build.literal(bits - 1, amount.type), amount)

    one = build.literal(1)
    if isinstance(count, Literal) and (shift := int(count.value) % bits):
        up = shift if left else bits - shift
        return build.binary(
            "|",
            build.binary("<<", high, build.literal(up)),
            build.binary(">>", low, build.literal(bits - up)),
        )
    count = state.keep(build.binary("%", count, build.literal(bits, count.type)))
    if left:
        return build.binary(
            "|",
            build.binary("<<", high, count),
            build.binary(">>", build.binary(">>", low, one), rest(count)),
        )
    return build.binary(
        "|", build.binary("<<", build.binary("<<", high, one), rest(count)), build.binary(">>", low, count)
    )


def _with_overflow(state: State, name: str, type: ir.Type, left: Expression, right: Expression) -> Value:
    if not isinstance(type, ir.Int) or type.bits > (64 if "mul" in name else 127):
        raise Untranslatable(f"the intrinsic llvm.{name} on integers this wide")
    signed = name.startswith("s")
    needed = max(type.bits * 2 if "mul" in name else type.bits + 1, 32)
    wide = INTEGERS[ir.Int(needed).size * 8, signed]
    operands = [build.convert(wide, arithmetic.read_as(value, type, signed)) for value in (left, right)]
    exact = state.keep(build.binary({"add": "+", "sub": "-", "mul": "*"}[name[1:4]], *operands))
    low = state.keep(arithmetic.wrapped(build.convert(arithmetic.scalar_type(type, signed), exact), type))
    return [
        low,
        state.keep(build.compare("!=", build.convert(wide, arithmetic.read_as(low, type, signed)), exact)),
    ]


def _on_floats(state: State, name: str, result: ir.Type, values: list[Expression]) -> Expression:
    x = values[0]
    match name:
        case _ if name in _SAME_NAME:
            return _pure(_SAME_NAME[name], *values)
        case "fmuladd":
            return build.binary("+", build.binary("*", x, values[1]), values[2])
        case "canonicalize" | "arithmetic.fence":
            return x
        case "minimum" | "maximum":
            either = arithmetic.compare_floats("uno", *values)
            return build.conditional(either, build.binary("+", *values), _pure(f"f{name[:3]}", *values))
        case "fptosi.sat" | "fptoui.sat" if not arithmetic.is_odd(result):
            return arithmetic.cast(name[:6], x, ir.VOID, result)
        case "is.fpclass" if isinstance(values[1], Literal):
            return _in_classes(x, int(values[1].value))
    if name == "powi":
        name, values = "pow", [x, build.convert(_maths_type(x), build.with_sign(values[1], True))]
    return call_maths(state, name, result, values)


def _maths_type(x: Expression) -> CType:
    return x.type if x.type.size >= 4 else f32


def call_maths(state: State, name: str, result: ir.Type, values: list[Expression]) -> Expression:
    """The function of C's maths library for the type of the first value. Only the host has long doubles."""
    wide = _maths_type(values[0])
    arguments = [build.convert(wide, v) if isinstance(v.type, FloatType) else v for v in values]
    if wide is f80:
        function = state.unit.c_function(f"{name}l", result, [_ir_type(value.type) for value in arguments])
        operands = map(
            as_argument, arguments, (parameter.type for parameter in function.signature.parameters)
        )
        callee = Symbol(void, (), function)
        return state.keep(Call(function.signature.result, (callee, *operands), ANYTHING, len(arguments)))
    found = primitives.find(name + "f" * (wide is f32), [result] * len(values), [v.type for v in arguments])
    value = call_primitive(state, found, f"llvm.{name}", arguments, result)
    assert value is not None
    return as_expression(value)


def _ir_type(ctype: CType) -> ir.Type:
    if isinstance(ctype, FloatType):
        return next(ir.Float(name) for name, known in FLOATS.items() if known is ctype)
    return ir.Int(ctype.bits) if isinstance(ctype, IntType) else ir.POINTER


def _with_two_results(state: State, name: str, results: ir.Struct, x: Value) -> Value:
    if name not in ("sincos", "modf", "frexp") or not isinstance(x, Expression) or x.type.size < 4:
        raise Untranslatable(f"the intrinsic llvm.{name}")
    first, second = results.fields
    if name == "sincos":
        return [call_maths(state, part, first, [x]) for part in ("sin", "cos")]
    room = build.name(Variable("part", arithmetic.scalar_type(second)))
    return [call_maths(state, name, first, [x, build.address_of(room)]), state.keep(room)]


def _in_classes(x: Expression, mask: int) -> Expression:
    """From bit 2 up, the mask's classes are -inf, -normal, -subnormal, -0, +0, +subnormal, +normal and +inf."""
    assert isinstance(x.type, FloatType)
    type = _ir_type(x.type)
    assert isinstance(type, ir.Float)
    size, smallest = _pure("fabs", x), arithmetic.number(_SMALLEST_NORMAL[type.name], type)

    def holds(relation: str, bound: float | Expression) -> Expression:
        return build.compare(
            relation, size, bound if isinstance(bound, Expression) else build.literal(bound, x.type)
        )

    classes = [
        holds("==", inf),
        build.binary("&", holds(">=", smallest), holds("<", inf)),
        build.binary("&", holds(">", 0.0), holds("<", smallest)),
        holds("==", 0.0),
    ]
    negative = build.compare(
        "<", _pure("copysign", build.literal(1.0, x.type), x), build.literal(0.0, x.type)
    )
    tests = [build.compare("!=", x, x)] if mask & 3 else []
    for position, test in enumerate(classes):
        below, above = mask >> 2 + position & 1, mask >> 9 - position & 1
        if below or above:
            tests.append(
                test
                if below and above
                else build.binary("&", test, negative if below else build.negate(negative))
            )
    return reduce(lambda a, b: build.binary("|", a, b), tests) if tests else build.zero(boolean)


def _reduce(state: State, operation: str, type: ir.Type, values: list[Value]) -> Value:
    lanes = [as_expression(leaf) for leaf in leaves(values)]
    total = lanes[0]
    for lane in lanes[1:]:
        if operation in BINARY:
            total = state.keep(arithmetic.binary(operation, frozenset(), type, total, lane))
        else:
            total = state.keep(
                _scalar(state, _REDUCTIONS.get(operation, operation), [type, type], type, [total, lane])
            )
    return total
