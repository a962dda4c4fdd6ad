"""Runs a kernel with probes in it, and turns what they report into pdb's events."""

from __future__ import annotations

import ctypes
import pdb
import sys
from bdb import BdbQuit
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

from hip2py.debug import probes, values
from hip2py.debug.frames import Frame, Variables
from hip2py.debug.instrument import ProbingTyper
from hip2py.debug.request import requests
from hip2py.engine.compiled import compile_kernel
from hip2py.engine.module import Kernel
from hip2py.engine.variant import Variant
from hip2py.engine.views import View
from hip2py.engine.workers import pool, this_thread
from hip2py.lang.functions import Function
from hip2py.lang.types import u32, u64
from hip2py.lang.variables import Variable
from hip2py.lower.abi import Dimensions, Launch, Options, Worker, offset_of
from hip2py.lower.typer.source import FunctionSource
from hip2py.runtime import ending
from hip2py.runtime.interface import libc

# Every variable is in memory, so wide groups would only take longer to compile.
_LANES = 4


class Position(NamedTuple):
    x: int
    y: int
    z: int

    @classmethod
    def numbered(cls, number: int, size: Dimensions) -> Position:
        return cls(number % size[0], number // size[0] % size[1], number // size[0] // size[1])

    def number(self, size: Dimensions) -> int:
        return (self.z * size[1] + self.y) * size[0] + self.x


class KernelPdb(pdb.Pdb):
    def do_longlist(self, arg: str) -> bool | None:
        """longlist | ll
        List the whole of the current function."""
        frame: Any = self.curframe
        tree = FunctionSource(frame.f_locals.site.function).tree
        return self.do_list(f"{frame.f_code.co_firstlineno},{tree.end_lineno}")

    do_ll = do_longlist

    def do_jump(self, arg: str) -> bool | None:
        """A kernel is compiled, so it cannot jump."""
        self.error("a kernel is compiled, so it cannot jump")
        return None

    do_j = do_jump


class Debugger:
    """One for the process, so that breakpoints last from one launch to the next."""

    def __init__(self) -> None:
        self._pdb: Any = KernelPdb(nosigint=True)
        self._pdb.reset()
        self._launcher = cast(Any, SimpleNamespace(f_back=None, f_trace=None))
        self._pdb.set_next(self._launcher)  # No frame is this one, so nothing stops until it is asked to.
        self._frame: Any = self._launcher
        self._callback = ctypes.CFUNCTYPE(None, ctypes.c_int32, ctypes.c_uint64)(self._notify)
        pool().symbols[probes.notify.symbol] = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def begin(self, variant: ProbedVariant, grid: Dimensions, stops: bool) -> None:
        self._variant, self._grid, self._stops = variant, grid, stops
        self._frame = self._launcher
        self._globals: dict[int, dict[str, Any]] = {}

    def _notify(self, event: int, activation: int) -> None:
        libc.fflush(0)
        try:
            self._dispatch(event, activation)
        except BdbQuit:
            ending.abandon(ending.FAILURE)
        except Exception as error:
            ending.fail(error)
        sys.stdout.flush()

    def _dispatch(self, event: int, activation: int) -> None:
        match event:
            case probes.CALL:
                self._push(activation)
                if self._stops:
                    self._stop_at_next_line()
                else:
                    self._pdb.trace_dispatch(self._frame, "call", None)
            case probes.LINE:
                self._pdb.trace_dispatch(self._frame, "line", None)
            case probes.RETURN:
                self._pdb.trace_dispatch(self._frame, "return", self._frame.result)
                self._frame = self._frame.f_back
            case probes.BREAK:
                if self._frame is self._launcher:
                    self._catch_up(activation)
                self._stop_at_next_line()
            case _:
                raise ValueError(event)

    def _push(self, activation: int) -> None:
        namespace = Variables(activation).site.function.python.__globals__
        if id(namespace) not in self._globals:
            visible = {name: self._global(value) for name, value in namespace.items()}
            self._globals[id(namespace)] = visible | self._positions()
        self._frame = Frame(activation, self._frame, self._globals[id(namespace)])
        if self._frame.f_back is self._launcher:
            self._pdb.botframe = self._frame

    def _catch_up(self, activation: int) -> None:
        """The thread was not followed when it made these calls."""
        chain = [activation]
        while caller := Variables(chain[-1]).activation.caller:
            chain.append(caller)
        for each in reversed(chain):
            self._push(each)

    def _stop_at_next_line(self) -> None:
        where = self._positions()
        self._pdb.message(
            f"kernel {self._variant.name}, block {where['blockIdx'][:]}, thread {where['threadIdx'][:]}"
        )
        self._stops = False
        self._pdb.set_step()

    def _positions(self) -> dict[str, Any]:
        layout = self._variant.layout
        block, thread = divmod(values.read(u64, self._variant.followed), probes.MOST_THREADS)
        return {
            "threadIdx": Position.numbered(thread, layout.block),
            "blockIdx": Position.numbered(block, self._grid),
            "blockDim": Position(*layout.block),
            "gridDim": Position(*self._grid),
            "warpSize": layout.warp_size,
            "lane_id": lambda: thread % layout.warp_size,
        }

    def _global(self, value: object) -> object:
        if isinstance(value, Function) and not value.python.__module__.startswith("hip2py."):
            return value.python  # so that `break NAME` finds it
        if isinstance(value, Variable) and (address := self._variant.address_of(value)):
            return values.read(value.type, address) if value.is_array else values.Pointer(value.type, address)
        return value


debugger = cache(Debugger)


class ProbedVariant(Variant):
    def __init__(self, kernel: Kernel, options: Options, for_huge: Callable[[], Variant]) -> None:
        module = kernel.module
        debugger()
        compiled = compile_kernel(
            kernel.function,
            options._replace(lanes=_LANES),
            module.storage.definitions.get,
            [each.namespace for each in module.visible()],
            ProbingTyper,
        )
        addresses = [module.storage.place(static).start for static in compiled.statics]
        super().__init__(kernel.function, compiled, addresses, module.device, for_huge)
        self.static_shared_bytes -= probes.innermost.type.size
        self.followed = module.storage.place(probes.followed).start
        self._storage = module.storage
        self._request = next((request for request in requests if request.chooses(kernel)), None)
        # Blocks run one after another, so that nothing changes under the prompt.
        start = offset_of(Launch, "workers")
        self._header = self._header[:start] + u32.pack(1) + self._header[start + u32.size :]

    def address_of(self, variable: Variable) -> int | None:
        if variable.space in ("device", "constant", "managed"):
            return self._storage.place(variable).start
        worker = View(Worker, this_thread.worker)
        offsets = {name: offset for name, _, offset, _ in self.shared}
        if variable.space == "dynamic_shared":
            return int(worker.scratch + View(Launch, worker.launch).dynamic_shared_offset)
        return int(worker.scratch + offsets[variable.name]) if variable.name in offsets else None

    def run(self, grid: Dimensions, dynamic_shared_bytes: int, arguments: bytes) -> None:
        request, identity, stops = self._request, probes.ANYONE, False
        if request and request.fits(grid, self.layout.block):
            block = Position(*request.block).number(grid)
            identity = block * probes.MOST_THREADS + Position(*request.thread).number(self.layout.block)
            stops, request.was_met = not request.was_met, True
        values.write(u64, self.followed, identity)
        debugger().begin(self, grid, stops)
        super().run(grid, dynamic_shared_bytes, arguments)
