"""A stream's work other than kernels, copies and fills."""

from collections.abc import Callable

from hip2py.engine.allocations import Allocation, table
from hip2py.runtime import memory
from hip2py.runtime.interface import CData
from hip2py.runtime.streams import Operation, Stream


class Action(Operation):
    category = "host"

    def __init__(self, name: str, action: Callable[[], object], may_wait: bool) -> None:
        self.name = name
        self.action = action
        self.may_wait = may_wait

    def run(self, stream: Stream) -> None:
        self.action()


class HostCall(Operation):
    category = "host"
    name = "host function"
    may_wait = True

    def __init__(self, function: CData, data: int) -> None:
        self.function = function
        self.data = data

    def run(self, stream: Stream) -> None:
        self.function(self.data)


class Allocate(Operation):
    """Makes a graph's memory valid again, at the address that it had when the node was made."""

    category = "allocate"
    name = "allocate"

    def __init__(self, allocation: Allocation) -> None:
        memory.block_of(allocation).in_graph = True
        self.allocation = allocation

    def run(self, stream: Stream) -> None:
        if table.find(self.allocation.start) is None:
            memory.enter(self.allocation)


class Free(Operation):
    category = "free"
    name = "free"

    def __init__(self, allocation: Allocation) -> None:
        self.allocation = allocation

    def run(self, stream: Stream) -> None:
        memory.release(self.allocation)
