"""A compiled kernel, loaded and ready to launch."""

from array import array
from collections.abc import Callable
from functools import cache

from hip2py.check.report import Finding, KernelFault
from hip2py.engine import faults, linker
from hip2py.engine.allocations import table
from hip2py.engine.compiled import Compiled
from hip2py.engine.settings import settings
from hip2py.engine.views import View
from hip2py.engine.workers import WORKER_BYTES, pack_request, pool, request_header, this_thread
from hip2py.lang.functions import Function
from hip2py.lang.types import PointerType, round_up, unqualified
from hip2py.lower.abi import Dimensions, Extent, Launch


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
        self.checks = compiled.checks
        parameters = kernel.signature.parameters.items()
        self.pointer_names = [
            name for name, ctype in parameters if isinstance(unqualified(ctype), PointerType)
        ]
        self.static_shared_bytes = sum(size for *_, size in compiled.shared)
        self._for_huge = None if self.layout.huge else for_huge
        self._most_blocks = tuple(map(self.layout.most_blocks, range(3)))
        if block and self.layout.open_axes:
            self.layout = self.layout._replace(block=block, row=block[0])
        workers = pool()
        workers.grow_to(settings.workers)
        if compiled.uses_heap:
            workers.open_heap()
        self._run = workers.run
        symbols, self._watcher = workers.symbols, None
        if compiled.checks:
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
        self._header = request_header(launch)

    def _misfits(self, grid: Dimensions) -> bool:
        """Whether the launch needs the code for huge ones, which also keeps its lanes within blocks."""
        most_x, most_y, most_z = self._most_blocks
        is_huge = table.huge_count > 0 or grid[0] > most_x or grid[1] > most_y or grid[2] > most_z
        return is_huge or self.layout.wastes_lanes(grid)

    def run(self, grid: Dimensions, dynamic_shared_bytes: int, arguments: bytes) -> None:
        """Findings are printed. One that ends the kernel is raised too."""
        if self._for_huge and self._misfits(grid):
            return self._for_huge().run(grid, dynamic_shared_bytes, arguments)
        placement = self._watcher and self._watcher.place(self, grid)
        order = placement.address if placement else 0
        self.send(self._header + pack_request(order, dynamic_shared_bytes, len(arguments), *grid) + arguments)

    def request_head(self, grid: Dimensions, dynamic_shared_bytes: int, argument_bytes: int) -> bytes | None:
        """What `run` would put before the arguments, if that stays the same while no allocation is huge."""
        if self._watcher or self._misfits(grid):
            return None
        return self._header + pack_request(0, dynamic_shared_bytes, argument_bytes, *grid)

    def send(self, request: bytes) -> None:
        if code := self._run(this_thread.worker, request):
            message = (
                f"there is no memory for the locals of {self.name}; make its arrays or its block smaller"
            )
            no_memory = KernelFault(Finding("out-of-memory", message, self.location), code)
            raise faults.endings.pop(_own_launch(), no_memory)

    def run_strictly(self, grid: Dimensions, dynamic_shared_bytes: int, arguments: bytes) -> None:
        """Nothing is printed, and any finding is raised."""
        findings = faults.collected[launch := _own_launch()] = []
        try:
            self.run(grid, dynamic_shared_bytes, arguments)
        finally:
            del faults.collected[launch]
            if findings:
                faults.variants[View(Launch, launch).variant].forget_reports()
        if findings:
            raise KernelFault(findings[0], faults.ILLEGAL_ADDRESS)

    def forget_reports(self) -> None:
        memoryview(self._reported)[:] = bytes(len(self._reported))


def _own_launch() -> int:
    return this_thread.worker + WORKER_BYTES
