"""What the lifter is given of one file."""

import re
from pathlib import Path
from typing import NamedTuple

from hip2py.frontend.options import CompileOptions
from hip2py.lift.source.files import is_library_file

PROBE = "hip2py_probe_"  # the variables that hold the address of each thing that a header declares

_DEFINED = re.compile(
    r"^(?:define (?!internal|linkonce|private)[^@\n]*@([\w.$]+)|@([\w$]+) = (?!external|internal|linkonce|private))",
    re.MULTILINE,
)
_NEEDED = re.compile(r"^(?:declare [^@\n]*@([\w$]+)\(|@([\w$]+) = external)", re.MULTILINE)


class HeaderContents(NamedTuple):
    declarations: list[tuple[str, int, list[str]]]  # for each probe: a name, a line and the parameters' names
    macros: dict[str, str]  # all that are defined at its end


class Compiled(NamedTuple):
    source: Path
    options: CompileOptions
    host: str  # IR
    device: str  # IR; empty for C
    included: list[str]  # every file that clang read
    sought: list[str]  # those whose absence mattered
    header: HeaderContents | None

    def own_files(self) -> list[str]:
        return [file for file in self.included if not is_library_file(file)]

    def symbols(self) -> tuple[set[str], set[str]]:
        """Those that only it defines, and those that it needs from elsewhere. A header needs none."""
        defined, needed = (
            {"".join(m) for ir in (self.host, self.device) for m in pattern.findall(ir)}
            for pattern in (_DEFINED, _NEEDED)
        )
        return (set(), set()) if self.header else (defined, needed - defined)
