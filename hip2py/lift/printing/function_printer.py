"""Writes a function as Python, with the source's comments."""

import re
from collections.abc import Container, Mapping, Sequence

from hip2py.errors import Location
from hip2py.lang.types import ArrayType, CType, NumberType, i32, i64, void
from hip2py.lift.printing.call_printer import CallPrinter
from hip2py.lift.printing.container_loops import container_loop
from hip2py.lift.printing.expression_printer import ExpressionPrinter, is_weak, without_implied
from hip2py.lift.printing.function_text import FunctionText
from hip2py.lift.printing.name_printer import Code, quoted
from hip2py.lift.printing.variable_names import name_variables
from hip2py.lift.source.sources import Sources
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import Body, Function, GlobalVariable, is_composite, is_pinned
from hip2py.lift.tree.syntax import (
    READS,
    WRITES,
    AddressOf,
    Assert,
    Assign,
    AssignAll,
    Break,
    Call,
    Compare,
    Conditional,
    Continue,
    Declare,
    Evaluate,
    Expression,
    ForRange,
    If,
    Literal,
    Match,
    Name,
    Raise,
    Return,
    Statement,
    Stop,
    Symbol,
    Try,
    Variable,
    While,
    walk,
)

INDENT = "    "


def shape(printer: ExpressionPrinter, ctype: CType, lengths: Mapping[int, Expression]) -> str:
    """An array's element and lengths, as the source spelled them."""
    return printer.shape(
        ctype, lambda length: printer.bare(lengths.get(length) or build.literal(length, i64)).text
    )


def declaration(printer: ExpressionPrinter, variable: GlobalVariable, initializer: str = "") -> str:
    arguments = [shape(printer, variable.type, variable.lengths)]
    if variable.maker == "dynamic_shared":
        arguments = [printer.type(variable.type)]
    if variable.maker in ("extern_var", "c_var"):
        arguments.insert(0, quoted(variable.symbol))
    elif variable.align:
        arguments.append(f"align={variable.align}")
    arguments += ["thread_local=True"] * variable.is_thread_local
    arguments += [f"init={initializer}"] if initializer else []
    return f"{printer.builtin(variable.maker)}({', '.join(arguments)})"


def _mentioned(values: Sequence[Expression]) -> list[Variable]:
    return [part.variable for value in values for part in value.walk() if isinstance(part, Name)]


def _defined_by(statement: Statement) -> Variable | None:
    """The variable to which a statement can give its type."""
    target = statement.values[0] if statement.values else None
    is_whole = isinstance(statement, ForRange) or (isinstance(statement, Assign) and not statement.operator)
    if (
        is_whole
        and isinstance(target, Name)
        and all(target.variable not in v.variables for v in statement.values[1:])
    ):
        return target.variable
    return None


def _is_choice(printer: ExpressionPrinter, test: Compare, *values: Expression) -> bool:
    sides = {code.text for code in printer.pair(test.operands[0], test.operands[1])}
    return test.operator[0] in "<>" and sides == {printer.loose(value).text for value in values}


class FunctionPrinter:
    def __init__(self, function: Function, sources: Sources, printer: CallPrinter, indent: str) -> None:
        self.function = function
        self.printer = printer
        self.text = FunctionText(None if function.is_library else function.location, sources)
        self._indent = indent
        self._typed = printer.typed_names
        self._hidden: set[Statement] = set()  # what a `for` over a container implies
        self._needs_declaration: set[Variable] = set()

    def write(self, reserved: Container[str], shared: Sequence[GlobalVariable]) -> list[str]:
        function, printer = self.function, self.printer
        signature = function.signature
        body = function.body or Body(
            [Variable(p.name or "_", p.type, False) for p in signature.parameters], []
        )
        printer.names.update(name_variables(body, reserved).items())
        for variable in shared:
            taken = {*printer.names.values()}
            printer.names[variable] = next(
                name
                for name in (variable.names[0], names.unique(f"{variable.names[0]}_shared", taken))
                if name not in taken and name not in reserved
            )
        self._typed.update(printer.names[variable] for variable in body.parameters)
        printer.on_host = function.decorator == "host"
        if function.operand_classes and function.name != function.special:
            classes = [] if function.owner else list(map(printer.type, function.operand_classes))
            self.text.emit(
                f"@{printer.builtin('overloads')}({', '.join([quoted(function.special), *classes])})",
                None,
                self._indent,
            )
        self.text.emit(self._decorator(body), None, self._indent)
        self.text.start_definition()

        parameters = [
            "self"
            if function.owner and not position
            else f"{printer.names[variable]}: {printer.type(parameter.type)}"
            for position, (variable, parameter) in enumerate(
                zip(body.parameters, signature.parameters, strict=True)
            )
        ]
        parameters[-1:] = [
            f"{text} = ()" if function.ends_with_allocator else text for text in parameters[-1:]
        ]
        parameters += [f"*{names.unique('values', self._typed)}"] if signature.variadic else []
        result = "None" if signature.result is void else printer.type(signature.result)
        header = f"def {function.name}({', '.join(parameters)}) -> {result}:"
        self.text.emit(header + " ..." * (function.body is None), function.location, self._indent)
        if function.body:
            indent, length = self._indent + INDENT, len(self.text.lines)
            for variable in shared:
                text = f"{printer.names[variable]} = {declaration(printer, variable)}"
                self.text.emit(text, None, indent, self.text.take_comment(variable.location))
            self._declare_globals(body, indent)
            self._declare_early(body, indent)
            self._block(body.statements, indent, length)
        return self.text.lines

    def _decorator(self, body: Body) -> str:
        function = self.function
        if function.body is None:
            symbol = "" if function.symbol == function.name else f"({quoted(function.symbol)})"
            return f"@{self.printer.builtin('extern')}{symbol}"
        options = ", ".join(f"{name}={value}" for name, value in body.options.items())
        return f"@{self.printer.builtin(function.decorator)}" + (f"({options})" if options else "")

    def _declare_globals(self, body: Body, indent: str) -> None:
        targets = (statement.target for statement in walk(body.statements) if isinstance(statement, Assign))
        calls = (
            s.values[0]
            for s in walk(body.statements)
            if isinstance(s, Evaluate) and isinstance(s.values[0], Call)
        )
        changed = [*targets, *filter(None, map(self.printer.changed_in_place, calls))]
        if assigned := sorted(
            {self.printer.exact(target).text for target in changed if isinstance(target, Symbol)}
        ):
            self.text.lines += [f"{indent}global {', '.join(assigned)}"]

    def _declare_early(self, body: Body, indent: str) -> None:
        """A variable that is not first assigned whole is declared: where the source did, or else at the top."""
        seen, declared, early = set(body.parameters), set(), []
        for statement in walk(body.statements):
            if isinstance(statement, Declare):
                declared.add(statement.variable)
            for variable in _mentioned(statement.values):
                if variable not in seen and (
                    variable is not _defined_by(statement) or (variable.align and not variable.temporary)
                ):
                    self._needs_declaration.add(variable)
                    if variable not in declared and (
                        self.function.is_library
                        or not variable.temporary
                        or isinstance(variable.type, NumberType)
                    ):
                        early.append(variable)
                seen.add(variable)
        for variable in early:
            self._declare(variable, None, indent)

    def _declare(self, variable: Variable, location: Location | None, indent: str) -> None:
        printer = self.printer
        if variable not in self._needs_declaration:
            return
        self._needs_declaration.remove(variable)
        self._typed.add(printer.names[variable])
        if isinstance(variable.type, ArrayType):
            align = f", align={variable.align}" if variable.align > variable.type.align else ""
            value = f"{printer.builtin('local')}({shape(printer, variable.type, variable.lengths)}{align})"
        else:
            value = f"{printer.builtin('uninitialized')}({printer.type(variable.type)})"
        if location and not variable.temporary and not is_pinned(variable.type):
            self.text.emit_assignment(
                printer.names[variable], Code(value), set(re.findall(r"\w+", value)), location, indent
            )
        else:
            self.text.emit(f"{printer.names[variable]} = {value}", location, indent)

    def _block(self, statements: list[Statement], indent: str, start: int | None = None) -> None:
        length = len(self.text.lines) if start is None else start
        for position, statement in enumerate(statements):
            if loop := container_loop(statements, position, self.printer):
                self._hidden.update(loop.hidden)
                self._is_first(loop.variable)
                self._needs_declaration -= loop.variable.variables
                self.text.emit(
                    f"for {self.printer.exact(loop.variable).text} in {loop.items}:",
                    statement.location,
                    indent,
                )
                self._block(loop.body, indent + INDENT)
            if statement in self._hidden:
                continue
            for variable in _mentioned(statement.values) if self._needs_declaration else ():
                self._declare(variable, statement.location, indent)
            self._statement(statement, indent)
        if len(self.text.lines) == length:
            self.text.lines.append(f"{indent}pass")

    def _statement(self, statement: Statement, indent: str) -> None:
        printer, values, location = self.printer, statement.values, statement.location
        match statement:
            case AssignAll():
                start = "".join(f"{printer.target(target)} = " for target in values[1:])
                code, remark = printer.exact(values[0]), self._float_choices(values[0])
                self.text.emit_value(start, code, "", location, indent, remark)
            case Assign():
                self._assign(statement, indent)
            case Evaluate() if location and not printer.changed_in_place(values[0]):
                self.text.emit_call(printer.for_effect(values[0]), location, indent)
            case Evaluate():
                self.text.emit_value("", printer.for_effect(values[0]), "", location, indent)
            case Declare():
                self._declare(statement.variable, location, indent)
            case Assert():
                self.text.emit_value(
                    "assert ", printer.test(values[0]), f", {quoted(statement.text)}", location, indent
                )
            case Return() if values:
                self.text.emit_value(
                    "return ", printer.loose(values[0]), "", location, indent, self._float_choices(values[0])
                )
            case Return() | Break() | Continue() | Raise():
                self.text.emit(type(statement).__name__.lower(), location, indent)
            case If():
                self._if(statement, indent)
            case While():
                self.text.emit_value(
                    "while ", printer.test(values[0]) if values else Code("True"), ":", location, indent
                )
                self._block(statement.bodies[0], indent + INDENT)
            case ForRange():
                self.text.emit(self._range(*values), location, indent)
                self._block(statement.bodies[0], indent + INDENT)
            case Match():
                self._match(statement, indent)
            case Try():
                caught = [
                    f"{printer.builtin('thrown')}({printer.exact(kind).text if kind else ''})"
                    for kind in statement.catches
                ]
                words = ["try:", "finally:"]
                if not statement.is_final:
                    words[1:] = [f"except {kind}:" for kind in caught or [printer.builtin("Unwinding")]]
                for word, body in zip(words, statement.bodies, strict=True):
                    self.text.emit(word, None, indent)
                    self._block(body, indent + INDENT)
            case _:
                assert isinstance(statement, Stop)

    def _is_first(self, target: Expression) -> bool:
        name = self.printer.exact(target).text
        is_first = isinstance(target, Name) and name not in self._typed
        self._typed.add(name)
        return is_first

    def _assign(self, statement: Assign, indent: str) -> None:
        printer, (target, value) = self.printer, statement.values
        annotation = ""
        if statement.operator in ("<<", ">>") or (
            statement.operator and not isinstance(target.type, NumberType)
        ):
            code = printer.bare(value) if is_weak(value) else printer.exact(value)
        elif statement.operator:
            code = printer.pair(target, value, statement.operator in "&|^")[1]
        elif self._is_first(target):
            annotation, code = printer.initial(value)
        else:
            code = printer.loose(value)
        start = f"{printer.target(target)}{annotation} {statement.operator}= "
        variable, location = statement.variable, statement.location
        is_plain = variable and not variable.temporary and not annotation and not is_composite(target.type)
        # In a tuple an array would be copied, not taken for a pointer.
        is_plain = is_plain and not isinstance(without_implied(value), AddressOf)
        if is_plain and location and not value.effects & (READS | WRITES) and not self._float_choices(value):
            reads = {printer.names[other] for other in value.variables} | set(
                re.findall(r"sizeof\((\w+)", code.text)
            )
            self.text.emit_assignment(printer.exact(target).text, code, reads, location, indent)
        else:
            self.text.emit_value(start, code, "", location, indent, self._float_choices(value))

    def _float_choices(self, value: Expression) -> str:
        """ruff would have `min` for `a if a < b else b`, but the two differ for a NaN."""
        for part in (part for part in value.walk() if isinstance(part, Conditional)):
            if isinstance(part.operands[0], Compare) and _is_choice(
                self.printer, part.operands[0], *part.operands[1:]
            ):
                return "  # noqa: FURB136"
        return ""

    def _clamps(self, branch: Statement) -> str:
        """ruff would have `a = max(a, b)` for `if a < b: a = b`; but that differs for a NaN, and could race."""
        test, (yes, no) = branch.values[0], branch.bodies
        if (
            isinstance(test, Compare)
            and not no
            and len(yes) == 1
            and isinstance(yes[0], Assign)
            and not yes[0].operator
        ):
            return "  # noqa: PLR1730" * _is_choice(self.printer, test, *yes[0].values)
        return ""

    def _if(self, statement: Statement, indent: str) -> None:
        word = "if "
        while True:
            self.text.emit_value(
                word,
                self.printer.test(statement.values[0]),
                ":",
                statement.location,
                indent,
                self._clamps(statement) if word == "if " else "",
            )
            yes, no = statement.bodies
            self._block(yes, indent + INDENT)
            if (
                len(no) != 1
                or not isinstance(no[0], If)
                or self._needs_declaration.intersection(_mentioned(no[0].values))
            ):
                break
            word, statement = "elif ", no[0]
        if no:
            self.text.lines.append(f"{indent}else:")
            self._block(no, indent + INDENT)

    def _range(self, variable: Expression, start: Expression, stop: Expression, step: Expression) -> str:
        printer = self.printer
        bounds = [start, stop, step]
        if build.is_literal(step, 1):
            bounds = [stop] if build.is_literal(start, 0) else [start, stop]
        needs_type = self._is_first(variable) and all(map(is_weak, bounds)) and variable.type is not i32
        texts = [
            (printer.typed(bound) if needs_type and bound is stop else printer.bare(bound)).text
            for bound in bounds
        ]
        return f"for {printer.exact(variable).text} in {printer.builtin('range')}({', '.join(texts)}):"

    def _match(self, statement: Match, indent: str) -> None:
        printer = self.printer
        self.text.emit_value("match ", printer.exact(statement.values[0]), ":", statement.location, indent)
        for values, body in zip(statement.cases, statement.bodies, strict=True):
            patterns = [printer.pattern(v) for v in values if isinstance(v, Literal)]
            pattern = " | ".join(patterns) or "_"
            self.text.emit_value("case ", Code(pattern, 0), ":", None, indent + INDENT)
            self._block(body, indent + 2 * INDENT)
