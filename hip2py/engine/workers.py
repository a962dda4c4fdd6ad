"""The threads that run blocks. They hold the GIL only to report a fault."""

import ctypes
import struct
import threading
from collections.abc import Callable
from ctypes import CFUNCTYPE, c_char_p, c_int32, c_uint64, c_void_p
from functools import cache

from hip2py.engine import faults
from hip2py.engine.allocations import table, untouched_memory
from hip2py.engine.linker import address_of
from hip2py.engine.state import HEAP_CLASSES, HEAP_ZONE_BITS, State
from hip2py.engine.support import load_native
from hip2py.engine.views import View
from hip2py.lang.types import round_up
from hip2py.lang.variables import write_value
from hip2py.lower.abi import ARGUMENTS_OFFSET, MOST_ARGUMENT_BYTES, Launch, Worker, offset_of

_EXPORTS = {
    "hip2py.engine.native.pool": (
        "prepare",
        "release",
        "run",
        "serve",
        "assist",
        "hip2py_wait",
        "hip2py_grid_sync",
    ),
    "hip2py.engine.native.bounds": ("hip2py_lookup", "hip2py_permit", "hip2py_fail"),
    "hip2py.engine.native.deferred": ("hip2py_defer",),
    "hip2py.engine.native.turns": ("hip2py_take_turns",),
    "hip2py.engine.native.transfers": ("move_pieces",),
    "hip2py.engine.native.heap": ("hip2py_malloc", "hip2py_free"),
}
MOST_WAITING_BLOCKS = 4096
WORKER_BYTES = round_up(Worker.__ctype__.size, 4096)

# The rest of a request: its order, dynamic shared bytes, argument bytes and grid. The arguments follow.
pack_request = struct.Struct("<QQIIII").pack


def request_header(launch: Launch) -> bytes:
    """The part of a request to `Pool.run` that is the same for every launch of some code."""
    record = bytearray(Launch.__ctype__.size)
    write_value(memoryview(record), Launch.__ctype__, launch, lambda address: 0)
    return bytes(record[: offset_of(Launch, "order")])


class Pool:
    def __init__(self) -> None:
        self._memory = untouched_memory(State.__ctype__.size)
        self.state = View(State, address_of(self._memory))
        self.symbols = load_native(_EXPORTS, {"state": self.state.address})
        self._callbacks = (
            CFUNCTYPE(c_int32, c_uint64, c_int32, c_int32, c_uint64, c_uint64, c_uint64)(faults.judge),
            CFUNCTYPE(c_int32, c_uint64)(self._add_worker),
        )
        self.state.judge, self.state.add_worker = (
            ctypes.cast(f, c_void_p).value or 0 for f in self._callbacks
        )
        self.state.table = address_of(table.memory)
        self.run: Callable[[int, bytes], int] = CFUNCTYPE(c_int32, c_void_p, c_char_p)(self.symbols["run"])
        self._threads = 1
        self._lock = threading.Lock()

    def call(self, name: str, *addresses: int) -> None:
        CFUNCTYPE(None, *[c_void_p] * len(addresses))(self.symbols[name])(*addresses)

    def grow_to(self, workers: int) -> None:
        """The thread that launches a kernel is one of its workers."""
        this_thread.prepare()
        with self._lock:
            for _ in range(self._threads, workers):
                self._start("serve").wait()  # or it would compete for the GIL with the launch
                self._threads += 1

    def open_heap(self) -> None:
        with self._lock:
            if not self.state.heap:
                self._heap = untouched_memory(HEAP_CLASSES << HEAP_ZONE_BITS)
                self.state.heap = address_of(self._heap)

    def _start(self, function: str, *addresses: int) -> threading.Event:
        ready = threading.Event()

        def live() -> None:
            try:
                worker = this_thread.worker
            finally:
                ready.set()
            self.call(function, worker, *addresses)

        threading.Thread(target=live, daemon=True).start()
        return ready

    def _add_worker(self, worker: int) -> int:
        launch = View(Launch, View(Worker, worker).launch)
        try:
            if launch.extra_workers <= MOST_WAITING_BLOCKS:
                self._start("assist", launch.address)
                return True
        except RuntimeError:
            pass
        faults.too_many_waiting(View(Worker, worker), launch.extra_workers - 1)
        return False


_creating = threading.RLock()


@cache
def _pool() -> Pool:
    return Pool()


def pool() -> Pool:
    with _creating:
        return _pool()


class _Record:
    """A worker's record, followed by room for a launch, its arguments and the extents of its arrays."""

    def __init__(self) -> None:
        self._memory = untouched_memory(WORKER_BYTES + ARGUMENTS_OFFSET + 4 * MOST_ARGUMENT_BYTES)
        self.address = address_of(self._memory)
        View(Worker, self.address).own_launch = self.address + WORKER_BYTES
        self._release = CFUNCTYPE(None, c_void_p)(pool().symbols["release"])
        pool().call("prepare", self.address)

    def __del__(self) -> None:
        self._release(self.address)


class _ThisThread(threading.local):
    worker: int

    def __getattr__(self, name: str) -> int:
        """Runs only on a thread's first use of `worker`."""
        self._record = _Record()
        self.worker = self._record.address
        return self.worker

    def prepare(self) -> int:
        return self.worker


this_thread = _ThisThread()
