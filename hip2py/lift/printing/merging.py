"""Finds the definitions that would be written alike, and lets one stand for the others.

These are a `__host__ __device__` function's two sides, a header's functions in several units, and the
const and non-const forms of a method.
"""

from collections import defaultdict
from collections.abc import Iterable

from hip2py.lift.printing.call_printer import CallPrinter
from hip2py.lift.printing.function_printer import FunctionPrinter
from hip2py.lift.source.sources import Sources
from hip2py.lift.tree.definitions import Definition, Function, GlobalVariable


class _IdentityPrinter(CallPrinter):
    def __init__(self, subject: Definition) -> None:
        super().__init__({}, plain=True)
        self._subject = subject

    def defined(self, definition: Definition) -> str:
        definition = definition.canonical
        self.definitions[definition] = None
        return "itself" if definition is self._subject else f"d{id(definition)}"


def merge_twins(definitions: Iterable[Function | GlobalVariable], sources: Sources) -> None:
    groups: dict[object, list[Function | GlobalVariable]] = defaultdict(list)
    for definition in definitions:
        if isinstance(definition, Function) and definition.body and definition.decorator != "kernel":
            place = definition.owner if definition.owner and definition.is_library else definition.location
            groups[place, definition.names[0]].append(definition)
        elif isinstance(definition, GlobalVariable) and definition.is_constant and definition.location:
            groups[definition.location, definition.maker].append(definition)
    # The host may call a device function, but not the other way.
    waiting = [sorted(group, key=_is_on_host) for group in groups.values() if len(group) > 1]
    changed = True
    while changed:  # Merging two callees may make their callers alike.
        changed = False
        for group in waiting:
            first: dict[tuple[object, ...], Definition] = {}
            for definition in group:
                if definition.canonical is definition:
                    twin = first.setdefault(_text(definition, sources), definition)
                    changed |= twin is not definition
                    definition.merge_into(twin)
        waiting = [group for group in waiting if sum(d.canonical is d for d in group) > 1]
    for group in waiting:
        if len({_is_on_host(d) for d in group if d.canonical is d}) == 2:
            for function in filter(_is_on_host, group):
                function.names = [f"{name}_on_host" for name in function.names if not name.startswith("__")]


def _is_on_host(definition: Definition) -> bool:
    return isinstance(definition, Function) and definition.decorator == "host"


def _text(definition: Function | GlobalVariable, sources: Sources) -> tuple[object, ...]:
    printer = _IdentityPrinter(definition)
    if isinstance(definition, GlobalVariable):
        return (
            definition.names[0],
            definition.type,
            printer.bare(definition.initializer).text if definition.initializer else "",
        )
    assert definition.body
    lines = FunctionPrinter(definition, sources, printer, "").write((), ())
    return (
        definition.owner,
        definition.body.options.get("noexcept"),
        *(line for line in lines if not line.startswith("@")),
    )
