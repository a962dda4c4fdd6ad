"""Translates the host and device sides of several sources together."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hip2py.errors import Hip2pyError
from hip2py.frontend.ir.module import Module
from hip2py.garbage import collection_paused
from hip2py.lift.compiled import Compiled
from hip2py.lift.printing.merging import merge_twins
from hip2py.lift.printing.module_printer import ModulePrinter
from hip2py.lift.printing.package_printer import Main, PackagePrinter, PythonModule
from hip2py.lift.source.sources import Sources
from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import Definition
from hip2py.lift.units import header_contents
from hip2py.lift.units.device import DeviceUnit
from hip2py.lift.units.host import HostUnit
from hip2py.lift.units.program import Program
from hip2py.recursion import deep_recursion
from hip2py.symbols import demangle


class _Lifted(NamedTuple):
    program: Program
    sources: Sources
    roots: list[Definition]
    mains: dict[str, Main]  # by the path of the source that defines one


@collection_paused()
@deep_recursion()
def translate_program(
    compiled: Sequence[Compiled], name: str, folder: str, libraries: Sequence[str] = ()
) -> dict[str, str]:
    """The text of two modules in `folder`, by their names: the user's code, and what it uses of headers.

    `libraries` are the shared libraries that the host calls.
    """
    lifted = _lift_program(compiled)
    if len(lifted.mains) > 1:
        raise Hip2pyError(
            f"{' and '.join(lifted.mains)} each define main; translate them apart, or their folder as a tree"
        )
    if lifted.mains:
        _check_device_code(lifted)
    first = next(iter(lifted.mains), lifted.sources.own_files[0])
    sources = ", ".join(part.source.name for part in compiled)
    library_name = f"{names.identifier(name, 'program')}_library"
    library = PythonModule(library_name, f"What {sources} uses of libraries, translated by hip2py.")
    own = PythonModule(name, f"{sources}, translated by hip2py.", first, lifted.mains.get(first))
    printer = ModulePrinter(lifted.sources, lifted.roots)
    package = PackagePrinter(
        printer, [library, own], lambda d: library if d.is_library else own, folder, False, libraries
    )
    return {module.name: package.text(module) for module in (own, library)}


@collection_paused()
@deep_recursion()
def translate_group(
    compiled: Sequence[Compiled],
    module_names: Mapping[str, str],
    library_name: str,
    folder: str,
    libraries: Sequence[str],
) -> dict[str, str]:
    """The text of a package's modules, by their names: one for each file, and one for what none defines."""
    lifted = _lift_program(compiled)
    library = PythonModule(
        library_name, "What the modules around this one use of libraries, translated by hip2py."
    )
    modules = {
        file: PythonModule(name, f"{Path(file).name}, translated by hip2py.", file, lifted.mains.get(file))
        for file, name in module_names.items()
    }

    def home_of(definition: Definition) -> PythonModule:
        return (
            modules.get(definition.location.file, library)
            if definition.location and not definition.is_library
            else library
        )

    source_files = {unit.path for unit in lifted.program.units if "main" in unit.roots}
    printer = ModulePrinter(lifted.sources, lifted.roots, {modules[file] for file in source_files}, home_of)
    package = PackagePrinter(printer, [library, *modules.values()], home_of, folder, True, libraries)
    return {
        module.name: package.text(module)
        for module in (library, *modules.values())
        if module is not library or module.definitions
    }


def _lift_program(compiled: Sequence[Compiled]) -> _Lifted:
    program, sources = Program(), Sources([part.source for part in compiled], compiled[0].options)
    hosts = []
    for part in compiled:
        own = sources.seen_from(part.source, part.options)
        device = DeviceUnit(program, Module(part.device), own) if part.device else None
        hosts.append(HostUnit(program, Module(part.host), own, device))
        if part.header:
            for side in filter(None, (device, hosts[-1])):
                header_contents.add_probed(side, part.header)
    roots: list[Definition] = [unit.definition(name) for unit in program.units for name in unit.roots]
    for host, part in zip(hosts, compiled, strict=True):
        roots += header_contents.types_and_constants(host, part.header) if part.header else []
    program.finish_all()
    merge_twins(program.common.values(), sources)
    return _Lifted(program, sources, [root.canonical for root in roots], _mains(hosts, compiled))


def _mains(hosts: list[HostUnit], compiled: Sequence[Compiled]) -> dict[str, Main]:
    sources = {unit: part for unit, part in zip(hosts, compiled, strict=True) if not part.header}
    starters = [unit for unit in hosts if "main" in unit.roots]
    others = [unit for unit in sources if unit not in starters]
    mains = {}
    for unit, part in zip(hosts, compiled, strict=True):
        if unit in starters:
            linked = list(sources) if len(starters) == 1 else _linked_with(unit, others)
            first, last = (
                [member.function(name) for member in linked for name in member.listed(f"llvm.global_{kind}")]
                for kind in ("ctors", "dtors")
            )
            mains[unit.path] = Main(unit.function("main"), first, last, part.options)
    return mains


def _linked_with(unit: HostUnit, others: list[HostUnit]) -> list[HostUnit]:
    """In a tree of several programs, the units that one program's main needs."""
    linked = [unit]
    for member in linked:
        homes = {member.program.home(member, name) for name in member.reachable}
        linked += [other for other in others if other in homes and other not in linked]
    return linked


def _check_device_code(lifted: _Lifted) -> None:
    for unit in lifted.program.units:
        if isinstance(unit, DeviceUnit):
            for symbol, use in unit.undefined().items():
                problem = f"device code uses `{demangle(symbol)}`, which is not defined"
                raise Hip2pyError(f"{problem}; add the source that defines it", use)
