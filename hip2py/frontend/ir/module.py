"""Indexes a module's lines by name, and reads each definition when it is first asked for."""

import re
from functools import cached_property

from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.debug import DebugInfo
from hip2py.frontend.ir.instructions import read_blocks
from hip2py.frontend.ir.tokens import NAME, IRError, Tokens, plain_name

_GLOBAL_NAME = re.compile(rf"@({NAME})")
_LOCAL_NAME = re.compile(rf"%({NAME})")
_MENTION = re.compile(rf'c"[^"]*"|@({NAME})')
_DEFINED_NAME = re.compile(rf"[%@]({NAME}) = ")
_DEBUG = re.compile(r"!dbg !([0-9]{1,20})")
_GROUP = re.compile(r" (#[0-9]+)")
_IGNORED = ("source_filename", "module asm", ";", "$", "uselistorder")


class Module:
    def __init__(self, text: str) -> None:
        self.target_lines: list[str] = []
        self.type_lines: dict[str, str] = {}
        self.variable_lines: dict[str, str] = {}  # aliases too
        self.function_lines: dict[str, list[str]] = {}  # the header, then the body
        self.attribute_lines: dict[str, str] = {}
        self._metadata_lines: list[str] = []
        self._types: dict[str, ir.Type | None] = {}
        self._functions: dict[str, ir.Function] = {}
        self._variables: dict[str, ir.GlobalVariable] = {}
        self._blocks: dict[str, list[ir.Block]] = {}
        self._index(text.split("\n"))

    def _index(self, lines: list[str]) -> None:
        remaining = iter(lines)
        for line in remaining:
            if line.startswith("!"):
                self._metadata_lines.append(line)
            elif line.startswith(("define ", "declare ")) and (name := _GLOBAL_NAME.search(line)):
                body = list(iter(lambda: next(remaining, "}"), "}")) if line.startswith("define") else []
                self.function_lines[plain_name(name[1])] = [line, *body]
            elif name := _DEFINED_NAME.match(line):
                if line.startswith("%"):
                    self.type_lines[name[1]] = line
                else:
                    self.variable_lines[plain_name(name[1])] = line
            elif line.startswith("attributes ") and (group := _GROUP.search(line)):
                self.attribute_lines[group[1]] = line
            elif line.startswith("target "):
                self.target_lines.append(line)
            elif line and not line.startswith(_IGNORED):
                raise IRError("expected a definition", line)

    @cached_property
    def debug(self) -> DebugInfo:
        return DebugInfo(self._metadata_lines)

    def mentions(self, name: str) -> list[str]:
        """The globals that a definition names, in order, found without reading it."""
        lines = self.function_lines.get(name) or [self.variable_lines[name]]
        found = (match for line in lines if "@" in line for match in _MENTION.findall(line))
        names = dict.fromkeys(plain_name(match) for match in found if match)
        return [other for other in names if other != name and self.has(other)]

    def has(self, name: str) -> bool:
        return name in self.function_lines or name in self.variable_lines

    def named_type(self, name: str) -> ir.Type | None:
        """Inner types are read first, since templates can nest structs deeper than Python can recurse."""
        pending = [name] if name not in self._types and name in self.type_lines else []
        while pending:
            current = pending[-1]
            if current not in self._types:
                self._types[current] = None  # A type that holds itself is an error, not a loop.
                inner = _LOCAL_NAME.findall(self.type_lines[current])
                pending += [other for other in inner if other in self.type_lines and other not in self._types]
            elif self._types[pending.pop()] is None:
                self._types[current] = self._read_type(current)
        return self._types.get(name)

    def _read_type(self, name: str) -> ir.Struct:
        tokens = self._after_equals(self.type_lines[name])
        tokens.expect("type")
        body = ir.Struct(()) if tokens.next == "opaque" else tokens.type()
        if not isinstance(body, ir.Struct):
            tokens.fail("a struct")
        return ir.Struct(body.fields, body.packed, plain_name(name))

    def _after_equals(self, line: str) -> Tokens:
        tokens = Tokens(line, self.named_type)
        tokens.take()
        tokens.expect("=")
        return tokens

    def function(self, name: str) -> ir.Function:
        if name not in self._functions:
            self._functions[name] = self._read_function(name, *self.function_lines[name])
        return self._functions[name]

    def _read_function(self, name: str, header: str, *body: str) -> ir.Function:
        tokens = Tokens(re.sub(r"^declare !dbg ![0-9]+", "declare", header), self.named_type)
        keywords = frozenset(tokens.attributes())
        result = tokens.type()
        tokens.name("@")
        parameters, variadic = [], False
        for _ in tokens.items("("):
            if tokens.accept("..."):
                variadic = True
                continue
            type, attributes = tokens.type(), tokens.attributes()
            parameters.append(
                ir.Parameter(type, tokens.name("%") if tokens.next[:1] == "%" else "", attributes)
            )
        group, debug = _GROUP.search(header), _DEBUG.search(header)
        shared = self.attribute_lines.get(group[1], "") if group else ""
        lines = list(body) if "define" in keywords else None
        number = int(debug[1]) if debug else None
        return ir.Function(name, result, parameters, variadic, keywords, shared, number, header, lines)

    def blocks(self, name: str) -> list[ir.Block]:
        if name not in self._blocks:
            self._blocks[name] = read_blocks(self.function(name), self.named_type)
        return self._blocks[name]

    def variable(self, name: str) -> ir.GlobalVariable:
        """An alias is read as a variable with the keyword `alias`, whose initialiser is its target."""
        if name not in self._variables:
            self._variables[name] = self._read_variable(name, self.variable_lines[name])
        return self._variables[name]

    def _read_variable(self, name: str, line: str) -> ir.GlobalVariable:
        tokens = self._after_equals(line)
        keywords = frozenset(tokens.attributes())
        type = tokens.type()
        initializer = None
        if "alias" in keywords:
            tokens.skip_parentheses()
            tokens.expect(",")
            initializer = tokens.typed_value()
        elif not keywords & {"external", "extern_weak"}:
            initializer = tokens.value(type)
        align, debug = type.align, None
        while tokens.next:
            word = tokens.take()
            if word == "align":
                align = tokens.integer()
            elif word == "!dbg":
                debug = tokens.metadata_number()
        space = re.match(rf"@{NAME} = [a-z_ ]*addrspace\(([0-9])\)", line)
        return ir.GlobalVariable(
            name, type, initializer, keywords, int(space[1]) if space else 0, align, debug
        )
