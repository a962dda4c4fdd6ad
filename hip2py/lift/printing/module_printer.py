"""Names a translation's definitions, puts them in the source's order and writes the module."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from hip2py import lang
from hip2py.lang import cxx, sourcemap
from hip2py.lang.records import natural_offset
from hip2py.lang.types import CType, PointerType, i32, round_up
from hip2py.lift.printing.call_printer import CallPrinter
from hip2py.lift.printing.expression_printer import ExpressionPrinter
from hip2py.lift.printing.function_printer import INDENT, FunctionPrinter, declaration, shape
from hip2py.lift.printing.name_printer import quoted
from hip2py.lift.printing.wrapping import wrapped
from hip2py.lift.source.sources import Sources
from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import (
    Alias,
    Constant,
    Definition,
    Enumeration,
    Function,
    GlobalVariable,
    Record,
)
from hip2py.lift.tree.syntax import Construct, Symbol

_MODULE_WORDS = (
    "annotations",
    "SYMBOLS",
    "SOURCE_MAP",
    "WARP_SIZE",
    "self",
    "link",
    "run_main",
    "bundled_symbols",
    "globals",
    *cxx.__all__,
)


@dataclass
class Piece:
    """The text of one definition, without its methods."""

    lines: list[str]
    definitions: list[Definition]
    named: set[Definition]
    builtins: set[str]
    own_names: set[str]
    source_map: sourcemap.Entry | None = None
    needs: list[Definition] = field(default_factory=list)  # what must be defined above it


def _is_plain_special(definition: Definition) -> bool:
    return not isinstance(definition, Function) or definition.signature.follows_source


def choose_names(definitions: Sequence[Definition], taken: set[str]) -> None:
    """Each gets the shortest name that is its alone. The user's definitions choose first."""
    for is_library in (False, True):
        group = [definition for definition in definitions if definition.is_library == is_library]
        wishes = Counter(name for definition in group for name in set(definition.names))
        attempts: Counter[str] = Counter()
        for definition in group:
            if definition.names[0].startswith("__") and not _is_plain_special(definition):
                definition.names = definition.names[1:]
            free = [name for name in definition.names if name not in taken and wishes[name] == 1]
            plain = [name for name in definition.names if not name.startswith("__")]
            name = stem = free[0] if free else min(plain, key=lambda name: (wishes[name], len(name)))
            while name in taken:
                attempts[stem] += 1
                name = names.numbered(stem, attempts[stem] + 1)
            definition.name = name
            taken.add(name)


def import_lines(module: str, imported: Iterable[str]) -> list[str]:
    """One line, however long: nobody reads it, and it should not push the code down."""
    ordered = sorted(imported, key=names.sort_key)
    return [f"from {module} import {', '.join(ordered)}"] if ordered else []


class ModulePrinter:
    def __init__(
        self,
        sources: Sources,
        roots: Sequence[Definition],
        programs: Collection[object] = (),
        home_of: Callable[[Definition], object] = lambda definition: None,
    ) -> None:
        """`home_of` gives a definition's module. Each of the `programs` among those has its own main, and more."""
        self._sources = sources
        self._shared: dict[Definition, list[GlobalVariable]] = defaultdict(list)
        self.pieces: dict[Definition, Piece] = {}
        # The first writing finds what is used; the next has the final names, and so the operators.
        self._draft(roots)
        self._move_shared_into_functions()
        self._choose_names(programs, home_of)
        for definition, draft in self.pieces.items():
            reserved = self._outside_names(draft)
            self.pieces[definition] = final = self._write(definition, reserved)
            if (more := self._outside_names(final) - reserved) and not more.isdisjoint(final.own_names):
                self.pieces[definition] = self._write(definition, reserved | more)

    def _draft(self, roots: Sequence[Definition]) -> None:
        pending = list(roots)
        for definition in pending:
            if definition not in self.pieces:
                self.pieces[definition] = self._write(definition, set(), is_draft=True)
                pending += self.pieces[definition].definitions

    def _outside_names(self, piece: Piece) -> set[str]:
        return piece.builtins | {
            other.name for other in piece.named if other in self.pieces and not _owner(other)
        }

    def _move_shared_into_functions(self) -> None:
        users = defaultdict(list)
        for definition, piece in self.pieces.items():
            for used in piece.definitions:
                users[used].append(definition)
        for variable, (user, *others) in users.items():
            if isinstance(variable, GlobalVariable) and variable.maker.endswith("shared") and not others:
                if isinstance(user, Function) and (variable.is_local or variable.location is None):
                    inner = self.pieces.pop(variable)
                    self.pieces[user].definitions += inner.definitions
                    self.pieces[user].named |= inner.named
                    self.pieces[user].builtins |= inner.builtins
                    self._shared[user].append(variable)
        for variables in self._shared.values():
            variables.sort(key=lambda variable: variable.location.line if variable.location else 0)

    def _choose_names(self, programs: Collection[object], home_of: Callable[[Definition], object]) -> None:
        ordered = sorted(self.pieces, key=self._source_order)
        builtins = {name for piece in self.pieces.values() for name in piece.builtins}
        public = {
            used
            for user, piece in self.pieces.items()
            for used in piece.definitions
            if home_of(_owner(user) or user) != home_of(used)
        }
        scopes: dict[object, list[Definition]] = {None: []}
        for definition in (definition for definition in ordered if not _owner(definition)):
            is_private = home_of(definition) in programs and definition not in public
            scopes.setdefault(home_of(definition) if is_private else None, []).append(definition)
        taken = {*builtins, *_MODULE_WORDS}
        for scope, definitions in scopes.items():
            choose_names(definitions, taken if scope is None else set(taken))
        for record in ordered:
            if isinstance(record, Record):
                record.methods = [method for method in record.methods if method in self.pieces]
                record.methods.sort(key=self._source_order)
                choose_names(record.methods, {*names.CLASS_WORDS, *(member.name for member in record.fields)})

        for function in ordered:
            if isinstance(function, Function) and function.special and function.signature.follows_source:
                function.operand_classes = _operand_classes(function)
                for record in function.operand_classes:
                    record.overloads.append(function)

    def _source_order(self, definition: Definition) -> tuple[bool, int, tuple[int, int]]:
        location = definition.location
        if location is None or definition.is_library:
            kinds = [isinstance(definition, kind) for kind in (CType, Constant, GlobalVariable, object)]
            return True, kinds.index(True), (0, 0)
        files = self._sources.own_files
        return False, -files.index(location.file) if location.file in files else -len(files), location[1:]

    def _write(self, definition: Definition, reserved: set[str], is_draft: bool = False) -> Piece:
        printer = CallPrinter({}, plain=is_draft)
        entry = None
        needs: list[Definition] = []
        match definition:
            case Function():
                writer = FunctionPrinter(definition, self._sources, printer, INDENT * bool(definition.owner))
                lines, entry = writer.write(reserved, self._shared[definition]), writer.text.source_map()
                if definition.owner:
                    printer.implied(definition.owner)
                else:
                    needs = list(definition.operand_classes)
            case Record():
                lines = self._record(definition, printer)
                needs = [definition.layout.base] if definition.layout.base else []
            case Enumeration():
                base = "" if definition.base is i32 else f", base={printer.type(definition.base)}"
                members = [f"{INDENT}{name} = {value}" for name, value in definition.members.items()]
                lines = [
                    f"class {definition.name}({printer.builtin('Enum')}{base}):",
                    *(members or [f"{INDENT}pass"]),
                ]
            case Constant(enumeration=Enumeration() as enumeration):
                lines, needs = (
                    [f"{definition.name} = {printer.type(enumeration)}.{definition.names[0]}"],
                    [enumeration],
                )
            case Constant():
                lines = [
                    f"{definition.name} = {hex(int(definition.value)) if definition.is_hex else printer.number(definition.value).text}"
                ]
            case Alias():
                lines = [f"{definition.name} = {printer.type(definition.type)}"]
                needs = list(printer.definitions)
            case GlobalVariable():
                lines, needs = self._variable(definition, printer)
            case _:
                raise AssertionError(f"cannot print {type(definition).__name__}")
        return Piece(
            lines,
            list(printer.definitions),
            printer.named,
            printer.builtins,
            {*printer.names.values()},
            entry,
            list(needs),
        )

    def _variable(
        self, variable: GlobalVariable, printer: ExpressionPrinter
    ) -> tuple[list[str], list[Definition]]:
        shape(printer, variable.type, variable.lengths)
        needs = list(printer.definitions)
        printer.is_initializer = True
        initializer, value = "", variable.initializer
        if value and not (isinstance(value, Construct) and not value.operands):
            # Names and struct fields may be defined further down.
            is_late = any(
                isinstance(part, Symbol) or isinstance(part.type, Definition) for part in value.walk()
            )
            initializer = "lambda: " * is_late + printer.bare(value).text
        return wrapped(f"{variable.name} = {declaration(printer, variable, initializer)}", ""), needs

    def _record(self, record: Record, printer: ExpressionPrinter) -> list[str]:
        base, fields, source_lines = record.layout
        comments = (
            self._sources.file(record.location.file).comments
            if record.location and not record.is_library
            else {}
        )
        lines, end = [], base.size * 8 if base and base.fields else 0
        for member in fields:
            width = member.bit_width
            natural = natural_offset(0 if record.is_union else end, member.type, width)
            placement = ""
            if width is not None:
                where = "" if member.bit_offset == natural else f", at={member.bit_offset}"
                placement = f" = {printer.builtin('bits')}({width}{where})"
            elif member.bit_offset != natural:
                placement = f" = {printer.builtin('at')}({member.offset})"
            line = source_lines.get(member.name, 0)
            comment = comments.get(line) if record.location and line != record.location.line else None
            remark = f"  # {comment.text}" if comment else ""
            lines.append(f"{INDENT}{member.name}: {printer.type(member.type)}{placement}{remark}")
            end = member.end_bit
        options = [printer.type(base) if base else printer.builtin("Union" if record.is_union else "Struct")]
        natural_size = (
            round_up(max((member.end_bit for member in record.fields), default=8), record.align * 8) // 8
        )
        options += [] if record.is_trivial else ["pinned=True"]
        options += [f"size={record.size}"] if record.size != natural_size else []
        options += [f"align={record.align}"] if record.align != record.natural_align else []
        return [f"class {record.name}({', '.join(options)}):", *lines]

    def in_order(self, wanted: Iterable[Definition]) -> list[Definition]:
        """The source's order, except that what a line evaluates comes above it."""
        ordered: dict[Definition, None] = {}
        included = dict.fromkeys(sorted((d for d in wanted if not _owner(d)), key=self._source_order))

        def add(definition: Definition) -> None:
            if definition in included and definition not in ordered:
                for needed in self.pieces[definition].needs:
                    add(needed)
                ordered[definition] = None

        for definition in included:
            add(definition)
        return list(ordered)

    def _with_comments(self, definition: Definition, indent: str) -> list[str]:
        lines, location = list(self.pieces[definition].lines), definition.location
        if location and not definition.is_library:
            file = self._sources.file(location.file)
            if not isinstance(definition, Function) and (trailing := file.comments.get(location.line)):
                lines[0] += f"  # {trailing.text}"
            lines[:0] = [
                f"{indent}# {file.comments[line].text}" for line in file.comments_above(location.line)
            ]
        if isinstance(definition, Record):
            for method in definition.methods:
                lines += [""] * bool(definition.layout.fields or method is not definition.methods[0])
                lines += self._with_comments(method, INDENT)
            lines += [] if definition.layout.fields or definition.methods else [f"{INDENT}pass"]
        return lines

    def body(self, ordered: list[Definition]) -> list[str]:
        lines: list[str] = []
        was_block = False
        last_own = max((n for n, definition in enumerate(ordered) if not definition.is_library), default=None)
        for position, definition in enumerate(ordered):
            is_block = not isinstance(definition, Alias | Constant | GlobalVariable)
            text = self._with_comments(definition, "")
            if last_own is not None and position == last_own + 1:
                lines += ["", "# The rest comes from library headers."]
                was_block = True
            lines += [""] * (is_block or was_block or not lines or text[0].startswith("#"))
            lines += text
            was_block = is_block
        return lines

    def members(self, ordered: list[Definition]) -> list[Definition]:
        return [part for d in ordered for part in (d, *(d.methods if isinstance(d, Record) else ()))]

    def builtins(self, ordered: list[Definition]) -> set[str]:
        return {name for definition in self.members(ordered) for name in self.pieces[definition].builtins}

    def source_map(self, ordered: list[Definition], folder: str | None) -> list[str]:
        """Sources are named from `folder`, which holds the module, or else by their whole paths."""
        rows = []
        for function in self.members(ordered):
            if isinstance(function, Function) and function.body:
                entry = self.pieces[function].source_map
                entry = (entry[0], os.path.relpath(entry[1], folder), entry[2]) if entry and folder else entry
                rows.append(
                    (
                        CallPrinter({}).defined(function),
                        f"({', '.join(map(quoted, entry))})" if entry else "None",
                    )
                )
        return _table("SOURCE_MAP", rows)

    def warp_size(self) -> list[str]:
        """clang has folded it into the code, so whoever launches these kernels must know it."""
        return [f"WARP_SIZE = {self._sources.warp_size}"] * (self._sources.warp_size != 64)

    def heading(self, title: str, file: str | None, imports: list[str]) -> list[str]:
        """The docstring, the comment with which the source starts, and the imports."""
        docstring = '"""' + quoted(title)[1:-1].replace('\\"', '"').replace('"', "'") + '"""'
        opening = self._sources.file(file).opening_comments() if file else []
        future = "from __future__ import annotations  # isort: skip_file"
        # On the second line, a comment could declare an encoding.
        return [
            docstring,
            *[""] * (not opening or "coding" in opening[0]),
            *(f"# {text}" for text in opening),
            future,
            *imports,
        ]

    def module(self, title: str, file: str, symbols: Mapping[str, Definition], folder: str | None) -> str:
        ordered = self.in_order(self.pieces)
        imports = import_lines("hip2py.lang", self.builtins(ordered) & set(lang.__all__))
        rows = [(symbol, CallPrinter({}).defined(definition)) for symbol, definition in symbols.items()]
        lines = [*self.heading(title, file, imports), *self.body(ordered), "", *self.warp_size()]
        return "\n".join([*lines, *_table("SYMBOLS", rows), *self.source_map(ordered, folder), ""])


def _table(name: str, rows: list[tuple[str, str]]) -> list[str]:
    return (
        [f"{name} = {{", *(f"{INDENT}{quoted(key)}: {text}," for key, text in rows), "}"]
        if rows
        else [f"{name} = {{}}"]
    )


def _operand_classes(function: Function) -> tuple[Record, ...]:
    if function.owner:
        return (function.owner,)
    types = [parameter.type for parameter in function.signature.parameters[:2]]
    operands = [
        ctype.target if isinstance(ctype, PointerType) and ctype.reference else ctype for ctype in types
    ]
    return tuple(dict.fromkeys(ctype for ctype in operands if isinstance(ctype, Record)))


def _owner(definition: Definition) -> Record | None:
    return definition.owner if isinstance(definition, Function) else None
