"""The card as one of the runtime's devices. The runtime checks and orders the work; this does it."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from hip2py.check.report import report
from hip2py.cuda import transfers
from hip2py.cuda.driver import DriverError, card, checked, cu
from hip2py.cuda.faults import fault_record
from hip2py.cuda.limits import WARP_SIZE
from hip2py.cuda.module import CardModule
from hip2py.runtime import ending, tracing
from hip2py.runtime.devices import Device
from hip2py.runtime.interface import hip, memory
from hip2py.runtime.launch import Launch, Shape
from hip2py.runtime.pools import Mapping
from hip2py.runtime.status import HipError
from hip2py.runtime.streams import Event, Operation, Stamp, Stream
from hip2py.runtime.transfers import Copy, Fill

_MOST_ROWS_OF_BLOCKS = 65535
# The driver's errors that a program can expect and handle.
_STATUSES = (
    hip.hipErrorInvalidValue,
    hip.hipErrorOutOfMemory,
    hip.hipErrorNotReady,
    hip.hipErrorLaunchOutOfResources,
    hip.hipErrorHostMemoryAlreadyRegistered,
    hip.hipErrorCooperativeLaunchTooLarge,
)
_ATTRIBUTES = {
    "multiProcessorCount": "MULTIPROCESSOR_COUNT",
    "maxThreadsPerMultiProcessor": "MAX_THREADS_PER_MULTIPROCESSOR",
    "maxBlocksPerMultiProcessor": "MAX_BLOCKS_PER_MULTIPROCESSOR",
    "clockRate": "CLOCK_RATE",
    "clockInstructionRate": "CLOCK_RATE",
    "memoryClockRate": "MEMORY_CLOCK_RATE",
    "memoryBusWidth": "GLOBAL_MEMORY_BUS_WIDTH",
    "l2CacheSize": "L2_CACHE_SIZE",
    "asyncEngineCount": "ASYNC_ENGINE_COUNT",
    "concurrentManagedAccess": "CONCURRENT_MANAGED_ACCESS",
    "directManagedMemAccessFromHost": "DIRECT_MANAGED_MEM_ACCESS_FROM_HOST",
    "hostNativeAtomicSupported": "HOST_NATIVE_ATOMIC_SUPPORTED",
}


class CardMemory(Mapping):
    def unmap(self) -> None:
        # After a fault the card accepts nothing, and the program has been told so.
        card().enter()
        cu.cuMemFree(self.start)


class PinnedMemory(Mapping):
    def unmap(self) -> None:
        card().enter()
        cu.cuMemFreeHost(self.start)


class Mark(Stamp):
    """A point in a stream, which the card times."""

    def __init__(self, timed: bool = False) -> None:
        card().enter()
        self.handle = checked(cu.cuEventCreate(0 if timed else cu.CUevent_flags.CU_EVENT_DISABLE_TIMING))

    def __del__(self) -> None:
        with suppress(AttributeError):
            cu.cuEventDestroy(self.handle)


class WaitFor(Operation):
    def __init__(self, mark: Mark) -> None:
        self.mark = mark


class _Awaited(Operation):
    """For a trace, which times each operation from the host."""

    def __init__(self, operation: Operation) -> None:
        self.operation = operation
        self.category, self.name = operation.category, operation.name

    def details(self) -> dict[str, object]:
        return self.operation.details()

    def run(self, stream: Any) -> None:
        stream.enqueue(self.operation)
        stream.wait()


class CardStream(Stream):
    device: CardDevice

    def __init__(self, device: Device, flags: int = 0, priority: int = 0) -> None:
        super().__init__(device, flags, priority)
        self.handle = cu.CUstream(cu.CU_STREAM_LEGACY)
        if self.number:
            with self.device.reporting():
                self.handle = checked(cu.cuStreamCreateWithPriority(flags, priority))
            weakref.finalize(self, cu.cuStreamDestroy, self.handle).atexit = False

    def _run(self, operation: Operation) -> None:
        if tracing.subscribers:
            super()._run(_Awaited(operation))
        else:
            self.enqueue(operation)

    def enqueue(self, operation: Operation) -> None:
        card().enter()
        try:
            if isinstance(operation, Launch):
                self._launch(operation)
            elif isinstance(operation, Copy):
                transfers.copy(operation, self.handle)
            elif isinstance(operation, Fill):
                transfers.fill(operation, self.handle)
            elif isinstance(operation, Mark):
                checked(cu.cuEventRecord(operation.handle, self.handle))
            elif isinstance(operation, WaitFor):
                checked(cu.cuStreamWaitEvent(self.handle, operation.mark.handle, 0))
            elif operation.category != "marker":  # It is the host's work, once the card has got this far.
                self.wait()
                operation.run(self)
        except DriverError as error:
            self.device.fail(error)

    def _launch(self, launch: Launch) -> None:
        if max(launch.grid[1:]) > _MOST_ROWS_OF_BLOCKS:
            raise HipError(hip.hipErrorInvalidConfiguration)
        variant: Any = launch.shape.variant
        variant.launch(launch.grid, launch.shared_bytes, launch.arguments, launch.cooperative, self.handle)

    def wait(self) -> None:
        """An empty stream is done at once, but a mark in it also follows the null stream's work."""
        with suppress(HipError), self.device.reporting():
            if self.number and self.blocking:
                checked(cu.cuEventRecord(self.device.scratch_mark.handle, self.handle))
            checked(cu.cuStreamSynchronize(self.handle))
            self.device.notice_fault()

    def complete(self, operation: Operation) -> None:
        super().complete(operation)
        if not self.capture:
            self.wait()
            self.device.raise_fault()

    def synchronize(self) -> None:
        for task in self.unfinished():
            task.done.wait()
        self.wait()
        super().synchronize()


class CardEvent(Event):
    device: CardDevice
    stamp: Mark | None

    def new_stamp(self) -> Stamp:
        with self.device.reporting():
            return Mark(timed=not self.flags & hip.hipEventDisableTiming)

    def hold_up(self, stream: Stream) -> None:
        super().hold_up(stream)
        if self.stamp and not stream.capture:
            stream.submit(WaitFor(self.stamp))

    def wait(self) -> None:
        super().wait()
        self._ask(cu.cuEventSynchronize)

    def require_finished(self) -> None:
        super().require_finished()
        self._ask(cu.cuEventQuery)

    def _ask(self, call: Any) -> None:
        if self.stamp:
            with self.device.reporting():
                checked(call(self.stamp.handle))
            self.device.notice_fault()

    def milliseconds_since(self, start: Any) -> float:
        assert self.stamp
        return float(checked(cu.cuEventElapsedTime(start.stamp.handle, self.stamp.handle)))


class CardDevice(Device):
    stream_type = CardStream
    event_type = CardEvent
    module_type = CardModule

    def __init__(self) -> None:
        self.memory_bytes = int(checked(cu.cuDeviceTotalMem(card().handle)))
        self.facts = {field: card().attribute(name) for field, name in _ATTRIBUTES.items()}
        self.facts |= {
            "name": card().name.encode(),
            "warpSize": WARP_SIZE,
            "totalGlobalMem": self.memory_bytes,
        }
        self.scratch_mark = Mark()
        self._faults = fault_record()
        super().__init__(0)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        card().enter()
        try:
            yield
        except DriverError as error:
            self.fail(error)

    def fail(self, error: DriverError) -> NoReturn:
        self.notice_fault(error)
        self.raise_fault()
        raise HipError(error.code) if error.code in _STATUSES else error

    def notice_fault(self, error: DriverError | None = None) -> None:
        if (fault := self._faults.take(error)) and not self.fault:
            report(fault.finding)
            self.fault = fault.code
            ending.spoil()

    def drain(self) -> None:
        super().drain()
        with suppress(HipError), self.reporting():
            checked(cu.cuCtxSynchronize())
            self.notice_fault()

    def map(self, size: int, kind: str) -> Mapping:
        with self.reporting():
            start = card().allocate(size, kind)
        return (PinnedMemory if kind == "pinned" else CardMemory)(start, size, start, 0)

    def expose(self, address: int, size: int) -> int:
        start = self.map(size, "device").start
        card().upload(start, memory[address : address + size])
        return start

    def withdraw(self, address: int) -> None:
        CardMemory(address, 0, address, 0).unmap()

    def blocks_per_multiprocessor(self, shape: Shape, dynamic_shared_bytes: int) -> int:
        variant: Any = shape.variant
        fits = dynamic_shared_bytes <= shape.shared_limit
        return int(variant.blocks_per_multiprocessor(dynamic_shared_bytes)) if fits else 0
