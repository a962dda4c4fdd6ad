"""Writes expressions as Python, leaving out the conversions that the language implies."""

from collections.abc import Sequence

from hip2py.lang.types import (
    AddressType,
    ArrayType,
    CType,
    FloatType,
    NumberType,
    PointerType,
    boolean,
    i8,
    unqualified,
    void,
)
from hip2py.lift.printing.name_printer import (
    AND,
    ATOM,
    CHOICE,
    COMPARISON,
    LEVELS,
    NOT,
    OR,
    PRODUCT,
    SUM,
    UNARY,
    Code,
    NamePrinter,
    member_name,
    quoted,
)
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.definitions import Constant, Record, is_ref
from hip2py.lift.tree.syntax import (
    WRITES,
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
    Launch,
    Literal,
    Logical,
    Member,
    Name,
    Reference,
    Symbol,
    Text,
    Unary,
    Variable,
)
from hip2py.lower.typer import values as typer

_BITWISE = ("&", "|", "^")


def _is_letter(value: Literal) -> bool:
    return value.is_letter and value.type is i8


def is_weak(value: Expression) -> bool:
    """Whether it takes its neighbour's type."""
    if isinstance(value, Conditional):
        return all(map(is_weak, value.operands[1:]))
    is_number = isinstance(value.type, NumberType) and value.type is not boolean
    return isinstance(value, Literal) and is_number and member_name(value) is None and not _is_letter(value)


def _stands_alone(value: Expression) -> bool:
    """Whether a weak value has its own type even with no neighbour."""
    if not isinstance(value, Literal):
        return all(map(_stands_alone, value.operands[1:]))
    number = value.constant.value if isinstance(value.constant, Constant) else value.value
    return typer.type_of(typer.Literal(number)) is build.plain(value.type)


def _is_implied(source: CType, target: CType) -> bool:
    if isinstance(source, NumberType):
        return isinstance(target, NumberType)
    if not isinstance(source, PointerType) or not isinstance(target, PointerType):
        return isinstance(source, AddressType) and target in (boolean, build.VOID_POINTER)
    old, new = unqualified(source.target), unqualified(target.target)
    return new in (void, old) or (isinstance(old, Record) and old.derives_from(new))


def without_implied(value: Expression) -> Expression:
    return (
        value.operands[0]
        if isinstance(value, Convert) and _is_implied(value.operands[0].type, value.type)
        else value
    )


def returns_place(value: Expression) -> bool:
    """Whether it is a call whose result is a `Ref`, which in Python stands for the object itself."""
    function = build.callee_of(value)
    return function is not None and is_ref(function.signature.result)


def _is_first_element(value: Expression) -> bool:
    place = value.operands[0] if isinstance(value, AddressOf) else None
    return isinstance(place, Element) and build.is_literal(place.operands[1], 0)


def _negated_comparisons(test: Expression) -> int:
    """Those of floats, which have no opposite."""
    if isinstance(test, Logical):
        return sum(map(_negated_comparisons, test.operands))
    return isinstance(test, Unary) and isinstance(test.operands[0], Compare)


class ExpressionPrinter(NamePrinter):
    """All but calls, which CallPrinter adds."""

    def exact(self, value: Expression) -> Code:
        """Text that has the value's type wherever it stands."""
        is_address = isinstance(value, Literal) and isinstance(value.type, AddressType)
        if (is_weak(value) and not _stands_alone(value)) or is_address:
            return self._cast(value)
        if isinstance(value, Construct | Text) and isinstance(value.type, ArrayType):
            return self._cast(value)
        return self.bare(value)

    def _cast(self, value: Expression) -> Code:
        inside = (
            str(value.value)
            if isinstance(value, Literal) and isinstance(value.type, AddressType) and value.value
            else None
        )
        return Code(f"{self.type(value.type)}({inside or self.bare(value).text})")

    def typed(self, value: Expression) -> Code:
        """Text that does not take its neighbour's type."""
        return self._cast(value) if is_weak(value) else self.exact(value)

    def loose(self, value: Expression) -> Code:
        """Text for a place where it is converted to the value's type."""
        inner = without_implied(value)
        return self.bare(value) if inner is value else self.exact(inner)

    def test(self, value: Expression) -> Code:
        return self.exact(value.operands[0]) if isinstance(value, Convert) else self.exact(value)

    def bare(self, value: Expression, in_hex: bool = False) -> Code:
        operands = value.operands
        match value:
            case Literal():
                return self._literal(value, in_hex)
            case Text():
                return Code(quoted(value.data))
            case Name():
                return Code(self.names.get(value.variable, value.variable.name))
            case Symbol():
                return Code(self.defined(value.definition))
            case Builtin():
                return Code(self.builtin(value.name))
            case Element():
                return self._element(*operands)
            case Member():
                return Code(f"{self.owner(operands[0])}.{value.field.name}")
            case AddressOf():
                return self._address(operands[0])
            case Reference():
                return self.exact(self.referred(operands[0]))
            case Convert() if build.plain(value.type) is build.plain(operands[0].type):
                return self.typed(operands[0])
            case Convert():
                return Code(f"{self.type(value.type)}({self.exact(operands[0]).text})")
            case Bitcast():
                return Code(
                    f"{self.builtin('bitcast')}({self.type(value.type)}, {self.exact(operands[0]).text})"
                )
            case Unary(operator="not"):
                return Code(f"not {self.test(operands[0]).at(COMPARISON + 1)}", NOT)
            case Unary():
                return Code(value.operator + self.typed(operands[0]).at(ATOM), UNARY)
            case Binary():
                return self._binary(value)
            case Compare():
                return self._compare(value)
            case Logical() if _negated_comparisons(value) > 1 + _negated_comparisons(build.negate(value)):
                return Code(f"not ({self.bare(build.negate(value)).text})", NOT)
            case Logical():
                level = OR if value.operator == "or" else AND
                return Code(self._joined(value), level)
            case Conditional():
                yes, no = (
                    map(self.bare, operands[1:]) if is_weak(value) else self.pair(operands[1], operands[2])
                )
                return Code(f"{yes.at(OR)} if {self.test(operands[0]).at(OR)} else {no.text}", CHOICE)
            case Call() if returns_place(value):
                return Code(f"{self.builtin('addr')}({self.call(value).text})")
            case Call():
                return self.call(value)
            case Launch():
                return self._launch(*operands)
            case Construct():
                return self._construct(value)
        raise AssertionError(f"cannot print {type(value).__name__}")

    def _literal(self, value: Literal, in_hex: bool) -> Code:
        if isinstance(value.type, AddressType):
            return self._cast(value) if value.value else Code("None")
        if value.type is boolean:
            return Code(str(bool(value.value)))
        if member := member_name(value):
            return self.enumerator(value.type, member)
        if _is_letter(value):
            return Code(f"{self.builtin('char')}({quoted(chr(int(value.value)))})")
        if value.is_letter:
            return Code(f"{self.builtin('ord')}({quoted(chr(int(value.value)))})")
        if isinstance(value.constant, Constant):
            return Code(self.defined(value.constant))
        if isinstance(value.constant, Binary):
            (left, right), level = (
                (self.bare(side) for side in value.constant.operands),
                LEVELS[value.constant.operator],
            )
            return Code(
                f"{left.at(max(level, SUM))} {value.constant.operator} {right.at(max(level, SUM) + 1)}", level
            )
        if isinstance(value.constant, Variable) and self.names.get(value.constant) in self.typed_names:
            return Code(f"{self.builtin('sizeof')}({self.names[value.constant]})")
        if isinstance(value.constant, CType):
            return Code(f"{self.builtin('sizeof')}({self.type(value.constant)})")
        return self.number(value.value, value.type, in_hex)

    def referred(self, pointer: Expression) -> Expression:
        inner = without_implied(pointer)
        is_derived = isinstance(inner.type, PointerType) and isinstance(inner.type.target, Record)
        return build.dereference(inner if is_derived else pointer)

    def owner(self, record: Expression) -> str:
        """`p[0].field` is `p.field`."""
        if isinstance(record, Element) and build.is_literal(record.operands[1], 0):
            if isinstance(record.operands[0].type, PointerType) and not returns_place(record.operands[0]):
                record = record.operands[0]
        return self.exact(record).at(ATOM)

    def _element(self, base: Expression, index: Expression) -> Code:
        if isinstance(base, Call) and returns_place(base) and build.is_literal(index, 0):
            return self.call(base)
        return Code(f"{self.exact(base).at(ATOM)}[{self._index(index).text}]")

    def _index(self, index: Expression) -> Code:
        return self.bare(index) if isinstance(index, Literal) and not index.constant else self.exact(index)

    def _address(self, place: Expression) -> Code:
        if not isinstance(place, Element):
            return Code(f"{self.builtin('addr')}({self.exact(place).text})")
        base, index = place.operands
        if build.is_literal(index, 0):
            return self.exact(base)
        sign = "+"
        if isinstance(index, Literal) and index.value < 0:
            sign, index = "-", build.literal(-index.value, index.type)
        elif isinstance(index, Unary) and index.operator == "-" and index.type.size == 8:
            sign, index = "-", build.narrowed(index.operands[0])
        return Code(f"{self.exact(base).at(SUM)} {sign} {self._index(index).at(PRODUCT)}", SUM)

    def pair(self, left: Expression, right: Expression, in_hex: bool = False) -> tuple[Code, Code]:
        """Two operands of one type."""
        if is_weak(right):
            return self.typed(left), self.bare(right, in_hex)
        if is_weak(left):
            return self.bare(left, in_hex), self.exact(right)
        ctype = build.plain(left.type)
        if not isinstance(ctype, NumberType):
            return self._as_value(left), self._as_value(right)
        for first, second in (
            (without_implied(left), without_implied(right)),
            (left, without_implied(right)),
            (without_implied(left), right),
        ):
            if (
                not is_weak(first)
                and not is_weak(second)
                and isinstance(first.type, NumberType)
                and isinstance(second.type, NumberType)
            ):
                if typer.common_type(build.plain(first.type), build.plain(second.type)) is ctype:
                    return self.exact(first), self.exact(second)
        return self.exact(left), self.exact(right)

    def _as_value(self, value: Expression) -> Code:
        """An array is not taken for a pointer where it could be taken for a value."""
        if _is_first_element(value):
            return Code(f"{self.builtin('addr')}({self.exact(value.operands[0]).text})")
        return self.exact(value)

    def _binary(self, value: Binary) -> Code:
        operator, (first, second) = value.operator, value.operands
        if operator == "offset":
            return Code(f"{self.exact(first).text}.offset({self.exact(second).text})")
        if operator in ("<<", ">>"):
            agrees = build.plain(second.type) is build.plain(first.type) and not is_weak(second)
            left = self.bare(first) if is_weak(first) and agrees else self.typed(first)
            right = self.bare(second) if is_weak(second) else self.exact(second)
        elif operator in ("cdiv", "cmod"):
            return Code(f"{self.builtin(operator)}({', '.join(self.untyped_arguments(value.operands))})")
        else:
            left, right = self.pair(first, second, operator in _BITWISE)
        level = LEVELS[operator]
        # Few readers know how shifts and bitwise operators rank against the others.
        clear = UNARY if level < SUM else level
        same = isinstance(first, Binary) and first.operator == operator
        return Code(
            f"{left.at(level if same else clear)} {operator} {right.at(max(clear, level + 1))}", level
        )

    def _joined(self, value: Logical) -> str:
        """`a < x and x < b` is `a < x < b`."""
        text, middle = "", None
        for part in value.operands:
            code = self.test(part).at(NOT)
            is_ordering = isinstance(part, Compare) and part.operator[0] in "<>" and value.operator == "and"
            if (
                middle
                and is_ordering
                and code.startswith(middle)
                and not code.startswith(middle + middle[-1])
            ):
                text += code[len(middle) - 2 :]
            else:
                text += f" {value.operator} " * bool(text) + code
            right = code.rpartition(" ")[2]
            middle = None
            if isinstance(part, Compare) and is_ordering and right.isidentifier():
                middle = f"{right} {part.operator[0]}" if code.endswith(f"{part.operator} {right}") else None
        return text

    def _compare(self, value: Compare) -> Code:
        first, second = value.operands
        if (
            first == second
            and isinstance(first.type, FloatType)
            and value.operator in ("==", "!=")
            and not first.effects & WRITES
        ):
            test = f"{self.builtin('isnan')}({self.typed(first).text})"
            return Code(test) if value.operator == "!=" else Code(f"not {test}", NOT)
        if not isinstance(first.type, AddressType):
            left, right = self.pair(first, second)
        elif build.is_literal(second, 0) and value.operator in ("==", "!="):
            word = "is" if value.operator == "==" else "is not"
            return Code(f"{self._as_value(first).at(COMPARISON + 1)} {word} None", COMPARISON)
        else:
            bare = [
                side.operands[0]
                if isinstance(side, Convert) and isinstance(side.operands[0].type, AddressType)
                else side
                for side in value.operands
            ]
            left, right = map(self._as_value, bare)
        return Code(f"{left.at(SUM)} {value.operator} {right.at(SUM)}", COMPARISON)

    def _construct(self, value: Construct) -> Code:
        items = [self.loose(item).text for item in value.operands]
        if not isinstance(value.type, Record):
            return Code(f"[{', '.join(items)}]")
        in_order = list(value.fields) == value.type.fields[: len(items)]
        named = [(field.name, item) for field, item in zip(value.fields, items, strict=True)]
        keywords = [f"{name}={item}" for name, item in named]
        if not value.type.has_constructor:
            return Code(
                f"{self.type(value.type)}({', '.join(items if in_order and len(items) <= 4 else keywords)})"
            )
        if self.is_initializer:  # Python itself evaluates this, and cannot run a constructor.
            return Code("{" + ", ".join(f"{quoted(name)}: {item}" for name, item in named) + "}")
        return Code(f"{self.builtin('zeroed')}({', '.join([self.type(value.type), *keywords])})")

    def _launch(self, kernel: Expression, grid: Expression, block: Expression, *rest: Expression) -> Code:
        options, arguments = list(rest[:2]), rest[2:]
        while options and build.is_literal(options[-1], 0):
            options.pop()
        configuration = [
            self._extent(grid),
            self._extent(block),
            *(self.loose(option).text for option in options),
        ]
        return Code(
            f"{self.exact(kernel).at(ATOM)}[{', '.join(configuration)}]({', '.join(self.loose(a).text for a in arguments)})"
        )

    def _extent(self, extent: Expression) -> str:
        if (
            isinstance(extent, Construct)
            and len(extent.operands) == 3
            and all(build.is_literal(side, 1) for side in extent.operands[1:])
        ):
            return self.loose(extent.operands[0]).text
        return self.exact(extent).text

    def untyped_arguments(self, arguments: Sequence[Expression]) -> list[str]:
        """Arguments whose types decide that of the call."""
        known = {build.plain(argument.type) for argument in arguments if not is_weak(argument)}
        known |= {ctype.target for ctype in known if isinstance(ctype, PointerType)}
        return [(self.bare(a) if is_weak(a) and a.type in known else self.exact(a)).text for a in arguments]

    def call(self, call: Call) -> Code:
        raise NotImplementedError

    def target(self, place: Expression) -> str:
        """Python cannot assign to a call, even one that stands for a place."""
        text, level = self.exact(place)
        return f"{self.builtin('addr')}({text})[0]" if text.endswith(")") or level < ATOM else text

    def initial(self, value: Expression) -> tuple[str, Code]:
        """The annotation, if one is needed, and the value of a variable's first assignment."""
        is_list = isinstance(value, Construct | Text) and isinstance(value.type, ArrayType)
        is_null = isinstance(value, Literal) and isinstance(value.type, AddressType)
        if (
            is_list
            or is_null
            or (isinstance(value, Symbol) and not value.is_place)
            or _is_first_element(value)
        ):
            return f": {self.type(value.type)}", self.bare(value)
        return "", self.exact(value)
