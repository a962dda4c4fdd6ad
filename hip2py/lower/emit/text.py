"""Python text under construction, which can still grow at earlier points."""

from __future__ import annotations

from collections.abc import Iterator

from hip2py.lang.types import CType, boolean
from hip2py.lower.ir import ptr


class Suite:
    def __init__(self, header: str | None = None, depth: int = 0) -> None:
        self.header = header
        self.depth = depth
        self.items: list[str | Suite] = []

    def add(self, line: str) -> None:
        self.items.append(line)

    def open(self, header: str) -> Suite:
        inner = Suite(header, self.depth + 1)
        self.items.append(inner)
        return inner

    def placeholder(self) -> Suite:
        """A point at which lines can be added later."""
        inner = Suite(None, self.depth)
        self.items.append(inner)
        return inner

    def is_empty(self) -> bool:
        return all(isinstance(item, Suite) and item.is_empty() for item in self.items)

    def lines(self, indent: str = "") -> Iterator[str]:
        if self.header is not None:
            if self.header == "else:" and self.is_empty():
                return
            yield indent + self.header
            indent += "    "
            if self.is_empty():
                yield indent + "pass"
                return
        for item in self.items:
            if isinstance(item, str):
                yield indent + item
            else:
                yield from item.lines(indent)


def type_name(ctype: CType) -> str:
    return "ptr" if ctype is ptr else "boolean" if ctype is boolean else ctype.name
