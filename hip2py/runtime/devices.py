"""The emulated devices, and what each host thread has chosen among them."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Any

from hip2py.engine.allocations import Allocation, Origin, table
from hip2py.engine.module import DeviceModule
from hip2py.engine.settings import settings
from hip2py.runtime import ordering
from hip2py.runtime.interface import hip
from hip2py.runtime.status import HipError, require
from hip2py.runtime.streams import Event, Stream, streams
from hip2py.target import architecture_for, warp_size_of

if TYPE_CHECKING:
    from hip2py.runtime.graph import Capture
    from hip2py.runtime.launch import Shape
    from hip2py.runtime.pools import Mapping, Pool


MEMORY_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
_LEGACY_STREAM, PER_THREAD_STREAM = 1, 2

Triple = tuple[int, int, int]


class Device:
    """One that the CPU emulates. hip2py.cuda overrides what a real card does differently."""

    stream_type = Stream
    event_type = Event
    module_type = DeviceModule
    memory_bytes = MEMORY_BYTES
    facts: dict[str, Any] = {}  # the properties that are measured, not chosen

    def __init__(self, index: int) -> None:
        self.index = index
        # Held while work runs in a host thread, and while a backlog changes.
        self.lock = threading.RLock()
        self.backlogged: set[Stream] = set()
        self.captures: list[Capture] = []
        self.stream_numbers = count()
        self.null_stream = self.stream_type(self)
        self.used_bytes = 0
        self.at_next_wait: set[Callable[[], None]] = set()
        self.restore_defaults()

    def restore_defaults(self) -> None:
        self.fault = 0  # the error of a kernel that failed; it stays until the device is reset
        self.flags: int = hip.hipDeviceScheduleSpin
        self.cache_config: int = hip.hipFuncCachePreferNone
        self.limits: dict[int, int] = {
            hip.hipLimitStackSize: 1024,
            hip.hipLimitPrintfFifoSize: 1 << 20,
            hip.hipLimitMallocHeapSize: 8 << 20,
        }
        self.peers: set[Device] = set()
        self.pool: Pool | None = None  # None is the default pool

    def drain(self) -> None:
        if self.backlogged:
            with self.lock:
                tasks = [stream.backlog[-1] for stream in self.backlogged]
            for task in tasks:
                task.done.wait()
        ordering.follow(ordering.HOST, self)

    def end_wait(self) -> None:
        while self.at_next_wait:
            with suppress(KeyError):  # Another thread may be doing the same.
                self.at_next_wait.pop()()
        self.raise_fault()

    def map(self, size: int, kind: str) -> Mapping | None:
        """Memory of its own, if it has any."""
        return None

    def expose(self, address: int, size: int) -> int:
        """Where kernels can read a record of the host's that never changes."""
        table.add(Allocation(address, size, "variable"))
        return address

    def withdraw(self, address: int) -> None:
        table.remove(address)

    def blocks_per_multiprocessor(self, shape: Shape, dynamic_shared_bytes: int) -> int | None:
        """None leaves it to the emulated limits."""
        return None

    def raise_fault(self) -> None:
        if self.fault:
            raise HipError(self.fault)


devices = [Device(0)]
_chosen_architecture: str | None = None


def configure(count: int, architecture: str) -> None:
    """Call this before the program starts."""
    global _chosen_architecture
    _chosen_architecture = architecture
    settings.warp_size = warp_size_of(architecture)
    devices.extend(Device(index) for index in range(len(devices), count))


def architecture() -> str:
    return _chosen_architecture or architecture_for(settings.warp_size)


class ThreadState(threading.local):
    def __init__(self) -> None:
        self.device = devices[0]
        self.last_error = 0  # of the last call that failed
        self.last_status = 0  # of the last call
        self.configurations: list[tuple[Triple, Triple, int, int, Origin | None]] = []
        # Under --check: the grid, block and shared bytes of the last <<<...>>>, and where it is.
        self.last_configured: tuple[tuple[Triple, Triple, int], Origin] | None = None
        self.own_streams: dict[Device, Stream] = {}
        self.contexts: list[int] = []
        self.capture_mode: int = hip.hipStreamCaptureModeGlobal


thread = ThreadState()


def device_at(index: int, error: int = hip.hipErrorInvalidDevice) -> Device:
    require(0 <= index < len(devices), error)
    return devices[index]


def stream_of(handle: int, error: int = hip.hipErrorContextIsDestroyed) -> Stream:
    if handle <= _LEGACY_STREAM:
        return thread.device.null_stream
    if handle == PER_THREAD_STREAM:
        if thread.device not in thread.own_streams:
            thread.own_streams[thread.device] = thread.device.stream_type(thread.device)
        return thread.own_streams[thread.device]
    if stream := streams.objects.get(handle):
        return stream
    raise HipError(error)


def refuse_during_capture() -> None:
    """For calls that a graph would not repeat. HIP lets a program choose how strict to be about them."""
    for capture in thread.device.captures:
        modes = {capture.mode, thread.capture_mode}
        own = capture.thread == threading.get_ident()
        if modes == {hip.hipStreamCaptureModeGlobal} or (
            own and hip.hipStreamCaptureModeRelaxed not in modes
        ):
            capture.invalidate(hip.hipErrorStreamCaptureUnsupported)
