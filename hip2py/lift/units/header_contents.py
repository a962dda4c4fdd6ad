"""The definitions of a header that is translated for its own sake, whether or not anything uses them."""

import re

from hip2py.errors import Location
from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.debug import Node
from hip2py.lift.compiled import PROBE, HeaderContents
from hip2py.lift.source.types import RECORD_TAGS, without_aliases
from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import Alias, Definition
from hip2py.lift.units.unit import Prototype, Unit


def add_probed(unit: Unit, header: HeaderContents) -> None:
    """Make roots of the functions and variables whose addresses the probes hold."""
    unit.roots = [name for name in unit.roots if not name.startswith(PROBE)]
    for number, (name, line, parameters) in enumerate(header.declarations):
        probe = unit.module.variable(f"{PROBE}{number}") if unit.module.has(f"{PROBE}{number}") else None
        target = probe.initializer if probe else None
        while isinstance(target, ir.Computed):
            target = target.instruction.operands[0]
        if not probe or not isinstance(target, ir.Global) or name in unit.sources.constants:
            continue
        unit.roots += [] if target.name in unit.roots else [target.name]
        described = (
            _follow(unit.module.debug.node(probe.debug), "var", "type", "baseType")
            if probe.debug is not None
            else None
        )
        unit.prototypes[target.name] = Prototype(
            without_aliases(described), parameters, Location(unit.path, line)
        )


def _follow(node: Node | None, *fields: str) -> Node | None:
    for field in fields:
        node = node.node(field) if node else None
    return node


def types_and_constants(unit: Unit, header: HeaderContents) -> list[Definition]:
    def own(tag: str) -> list[Node]:
        nodes = unit.module.debug.containing(f"tag: DW_TAG_{tag},")
        return [
            n
            for n in nodes
            if n.file == unit.path and all(scope.kind == "DINamespace" for scope in n.scopes())
        ]

    found: list[Definition] = []
    for node in own("typedef"):
        ctype, name = unit.types.described(node), names.identifier(node.name)
        found += (
            []
            if isinstance(ctype, Definition) and ctype.names[0] == name
            else [Alias(name, node.location, ctype)]
        )
    for node in (node for tag in (*RECORD_TAGS, "enumeration_type") for node in own(tag)):
        found += [ctype] if isinstance(ctype := unit.types.described(node), Definition) else []
    declared = {name for name, _, _ in header.declarations}
    defined = set(re.findall(r"#\s*define\s+(\w+)", unit.sources.file(unit.path).code)) & header.macros.keys()
    for name, constants in unit.sources.constants.items():
        if name in declared or name in defined:
            value = (
                unit.sources.value_of_macro(name, header.macros) if name in defined else constants[-1].value
            )
            found += [
                c for c in constants if c.value == value and c.location and c.location.file == unit.path
            ]
    return found
