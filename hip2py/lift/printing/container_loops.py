"""Recognises C++'s loop over a range, which clang spells out with hidden variables."""

from typing import NamedTuple

from hip2py.lang.types import ArrayType, PointerType
from hip2py.lift.flow.counted_loops import loop_steps
from hip2py.lift.printing.call_printer import CallPrinter
from hip2py.lift.printing.expression_printer import returns_place
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.expressions import callee_of
from hip2py.lift.tree.syntax import (
    Assign,
    Compare,
    Declare,
    Evaluate,
    Expression,
    Statement,
    While,
    falls_through,
)


class ContainerLoop(NamedTuple):
    variable: Expression
    items: str
    body: list[Statement]
    hidden: list[Statement]


def _defines(statement: Statement, prefix: str) -> bool:
    return (
        isinstance(statement, Assign)
        and statement.variable is not None
        and statement.variable.name.startswith(prefix)
    )


def container_loop(statements: list[Statement], start: int, printer: CallPrinter) -> ContainerLoop | None:
    """If `for ... in` would call the very functions that the statements from `start` on do."""
    if not _defines(statements[start], "_range"):
        return None
    parts = [statement for statement in statements[start : start + 7] if not isinstance(statement, Declare)][
        :4
    ]
    if len(parts) < 4 or not (
        _defines(parts[1], "_begin") and _defines(parts[2], "_end") and isinstance(parts[3], While)
    ):
        return None
    (holder, address), (current, first), (_, last), loop = *(part.values for part in parts[:3]), parts[3]
    body = loop.bodies[0]
    binding = next((statement for statement in body if not isinstance(statement, Declare)), None)
    steps = loop_steps(body, falls_through(body))
    if (
        not loop.values
        or not isinstance(binding, Assign)
        or not binding.variable
        or not isinstance(holder.type, PointerType)
    ):
        return None
    used = []

    def calls(value: Expression, name: str, receiver: Expression) -> bool:
        method = callee_of(value)
        used.append(method)
        return method is not None and method.name == name and printer.receiver(value) == receiver

    container = build.dereference(holder)
    if not isinstance(container.type, ArrayType) and not (
        calls(first, "begin", container) and calls(last, "end", container)
    ):
        return None
    item = binding.value
    if isinstance(current.type, PointerType):
        by_address = item == current
        fits = (by_address or item == build.dereference(current)) and isinstance(loop.values[0], Compare)
        fits &= all(isinstance(s, Assign) and s.operator == "+" and s.target == current for s in steps)
    else:
        by_address = returns_place(item)
        call = (
            item.operands[0]
            if item.operands
            and returns_place(item.operands[0])
            and item == build.dereference(item.operands[0])
            else item
        )
        test = printer.overload(loop.values[0])
        fits = calls(call, "deref", current) and test is not None and test[0].operator == "!="
        fits &= all(isinstance(s, Evaluate) and calls(s.values[0], "increment", current) for s in steps)
        used.append(test[0] if test else None)
    if not fits:
        return None
    for function in filter(None, used):
        printer.implied(function)
    items = printer.exact(build.dereference(address)).text
    items = f"{printer.builtin('addresses')}({items})" if by_address else items
    return ContainerLoop(binding.target, items, body, [*parts, binding, *filter(None, steps)])
