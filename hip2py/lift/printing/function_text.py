"""The lines of one function, with the source's comments between them and the place that each came from."""

import re
from collections.abc import Set
from dataclasses import dataclass

from hip2py.errors import Location
from hip2py.lang import sourcemap
from hip2py.lift.printing.name_printer import ATOM, Code
from hip2py.lift.printing.wrapping import WIDTH, wrapped
from hip2py.lift.source.sources import Sources


@dataclass
class _Assignments:
    """Those on the last line."""

    position: int
    line: int
    indent: str
    targets: list[str]
    values: list[str]
    remark: str = ""

    def text(self) -> str:
        if len(set(self.values)) == 1 and self.values[0].startswith("uninitialized("):
            return f"{self.indent}{' = '.join(self.targets)} = {self.values[0]}"
        return f"{self.indent}{', '.join(self.targets)} = {', '.join(self.values)}"


class FunctionText:
    def __init__(self, location: Location | None, sources: Sources) -> None:
        """`location` is None for library code, which keeps no comments and no places."""
        self.lines: list[str] = []
        self._file = location.file if location else None
        self._comments = sources.file(location.file).comments if location else {}
        self._line = location.line - 1 if location else 0  # Comments up to here are written.
        self._used: set[int] = set()  # and so are those on these lines
        self._first_line = 0
        self._positions: dict[int, tuple[int, int]] = {}
        self._code = sources.file(location.file).lines if location else []
        self._last_call: tuple[int, int, str] | None = None
        self._last: _Assignments | None = None

    def start_definition(self) -> None:
        """The next line is the `def`."""
        self._first_line = len(self.lines)

    def source_map(self) -> sourcemap.Entry | None:
        return (
            sourcemap.encode(self.lines[self._first_line :], self._file, self._positions)
            if self._file
            else None
        )

    def take_comment(self, location: Location | None) -> str:
        """The comment after a declaration that is written out of its order."""
        comment = self._comments.get(location.line) if location and location.line not in self._used else None
        if not location or not comment or not comment.is_trailing:
            return ""
        self._used.add(location.line)
        return f"  # {comment.text}"

    def emit(self, text: str, location: Location | None, indent: str, remark: str = "") -> None:
        if location and location.file == self._file:
            for line in range(self._line + 1, location.line + 1) if self._comments else ():
                comment = None if line in self._used else self._comments.get(line)
                if comment and line == location.line:
                    remark += f"  # {comment.text}"
                elif comment:
                    self.lines.append(f"{indent}# {comment.text}")
            self._line = max(self._line, location.line)
            self._positions[len(self.lines) - self._first_line] = location.line, location.column
        lines = wrapped(text, indent)
        lines[0] += remark
        self.lines += lines

    def emit_value(
        self, start: str, value: Code, end: str, location: Location | None, indent: str, remark: str = ""
    ) -> None:
        is_long = len(indent) + len(start) + len(value.text) + len(end) > WIDTH
        self.emit(start + (value.at(ATOM) if is_long else value.text) + end, location, indent, remark)

    def emit_call(self, call: Code, location: Location, indent: str) -> None:
        """Calls that the source joined with commas stay joined."""
        code = (
            self._code[location.line - 1]
            if location.file == self._file and location.line <= len(self._code)
            else ""
        )
        if (
            self._last_call == (len(self.lines), location.line, indent)
            and code.count(";") == 1
            and re.search(r"\), \w+\(", code)
        ):
            if len(self.lines[-1]) + len(call.text) + 2 <= WIDTH:
                self.lines[-1] += f", {call.text}"
                return
        self.emit_value("", call, "", location, indent)
        is_whole = self.lines[-1] == indent + call.text
        self._last_call = (len(self.lines), location.line, indent) if is_whole else None

    def emit_assignment(
        self, name: str, value: Code, reads: Set[str], location: Location, indent: str
    ) -> None:
        """What the source set on one line, as in `int a = 1, b = 2;`, stays on one line."""
        last = self._last
        if last and (last.position, last.line, last.indent) == (len(self.lines), location.line, indent):
            joined = _Assignments(
                last.position,
                last.line,
                indent,
                [*last.targets, name],
                [*last.values, value.text],
                last.remark,
            )
            if reads.isdisjoint(last.targets) and name not in last.targets and len(joined.text()) <= WIDTH:
                self.lines[-1], self._last = joined.text() + last.remark, joined
                return
        self.emit_value(f"{name} = ", value, "", location, indent)
        self._last = _Assignments(len(self.lines), location.line, indent, [name], [value.text])
        written = self._last.text()
        self._last.remark = self.lines[-1].removeprefix(written)
        self._last = self._last if self.lines[-1].startswith(written) else None
