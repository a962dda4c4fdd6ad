"""The kernels and variables of one translation, on one device."""

from __future__ import annotations

import linecache
import marshal
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from typing import Any, ClassVar

from hip2py import cache as store
from hip2py.engine.allocations import Allocation
from hip2py.engine.compiled import Compiled, compile_kernel, pickled, unpickled
from hip2py.engine.settings import settings
from hip2py.engine.storage import Storage, is_extern
from hip2py.engine.variant import Variant
from hip2py.errors import BreakpointFound, Hip2pyError
from hip2py.lang.functions import Function
from hip2py.lang.variables import Variable
from hip2py.lower.abi import MOST_ARGUMENT_BYTES, Dimensions, Options
from hip2py.lower.target import host_target

# Code for one shape of block is faster, but a program may try hundreds. Later ones share their code.
_MOST_OWN_SHAPES = 6
_storage: dict[int, Storage] = {}
_modules: dict[int, list[DeviceModule]] = defaultdict(list)
_copies: Counter[tuple[int, str]] = Counter()  # how often each device has loaded each text
_compiling = threading.RLock()


@cache
def _execute(text: str, name: str, copy: int) -> dict[str, Any]:
    """Devices share the namespace, and so its managed variables."""
    identity = store.digest(text)[:12]
    file = f"<{name} as Python, {identity}>"
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    namespace: dict[str, Any] = {"__name__": f"translation_{identity}"}
    key = store.digest(sys.version, file, text)
    code = store.fetch("bytecode", key, lambda: marshal.dumps(compile(text, file, "exec", dont_inherit=True)))
    exec(marshal.loads(code), namespace)
    return namespace


def restore_variables(device: int) -> None:
    if device in _storage:
        _storage[device].restore()


class DeviceModule:
    storage_type = Storage

    def __init__(
        self, namespace: dict[str, Any], device: int = 0, warp_size: int = 64, text: str | None = None
    ) -> None:
        """`text` is given if the namespace came from nothing else, so that it can key the cache."""
        self.namespace = namespace
        self.device = device
        self.warp_size = warp_size
        self.checks = settings.check
        self.digest = None if text is None else store.digest(text)
        self.storage = _storage.setdefault(device, self.storage_type())
        self._symbols: dict[str, object] = namespace.get("SYMBOLS", {})
        self._kernels: dict[Function, Kernel] = {}
        for symbol, definition in self._symbols.items():
            if not is_extern(definition):
                self.storage.definitions.setdefault(symbol, definition)
        _modules[device].append(self)

    @classmethod
    def from_source(cls, text: str, name: str, device: int = 0, warp_size: int = 64) -> DeviceModule:
        # Loading the same text twice gives two modules, each with its own variables.
        _copies[device, text] += 1
        return cls(_execute(text, name, _copies[device, text]), device, warp_size, text)

    def _find(self, symbol: str) -> object:
        return self._symbols.get(symbol) or self.namespace.get(symbol)

    def kernel(self, symbol: str) -> Kernel | None:
        function = self._find(symbol)
        return (
            self.kernel_of(function) if isinstance(function, Function) and function.kind == "kernel" else None
        )

    def kernel_of(self, function: Function) -> Kernel:
        return self._kernels.get(function) or self._kernels.setdefault(function, self._new_kernel(function))

    def _new_kernel(self, function: Function) -> Kernel:
        return Kernel(self, function)

    def variable(self, symbol: str) -> Allocation | None:
        variable = self._find(symbol)
        if isinstance(variable, Variable) and variable.space in ("device", "constant", "managed", "extern"):
            return self.storage.place(variable)
        return None

    @cached_property
    def links(self) -> bool:
        """Whether it names anything that another module defines."""
        return any(map(is_extern, self.namespace.values()))

    def visible(self) -> list[DeviceModule]:
        """The modules whose code can be part of this one's kernels."""
        return (
            [self, *(other for other in _modules[self.device] if other is not self)] if self.links else [self]
        )


class Kernel:
    # Compiles a kernel for the debugger. Whatever launches kernels sets it, through `debug.offer`.
    with_probes: ClassVar[Callable[[Kernel, Options, Callable[[], Variant]], Variant]]

    def __init__(self, module: DeviceModule, function: Function) -> None:
        self.module = module
        self.function = function
        self.name = function.name
        self.launch_bounds = function.launch_bounds
        offsets, self.argument_bytes = function.argument_layout
        self.parameters = [
            (offset, ctype.size)
            for offset, ctype in zip(offsets, function.signature.parameters.values(), strict=True)
        ]
        self._variants: dict[tuple[Dimensions, bool], Variant] = {}
        self._preloaded: dict[tuple[Dimensions, bool], Variant] = {}
        self._compiled: dict[Options, Compiled] = {}
        if self.argument_bytes > MOST_ARGUMENT_BYTES:
            raise Hip2pyError(
                f"the arguments of {self.name} take {self.argument_bytes} bytes; the limit is {MOST_ARGUMENT_BYTES}, "
                "so pass a pointer instead"
            )

    def prepare(self, block: Dimensions, huge: bool = False) -> Variant:
        """Compile the kernel for a shape of block, or take it from the cache."""
        if (block, huge) not in self._variants:
            with _compiling:
                if (block, huge) not in self._variants:
                    self._variants[block, huge] = self._preloaded.get((block, huge)) or self._load(
                        block, huge
                    )
        return self._variants[block, huge]

    def preload(self, block: Dimensions) -> None:
        """For a shape that may never be launched, and so must not count among the kernel's own."""
        with _compiling:
            if len(self._preloaded) < _MOST_OWN_SHAPES and (block, False) not in self._variants:
                self._preloaded[block, False] = self._load(block, False)

    def _load(self, block: Dimensions, huge: bool) -> Variant:
        options = Options(
            block,
            self.module.warp_size,
            host_target().lanes,
            huge,
            self.module.checks,
            settings.bounds or self.module.checks,
        )
        if not settings.debugs(self):
            with suppress(BreakpointFound):
                return self._load_plain(block, options)
        return Kernel.with_probes(self, options, lambda: self.prepare(block, huge=True))

    def _cached(self, variant: object, make: Callable[[list[dict[str, Any]]], Compiled]) -> Compiled:
        modules = self.module.visible()
        namespaces, digests = [each.namespace for each in modules], [each.digest for each in modules]
        if None in digests:
            return make(namespaces)
        key = store.key(repr((digests, self.function.location, variant)))
        data = store.fetch("kernels", key, lambda: pickled(make(namespaces), namespaces))
        return unpickled(data, namespaces)

    def _load_plain(self, block: Dimensions, options: Options) -> Variant:
        module = self.module
        if len(self._variants) >= _MOST_OWN_SHAPES:
            options = options._replace(block=(0, 1, 1) if block[1:] == (1, 1) else (0, 0, 0))
        if options not in self._compiled:
            self._compiled[options] = self._cached(
                (options, host_target()),
                lambda linked: compile_kernel(self.function, options, module.storage.definitions.get, linked),
            )
        compiled = self._compiled[options]
        addresses = [module.storage.place(static).start for static in compiled.statics]
        return Variant(
            self.function, compiled, addresses, module.device, lambda: self.prepare(block, huge=True), block
        )
