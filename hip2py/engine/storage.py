"""The memory of device variables and strings."""

import mmap
import threading

from hip2py.engine.allocations import Allocation, table, untouched_memory
from hip2py.engine.linker import address_of
from hip2py.engine.views import memory_at
from hip2py.errors import Hip2pyError
from hip2py.lang.functions import Function
from hip2py.lang.types import round_up
from hip2py.lang.variables import Address, Variable, write_value
from hip2py.lower.abi import function_address

_GAP = 4096
_lock = threading.RLock()
_strings: dict[bytes, Allocation] = {}
_managed: dict[Variable, Allocation] = {}


def _allocate(size: int, align: int, kind: str, name: str) -> tuple[Allocation, memoryview]:
    memory = untouched_memory(size + align + 2 * _GAP)
    start = round_up(address_of(memory) + _GAP, align)
    allocation = Allocation(start, size, kind, owner=memory, gap=_GAP, name=name)
    table.add(allocation)
    return allocation, memoryview(memory)[start - address_of(memory) :][:size]


def is_extern(named: object) -> bool:
    """Whether it only declares what another module defines."""
    if isinstance(named, Variable):
        return named.space == "extern"
    return isinstance(named, Function) and named.kind == "extern"


class Storage:
    """One device's copies. Managed variables and strings are common to all."""

    def __init__(self) -> None:
        self._variables: dict[Variable, Allocation] = {}
        # Finds what an `extern` symbol stands for.
        self.definitions: dict[str, object] = {}

    def place(self, static: Variable | bytes) -> Allocation:
        with _lock:
            if isinstance(static, bytes):
                if static not in _strings:
                    _strings[static], memory = _allocate(len(static), 16, "variable", "a constant")
                    memory[:] = static
                return _strings[static]
            variable = self._defined(static)
            assert isinstance(variable, Variable)
            is_managed = variable.space == "managed"
            placed = _managed if is_managed else self._variables
            if variable not in placed:
                kind = "managed" if is_managed else "variable"
                placed[variable], memory = _allocate(variable.type.size, variable.align, kind, variable.name)
                write_value(memory, variable.type, variable.init, self._locate)
            return placed[variable]

    def restore(self) -> None:
        """Give the device's own variables their first values again."""
        with _lock:
            for variable, allocation in list(self._variables.items()):
                allocation.owner.madvise(mmap.MADV_DONTNEED)  # It reads as zeros afterwards.
                memory = memory_at(allocation.start, allocation.size)
                write_value(memory, variable.type, variable.init, self._locate)

    def share(self, variable: Variable, original: Variable) -> None:
        """Let a variable of a second translation of some source be that of the first."""
        (_managed if variable.space == "managed" else self._variables)[variable] = self.place(original)

    def _defined(self, named: Variable | Function) -> object:
        if not is_extern(named):
            return named
        if named.symbol not in self.definitions and isinstance(named, Variable):
            raise Hip2pyError(
                f"the device variable {named.name} is not defined; add the source that defines it"
            )
        return self.definitions.get(named.symbol or "", named)

    def _locate(self, address: Address) -> int:
        target = address.target
        if isinstance(target, Function):
            function = self._defined(target)
            assert isinstance(function, Function)
            return function_address(function)
        return self.place(target + b"\0" if isinstance(target, bytes) else target).start + address.offset
