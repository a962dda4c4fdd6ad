"""Lifts the host and device sides of several sources together."""

from collections.abc import Sequence
from typing import NamedTuple

from hip2py.frontend.ir.module import Module
from hip2py.frontend.options import CompileOptions
from hip2py.lift import header_contents
from hip2py.lift.compiled import Compiled
from hip2py.lift.definitions import Definition, Function
from hip2py.lift.device_unit import DeviceUnit
from hip2py.lift.host_unit import HostUnit
from hip2py.lift.merging import merge_twins
from hip2py.lift.program import Program
from hip2py.lift.source_text import Sources


class Main(NamedTuple):
    function: Function
    initializers: list[Function]
    finalizers: list[Function]
    options: CompileOptions


class Lifted(NamedTuple):
    program: Program
    sources: Sources
    roots: list[Definition]
    mains: dict[str, Main]  # by the path of the source that defines one


def lift_program(compiled: Sequence[Compiled]) -> Lifted:
    program, sources = Program(), Sources([part.source for part in compiled], compiled[0].options)
    hosts = []
    for part in compiled:
        own = sources.seen_from(part.source, part.options)
        device = DeviceUnit(program, Module(part.device), own) if part.device else None
        hosts.append(HostUnit(program, Module(part.host), own, device))
        for side in filter(None, (device, hosts[-1])) if part.header else ():
            assert part.header
            header_contents.add_probed(side, part.header)
    roots: list[Definition] = [unit.definition(name) for unit in program.units for name in unit.roots]
    for host, part in zip(hosts, compiled, strict=True):
        roots += header_contents.types_and_constants(host, part.header) if part.header else []
    program.finish_all()
    merge_twins(program.common.values(), sources)

    mains = {}
    starters = [unit for unit in hosts if "main" in unit.roots]
    sources_only = [host for host, part in zip(hosts, compiled, strict=True) if not part.header]
    for unit, part in zip(hosts, compiled, strict=True):
        if unit in starters:
            linked = (
                sources_only
                if len(starters) == 1
                else _linked_with(unit, [other for other in sources_only if other not in starters])
            )
            first, last = (
                [u.function(name) for u in linked for name in u.listed(f"llvm.global_{kind}")]
                for kind in ("ctors", "dtors")
            )
            mains[unit.path] = Main(unit.function("main"), first, last, part.options)
    return Lifted(program, sources, [root.canonical for root in roots], mains)


def _linked_with(unit: HostUnit, others: list[HostUnit]) -> list[HostUnit]:
    """In a tree of several programs, the units that one program's main needs."""
    linked = [unit]
    for member in linked:
        homes = {member.program.home(member, name) for name in member.reachable}
        linked += [other for other in others if other in homes and other not in linked]
    return linked
