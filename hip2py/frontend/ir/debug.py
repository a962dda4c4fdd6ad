"""Debug information: the source's names, types and lines. A node is read when it is first used."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise, takewhile

from hip2py.errors import Location
from hip2py.frontend.ir.tokens import IRError, unescape

_NODE = re.compile(r"![0-9]+ = (?:distinct )?!(\w*)[({]")
_FIELD = re.compile(r'\b(\w+): ("[^"]*"|[^,()]*)')
_REFERENCE = re.compile("![0-9]{1,20}")
_ITEM = re.compile(r"![0-9]+|null")
_SYMBOL = re.compile(r'linkageName: "(\w+)"')
_COMPOSITE = re.compile(r'DICompositeType\(tag: DW_TAG_(?:struct|class|union)\w+, name: "(\w+)')


class Node:
    def __init__(self, info: DebugInfo, number: int, line: str) -> None:
        start = _NODE.match(line)
        if start is None:
            raise IRError("expected a metadata node", line)
        self.number = number
        self.kind = start[1]
        self._info = info
        self._scope_numbers: tuple[int, ...] | None = None
        self._content = line[start.end() :]
        self._fields: dict[str, str] = dict(_FIELD.findall(self._content))

    def word(self, field: str) -> str:
        return self._fields.get(field, "")

    def text(self, field: str) -> str:
        quoted = self.word(field)
        return unescape(quoted).decode(errors="surrogateescape") if quoted.startswith('"') else ""

    def integer(self, field: str, default: int = 0) -> int:
        """Also reads a typed constant, such as `i64 8`."""
        digits = self.word(field).rpartition(" ")[2]
        return int(digits) if re.fullmatch("-?[0-9]{1,50}", digits) else default

    def node(self, field: str) -> Node | None:
        return self._resolve(self.word(field))

    def nodes(self, field: str) -> list[Node | None]:
        """The items of the tuple that a field names."""
        items = self.node(field)
        return [self._resolve(item) for item in _ITEM.findall(items._content)] if items else []

    def _resolve(self, reference: str) -> Node | None:
        return self._info.node(int(reference[1:])) if _REFERENCE.fullmatch(reference) else None

    @property
    def tag(self) -> str:
        return self.word("tag").removeprefix("DW_TAG_")

    @property
    def name(self) -> str:
        return self.text("name")

    def has_flag(self, flag: str) -> bool:
        return f"DIFlag{flag}" in self.word("flags").split(" | ")

    @cached_property
    def file(self) -> str:
        if self.kind == "DIFile":
            return os.path.normpath(os.path.join(self.text("directory"), self.text("filename")))
        for holder in self._outward():
            file = holder if holder.kind == "DIFile" else holder.node("file")
            if file and file.kind == "DIFile":
                return file.file
        return ""

    @cached_property
    def location(self) -> Location:
        return Location(self.file, self.integer("line"), self.integer("column", 1))

    def _outward(self) -> Iterator[Node]:
        """Itself, then each scope around it."""
        seen = set()
        node: Node | None = self
        while node:
            if node in seen:
                raise IRError("a scope inside itself", f"!{node.number}")
            seen.add(node)
            yield node
            node = node.node("scope")

    @property
    def scope_numbers(self) -> tuple[int, ...]:
        """Those of the scopes around it, innermost first. Each is read once, however many lines it holds."""
        unknown = []
        for node in self._outward():
            unknown.append(node)
            if node._scope_numbers is not None:
                break
        for scope, inner in pairwise(reversed(unknown)):
            inner._scope_numbers = (scope.number, *(scope._scope_numbers or ()))
        return self._scope_numbers or ()

    def scopes(self) -> list[Node]:
        """From the innermost outward."""
        around = islice(self._outward(), 1, None)
        return list(takewhile(lambda scope: scope.kind not in ("DIFile", "DICompileUnit"), around))


class DebugInfo:
    def __init__(self, lines: list[str]) -> None:
        numbered = ((line[1 : line.find(" ")], line) for line in lines)
        self._lines = {n: line for n, line in numbered if n.isdigit() and n.isascii() and len(n) <= 20}
        self._nodes: dict[int, Node] = {}

    def node(self, number: int) -> Node:
        if number not in self._nodes:
            if str(number) not in self._lines:
                raise IRError("no such metadata", f"!{number}")
            self._nodes[number] = Node(self, number, self._lines[str(number)])
        return self._nodes[number]

    def records_named(self, name: str) -> list[Node]:
        """The structs, classes and unions with this name, whatever their scope and template arguments."""
        return [self.node(number) for number in self._records.get(name, [])]

    def all_records(self) -> list[Node]:
        return [self.node(number) for numbers in self._records.values() for number in numbers]

    def containing(self, marker: str) -> list[Node]:
        return [self.node(int(number)) for number, line in self._lines.items() if marker in line]

    def subprogram_named(self, symbol: str) -> Node | None:
        return self.node(self._subprograms[symbol]) if symbol in self._subprograms else None

    @cached_property
    def _subprograms(self) -> dict[str, int]:
        found = (
            (number, _SYMBOL.search(line)) for number, line in self._lines.items() if "DISubprogram" in line
        )
        return {match[1]: int(number) for number, match in found if match}

    @cached_property
    def _records(self) -> dict[str, list[int]]:
        records = defaultdict(list)
        for number, line in self._lines.items():
            if "DICompositeType" in line and (match := _COMPOSITE.search(line)):
                records[match[1]].append(int(number))
        return records
