"""A compiled kernel, loaded and ready to launch."""

import struct
from array import array
from collections.abc import Callable
from functools import cache

from hip2py.check.report import Finding, KernelFault
from hip2py.engine import faults, linker
from hip2py.engine.allocations import table
from hip2py.engine.compiled import Compiled
from hip2py.engine.settings import settings
from hip2py.engine.workers import WORKER_BYTES, pool, this_thread
from hip2py.lang.functions import Function
from hip2py.lang.types import PointerType, round_up, unqualified
from hip2py.lang.variables import write_value
from hip2py.lower.abi import Dimensions, Extent, Launch, offset_of

_pack_request = struct.Struct("<QQIIII").pack


@cache
def _load(code: bytes, entry: str, imports: tuple[tuple[str, int], ...]) -> int:
    return linker.load(code, [entry], dict(imports))[entry]


class Variant:
    def __init__(
        self,
        kernel: Function,
        compiled: Compiled,
        statics: list[int],
        device: int,
        for_huge: Callable[[], "Variant"],
        block: Dimensions | None = None,
    ) -> None:
        """`block` is needed where the code was compiled for many shapes."""
        self.name = kernel.name
        self.location = kernel.location
        self.layout = compiled.layout
        self.sites = compiled.sites
        self.shared = compiled.shared
        self.polls = compiled.polls
        self.prints = compiled.prints
        parameters = kernel.signature.parameters.items()
        self.pointer_names = [
            name for name, ctype in parameters if isinstance(unqualified(ctype), PointerType)
        ]
        self.static_shared_bytes = sum(size for *_, size in compiled.shared)
        self._for_huge = None if self.layout.huge else for_huge
        self._most_blocks = [self.layout.most_blocks(axis) for axis in range(3)]
        if block and self.layout.open_axes:
            self.layout = self.layout._replace(block=block, row=block[0])
        workers = pool()
        workers.grow_to(settings.workers)
        if compiled.uses_heap:
            workers.open_heap()
        self._run = workers.run
        symbols, self._watcher = workers.symbols, None
        if settings.check:
            from hip2py.engine.watch import watcher

            self._watcher = watcher()
            symbols = symbols | self._watcher.symbols
        self._tables = (
            array("Q", statics),
            array("Q", [part for entry in compiled.shared for part in entry[2:]]),
        )
        self._reported = bytearray(len(self.sites))
        launch = Launch(
            entry=_load(compiled.code, compiled.entry, tuple(symbols.items())),
            statics=self._tables[0].buffer_info()[0],
            shared=self._tables[1].buffer_info()[0],
            reported=linker.address_of(self._reported),
            variant=faults.register(self),
            private=Extent(compiled.private_start, compiled.scratch_bytes - compiled.private_start),
            dynamic_shared_offset=round_up(compiled.scratch_bytes + 1, 4096),
            shared_count=len(compiled.shared),
            device=device,
            parameter_bytes=round_up(kernel.argument_layout.size, 8),
            workers=settings.workers,
            block=self.layout.block,
            groups=self.layout.groups,
            wave_shift=max(self.layout.warp_size // self.layout.width, 1).bit_length() - 1,
            polls=compiled.polls,
        )
        record = bytearray(Launch.__ctype__.size)
        write_value(memoryview(record), Launch.__ctype__, launch, lambda address: 0)
        self._header = bytes(record[: offset_of(Launch, "order")])

    def _is_huge(self, grid: Dimensions) -> bool:
        most = self._most_blocks
        return table.huge_count > 0 or grid[0] > most[0] or grid[1] > most[1] or grid[2] > most[2]

    def run(self, grid: Dimensions, dynamic_shared_bytes: int, arguments: bytes) -> None:
        """Findings are printed. One that ends the kernel is raised too."""
        if self._for_huge and self._is_huge(grid):
            return self._for_huge().run(grid, dynamic_shared_bytes, arguments)
        placement = self._watcher and self._watcher.place(self, grid)
        order = placement.address if placement else 0
        request = self._header + _pack_request(order, dynamic_shared_bytes, len(arguments), *grid) + arguments
        if code := self._run(this_thread.worker, request):
            no_memory = Finding(
                "out-of-memory", f"there is no memory for the locals of {self.name}", self.location
            )
            raise faults.endings.pop(_own_launch(), None) or KernelFault(no_memory, code)

    def run_strictly(self, grid: Dimensions, dynamic_shared_bytes: int, arguments: bytes) -> None:
        """Nothing is printed, and any finding is raised."""
        if self._for_huge and self._is_huge(grid):
            return self._for_huge().run_strictly(grid, dynamic_shared_bytes, arguments)
        findings = faults.collected[launch := _own_launch()] = []
        try:
            self.run(grid, dynamic_shared_bytes, arguments)
        finally:
            del faults.collected[launch]
            if findings:
                memoryview(self._reported)[:] = bytes(len(self._reported))
        if findings:
            raise KernelFault(findings[0], faults.ILLEGAL_ADDRESS)


def _own_launch() -> int:
    return this_thread.worker + WORKER_BYTES
