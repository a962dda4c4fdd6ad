"""clang emits nothing for what a header only declares, so a source is made up that uses each declaration."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from hip2py.lift.compiled import PROBE

_NODE = re.compile(r"([ |`-]*)(\w+) 0x")
_PLACE = re.compile(r"(?:^|[<, >])(?:([^<>,\s][^<>,]*?):([0-9]+):[0-9]+)")
_NAMED = re.compile(r" (\w+|operator[^\w\s]+) '([^']*)'")
_SCOPES = ("LinkageSpecDecl", "NamespaceDecl")


@dataclass
class Declaration:
    name: str
    type: str  # of a function; empty for a variable
    line: int
    namespaces: list[str]
    parameters: list[str] = field(default_factory=list)
    attributes: set[str] = field(default_factory=set)


def declarations_in(dump: str, header: Path) -> list[Declaration]:
    """The header's functions and variables, from clang's syntax tree. That names a file only when it changes."""
    found: list[Declaration] = []
    scopes: list[str | None] = []  # None for a node whose contents are not wanted
    file, line, current = "", 0, None
    for text in dump.split("\n"):
        node = _NODE.match(text)
        if node is None:
            continue
        for name, number in _PLACE.findall(text.partition(" '")[0].partition(' "')[0]):
            file, line = file if name == "line" else name, int(number)
        depth, kind, named = len(node[1]) // 2, node[2], _NAMED.search(text)
        del scopes[max(depth - 1, 0) :]
        if current and depth == len(current.namespaces) + 2 and None in scopes[-1:]:
            current.attributes.add(kind)
            current.parameters += [named[1] if named and not named[1].isdigit() else ""] * (
                kind == "ParmVarDecl"
            )
        elif None not in scopes:
            current = None
            is_own = kind in ("FunctionDecl", "VarDecl") and os.path.abspath(file) == os.path.abspath(header)
            if is_own and named and not re.search(r" (implicit|delete|parent 0x)", text):
                current = Declaration(
                    named[1], named[2] * (kind == "FunctionDecl"), line, [scope or "" for scope in scopes]
                )
                found.append(current)
        if depth:
            words = [
                word
                for word in text.rpartition(">")[2].split()[1:]
                if word not in ("inline", "nested", "external-linkage")
            ]
            scopes.append(
                None if kind not in _SCOPES else "".join(words[:1]) if kind == "NamespaceDecl" else ""
            )
    return [declaration for declaration in found if "CUDAGlobalAttr" not in declaration.attributes]


def source_for(declarations: list[Declaration]) -> str:
    lines = []
    for number, declared in enumerate(declarations):
        where = "__attribute__((device)) " * bool(
            declared.attributes & {"CUDADeviceAttr", "CUDAConstantAttr"}
        )
        name = f'{PROBE}{number} __asm__("{PROBE}{number}") = &{declared.name};'
        # A function's type picks it out from its overloads.
        text = (
            f"using {PROBE}type{number} = {declared.type}; {where}{PROBE}type{number}* {name}"
            if declared.type
            else f"{where}auto {name}"
        )
        namespaces = list(filter(None, declared.namespaces))
        lines.append(
            "".join(f"namespace {scope} {{ " for scope in namespaces) + text + " }" * len(namespaces)
        )
    return "\n".join([*lines, ""])
