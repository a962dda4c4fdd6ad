"""The user's files, and the constants that they define, whose names clang folded away."""

import math
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from hip2py.errors import Location
from hip2py.frontend.clang import HEADERS
from hip2py.frontend.options import CompileOptions
from hip2py.lang.types import i32, u32
from hip2py.lift.source.files import SourceFile, is_library_file
from hip2py.lift.source.numbers import evaluate, parse_number
from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import Constant

_MACRO = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(\S.*)", re.MULTILINE)
_CONSTANTS = re.compile(r"\bconst(?:expr)?\b[\w: \t]{1,60}?\b(\w+[ \t]*=[^;{}\n]+);")
_DECLARATOR = re.compile(r"(\w+)[ \t]*=([^,]+)")
_HIP_FLAGS = str(HEADERS / "hip2py_types.h")
_C_MACROS = {
    "EXIT_FAILURE": 1,
    "RAND_MAX": i32.highest,
    "INT_MAX": i32.highest,
    "INT_MIN": i32.lowest,
    "UINT_MAX": u32.highest,
    "FLT_MAX": 3.4028234663852886e38,
    "FLT_EPSILON": 2.0**-23,
    "DBL_MAX": sys.float_info.max,
    "M_PI": math.pi,
}
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]', re.MULTILINE)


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
        return evaluate(macros[name], self.constants)

    @cached_property
    def constants(self) -> dict[str, list[Constant]]:
        found: dict[str, list[Constant]] = defaultdict(list)
        waiting = list(self._definitions())
        for _ in range(3):  # A definition may use a later one.
            unknown = []
            for name, text, location in waiting:
                value = evaluate(text, found)
                if value is None:
                    unknown.append((name, text, location))
                elif all(other.value != value for other in found[name]):
                    made = Constant(names.identifier(name), location, value)
                    made.is_hex = isinstance(value, int) and text.strip(" (").lower().startswith("0x")
                    found[name].append(self._made.setdefault((name, location, value), made))
            waiting = unknown
        return dict(found)
