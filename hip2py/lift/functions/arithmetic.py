"""LLVM's scalar operations, which have no signs, as C's, whose types have."""

from hip2py.frontend.ir import model as ir
from hip2py.lang.host import ExtendedFloatType
from hip2py.lang.types import INTEGERS, AddressType, CType, FloatType, IntType, boolean, i32, i64, u64
from hip2py.lift.source.types import FLOATS, integer_type
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.syntax import Convert, Expression, Literal, Unary, Untranslatable

_SIGNLESS = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
_DIVISIONS = {"udiv": ("//", False), "urem": ("%", False), "sdiv": ("cdiv", True), "srem": ("cmod", True)}
_FLOAT_OPERATORS = {"fadd": "+", "fsub": "-", "fmul": "*", "fdiv": "/"}
_ON_BITS = {"+": "^", "-": "^", "*": "&"}
_RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_OPPOSITE_RELATIONS = {"eq": "ne", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
# The biased exponents of the long doubles that are the sum of two of Python's floats.
_WITHIN_PYTHONS_RANGE = range(16383 - 1011, 16383 + 1024)


def scalar_type(type: ir.Type, signed: bool = True) -> CType:
    if isinstance(type, ir.Int):
        return integer_type(type.bits, signed)
    if isinstance(type, ir.Float) and type.name in FLOATS:
        return FLOATS[type.name]
    if isinstance(type, ir.Pointer):
        return build.VOID_POINTER
    raise Untranslatable(f"the type {getattr(type, 'name', type)}")


def is_odd(type: ir.Type) -> bool:
    return isinstance(type, ir.Int) and (type.bits, False) not in INTEGERS


def number(bits: int, type: ir.Type) -> Expression:
    ctype = scalar_type(type)
    if not isinstance(ctype, FloatType):
        return build.literal(bits, ctype)
    data = bits.to_bytes(ctype.size, "little")
    value = ctype.unpack(data)
    if isinstance(ctype, ExtendedFloatType):
        exponent = bits >> 64 & 0x7FFF
        if bits % (1 << 79) and exponent != 0x7FFF and exponent not in _WITHIN_PYTHONS_RANGE:
            return build.bitcast(ctype, build.literal(bits, INTEGERS[128, False]))
        high, *low = (Literal(ctype, (), part) for part in ctype.split(data))
        return build.binary("+", high, low[0]) if low else high
    if value != value and data != ctype.pack(float("nan")):
        return build.bitcast(ctype, build.literal(bits, INTEGERS[ctype.bits, False]))
    return Literal(ctype, (), value)


def wrapped(value: Expression, type: ir.Type) -> Expression:
    """The value in the form in which an integer of this IR type is kept."""
    if not is_odd(type):
        return value
    assert isinstance(type, ir.Int)
    value = build.convert(integer_type(type.bits, False), value)
    return build.binary("&", value, build.literal((1 << type.bits) - 1, value.type))


def read_as(value: Expression, type: ir.Type, signed: bool) -> Expression:
    """The number that an IR integer stands for when it is read with or without a sign."""
    if signed and type == ir.BIT:
        return Unary(i32, (build.convert(i32, value),), "-")
    value = build.with_sign(value, signed)
    if signed and isinstance(type, ir.Int) and is_odd(type):
        spare = build.literal(type.size * 8 - type.bits)
        return build.binary(">>", build.binary("<<", value, spare), spare)
    return value


def _is_loose(value: Expression) -> bool:
    """Whether the IR left its sign open."""
    if isinstance(value, Convert):
        return value.operands[0].type.size > value.type.size or value.operands[0].type is boolean
    return isinstance(value, Literal)


def shared_type(left: Expression, right: Expression) -> CType:
    if _is_loose(left) != _is_loose(right):
        return right.type if _is_loose(left) else left.type
    if isinstance(left, Literal) or (isinstance(right.type, IntType) and not right.type.signed):
        return right.type if not isinstance(right, Literal) else left.type
    return left.type


def binary(
    opcode: str, flags: frozenset[str], type: ir.Type, left: Expression, right: Expression
) -> Expression:
    if opcode in _FLOAT_OPERATORS:
        return build.binary(_FLOAT_OPERATORS[opcode], left, right)
    if opcode in _SIGNLESS:
        return wrapped(
            _signless(_SIGNLESS[opcode], flags, left, right), type if opcode[0] in "asm" else ir.VOID
        )
    if opcode in _DIVISIONS:
        operator, signed = _DIVISIONS[opcode]
        left, right = (
            build.convert(build.plain(v.type), v) for v in (read_as(v, type, signed) for v in (left, right))
        )
        return wrapped(build.binary(operator, left, right), type)
    if opcode not in ("shl", "lshr", "ashr"):
        raise Untranslatable(f"the instruction {opcode}")
    if isinstance(right, Convert) and isinstance(right.operands[0].type, IntType):
        right = right if right.operands[0].type is boolean else right.operands[0]
    if opcode == "shl":
        return wrapped(build.binary("<<", left, right), type)
    return wrapped(build.binary(">>", read_as(left, type, opcode == "ashr"), right), type)


def _signless(operator: str, flags: frozenset[str], left: Expression, right: Expression) -> Expression:
    ctype = build.plain(shared_type(left, right))
    assert isinstance(ctype, IntType)
    if ctype is boolean:
        if operator == "^" and build.is_literal(right, 1):
            return build.negate(left)
        return build.binary(_ON_BITS.get(operator, operator), left, right)
    if "nsw" in flags and "nuw" not in flags and (_is_widened(left) or _is_widened(right)):
        ctype = INTEGERS[ctype.bits, True]
    if any(isinstance(side, Literal) and side.constant and side.type is u64 for side in (left, right)):
        ctype = u64  # as after a `sizeof`
    if operator == "*" and ctype.bits == 64 and build.is_literal(right, 1):  # `sizeof(char)`
        return left
    if (
        operator == "+"
        and isinstance(right, Literal)
        and not right.constant
        and right.value in range(-4096, 0)
    ):
        operator, right = "-", build.literal(-right.value, right.type)
    if operator == "^" and build.is_literal(right, -1):
        return Unary(ctype, (build.convert(ctype, left),), "~")
    if operator == "-" and build.is_literal(left, 0):
        return Unary(ctype, (build.convert(ctype, right),), "-")
    return build.binary(operator, build.convert(ctype, left), build.convert(ctype, right))


def _is_widened(value: Expression) -> bool:
    return isinstance(value, Convert) and value.operands[0].type.size < value.type.size


def compare_integers(predicate: str, type: ir.Type, left: Expression, right: Expression) -> Expression:
    if predicate in ("eq", "ne") or isinstance(left.type, AddressType):
        ctype = (
            shared_type(left, right) if isinstance(type, ir.Int) or isinstance(left, Literal) else left.type
        )
    else:
        left, right = (read_as(value, type, predicate[0] == "s") for value in (left, right))
        ctype = shared_type(left, right)
    return build.compare(_RELATIONS[predicate[-2:]], build.convert(ctype, left), build.convert(ctype, right))


def compare_floats(predicate: str, left: Expression, right: Expression) -> Expression:
    def holds(operator: str) -> Expression:
        return build.compare(operator, left, right)

    if predicate in ("true", "false"):
        return build.literal(predicate == "true", boolean)
    if predicate in ("ord", "uno"):
        tests = [
            build.compare("!=", value, value) for value in (left, right) if not isinstance(value, Literal)
        ]
        either = build.binary("|", *tests) if len(tests) == 2 else tests[0] if tests else build.FALSE
        return either if predicate == "uno" else build.negate(either)
    if predicate == "one":
        return build.binary("|", holds("<"), holds(">"))
    if predicate[0] == "o" or predicate == "une":
        return holds(_RELATIONS[predicate[1:]])
    return build.negate(compare_floats("o" + _OPPOSITE_RELATIONS[predicate[1:]], left, right))


def cast(opcode: str, value: Expression, source: ir.Type, target: ir.Type) -> Expression:
    match opcode:
        case "trunc" if target == ir.BIT:
            if isinstance(value, Convert) and value.operands[0].type is boolean:
                return value.operands[0]
            return build.convert(boolean, build.binary("&", value, build.literal(1, build.plain(value.type))))
        case "trunc":
            signed = not isinstance(value.type, IntType) or value.type.signed
            return wrapped(build.convert(scalar_type(target, signed), value), target)
        case "zext":
            # C promotes narrow unsigned types to int.
            signed = isinstance(source, ir.Int) and source.bits < 32
            return build.convert(scalar_type(target, signed), build.with_sign(value, False))
        case "sext":
            return wrapped(build.convert(scalar_type(target), read_as(value, source, True)), target)
        case "fptoui" | "fptosi":
            return wrapped(build.convert(scalar_type(target, opcode == "fptosi"), value), target)
        case "uitofp" | "sitofp":
            return build.convert(scalar_type(target), read_as(value, source, opcode == "sitofp"))
        case "fpext" | "fptrunc":
            return build.convert(scalar_type(target), value)
        case "ptrtoint" | "ptrtoaddr":
            return wrapped(build.convert(scalar_type(target), build.convert(i64, value)), target)
        case "inttoptr":
            whole = value if value.type.size == 8 else build.convert(i64, build.with_sign(value, False))
            return build.convert(build.VOID_POINTER, whole)
        case "bitcast":
            return build.bitcast(scalar_type(target), value)
    raise Untranslatable(f"the instruction {opcode}")
