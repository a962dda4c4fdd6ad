"""`kernel[grid, block](...)` from Python."""

import ctypes
import math
import operator
import sys
from collections.abc import Callable
from typing import Any

from hip2py.debug.offer import offer_debugger
from hip2py.engine.allocations import HUGE_BYTES
from hip2py.engine.module import DeviceModule, Kernel
from hip2py.engine.settings import chosen_device, settings
from hip2py.interface.arguments import Locate, Packer, host_array
from hip2py.lang.functions import Function
from hip2py.lang.types import CType
from hip2py.lower.abi import Dimensions
from hip2py.target import MAX_THREADS_PER_BLOCK, SHARED_BYTES_PER_BLOCK

_REMEMBERED_CONFIGURATIONS = 256

offer_debugger()


def _dimensions(name: str, given: Any) -> Dimensions:
    try:
        sides = [operator.index(side) for side in (given if isinstance(given, tuple | list) else [given])]
    except TypeError:
        sides = []
    if not 1 <= len(sides) <= 3 or min(sides) < 1:
        raise ValueError(f"the {name} must be one to three positive integers, not {given!r}")
    x, y, z = [*sides, 1, 1][:3]
    return x, y, z


class Launcher:
    """A kernel, to be called as `kernel[grid, block](...)` or `kernel[grid, block, shared_bytes](...)`."""

    def __init__(self, kernel: Kernel, locator: Callable[[CType], Locate] = host_array) -> None:
        self._kernel = kernel
        self._pack = Packer(kernel.function, locator).pack
        self._configured: dict[object, Callable[..., None]] = {}

    def __repr__(self) -> str:
        parameters = self._kernel.function.signature.parameters
        return f"<kernel {self._kernel.name}({', '.join(f'{name}: {ctype}' for name, ctype in parameters.items())})>"

    def __call__(self, *arguments: object) -> None:
        self._kernel.function()

    def __getitem__(self, configuration: tuple[Any, ...]) -> Callable[..., None]:
        try:
            return self._configured[configuration]
        except TypeError:
            return self._configure(configuration)
        except KeyError:
            if len(self._configured) > _REMEMBERED_CONFIGURATIONS:
                self._configured.clear()
        return self._configured.setdefault(configuration, self._configure(configuration))

    def _configure(self, configuration: tuple[Any, ...]) -> Callable[..., None]:
        kernel, pack = self._kernel, self._pack
        if not isinstance(configuration, tuple) or len(configuration) not in (2, 3):
            raise TypeError(f"launch the kernel as {kernel.name}[grid, block](...)")
        grid, block = _dimensions("grid", configuration[0]), _dimensions("block", configuration[1])
        shared_bytes = operator.index(configuration[2]) if len(configuration) == 3 else 0
        most_threads = min(kernel.launch_bounds or MAX_THREADS_PER_BLOCK, MAX_THREADS_PER_BLOCK)
        if math.prod(block) > most_threads:
            raise ValueError(
                f"a block of {kernel.name} may have {most_threads} threads, not {math.prod(block)}"
            )
        if any(blocks * threads >= 2**32 for blocks, threads in zip(grid, block, strict=True)):
            raise ValueError("a grid must have fewer than 2**32 threads along each axis")
        variant = kernel.prepare(block)
        spare = SHARED_BYTES_PER_BLOCK - variant.static_shared_bytes
        if not 0 <= shared_bytes <= spare:
            raise ValueError(
                f"{kernel.name} has room for {spare} bytes of dynamic shared memory, not {shared_bytes}"
            )

        def launch(*values: Any) -> None:
            arguments, extents, largest = pack(values)
            chosen = variant if largest < HUGE_BYTES else kernel.prepare(block, huge=True)
            chosen.run_strictly(grid, shared_bytes, arguments + extents)

        def launch_in_print_order(*values: Any) -> None:
            sys.stdout.flush()
            try:
                launch(*values)
            finally:
                ctypes.CDLL(None).fflush(None)

        return launch_in_print_order if variant.prints else launch


_modules: dict[tuple[int, type], DeviceModule] = {}


def kernel_in_own_module(function: Function, kind: type[DeviceModule], usual_warp_size: int) -> Kernel:
    """The kernels of one Python module share its variables."""
    if not isinstance(function, Function) or function.kind != "kernel":
        raise TypeError(f"{function!r} is not a kernel")
    namespace = function.python.__globals__
    key = id(namespace), kind
    if key not in _modules:
        _modules[key] = kind(namespace, warp_size=namespace.get("WARP_SIZE", usual_warp_size))
    return _modules[key].kernel_of(function)


def _launcher(function: Function) -> Launcher:
    """For a kernel that was written by hand, or imported from a translation."""
    if chosen_device() == "cuda":
        from hip2py.interface.card import on_card

        return on_card(function)
    return Launcher(kernel_in_own_module(function, DeviceModule, settings.warp_size))
