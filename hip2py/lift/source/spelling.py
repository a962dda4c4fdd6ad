"""Finds how the source wrote a number that clang has folded: as a name, a letter, a `sizeof` or a formula of them.

A spelling is only a guess from the words on the line, and is used only if its value is the number.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from hip2py.errors import Location
from hip2py.frontend.ir.debug import Node
from hip2py.lang.types import INTEGERS, ArrayType, CType, FloatType, IntType, NumberType, i32, u64
from hip2py.lift.source.numbers import TYPES, parse_number
from hip2py.lift.source.sources import Sources
from hip2py.lift.source.types import SourceTypes
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.places import is_same_kind, size_of
from hip2py.lift.tree.syntax import Binary, Builtin, Expression, Literal, Variable

_TOKEN = re.compile(
    r"sizeof ?\([\w ]+\)|sizeof \w+\b(?![\[.]|->)|[A-Za-z_]\w*|\.?[0-9](?:[eE][-+]|[\w.'])*|<<|>>|\S"
)
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "//", ast.LShift: "<<", ast.RShift: ">>"}
_PUNCTUATION = ("+", "-", "*", "/", "<<", ">>", "(", ")")
_LONGEST_FORMULA = 11  # tokens


@lru_cache(maxsize=16)
def _tokens(code: str) -> tuple[list[str], list[int | float | None]]:
    """Also the numbers that are written out."""
    tokens = _TOKEN.findall(code)
    return tokens, [parse_number(token) for token in tokens if token[0] in ".0123456789"]


class Speller:
    """For one function."""

    def __init__(self, sources: Sources, types: SourceTypes, on_device: bool = False) -> None:
        self._on_device = on_device
        self._sources = sources
        self._types = types
        self.variables: dict[str, Variable] = {}  # the latest of each name
        self.values: dict[Variable, int | float] = {}  # of the `const` ones, whose uses clang folds
        self.scopes: tuple[int, ...] = ()
        self.subprogram: Node | None = None

    def spell(self, number: Literal, location: Location, among: tuple[int, int] | None = None) -> Expression:
        """For a call's argument, `among` is its place among those with this value, and how many those are."""
        ctype, file = number.type, self._sources.file(location.file)
        assert isinstance(ctype, NumberType)

        def agrees(value: int | float | None) -> bool:
            if value is None or (isinstance(value, float) and not isinstance(ctype, FloatType)):
                return False
            fits = not isinstance(ctype, IntType) or ctype.lowest <= value <= ctype.highest * 2 + 1
            return fits and ctype.convert(value) == number.value

        tokens, written = _tokens(file.statement_at(location.line))
        if number.value in (0, 1, -1):  # These also come from `++` and from tests, so only flags are trusted.
            tokens = [token for token in tokens if token.startswith(("hip", "EXIT_"))] if among else []
        if not tokens or any(map(agrees, written)):
            return number
        if isinstance(ctype, IntType) and any(map(agrees, file.letters.get(location.line, ()))):
            return Literal(ctype, (), number.value, is_letter=True)
        if ctype.size < 2:
            return number
        named = [list(self._meanings(token, ctype)) if token[0].isidentifier() else [] for token in tokens]
        found = [meaning for meanings in named for value, meaning in meanings if agrees(value)]
        if not found and isinstance(ctype, IntType) and any(named):
            return next(
                (formula for value, formula in self._formulas(tokens, named, ctype) if agrees(value)), number
            )
        if among and among[1] == len(found):
            return found[among[0]]
        # Of two names with one value, the wrong one would mislead more than the number does.
        return found[0] if len(set(found)) == 1 else number

    def lengths(self, ctype: CType, location: Location | None) -> dict[int, Expression]:
        """Only module-level names can stand for an array's lengths, which must be known when it is declared."""
        found: dict[int, Expression] = {}
        while location and isinstance(ctype, ArrayType) and ctype.length <= i32.highest:
            spelled = self.spell(build.literal(ctype.length), location)
            found |= {ctype.length: spelled} if isinstance(spelled, Literal) and spelled.constant else {}
            ctype = ctype.element
        return found

    def _visible(self, name: str) -> Variable | None:
        variable = self.variables.get(name)
        return variable if variable and variable.scopes[0] in self.scopes else None

    def _meanings(self, token: str, ctype: NumberType) -> Iterator[tuple[int | float, Expression]]:
        if token.startswith(("sizeof(", "sizeof ")):
            word = token[6:].strip(" ()")
            sized: Variable | CType | None = (
                self._visible(word)
                or TYPES.get(word)
                or self._types.alias_named(word, self.subprogram)
                or self._types.record_named(word.rpartition(" ")[2])
            )
            if (
                sized
                and is_same_kind(ctype, u64)
                and (size := size_of(sized.type if isinstance(sized, Variable) else sized))
            ):
                yield size, Literal(u64, (), size, sized)
        elif variable := self._visible(token):
            if variable in self.values and (
                isinstance(ctype, FloatType) or isinstance(variable.type, IntType)
            ):
                name = build.name(variable)
                yield (
                    self.values[variable],
                    name if is_same_kind(variable.type, ctype) else build.convert(ctype, name),
                )
        elif token == "warpSize" and self._on_device and isinstance(ctype, IntType):
            yield self._sources.warp_size, build.convert(ctype, Builtin(i32, (), token))
        elif constants := self._sources.constants.get(token) or [
            *filter(None, [self._sources.library_constant(token)])
        ]:
            yield from ((c.value, Literal(ctype, (), ctype.convert(c.value), c)) for c in constants)
        elif (enumeration := self._types.enumeration_with(token)) and is_same_kind(enumeration, ctype):
            if token in enumeration.members:
                yield enumeration.members[token], build.literal(enumeration.members[token], enumeration)

    def _formulas(
        self, tokens: list[str], named: list[list[tuple[int | float, Expression]]], ctype: IntType
    ) -> Iterator[tuple[int, Expression]]:
        leaves: dict[str, tuple[int | float, Expression]] = {
            f"n{n}": meanings[-1] for n, meanings in enumerate(named) if meanings
        }
        words = [
            f"n{n}" if named[n] else token if token in _PUNCTUATION else str(parse_number(token))
            for n, token in enumerate(tokens)
        ]
        types = [leaf.type for _, leaf in leaves.values() if not isinstance(leaf, Literal)]
        if (
            any(token.startswith("sizeof") for token in tokens)
            and ctype.bits == 64
            or INTEGERS[ctype.bits, False] in types
        ):
            ctype = INTEGERS[ctype.bits, False]
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST_FORMULA, len(words)) + 1):
                if words[end - 1] == "None":
                    break
                window = words[start:end]
                is_balanced = window.count("(") == window.count(")") and window[0] not in _PUNCTUATION[:-2]
                if len(window) > 2 and is_balanced and not leaves.keys().isdisjoint(window):
                    with suppress(SyntaxError, ValueError):
                        yield _formula(
                            ast.parse(re.sub(r"(?<=[\w)]) \(", " , (", " ".join(window)), mode="eval").body,
                            leaves,
                            ctype,
                        )


def _formula(
    node: ast.expr, leaves: dict[str, tuple[int | float, Expression]], ctype: IntType
) -> tuple[int, Expression]:
    """Every part is small and not negative, so Python's arithmetic and C's agree on it."""
    value: int | float
    match node:
        case ast.Name():
            value, result = leaves[node.id][0], build.convert(ctype, leaves[node.id][1])
        case ast.Constant(value=int(value)):
            result = build.literal(value, ctype)
        case ast.BinOp() if type(node.op) in _OPERATORS:
            (x, left), (y, right) = (_formula(side, leaves, ctype) for side in (node.left, node.right))
            operator = _OPERATORS[type(node.op)]
            if (operator == "//" and not y) or (operator in ("<<", ">>") and y >= ctype.bits):
                raise ValueError
            value = build.ON_CONSTANTS[operator](x, y)
            result = Binary(ctype, (left, right), operator)
            if isinstance(left, Literal) and isinstance(right, Literal):
                result = Literal(ctype, (), value, result)
        case _:
            raise ValueError
    if not isinstance(value, int) or not 0 <= value <= ctype.highest:
        raise ValueError
    return value, result
