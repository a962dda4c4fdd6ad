"""Checks a kernel launch and packs its arguments. Programs do this millions of times: keep it lean."""

from dataclasses import dataclass
from functools import cache

from hip2py.check.report import KernelFault
from hip2py.engine.allocations import table
from hip2py.engine.variant import Variant
from hip2py.lang import functions, primitives
from hip2py.runtime import ending
from hip2py.runtime.devices import Device, Triple
from hip2py.runtime.interface import CData, at, hip, memory
from hip2py.runtime.modules import Function
from hip2py.runtime.status import INVALID_VALUE, HipError, require
from hip2py.runtime.streams import Operation, Stream
from hip2py.runtime.tracing import subscribers
from hip2py.target import MAX_THREADS_PER_BLOCK, SHARED_BYTES_PER_BLOCK

_BUFFER_POINTER, _BUFFER_SIZE, _END = 1, 2, 3


@dataclass(slots=True)
class Shape:
    """All that follows from a kernel, a device and a block."""

    function: int
    name: str
    block: Triple
    variant: Variant
    may_wait: bool
    grid_limit: Triple
    shared_limit: int
    argument_bytes: int
    layout: tuple[tuple[int, int, bytes], ...]  # each parameter's index, its size and the padding after it


@cache
def reads_the_clock(kernel: functions.Function) -> bool:
    """Such a kernel is often a delay, during which the program expects its host to go on."""
    reached, pending = {kernel}, [kernel]
    while pending:
        python = pending.pop().python
        named = map(python.__globals__.get, python.__code__.co_names)
        callees = {value for value in named if isinstance(value, functions.Function)} - reached
        reached |= callees
        pending += callees
    return primitives.clock64 in reached


def preload(function: Function, device: Device, block: Triple) -> None:
    """Do the slow parts of `prepare`, for a launch that may not come."""
    kernel = function.on(device)
    kernel.preload(block)
    reads_the_clock(kernel.function)


def prepare(function: Function, device: Device, block: Triple) -> Shape:
    threads = block[0] * block[1] * block[2]
    require(0 < threads <= MAX_THREADS_PER_BLOCK, hip.hipErrorInvalidConfiguration)
    kernel = function.on(device)
    require(threads <= (kernel.launch_bounds or threads), hip.hipErrorLaunchFailure)
    variant = kernel.prepare(block)
    ends = [offset for offset, _ in kernel.parameters[1:]] + [kernel.argument_bytes]
    layout = tuple(
        (index, size, bytes(ends[index] - offset - size))
        for index, (offset, size) in enumerate(kernel.parameters)
    )
    x, y, z = ((2**32 - 1) // side for side in block)
    spare = SHARED_BYTES_PER_BLOCK - variant.static_shared_bytes
    shape = Shape(
        function.address,
        kernel.name,
        block,
        variant,
        variant.polls or reads_the_clock(kernel.function),
        (x, y, z),
        spare,
        kernel.argument_bytes,
        layout,
    )
    function.shapes[device, block] = shape
    return shape


class Launch(Operation):
    __slots__ = ("arguments", "cooperative", "grid", "may_wait", "shape", "shared_bytes")
    category = "kernel"

    def __init__(
        self,
        function: Function,
        device: Device,
        grid: Triple,
        block: Triple,
        shared_bytes: int,
        pointers: CData,
        extra: CData = None,
        cooperative: bool = False,
    ) -> None:
        shape: Shape = function.shapes.get((device, block)) or prepare(function, device, block)
        x, y, z = grid
        most_x, most_y, most_z = shape.grid_limit
        if not (0 < x <= most_x and 0 < y <= most_y and 0 < z <= most_z):
            raise HipError(hip.hipErrorInvalidConfiguration)
        if shared_bytes > shape.shared_limit:
            raise HipError(INVALID_VALUE)
        if extra:
            require(not pointers)
            arguments = _packed_arguments(extra, shape.argument_bytes)
        else:
            require(pointers or not shape.layout)
            arguments = _gathered(b"", shape, pointers)
        self.shape = shape
        self.grid = grid
        self.shared_bytes = shared_bytes
        self.arguments = arguments
        self.cooperative = cooperative
        self.may_wait = shape.may_wait

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.shape.name

    def details(self) -> dict[str, object]:
        return {"grid": self.grid, "block": self.shape.block, "shared_bytes": self.shared_bytes}

    def run(self, stream: Stream) -> None:
        try:
            self.shape.variant.run(self.grid, self.shared_bytes, self.arguments)
        except KernelFault as fault:
            _spoil(stream.device, fault)

    def as_repeat(self, device: Device) -> "Repeat | None":
        variant = self.shape.variant
        if self.may_wait or type(variant) is not Variant:  # The card and the debugger have ways of their own.
            return None
        head = variant.request_head(self.grid, self.shared_bytes, len(self.arguments))
        return Repeat(device, self.shape, head) if head else None


@dataclass(slots=True)
class Repeat:
    """A launch that has passed its checks, so that making it again only takes packing its arguments."""

    device: Device
    shape: Shape
    head: bytes

    def run(self, pointers: CData) -> bool:
        """Does nothing, and says so, unless `Stream.submit` would simply have run the kernel."""
        device = self.device
        with device.lock:
            if device.captures or device.backlogged or device.fault or subscribers or table.huge_count:
                return False
            try:
                self.shape.variant.send(_gathered(self.head, self.shape, pointers))
            except KernelFault as fault:
                _spoil(device, fault)
        return True


def _spoil(device: Device, fault: KernelFault) -> None:
    """As on a GPU, the launch succeeds and the calls after it fail."""
    device.fault = fault.code
    ending.spoil()


def _gathered(data: bytes, shape: Shape, pointers: CData) -> bytes:
    for index, size, padding in shape.layout:
        address = pointers[index]
        data += memory[address : address + size] + padding
    return data


def _packed_arguments(extra: CData, size: int) -> bytes:
    """The arguments of a module launch that come as one buffer, described by keys and values."""
    given = {}
    for index in (0, 2):
        require(extra[index] in (_BUFFER_POINTER, _BUFFER_SIZE))
        given[extra[index]] = extra[index + 1]
    require(extra[4] == _END and len(given) == 2 and all(given.values()))
    start = given[_BUFFER_POINTER]
    return bytes(memory[start : start + min(size, at("size_t", given[_BUFFER_SIZE])[0])]).ljust(size, b"\0")
