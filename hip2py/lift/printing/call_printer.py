"""Writes calls: as operators, constructors and methods wherever the language would find the same function."""

from dataclasses import replace

from hip2py.lang.cxx import Candidate, best_overloads
from hip2py.lang.types import FloatType, IntType, i8
from hip2py.lift.printing.expression_printer import ExpressionPrinter, without_implied
from hip2py.lift.printing.name_printer import ATOM, COMPARISON, LEVELS, UNARY, Code
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.definitions import Definition, Function, Record, is_composite
from hip2py.lift.tree.expressions import callee_of
from hip2py.lift.tree.syntax import (
    Call,
    Convert,
    Expression,
    Literal,
    New,
    Reference,
    Unary,
    Variable,
    is_place,
)

_RELATIONS = ("==", "!=", "<", "<=", ">", ">=")
_ON_ONE_OBJECT = ("__init__", "__call__", "__getitem__")


def _candidates(special: str, records: list[Record | None]) -> dict[Function, Candidate]:
    """What the typer will have to choose from."""
    found: list[Function] = []
    for position, record in enumerate(records):
        has_own = position > 0
        while record:
            for function in (function for function in record.overloads if function.special == special):
                is_own = function.name == special
                found += [] if is_own and has_own else [function]
                has_own |= is_own
            record = None if special == "__init__" else record.layout.base
    return {
        function: Candidate(
            [
                *filter(None, [function.owner]),
                *(p.type for p in function.signature.parameters[bool(function.owner) :]),
            ],
            function.decorator == "host" and not function.is_external,
            function.ends_with_allocator,
        )
        for function in found
    }


def _as_letter(value: Expression) -> Expression:
    """A char that is written to a stream, even by a macro whose text is elsewhere."""
    is_letter = (
        isinstance(value, Literal)
        and value.type is i8
        and (value.value in range(32, 127) or value.value in (9, 10))
    )
    return replace(value, is_letter=True) if isinstance(value, Literal) and is_letter else value


def _before_promotion(value: Expression) -> Expression:
    """A variadic function's arguments are promoted anyway."""
    inner = value.operands[0] if isinstance(value, Convert) else value
    if isinstance(value.type, FloatType) and isinstance(inner.type, FloatType):
        return inner if inner.type.bits < value.type.bits == 64 else value
    is_small = isinstance(inner.type, IntType) and inner.type.bits < 32
    return inner if is_small and isinstance(value.type, IntType) and value.type.bits == 32 else value


class CallPrinter(ExpressionPrinter):
    def __init__(self, names: dict[Variable | Definition, str], plain: bool = False) -> None:
        super().__init__(names)
        self.is_plain = plain  # Every call is written by its callee's name.
        self.on_host = False

    def bare(self, value: Expression, in_hex: bool = False) -> Code:
        """`not a == b` would pass for `a != b`, which is another function."""
        negated = (
            callee_of(value.operands[0]) if isinstance(value, Unary) and value.operator == "not" else None
        )
        if not negated or negated.operator not in ("==", "!="):
            return super().bare(value, in_hex)
        was_plain, self.is_plain = self.is_plain, True
        code = super().bare(value, in_hex)
        self.is_plain = was_plain
        return code

    def _arguments(self, call: Call, skip: int = 0) -> list[str]:
        typed, rest = (
            call.operands[1 + skip : 1 + call.typed_arguments],
            call.operands[1 + call.typed_arguments :],
        )
        if call.typed_arguments:
            return [self.loose(a).text for a in typed] + [self.exact(_before_promotion(a)).text for a in rest]
        return self.untyped_arguments(rest)

    def receiver(self, call: Expression) -> Expression | None:
        """The object on which looking a method up finds the one that is called."""
        method = callee_of(call)
        if self.is_plain or not method or not method.owner or isinstance(call, New):
            return None
        receiver = build.dereference(without_implied(call.operands[1]))
        record = receiver.type if isinstance(receiver.type, Record) else None
        while record and record is not method.owner:
            if method.name in [other.name for other in record.methods] + [
                field.name for field in record.layout.fields
            ]:
                return None
            record = record.layout.base
        return receiver if record else None

    def _operands(self, call: Call, function: Function) -> list[Expression]:
        """The operands as an operator has them: objects, not their addresses."""
        given = list(call.operands[1:])
        if function.owner and not isinstance(call, New):
            given[0] = Reference(given[0].type, (given[0],))
        return [
            self.referred(operand.operands[0]) if isinstance(operand, Reference) else operand
            for operand in given
        ]

    def overload(self, call: Expression) -> tuple[Function, list[Expression], bool] | None:
        """If the call's operator or class finds its function: the operands, and whether their types must show."""
        function = callee_of(call)
        if self.is_plain or not function or not function.operand_classes or not isinstance(call, Call):
            return None
        if (function.special == "__init__") != isinstance(call, New) or function.signature.variadic:
            return None
        operands = self._operands(call, function)
        if function.ends_with_allocator and isinstance(operands[-1], New) and len(operands[-1].operands) == 1:
            operands.pop()
        types = [*[call.type] * isinstance(call, New), *(operand.type for operand in operands)]
        if (
            isinstance(call.operands[-1], Reference)
            and function.operator in _RELATIONS
            and not is_composite(types[-1])
        ):
            return None
        if (
            operands
            and isinstance(call.operands[1], Reference)
            and not is_composite(types[0])
            and is_place(operands[0])
        ):
            return None  # It would be given a copy of the number.
        classes = [
            t if isinstance(t, Record) else None
            for t in types[: 1 if function.special in _ON_ONE_OBJECT else 2]
        ]
        candidates = _candidates(function.special, classes)
        if best_overloads(candidates, types, self.on_host) != [function]:
            return None
        return function, operands, sum(c.takes(len(types)) for c in candidates.values()) > 1

    def _as_operator(self, call: Call, is_statement: bool = False) -> Code | None:
        found = self.overload(call)
        if found is None:
            return None
        function, operands, is_exact = found
        operator = function.operator
        is_update = operator.endswith("=") and operator not in _RELATIONS
        if is_update and not (is_statement and is_place(operands[0])):
            return None
        self.implied(function)
        given = zip(
            map(_as_letter, operands) if operator == "<<" else operands, call.operands[1:], strict=False
        )
        codes = [
            self.exact(operand) if is_exact or operand is not raw else self.loose(operand)
            for operand, raw in given
        ]
        texts = [code.text for code in codes]
        if isinstance(call, New):
            return Code(f"{self.type(call.type)}({', '.join(texts)})")
        if operator in ("()", "[]"):
            return Code(f"{codes[0].at(ATOM)}{operator[0]}{', '.join(texts[1:])}{operator[1]}")
        if is_update:
            return Code(f"{self.target(operands[0])} {operator} {texts[1]}")
        if len(codes) == 1:
            return Code(operator + codes[0].at(ATOM), UNARY)
        level = LEVELS.get(operator, COMPARISON)
        return Code(
            f"{codes[0].at(level + (level == COMPARISON))} {operator} {codes[1].at(level + 1)}", level
        )

    def changed_in_place(self, call: Expression) -> Expression | None:
        """The left side, if a call whose result is not used is written as `a += b`."""
        found = self.overload(call)
        return (
            found[1][0]
            if found and found[0].operator.endswith("=") and found[0].operator not in _RELATIONS
            else None
        )

    def for_effect(self, value: Expression) -> Code:
        """An expression whose result is not used."""
        if not isinstance(value, Call):
            return self.exact(value)
        return self._as_operator(value, is_statement=True) or self.call(value)

    def call(self, call: Call) -> Code:
        if code := self._as_operator(call):
            return code
        if (receiver := self.receiver(call)) and (method := callee_of(call)):
            self.implied(method)
            return Code(f"{self.owner(receiver)}.{method.name}({', '.join(self._arguments(call, 1))})")
        callee, arguments = self.exact(call.operands[0]), self._arguments(call)
        if isinstance(call, New):
            return Code(f"{self.builtin('construct')}({', '.join([callee.text, *arguments])})")
        return Code(f"{callee.at(ATOM)}({', '.join(arguments)})")
