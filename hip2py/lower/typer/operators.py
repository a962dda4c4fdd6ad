"""Python's operators on C's numbers and pointers."""

import ast
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from hip2py.errors import Hip2pyError
from hip2py.lang.types import (
    AddressType,
    CType,
    FloatType,
    IntType,
    NumberType,
    PointerType,
    boolean,
    i32,
    i64,
    u64,
    void,
)
from hip2py.lower.builder import Builder
from hip2py.lower.ir import Op, const
from hip2py.lower.typer.values import Choice, Literal, Typed, Value, Values, decayed, shared_type, type_of


class Operator(NamedTuple):
    symbol: str
    name: str
    # The special method that overloads it, without underscores.
    method: str

    @property
    def python(self) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(operator, f"__{self.method}__")
        return function


BINARY: dict[type[ast.AST], Operator] = {
    ast.Add: Operator("+", "add", "add"),
    ast.Sub: Operator("-", "sub", "sub"),
    ast.Mult: Operator("*", "mul", "mul"),
    ast.Div: Operator("/", "div", "truediv"),
    ast.FloorDiv: Operator("//", "floordiv", "floordiv"),
    ast.Mod: Operator("%", "mod", "mod"),
    ast.LShift: Operator("<<", "shl", "lshift"),
    ast.RShift: Operator(">>", "shr", "rshift"),
    ast.BitAnd: Operator("&", "and", "and"),
    ast.BitOr: Operator("|", "or", "or"),
    ast.BitXor: Operator("^", "xor", "xor"),
    ast.Pow: Operator("**", "pow", "pow"),
    ast.Eq: Operator("==", "eq", "eq"),
    ast.NotEq: Operator("!=", "ne", "ne"),
    ast.Lt: Operator("<", "lt", "lt"),
    ast.LtE: Operator("<=", "le", "le"),
    ast.Gt: Operator(">", "gt", "gt"),
    ast.GtE: Operator(">=", "ge", "ge"),
}
UNARY: dict[type[ast.AST], Operator] = {
    ast.USub: Operator("-", "neg", "neg"),
    ast.UAdd: Operator("+", "pos", "pos"),
    ast.Invert: Operator("~", "invert", "invert"),
}
BINARY_BY_NAME = {operator.name: operator for operator in BINARY.values()}
_COMPARISONS = {"eq", "ne", "lt", "le", "gt", "ge"}
_BITWISE = {"and", "or", "xor"}


def _promoted(ctype: CType) -> CType:
    return i32 if ctype is boolean else ctype


class Operators(Values):
    def __init__(self, build: Builder, float_mode: str) -> None:
        super().__init__(build)
        # LLVM's flags for float arithmetic.
        self.float_mode = float_mode

    def unary(self, how: Operator, operand: Typed) -> Typed:
        if isinstance(operand, Literal) and not (how.name == "invert" and isinstance(operand.value, float)):
            return Literal(how.python(operand.value))
        ctype = _promoted(type_of(operand))
        if not isinstance(ctype, IntType if how.name == "invert" else NumberType):
            raise Hip2pyError(f"{how.symbol} does not apply to {ctype}")
        op = self.coerce(operand, ctype)
        if how.name == "invert":
            op = self.build.binary("xor", op, -1)
        elif how.name == "neg" and isinstance(ctype, FloatType):
            op = self.build.pure("neg", ctype, op)
        elif how.name == "neg":
            op = self.build.binary("mul", op, -1)
        return Value(op, ctype)

    def binary(self, how: Operator, left: Typed, right: Typed) -> Typed:
        if isinstance(left, Literal) and isinstance(right, Literal):
            try:
                result = how.python(left.value, right.value)
            except (ArithmeticError, TypeError, ValueError) as error:
                raise Hip2pyError(str(error)) from None
            return Value(const(boolean, result), boolean) if isinstance(result, bool) else Literal(result)
        types = decayed(type_of(left)), decayed(type_of(right))
        if how.name in _COMPARISONS:
            return Value(self._compare(how.name, left, right), boolean)
        if all(isinstance(ctype, NumberType) for ctype in types):
            typed = self._arithmetic(how.name, left, right)
        else:
            typed = self._pointer_arithmetic(how.name, left, right)
        if typed is None:
            advice = {"div": "; use // or cdiv for integers", "pow": "; use pow or powf"}.get(how.name, "")
            raise Hip2pyError(f"{how.symbol} does not apply to {types[0]} and {types[1]}{advice}")
        return typed

    def _compare(self, name: str, left: Typed, right: Typed) -> Op:
        if name in ("gt", "ge"):
            name, left, right = "l" + name[1], right, left
        ctype = decayed(shared_type([left, right]))
        if isinstance(ctype, AddressType):
            ctype = u64
        elif name in ("lt", "le"):
            ctype = _promoted(ctype)
        return self.build.binary(name, self.coerce(left, ctype, True), self.coerce(right, ctype, True))

    def _arithmetic(self, name: str, left: Typed, right: Typed) -> Value | None:
        is_shift = name in ("shl", "shr")
        ctype = (
            type_of(left)
            if is_shift and not isinstance(left, Literal | Choice)
            else shared_type([left, right])
        )
        if name not in _BITWISE:
            ctype = _promoted(ctype)
        x, y = self.coerce(left, ctype), self.coerce(right, ctype)
        if isinstance(ctype, FloatType):
            if name not in ("add", "sub", "mul", "div"):
                return None
            return Value(self.build.pure(name, ctype, x, y, attr=self.float_mode), ctype)
        if name in ("div", "pow"):
            return None
        if name in ("floordiv", "mod"):
            return Value(self._divide_rounding_down(name, x, y), ctype)
        return Value(self.build.binary(name, x, y), ctype)

    def _divide_rounding_down(self, name: str, x: Op, y: Op) -> Op:
        build = self.build
        assert isinstance(x.type, IntType)
        if y.name == "const" and y.attr > 0 and y.attr.bit_count() == 1:
            return (
                build.binary("and", x, y.attr - 1)
                if name == "mod"
                else build.binary("shr", x, y.attr.bit_length() - 1)
            )
        result = build.binary("rem" if name == "mod" else "div", x, y)
        if not x.type.signed:
            return result
        rest = build.binary("rem", x, y)
        signs_differ = build.binary("lt", build.binary("xor", rest, y), 0)
        adjusted = build.binary("add", result, y if name == "mod" else -1)
        return build.select(build.binary("and", build.binary("ne", rest, 0), signs_differ), adjusted, result)

    def _pointer_arithmetic(self, name: str, left: Typed, right: Typed) -> Value | None:
        if name == "add" and isinstance(type_of(left), IntType):
            left, right = right, left
        pointer, other = decayed(type_of(left)), decayed(type_of(right))
        if not isinstance(pointer, PointerType) or name not in ("add", "sub"):
            return None
        stride = 1 if pointer.target is void else pointer.target.size
        if isinstance(other, IntType):
            address = self.coerce(left, pointer)
            return Value(
                self.build.offset(address, self.scalar(right).op, stride if name == "add" else -stride),
                pointer,
            )
        if name == "sub" and isinstance(other, PointerType):
            distance = self.build.binary("sub", self.coerce(left, i64, True), self.coerce(right, i64, True))
            return Value(self.build.binary("div", distance, stride), i64)
        return None
