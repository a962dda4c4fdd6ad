"""Divides a program's definitions among modules, and writes each with its imports."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hip2py import lang
from hip2py.frontend.clang import uses_bundled_library
from hip2py.frontend.options import CompileOptions
from hip2py.lang import host
from hip2py.lift.printing.function_printer import INDENT
from hip2py.lift.printing.module_printer import ModulePrinter, import_lines
from hip2py.lift.printing.name_printer import quoted
from hip2py.lift.printing.wrapping import wrapped
from hip2py.lift.tree.definitions import Definition, Function
from hip2py.target import architecture_for

_UNHIDING = [
    "import sys",
    "sys.path.append(sys.path.pop(0))  # This file must not hide Python's module of its name.",
]


class Main(NamedTuple):
    function: Function
    initializers: list[Function]
    finalizers: list[Function]
    options: CompileOptions


@dataclass(eq=False)
class PythonModule:
    name: str  # dotted, from the top of the package
    title: str
    source: str | None = None  # the file whose opening comment it repeats
    main: Main | None = None
    definitions: list[Definition] = field(default_factory=list)


class PackagePrinter:
    """A module imports from those before it in the list. It gets names from later ones through `link`."""

    def __init__(
        self,
        printer: ModulePrinter,
        modules: Sequence[PythonModule],
        home_of: Callable[[Definition], PythonModule],
        folder: str,
        is_package: bool,
        libraries: Sequence[str] = (),
    ) -> None:
        self._printer = printer
        self._modules = modules
        self._folder = folder
        self._is_package = is_package
        self._libraries = libraries
        self._rank = {module: rank for rank, module in enumerate(modules)}
        self._homes: dict[Definition, PythonModule] = {}
        for definition in printer.in_order(printer.pieces):
            # What a line evaluates must be loaded by then.
            homes = [
                home_of(definition),
                *(self._homes[needed] for needed in printer.pieces[definition].needs),
            ]
            self._homes[definition] = max(homes, key=self._rank.__getitem__)
            self._homes[definition].definitions.append(definition)
        self._imports = {module: self._imports_of(module) for module in modules}

    def _imports_of(self, module: PythonModule) -> dict[PythonModule, set[str]]:
        printer = self._printer
        used = [
            other for member in printer.members(module.definitions) for other in printer.pieces[member].named
        ]
        used += (
            [module.main.function, *module.main.initializers, *module.main.finalizers] if module.main else []
        )
        imports = defaultdict(set)
        for definition in (other.canonical for other in used):
            if self._homes.get(definition, module) is not module:
                imports[self._homes[definition]].add(definition.name)
        if not self._is_package and module is not self._modules[0]:
            imports[self._modules[0]].add("SOURCE_MAP")
        # An operator's function is never named, but its module must be loaded.
        for member in printer.members(module.definitions):
            for operator in printer.pieces[member].definitions:
                if self._homes.get(operator, module) not in (module, *imports):
                    imports[self._homes[operator]] = set()
        return imports

    def _hides_a_module(self, module: PythonModule) -> bool:
        """Python looks for modules beside a script first, so `random.py` would stand in for its own `random`."""
        return not self._is_package and module.main is not None and module.name in sys.stdlib_module_names

    def _path(self, module: PythonModule, other: PythonModule) -> str:
        if not self._is_package:
            return "__main__" if self._hides_a_module(other) else other.name
        here, there = module.name.split(".")[:-1], other.name.split(".")
        common = next(
            (n for n, (a, b) in enumerate(zip(here, there[:-1], strict=False)) if a != b),
            min(len(here), len(there) - 1),
        )
        return "." * (len(here) - common + 1) + ".".join(there[common:])

    def _import_lines(self, module: PythonModule, others: Iterable[PythonModule]) -> list[str]:
        paths = sorted(((self._path(module, other), other) for other in others), key=lambda pair: pair[0])
        lines = []
        for path, other in paths:
            package, dot, name = path.rpartition(".")
            whole = (
                f"from {package + dot * (not package.strip('.'))} import {name}" if dot else f"import {name}"
            )
            lines += import_lines(path, self._imports[module][other]) or [f"{whole}  # noqa: F401"]
        return lines if self._is_package or not lines else [*lines[:-1], f"{lines[-1]}  # noqa: F401"]

    def text(self, module: PythonModule) -> str:
        printer, imports = self._printer, self._imports[module]
        later = {other: sorted(imports[other]) for other in imports if self._rank[other] > self._rank[module]}
        is_awaited = any(module in self._imports[other] for other in self._modules[: self._rank[module]])
        builtins = printer.builtins(module.definitions) | ({"link"} if later or is_awaited else set())

        for_host = builtins & set(host.__all__)
        head = _UNHIDING * self._hides_a_module(module)
        if module.main:
            head += import_lines("hip2py.build.bundled_symbols", ["bundled_symbols"] * uses_bundled_library())
            head += import_lines("hip2py.hostcode", for_host | {"run_main"})
        head += import_lines("hip2py.lang", builtins & set(lang.__all__))
        head += import_lines("hip2py.lang.host", () if module.main else for_host)
        head += self._import_lines(module, imports.keys() - later.keys())
        if awaited := [name for wanted in later.values() for name in wanted]:
            head += ["", "# These come from modules that import this one, so `link` binds them later."]
            head += [" = ".join([*awaited[start : start + 3], "None"]) for start in range(0, len(awaited), 3)]
        lines = [*printer.heading(module.title, module.source, head), *printer.body(module.definitions), ""]
        lines += (
            printer.warp_size()
            if any(getattr(d, "decorator", "") == "kernel" for d in module.definitions)
            else []
        )
        if self._is_package:
            lines += printer.source_map(
                module.definitions, os.path.join(self._folder, *module.name.split(".")[:-1])
            )
        elif module is self._modules[0]:  # One table serves both modules, out of the reader's way.
            lines += printer.source_map([d for each in self._modules for d in each.definitions], self._folder)
        if later or is_awaited:
            wanted = ", ".join(
                f"{quoted(self._path(module, other))}: {quoted(' '.join(later[other]))}" for other in later
            )
            lines += wrapped(f"link(globals(){f', {{{wanted}}}' if later else ''})", "")
        if module.main:
            lines += ['if __name__ == "__main__":', *wrapped(self._start(module.main), INDENT)]
        return "\n".join(lines).rstrip("\n") + "\n"

    def _start(self, main: Main) -> str:
        def listed(functions: list[Function]) -> str:
            return f"[{', '.join(function.canonical.name for function in functions)}]" if functions else ""

        options = main.options
        is_usual = options.architecture == architecture_for(options.warp_size)
        settings = {
            "initializers": listed(main.initializers),
            "finalizers": listed(main.finalizers),
            "libraries": f"[{', '.join(map(quoted, self._libraries))}]" if self._libraries else "",
            "symbols": "bundled_symbols" if uses_bundled_library() else "",
            "warp_size": str(options.warp_size) if is_usual and options.warp_size != 64 else "",
            "architecture": "" if is_usual else quoted(options.architecture),
        }
        return f"run_main({', '.join([main.function.name, *(f'{key}={value}' for key, value in settings.items() if value)])})"
