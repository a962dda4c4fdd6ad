"""Finds a function's syntax tree, and the source line that each of its lines stands for."""

import ast
import linecache
import os
from typing import Any

from hip2py.errors import Hip2pyError, Location
from hip2py.lang import sourcemap
from hip2py.lang.functions import Function


class ParsedFile:
    def __init__(self, text: str, name: str) -> None:
        self.lines = text.split("\n")
        self.tree = ast.parse(text, name)
        self.functions: dict[int, ast.FunctionDef] = {}
        pending: list[ast.AST] = [self.tree]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.FunctionDef):
                self.functions[
                    min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
                ] = node
            pending.extend(child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))


_parsed: dict[str, tuple[list[str], ParsedFile]] = {}


def parsed_text(name: str, namespace: dict[str, Any] | None = None) -> ParsedFile:
    lines = linecache.getlines(name, namespace)
    # Joining a long file's lines for each of its functions would take quadratic time.
    if name not in _parsed or _parsed[name][0] is not lines:
        _parsed[name] = lines, ParsedFile("".join(lines), name)
    return _parsed[name][1]


def parsed_file(function: Function) -> ParsedFile:
    return parsed_text(function.python.__code__.co_filename, function.python.__globals__)


class FunctionSource:
    def __init__(self, function: Function) -> None:
        self.file_name, first_line, _ = function.location
        file = parsed_file(function)
        tree = file.functions.get(first_line)
        if tree is None or tree.name != function.name:
            raise Hip2pyError(
                f"cannot find the text of {function.name}: define it in a file or a notebook cell",
                function.location,
            )
        self.tree = tree
        namespace = function.python.__globals__
        entry = namespace.get("SOURCE_MAP", {}).get(function.python.__qualname__, ())
        self.is_library = entry is None or namespace.get("__name__", "").startswith("hip2py.")
        if entry:  # A source's path may be given from the translation's folder.
            entry = (
                entry[0],
                os.path.normpath(os.path.join(os.path.dirname(self.file_name), entry[1])),
                entry[2],
            )
        self._mapped = (
            sourcemap.decode(entry, file.lines[tree.lineno - 1 : tree.end_lineno]) if entry else None
        )

    def python_location(self, node: ast.stmt | ast.expr) -> Location:
        return Location(self.file_name, node.lineno, node.col_offset + 1)

    def location(self, node: ast.stmt | ast.expr) -> Location | None:
        """Where a fault here is reported. Library code has no place of its own: its caller's is used."""
        if self.is_library:
            return None
        return self._mapped[node.lineno - self.tree.lineno] if self._mapped else self.python_location(node)
