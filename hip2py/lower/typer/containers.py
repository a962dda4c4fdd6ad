"""`for item in container`, as C++'s loop over a range does it."""

from collections.abc import Callable
from typing import NamedTuple

from hip2py.errors import Hip2pyError
from hip2py.lang.types import ArrayType
from hip2py.lower.ir import Op
from hip2py.lower.typer.calls import Calls
from hip2py.lower.typer.operators import BINARY_BY_NAME
from hip2py.lower.typer.values import Literal, Place, Typed, decayed, type_of


class Iteration(NamedTuple):
    has_more: Callable[[], Op]
    item: Callable[[], Typed]
    advance: Callable[[], object]


def iterate(typer: Calls, container: Typed) -> Iteration:
    """Over an array, or a struct whose `begin` and `end` give pointers or iterators."""

    def call(receiver: Typed, name: str) -> Typed:
        method = typer.method(receiver, name)
        if method is None:
            raise Hip2pyError(
                f"cannot loop over {type_of(container)}: {type_of(receiver)} has no method {name}"
            )
        return typer.call(method, [], {})

    def variable(value: Typed) -> Place:
        ctype = decayed(type_of(value))
        place = (
            value if isinstance(value, Place) and value.fresh else Place(typer.build.temporary(ctype), ctype)
        )
        if place is not value:
            typer.assign(place, value)
        return Place(place.address, ctype)

    ctype, plus = type_of(container), BINARY_BY_NAME["add"]
    if isinstance(ctype, ArrayType):
        current, end = variable(container), variable(typer.binary(plus, container, Literal(ctype.length)))
    else:
        current, end = variable(call(container, "begin")), variable(call(container, "end"))

    def has_more() -> Op:
        return typer.condition(typer.apply(BINARY_BY_NAME["ne"], typer.loaded(current), typer.loaded(end)))

    if typer.record_of(current):
        return Iteration(has_more, lambda: call(current, "deref"), lambda: call(current, "increment"))
    return Iteration(
        has_more,
        lambda: typer.element(current, Literal(0)),
        lambda: typer.assign(current, typer.binary(plus, current, Literal(1))),
    )
