"""Writes one program as two modules: the user's code, and what it uses of libraries."""

from collections.abc import Sequence

from hip2py.errors import Hip2pyError, Location
from hip2py.garbage import collection_paused
from hip2py.lift import names
from hip2py.lift.compiled import Compiled
from hip2py.lift.device_unit import DeviceUnit
from hip2py.lift.module_printer import ModulePrinter
from hip2py.lift.package_printer import PackagePrinter, PythonModule
from hip2py.lift.whole_program import Lifted, lift_program
from hip2py.symbols import demangle


def library_name(name: str) -> str:
    return f"{names.identifier(name, 'program')}_library"


def check_device_code(lifted: Lifted) -> None:
    for unit in lifted.program.units:
        for symbol, use in unit.undefined().items() if isinstance(unit, DeviceUnit) else ():
            message = (
                f"device code uses `{demangle(symbol)}`, which is not defined; add the source that defines it"
            )
            raise Hip2pyError(message, use or Location(unit.path, 1))


@collection_paused()
def translate_program(
    compiled: Sequence[Compiled], name: str, folder: str, libraries: Sequence[str] = ()
) -> dict[str, str]:
    """The text of each module, by its name. They will be in `folder`; `libraries` are the shared libraries that the host calls."""
    lifted = lift_program(compiled)
    if len(lifted.mains) > 1:
        raise Hip2pyError(
            f"{' and '.join(lifted.mains)} each define main; translate them apart, or their folder as a tree"
        )
    if lifted.mains:
        check_device_code(lifted)
    first = next(iter(lifted.mains), lifted.sources.own_files[0])
    sources = ", ".join(part.source.name for part in compiled)
    library = PythonModule(library_name(name), f"What {sources} uses of libraries, translated by hip2py.")
    own = PythonModule(name, f"{sources}, translated by hip2py.", first, lifted.mains.get(first))
    printer = ModulePrinter(lifted.sources, lifted.roots)
    package = PackagePrinter(
        printer, [library, own], lambda d: library if d.is_library else own, folder, False, libraries
    )
    return {module.name: package.text(module) for module in (own, library)}
