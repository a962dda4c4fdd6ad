"""`hip2py.load`: the kernels, structs and variables of a HIP source, for Python."""

from __future__ import annotations

import io
import linecache
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from keyword import iskeyword
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from hip2py import cache
from hip2py.build import inputs
from hip2py.engine.module import DeviceModule
from hip2py.engine.settings import chosen_device
from hip2py.engine.views import memory_at
from hip2py.errors import Hip2pyError, Location
from hip2py.frontend.options import CompileOptions
from hip2py.interface.arguments import host_array
from hip2py.interface.dtypes import dtype
from hip2py.interface.launching import Launcher
from hip2py.lang.functions import Function
from hip2py.lang.records import Enum, Record
from hip2py.lang.variables import Variable, text_bytes
from hip2py.symbols import demangle

_INSTANCE = "hip2py_instance"
# Of a demangled function or variable that is no template.
_PLAIN_NAME = re.compile(r"(?:\w+::)*(\w+)(?:\(|$)")


def load(
    source: str | os.PathLike[str],
    *,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    defines: Mapping[str, object] | None = None,
    std: str | None = None,
    warp_size: int | None = None,
    fast_math: bool = False,
    check: bool = False,
    device: str | None = None,
) -> Module:
    """Translate the device code of a HIP file, or of HIP text. A string is text if it holds a line break, or holds
    a `{` and names no file."""
    kind, usual_warp_size = Module, 64
    if chosen_device(device) == "cuda":
        if check:
            raise ValueError('check=True works only on the CPU; drop it, or pass device="cpu"')
        from hip2py.interface.card import LoadedOnCard

        kind, usual_warp_size = LoadedOnCard, 32
    warp_size = usual_warp_size if warp_size is None else warp_size
    if warp_size not in (32, 64):
        raise ValueError(f"the warp size must be 32 or 64, not {warp_size!r}")
    if isinstance(include_dirs, str | os.PathLike):
        raise TypeError("include_dirs takes a list of folders")
    options = CompileOptions(
        include_dirs=tuple(map(os.path.abspath, include_dirs)),
        defines=tuple(
            f"{name}={int(value) if isinstance(value, bool) else value}"
            for name, value in (defines or {}).items()
        ),
        std=std,
        warp_size=warp_size,
        fast_math=fast_math,
        language="hip",
        flags=("-include", "hip/hip_runtime.h", "-iquote", os.getcwd()),
    )
    if isinstance(source, str) and ("\n" in source or "{" in source and not os.path.isfile(source)):
        return kind(source, options, check)
    return kind(Path(source).absolute(), options, check)


def _translation(source: str | Path, options: CompileOptions) -> tuple[str, str]:
    """The kernels' Python, and the name under which the source appears in reports."""
    name = str(source) if isinstance(source, Path) else f"source_{cache.digest(source)[:8]}.hip"

    def build(seen: inputs.Inputs) -> str:
        from hip2py.build import compiler
        from hip2py.frontend import clang

        with TemporaryDirectory() as folder:
            path, rule = Path(folder, name), Path(folder, "rule")
            if isinstance(source, str):
                path.write_bytes(text_bytes(source))
            try:
                binary, _ = compiler.translate(path, options, *compiler.rule_flags(rule))
            except Hip2pyError as error:
                error.args = (error.args[0].replace(f"{folder}/", ""),)
                if isinstance(error, clang.CompileError):
                    error.diagnostics = error.diagnostics.replace(f"{folder}/", "")
                raise
            seen.read_rule(rule.read_bytes())
            seen.read = {file for file in seen.read if not file.startswith(folder)}
            compiler.seek_shadows(seen.read, clang.search_path("hip", options), seen)
        for readable, use in binary.undefined.values():
            location = use and Location(use[0].removeprefix(f"{folder}/"), *use[1:])
            raise Hip2pyError(f"{readable} is not defined", location)
        return binary.text.replace(f"{folder}/", "")

    if isinstance(source, str):
        linecache.cache[name] = len(source), None, io.StringIO(source, newline=None).readlines(), name
    return inputs.cached("loaded", [name, str(source), repr(options)], build), name


class Module:
    """Its attributes are the source's kernels, its structs as dtypes, its enums, and its device variables
    as arrays. `module["scale<float, 4>"]` instantiates a kernel template."""

    _module_type = DeviceModule
    _locator = staticmethod(host_array)

    def __init__(self, source: str | Path, options: CompileOptions, check: bool) -> None:
        self._source, self._options, self._check = source, options, check
        self.python_source, name = _translation(source, options)
        self._device = self._start(self.python_source, name)
        self._instances: dict[str, Launcher] = {}
        self._exports = _exports(self._device.namespace)  # From here on, assignment sets device variables.

    def _start(self, python_source: str, name: str) -> DeviceModule:
        module = self._module_type.from_source(python_source, name, warp_size=self._options.warp_size)
        module.checks = self._check
        return module

    def __repr__(self) -> str:
        return f"<HIP module with {', '.join(dir(self)) or 'nothing'}>"

    def __dir__(self) -> list[str]:
        return list(self._exports)

    def __getattr__(self, name: str) -> Any:
        exports = vars(self).get("_exports", {})
        if name not in exports:
            raise AttributeError(
                f"the source has no kernel, struct or variable {name}; it has {', '.join(exports) or 'none'}. "
                f'For a template, write module["{name}<...>"]'
            )
        value = exports[name]
        if isinstance(value, Function):
            value = Launcher(self._device.kernel_of(value), self._locator)
        elif isinstance(value, Variable):
            value = self._view(value)
        elif issubclass(value, Record):
            value = dtype(value)
        return vars(self).setdefault(name, value)

    def _view(self, variable: Variable) -> Any:
        allocation = self._device.storage.place(variable)
        return np.frombuffer(memory_at(allocation.start, allocation.size), dtype(variable.type))[0, ...]

    def __setattr__(self, name: str, value: object) -> None:
        if "_exports" not in vars(self):
            vars(self)[name] = value
        elif isinstance(self._exports.get(name), Variable):
            getattr(self, name)[...] = value
        else:
            raise AttributeError(f"the source has no device variable {name}")

    def __getitem__(self, instance: str) -> Launcher:
        if instance not in self._instances:
            self._instances[instance] = self._instantiate(instance)
        return self._instances[instance]

    def _instantiate(self, instance: str) -> Launcher:
        if any(char in instance for char in ";\n#"):
            raise ValueError(f'{instance!r} is not the name of a kernel, such as "scale<float, 4>"')
        text = str(self._source)
        if isinstance(self._source, Path):
            text = f"#include <{text}>" if '"' in text else f'#include "{text}"'
        # Taking its address makes clang instantiate it, and the initialiser shows which kernel it became.
        text += f'\nextern "C" {{ __device__ const void* {_INSTANCE} = (const void*)&{instance}; }}\n'
        module = self._start(*_translation(text, self._options))
        symbols, own = module.namespace["SYMBOLS"], self._device.namespace.get("SYMBOLS", {})
        for symbol, variable in symbols.items():
            if isinstance(variable, Variable) and symbol in own:
                module.storage.share(variable, own[symbol])
        kernel = symbols[_INSTANCE].init
        kernel = kernel if isinstance(kernel, Function) else kernel()
        if not isinstance(kernel, Function) or kernel.kind != "kernel":
            raise TypeError(f"{instance} is not a kernel")
        return Launcher(module.kernel_of(kernel), self._locator)


def _exports(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """Under its C++ name where that is a thing's own, though Python gave it another, as it does to `kernel`."""
    names = {value: name for name, value in namespace.items() if _is_exported(value, namespace)}
    namesakes = defaultdict(list)
    for symbol, value in namespace.get("SYMBOLS", {}).items():
        if value in names and (plain := _PLAIN_NAME.match(demangle(symbol))):
            namesakes[plain[1]].append(value)
    taken = set(names.values())
    for name, (value, *others) in namesakes.items():
        if not others and name not in taken and not iskeyword(name):
            names[value] = name
    return {name: value for value, name in names.items()}


def _is_exported(value: Any, namespace: Mapping[str, Any]) -> bool:
    if isinstance(value, type):
        return issubclass(value, Record | Enum) and value.__module__ == namespace["__name__"]
    if isinstance(value, Variable):
        return value.space in ("device", "constant", "managed")
    return isinstance(value, Function) and value.kind == "kernel"
