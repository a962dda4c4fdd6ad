"""Writes files that belong together as modules of a package."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from hip2py.garbage import collection_paused
from hip2py.lift.compiled import Compiled
from hip2py.lift.definitions import Definition
from hip2py.lift.module_printer import ModulePrinter
from hip2py.lift.package_printer import PackagePrinter, PythonModule
from hip2py.lift.whole_program import lift_program


@collection_paused()
def translate_group(
    compiled: Sequence[Compiled],
    names: Mapping[str, str],
    library_name: str,
    folder: str,
    libraries: Sequence[str],
) -> dict[str, str]:
    """The text of each module, by its name. `names` has one for each file; what none defines goes in the library's."""
    lifted = lift_program(compiled)
    library = PythonModule(
        library_name, "What the modules around this one use of libraries, translated by hip2py."
    )
    modules = {
        file: PythonModule(name, f"{Path(file).name}, translated by hip2py.", file, lifted.mains.get(file))
        for file, name in names.items()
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
