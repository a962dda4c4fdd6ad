"""What only the source's text holds: comments, and the names of constants that clang folded away."""

import ast
import math
import operator
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from hip2py.errors import Location
from hip2py.frontend.clang import HEADERS
from hip2py.frontend.options import CompileOptions
from hip2py.lang.types import CType, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64
from hip2py.lift import names
from hip2py.lift.definitions import Constant
from hip2py.lift.library import is_library_file

_LEXEME = re.compile(
    r"""//(?:\\\n|[^\n])*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|(?<![0-9A-Fa-f])'(?:\\.|[^'\\\n])*'""",
    re.DOTALL,
)
_WORD = re.compile(r"sizeof ?\(([\w ]+)\)|([A-Za-z_]\w*)|(\.?[0-9](?:[eE][-+]|[\w.'])*)")
_MACRO = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(\S.*)", re.MULTILINE)
_CONSTANTS = re.compile(r"\bconst(?:expr)?\b[\w: \t]{1,60}?\b(\w+[ \t]*=[^;{}\n]+);")
_DECLARATOR = re.compile(r"(\w+)[ \t]*=([^,]+)")
_HIP_FLAGS = str(HEADERS / "hip2py_types.h")
_C_MACROS = {
    **{
        "EXIT_FAILURE": 1,
        "RAND_MAX": i32.highest,
        "INT_MAX": i32.highest,
        "INT_MIN": i32.lowest,
        "UINT_MAX": u32.highest,
    },
    **{
        "FLT_MAX": 3.4028234663852886e38,
        "FLT_EPSILON": 2.0**-23,
        "DBL_MAX": sys.float_info.max,
        "M_PI": math.pi,
    },
}
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]', re.MULTILINE)
SIZED: dict[str, CType] = {
    **{"float": f32, "double": f64, "char": i8, "short": i16, "int": i32, "long": i64, "long long": i64},
    **{"unsigned char": u8, "unsigned short": u16, "unsigned": u32, "unsigned int": u32, "size_t": u64},
    **{"unsigned long": u64, "unsigned long long": u64},
    **{f"{'u' * (t.name[0] == 'u')}int{t.bits}_t": t for t in (i8, i16, i32, i64, u8, u16, u32, u64)},
}
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: a / b if float in (type(a), type(b)) else int(a / b),
    ast.LShift: lambda a, b: a << min(b, 128),
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.BitXor: operator.xor,
    ast.Mod: lambda a, b: a - int(a / b) * b,
}
_LONGEST_STATEMENT, _LONGEST_LINE = 16, 800


class Comment(NamedTuple):
    text: str
    is_trailing: bool  # It follows code on its line.


class SourceFile:
    def __init__(self, path: str) -> None:
        try:
            self.text = Path(path).read_bytes().decode(errors="replace").replace("\r\n", "\n")
        except OSError:
            self.text = ""  # `#line` may name any file.
        self.comments: dict[int, Comment] = {}
        self.letters: dict[int, list[int]] = {}
        self._line, self._counted = 1, 0
        self.code = _LEXEME.sub(self._blank, self.text)
        self.lines = self.code.split("\n")

    def _blank(self, match: re.Match[str]) -> str:
        """Takes a comment or a string out of the code, keeping the line numbers."""
        self._line += self.text.count("\n", self._counted, match.start())
        self._counted = match.start()
        if match[0].startswith("/"):
            follows_code = bool(
                self.text[self.text.rfind("\n", 0, match.start()) + 1 : match.start()].strip()
            )
            for offset, line in enumerate(match[0].removesuffix("*/").split("\n")):
                words = re.sub(r"^\s*(//+!?|/\*+!?|\*+(?=\s|$))? ?", "", line).rstrip()
                words = "".join(letter if letter.isprintable() else " " for letter in words)
                if words.strip():
                    self.comments[self._line + offset] = Comment(words, follows_code and not offset)
        elif re.fullmatch(r"'([ -[\]-~]|\\[ntr'\"\\])'", match[0]):
            self.letters.setdefault(self._line, []).append(ord(ast.literal_eval(match[0])))
        return " " + "\n" * match[0].count("\n")

    def statement_at(self, line: int) -> str:
        """The code from this line to the end of its statement, as far as a few lines show."""
        lines = self.lines[max(line - 1, 0) : line + _LONGEST_STATEMENT]
        depths = accumulate(code.count("(") - code.count(")") for code in lines)
        end = next(
            (n for n, depth in enumerate(depths) if depth <= 0 and not lines[n].rstrip().endswith(",")), 0
        )
        return " ".join(lines[: end + 1])[:_LONGEST_LINE]

    def comments_above(self, line: int) -> list[int]:
        """The lines of the comments just above a definition, which a template's head may precede."""
        above = line - 1
        while 0 < above <= len(self.lines) and above > line - 4 and self._continues_below(above):
            above -= 1
        first = above
        while 0 < first <= len(self.lines) and not self.lines[first - 1].strip() and self._is_written(first):
            first -= 1
        return [number for number in range(first + 1, above + 1) if number in self.comments]

    def opening_comments(self) -> list[str]:
        """Those above the first line of code, unless they describe that line."""
        first = next((number for number, line in enumerate(self.lines, 1) if line.strip()), 1)
        own = [] if self.lines[first - 1].lstrip().startswith("#i") else self.comments_above(first)
        return [
            self.comments[line].text for line in range(1, first) if line in self.comments and line not in own
        ]

    def _continues_below(self, line: int) -> bool:
        code = self.lines[line - 1].strip()
        return bool(code) and not code.startswith("#") and not code.endswith((";", "}", "{", ":"))

    def _is_written(self, line: int) -> bool:
        return bool(self._raw_lines[line - 1].strip())

    @cached_property
    def _raw_lines(self) -> list[str]:
        return self.text.split("\n")


def parse_number(token: str) -> int | float | None:
    token = token.replace("'", "").lower()
    try:
        if token.startswith(("0x", "0b")):
            return int(token.rstrip("ul"), 0)
        if re.fullmatch("[0-9]+[ul]*", token):
            return int(token.rstrip("ul"), 8 if token.startswith("0") else 10)
        return float(token.rstrip("fl"))
    except ValueError:
        return None


class Sources:
    """A name is only ever a guess at where a number came from; it is used only if the values agree."""

    def __init__(self, mains: Sequence[Path], options: CompileOptions) -> None:
        self._mains = mains
        self._made: dict[object, Constant] = {}
        self._options = options
        self._files: dict[str, SourceFile] = {}

    @property
    def warp_size(self) -> int:
        return self._options.warp_size

    def seen_from(self, main: Path, options: CompileOptions) -> "Sources":
        """The same files and constants, as far as one source includes them."""
        part = Sources([main], options)
        part._files, part._made = self._files, self._made
        return part

    def file(self, path: str) -> SourceFile:
        if path not in self._files:
            self._files[path] = SourceFile(path)
        return self._files[path]

    @cached_property
    def own_files(self) -> list[str]:
        """The main source and the user's headers that it includes, directly or not."""
        paths = [os.path.abspath(main) for main in self._mains]
        for path in paths:
            for included in _INCLUDE.findall(self.file(path).text):
                folders = (Path(path).parent, *map(Path, self._options.include_dirs))
                found = next((folder / included for folder in folders if (folder / included).is_file()), None)
                if found and (name := os.path.abspath(found)) not in paths and not is_library_file(name):
                    paths.append(name)
        return paths

    def _definitions(self) -> Iterator[tuple[str, str, Location]]:
        for define in self._options.defines:
            name, _, value = define.partition("=")
            yield name, value, Location(self.own_files[0], 0)
        for path in self.own_files:
            for number, line in enumerate(self.file(path).lines, 1):
                if "define" in line or "const" in line:
                    declarators = (
                        match for text in _CONSTANTS.findall(line) for match in _DECLARATOR.finditer(text)
                    )
                    for match in (*_MACRO.finditer(line), *declarators):
                        yield match[1], match[2], Location(path, number, line.find(match[1]) + 1)

    def library_constant(self, name: str) -> Constant | None:
        """One of HIP's flags, or of C's best-known macros."""
        flag = (
            re.search(rf"#define {name} (\w+)\n", self.file(_HIP_FLAGS).code)
            if name.startswith("hip")
            else None
        )
        value = parse_number(flag[1]) if flag else _C_MACROS.get(name)
        if value is not None and name not in self._made:
            self._made[name] = Constant(name, None, value)
            self._made[name].is_library = True
        return self._made.get(name)

    def value_of_macro(self, name: str, macros: dict[str, str]) -> int | float | None:
        """Of several definitions under different conditions, the value of the one that is in force."""
        return _evaluate(macros[name], self.constants)

    @cached_property
    def constants(self) -> dict[str, list[Constant]]:
        found: dict[str, list[Constant]] = defaultdict(list)
        waiting = list(self._definitions())
        for _ in range(3):  # A definition may use a later one.
            unknown = []
            for name, text, location in waiting:
                value = _evaluate(text, found)
                if value is None:
                    unknown.append((name, text, location))
                elif all(other.value != value for other in found[name]):
                    made = Constant(names.identifier(name), location, value)
                    made.is_hex = isinstance(value, int) and text.strip(" (").lower().startswith("0x")
                    found[name].append(self._made.setdefault((name, location, value), made))
            waiting = unknown
        return dict(found)


def _evaluate(text: str, known: dict[str, list[Constant]]) -> int | float | None:
    def substitute(match: re.Match[str]) -> str:
        if match[1]:
            return repr(SIZED[match[1]].size) if match[1] in SIZED else "?"
        if match[2]:
            return f"({known[match[2]][-1].value!r})" if known.get(match[2]) else "?"
        return repr(parse_number(match[3]))

    def value_of(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float()):
                return node.value
            case ast.UnaryOp(op=ast.USub()):
                return -value_of(node.operand)
            case ast.UnaryOp(op=ast.Invert()):
                return ~value_of(node.operand)
            case ast.BinOp() if type(node.op) in _ARITHMETIC:
                return _ARITHMETIC[type(node.op)](value_of(node.left), value_of(node.right))
        raise ValueError

    python = _WORD.sub(substitute, text).strip()
    if (
        len(python) > 200
        or not re.fullmatch(r"[-+*/%<>|&^~().e0-9 \t]+", python)
        or re.search(r"[0-9)]\s*\(", python)
    ):
        return None
    try:
        value: int | float = value_of(ast.parse(python, mode="eval").body)
    except (SyntaxError, ValueError, TypeError, ArithmeticError):
        return None
    return value if abs(value) < (1e308 if isinstance(value, float) else 1 << 64) else None
