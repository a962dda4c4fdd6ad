"""Builds expressions, in their simplest form that means the same."""

from collections.abc import Mapping
from operator import add, floordiv, lshift, mul, rshift, sub

from hip2py.lang.records import Field
from hip2py.lang.types import (
    INTEGERS,
    AddressType,
    ArrayType,
    CType,
    FloatType,
    IntType,
    NumberType,
    PointerType,
    VolatileType,
    boolean,
    i8,
    i32,
    i64,
    pointer_to,
    unqualified,
    void,
)
from hip2py.lift.tree.definitions import Enumeration, Function
from hip2py.lift.tree.syntax import (
    ANYTHING,
    AddressOf,
    Binary,
    Bitcast,
    Builtin,
    Call,
    Compare,
    Conditional,
    Construct,
    Convert,
    Element,
    Expression,
    Literal,
    Logical,
    Member,
    Name,
    Symbol,
    Text,
    Unary,
    Variable,
)

VOID_POINTER = pointer_to(void)
TRUE, FALSE = Literal(boolean, (), 1), Literal(boolean, (), 0)
ON_CONSTANTS = {"+": add, "-": sub, "*": mul, "//": floordiv, "<<": lshift, ">>": rshift}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def plain(ctype: CType) -> CType:
    """An enum is its integer type as far as arithmetic goes."""
    return ctype.base if isinstance(ctype, Enumeration) else ctype


def literal(value: int | float, ctype: CType = i32) -> Literal:
    return Literal(ctype, (), ctype.convert(value) if isinstance(ctype, NumberType) else value)


def zero(ctype: CType) -> Expression:
    return literal(0, ctype) if isinstance(ctype, NumberType | AddressType) else Construct(ctype, ())


def text(data: bytes) -> Text:
    return Text(pointer_to(i8), (), data)


def name(variable: Variable) -> Name:
    return Name(variable.type, (), variable)


def is_literal(expression: Expression, value: int) -> bool:
    return isinstance(expression, Literal) and expression.value == value


def constant_value(value: Expression, known: Mapping[Variable, int | float]) -> int | float | None:
    """The number that a spelling of a constant stands for."""
    parts = [constant_value(operand, known) for operand in value.operands]
    if isinstance(value, Literal | Name):
        return value.value if isinstance(value, Literal) else known.get(value.variable)
    numbers = [part for part in parts if isinstance(part, int)]
    if len(numbers) != len(parts) or not isinstance(value.type, IntType):
        return None
    if isinstance(value, Binary) and value.operator in ON_CONSTANTS:
        return value.type.convert(ON_CONSTANTS[value.operator](*numbers))
    return value.type.convert(numbers[0]) if isinstance(value, Convert) else None


def value_range(expression: Expression) -> tuple[int, int]:
    ctype = expression.type
    assert isinstance(ctype, IntType)
    if isinstance(expression, Member) and (width := expression.field.bit_width) and ctype is not boolean:
        return (-(1 << width - 1), (1 << width - 1) - 1) if ctype.signed else (0, (1 << width) - 1)
    return ctype.lowest, ctype.highest


def keeps_value(ctype: CType, expression: Expression) -> bool:
    """Whether converting an integer to this type can never change it."""
    if not isinstance(ctype, IntType) or not isinstance(expression.type, IntType):
        return False
    lowest, highest = value_range(expression)
    return ctype.lowest <= lowest and highest <= ctype.highest


def convert(ctype: CType, value: Expression) -> Expression:
    if value.type is ctype:
        return value
    if isinstance(value, Literal) and isinstance(ctype, NumberType | AddressType):
        converted = literal(value.value, ctype)
        same = converted.value == value.value and type(converted.value) is type(value.value)
        return Literal(
            ctype, (), converted.value, value.constant if same else None, is_letter=same and value.is_letter
        )
    if isinstance(value, Convert) and _can_skip(ctype, value):
        return convert(ctype, value.operands[0])
    if isinstance(value, Conditional) and all(isinstance(arm, Literal) for arm in value.operands[1:]):
        return conditional(value.operands[0], *(convert(ctype, arm) for arm in value.operands[1:]))
    return Convert(ctype, (value,))


def _can_skip(ctype: CType, middle: Convert) -> bool:
    """Whether converting straight to `ctype` gives what converting through the middle type does."""
    source = middle.operands[0]
    if isinstance(ctype, AddressType):
        return isinstance(source.type, AddressType) and middle.type.size == 8
    if isinstance(middle.type, AddressType):
        return isinstance(source.type, AddressType)
    if keeps_value(middle.type, source):
        return True
    if isinstance(ctype, IntType) and isinstance(middle.type, IntType):
        return (
            ctype is not boolean and ctype.bits <= middle.type.bits and not isinstance(source.type, FloatType)
        )
    return False


def with_sign(value: Expression, signed: bool) -> Expression:
    ctype = value.type
    if not isinstance(ctype, IntType):
        return convert(INTEGERS[64, signed], value)
    return (
        value if ctype.signed == signed or ctype is boolean else convert(INTEGERS[ctype.bits, signed], value)
    )


def bitcast(ctype: CType, value: Expression) -> Expression:
    if isinstance(value, Bitcast):
        value = value.operands[0]
    if isinstance(ctype, IntType | AddressType) and isinstance(value.type, IntType | AddressType):
        return convert(ctype, value)
    return value if value.type is ctype else Bitcast(ctype, (value,))


def binary(operator: str, left: Expression, right: Expression) -> Expression:
    """The operands have one type, except in a shift."""
    if operator in ("cdiv", "-") and (difference := _pointer_difference(operator, left, right)):
        return difference
    return Binary(plain(left.type), (left, right), operator)


def _pointer_difference(operator: str, left: Expression, right: Expression) -> Expression | None:
    stride: int | float = 1
    if operator == "cdiv":
        if not (isinstance(left, Binary) and left.operator == "-" and isinstance(right, Literal)):
            return None
        stride, (left, right) = right.value, left.operands
    if not (isinstance(left, Convert) and isinstance(right, Convert) and left.type is i64):
        return None
    first, second = left.operands[0], right.operands[0]
    if isinstance(first.type, PointerType) and first.type is second.type and first.type.target is not void:
        return Binary(i64, (first, second), "-") if first.type.target.size == stride else None
    return None


def compare(operator: str, left: Expression, right: Expression) -> Expression:
    if isinstance(left, Convert) and isinstance(right, Literal) and keeps_value(left.type, left.operands[0]):
        narrow = left.operands[0]
        if literal(right.value, narrow.type).value == right.value:
            left, right = narrow, convert(narrow.type, right)
    if isinstance(left, Convert) and isinstance(right, Convert) and keeps_value(left.type, left.operands[0]):
        if left.operands[0].type is right.operands[0].type is not boolean and keeps_value(
            left.type, right.operands[0]
        ):
            left, right = left.operands[0], right.operands[0]
    if left.type is boolean and operator in ("==", "!=") and isinstance(right, Literal):
        return left if bool(right.value) == (operator == "==") else negate(left)
    return Compare(boolean, (left, right), operator)


def negate(test: Expression) -> Expression:
    if isinstance(test, Literal):
        return literal(not test.value, boolean)
    if isinstance(test, Unary):
        return test.operands[0]
    if isinstance(test, Compare):
        if test.operator in ("==", "!=") or not isinstance(test.operands[0].type, FloatType):
            return Compare(boolean, test.operands, _OPPOSITES[test.operator])
    if isinstance(test, Logical):  # So negating twice always gives back what the source wrote.
        return logical("or" if test.operator == "and" else "and", *map(negate, test.operands))
    return Unary(boolean, (test,), "not")


def logical(operator: str, *tests: Expression) -> Expression:
    flat = [
        part
        for test in tests
        for part in (test.operands if isinstance(test, Logical) and test.operator == operator else [test])
    ]
    return Logical(boolean, tuple(flat), operator)


def conditional(test: Expression, yes: Expression, no: Expression) -> Expression:
    if yes.type is boolean:
        if isinstance(yes, Literal) and isinstance(no, Literal) and yes != no:
            return test if yes.value else negate(test)
        if isinstance(no, Literal):
            return logical("or", negate(test), yes) if no.value else logical("and", test, yes)
        if isinstance(yes, Literal):
            return logical("or", test, no) if yes.value else logical("and", negate(test), no)
    return as_extreme(test, yes, no) or Conditional(yes.type, (test, yes, no))


def as_extreme(test: Expression, yes: Expression, no: Expression) -> Expression | None:
    """`a if a < b else b` is `min(a, b)`. Not for floats, where the two treat NaN differently."""
    if not isinstance(test, Compare) or test.operator[0] not in "<>" or not isinstance(yes.type, IntType):
        return None
    if (
        test.operands not in ((yes, no), (no, yes))
        or yes.type is boolean
        or any(isinstance(part, Call) or isinstance(stored_type(part), VolatileType) for part in test.walk())
    ):
        return None
    is_least = (test.operator[0] == "<") == (test.operands[0] == yes)
    return builtin_call("min" if is_least else "max", yes.type, *test.operands)


def narrowed(index: Expression) -> Expression:
    """An index is widened to 64 bits anyway."""
    inner = index.operands[0] if isinstance(index, Convert) and index.type.size == 8 else index
    return inner if isinstance(inner.type, IntType) and 1 < inner.type.bits <= 64 else index


def element(base: Expression, index: Expression) -> Expression:
    if isinstance(base, AddressOf):
        place = base.operands[0]
        if is_literal(index, 0):
            return place
        if isinstance(place, Element) and is_literal(place.operands[1], 0):
            return element(place.operands[0], index)
    assert isinstance(base.type, ArrayType | PointerType)
    stored = base.type.element if isinstance(base.type, ArrayType) else base.type.target
    return Element(unqualified(stored), (base, narrowed(index)), stored)


def dereference(pointer: Expression) -> Expression:
    return element(pointer, literal(0))


def member(record: Expression, field: Field) -> Expression:
    return Member(unqualified(field.type), (record,), field)


def stored_type(place: Expression) -> CType:
    if isinstance(place, Element):
        return place.stored
    return place.field.type if isinstance(place, Member) else place.type


def address_of(place: Expression) -> Expression:
    if isinstance(place, Element) and is_literal(place.operands[1], 0):
        if isinstance(place.operands[0].type, PointerType):
            return place.operands[0]
    return AddressOf(pointer_to(stored_type(place)), (place,))


def builtin_call(
    function: str, result: CType, *arguments: Expression, behaviour: int = 0, typed: int = 0
) -> Expression:
    return Call(result, (Builtin(void, (), function), *arguments), behaviour, typed)


def action(function: str, *arguments: Expression) -> Expression:
    """A call that is made for its effect."""
    return builtin_call(function, void, *arguments, behaviour=ANYTHING, typed=len(arguments))


def rebuild(expression: Expression, operands: list[Expression]) -> Expression:
    """The same operation on other operands of the same types."""
    match expression:
        case Convert():
            return convert(expression.type, operands[0])
        case Bitcast():
            return bitcast(expression.type, operands[0])
        case Binary() if isinstance(operands[0].type, NumberType):
            return binary(expression.operator, *operands)
        case Compare():
            return compare(expression.operator, *operands)
        case Unary(operator="not"):
            return negate(operands[0])
        case Logical():
            return logical(expression.operator, *operands)
        case Element():
            return element(*operands)
    return expression.with_operands(*operands)


def substitute(expression: Expression, variable: Variable, value: Expression) -> Expression:
    if variable not in expression.variables:
        return expression
    if isinstance(expression, Name):
        return value
    return rebuild(expression, [substitute(operand, variable, value) for operand in expression.operands])


def callee_of(call: Expression) -> Function | None:
    callee = call.operands[0] if isinstance(call, Call) else None
    function = callee.definition.canonical if isinstance(callee, Symbol) else None
    return function if isinstance(function, Function) else None
