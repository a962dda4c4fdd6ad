"""A translation's kernels and variables on the card."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Callable
from typing import Any

from hip2py.cuda.driver import DriverError, card, checked, cu
from hip2py.cuda.faults import fault_record
from hip2py.cuda.limits import USUAL_SHARED_BYTES, WARP_SIZE
from hip2py.engine.allocations import Allocation, table
from hip2py.engine.compiled import Compiled
from hip2py.engine.module import DeviceModule, Kernel
from hip2py.engine.storage import Storage
from hip2py.errors import Hip2pyError
from hip2py.lang.functions import Function
from hip2py.lang.variables import Variable, write_value
from hip2py.lower.abi import Dimensions, Layout

# Stands in for a device's number, so that the card's variables are apart from those of the CPU.
_DEVICE = -1
_LOG_BYTES = 4096


class CardStorage(Storage):
    def __init__(self) -> None:
        super().__init__()
        self._placed: dict[Variable | bytes, Allocation] = {}

    def share(self, variable: Variable, original: Variable) -> None:
        self._placed[variable] = self.place(original)

    def place(self, static: Variable | bytes) -> Allocation:
        defined = static if isinstance(static, bytes) else self._defined(static)
        assert isinstance(defined, Variable | bytes)
        if defined in self._placed:
            return self._placed[defined]
        if isinstance(defined, bytes):
            data, kind, name = bytearray(defined), "variable", "a constant"
        else:
            data, name = bytearray(defined.type.size), defined.name
            kind = "managed" if defined.space == "managed" else "variable"
        start = card().allocate(len(data) or 1, kind)
        allocation = self._placed[defined] = Allocation(start, len(data), kind, name=name)
        table.add(allocation)
        if isinstance(defined, Variable):
            write_value(memoryview(data), defined.type, defined.init, self._locate)
        if data:
            card().upload(start, bytes(data))
        return allocation


class CardVariant:
    """A kernel for one shape of block, loaded on the card."""

    polls = False

    def __init__(
        self, kernel: Function, compiled: Compiled, statics: list[int], for_huge: Callable[[], Any]
    ) -> None:
        self.name = kernel.name
        self.layout = compiled.layout
        self.prints = compiled.prints
        self.static_shared_bytes = sum(size for *_, size in compiled.shared)
        self._dynamic_start = compiled.private_start
        self._allowed_shared_bytes = USUAL_SHARED_BYTES - (
            0 if self._dynamic_start else self.static_shared_bytes
        )
        self._for_huge = None if self.layout.huge else for_huge
        self._most_blocks = self.layout.most_blocks(0)
        card().enter()
        faults = fault_record()
        stack = cu.CUlimit.CU_LIMIT_STACK_SIZE
        if compiled.scratch_bytes > checked(cu.cuCtxGetLimit(stack)):
            checked(cu.cuCtxSetLimit(stack, compiled.scratch_bytes))
        module = _load(compiled.code, kernel)
        self._function = checked(cu.cuModuleGetFunction(module, compiled.entry.encode()))
        if statics or compiled.sites:
            first_site = faults.register(self.name, self.layout, compiled.sites)
            address = checked(cu.cuModuleGetGlobal(module, b"table")[:2])
            card().upload(address, array("Q", [faults.address, first_site, *statics]).tobytes())

    def _dynamic_bytes(self, wanted: int) -> int:
        total = self._dynamic_start + wanted
        if total > self._allowed_shared_bytes:
            limit = cu.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
            checked(cu.cuFuncSetAttribute(self._function, limit, total))
            self._allowed_shared_bytes = total
        return total

    def blocks_per_multiprocessor(self, dynamic_shared_bytes: int) -> int:
        card().enter()
        count = cu.cuOccupancyMaxActiveBlocksPerMultiprocessor(
            self._function, self.layout.lanes, self._dynamic_bytes(dynamic_shared_bytes)
        )
        return int(checked(count))

    def launch(
        self, grid: Dimensions, dynamic_shared_bytes: int, arguments: bytes, cooperative: bool, stream: Any
    ) -> None:
        """Returns once the kernel is in the stream."""
        if self._for_huge and grid[0] > self._most_blocks:
            self._for_huge().launch(grid, dynamic_shared_bytes, arguments, cooperative, stream)
            return
        # The kernel has one parameter, which holds all of the arguments.
        pointer = ctypes.c_char_p(arguments)
        shape = (*grid, *self.layout.block, self._dynamic_bytes(dynamic_shared_bytes))
        if cooperative:
            checked(cu.cuLaunchCooperativeKernel(self._function, *shape, stream, ctypes.addressof(pointer)))
        else:
            checked(cu.cuLaunchKernel(self._function, *shape, stream, ctypes.addressof(pointer), 0))

    def run_strictly(self, grid: Dimensions, dynamic_shared_bytes: int, arguments: bytes) -> None:
        """After all of the card's earlier work, whichever library's stream it is in. Any fault is raised."""
        card().enter()
        checked(cu.cuCtxSynchronize())
        try:
            self.launch(grid, dynamic_shared_bytes, arguments, False, cu.CU_STREAM_LEGACY)
            checked(cu.cuCtxSynchronize())
        except DriverError as error:
            raise fault_record().take(error) or error from None
        if fault := fault_record().take():
            raise fault


def _load(ptx: bytes, kernel: Function) -> Any:
    log = bytearray(_LOG_BYTES)
    options = [cu.CUjit_option.CU_JIT_ERROR_LOG_BUFFER, cu.CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]
    results = cu.cuModuleLoadDataEx(ptx + b"\0", len(options), options, [log, len(log)])
    if results[0] and (reason := log.partition(b"\0")[0].decode(errors="replace").strip()):
        raise Hip2pyError(f"the NVIDIA driver cannot compile {kernel.name}: {reason}", kernel.location)
    return checked(results)


class CardKernel(Kernel):
    def _load(self, block: Dimensions, huge: bool) -> Any:
        storage, architecture = self.module.storage, card().architecture
        layout = Layout(block, 1, block[0], self.module.warp_size, huge)

        def make(namespaces: list[dict[str, Any]]) -> Compiled:
            from hip2py.cuda.ptx import compile_kernel

            return compile_kernel(self.function, layout, architecture, storage.definitions.get, namespaces)

        compiled = self._cached((layout, architecture), make)
        statics = [storage.place(static).start for static in compiled.statics]
        return CardVariant(self.function, compiled, statics, lambda: self.prepare(block, huge=True))


class CardModule(DeviceModule):
    storage_type = CardStorage

    def __init__(
        self, namespace: dict[str, Any], device: int = 0, warp_size: int = WARP_SIZE, text: str | None = None
    ) -> None:
        """`warp_size` is the one that the source was translated for."""
        card()
        super().__init__(namespace, _DEVICE, warp_size, text)

    @classmethod
    def from_source(cls, text: str, name: str, device: int = 0, warp_size: int = WARP_SIZE) -> DeviceModule:
        return super().from_source(text, name, _DEVICE, warp_size)

    def _new_kernel(self, function: Function) -> Kernel:
        return CardKernel(self, function)
