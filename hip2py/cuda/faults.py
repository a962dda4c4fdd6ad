"""Turns what a failed kernel left behind into a report."""

import struct
import threading
from functools import cache

from hip2py.check.report import Finding, KernelFault
from hip2py.cuda.driver import DriverError, card, cu
from hip2py.engine.faults import LAUNCH_FAILURE
from hip2py.engine.views import memory_at
from hip2py.lower.abi import Layout, Site

# The site's number, the thread's number, then the block's index. A site of 0 means that none has failed.
_RECORD = struct.Struct("<IIIHH")
# The driver's errors for a kernel that the card has stopped.
_BAD_ADDRESSES = ("ILLEGAL_ADDRESS", "MISALIGNED_ADDRESS", "INVALID_ADDRESS_SPACE")
_CRASHES = (
    "LAUNCH_TIMEOUT",
    "ASSERT",
    "HARDWARE_STACK_ERROR",
    "ILLEGAL_INSTRUCTION",
    "INVALID_PC",
    "LAUNCH_FAILED",
)
_KINDS = {
    int(getattr(cu.CUresult, f"CUDA_ERROR_{name}")): kind
    for kind, names in (("invalid-pointer", _BAD_ADDRESSES), ("crash", _CRASHES))
    for name in names
}


class FaultRecord:
    """Host memory that all kernels can write."""

    def __init__(self) -> None:
        self.address = card().allocate(_RECORD.size, "pinned")
        self._memory = memory_at(self.address, _RECORD.size)
        self._memory[:] = bytes(_RECORD.size)
        self._sites: list[tuple[str, Layout, Site]] = []
        self._lock = threading.Lock()

    def register(self, kernel: str, layout: Layout, sites: list[Site]) -> int:
        """Returns the number of the first."""
        with self._lock:
            self._sites += [(kernel, layout, site) for site in sites]
            return len(self._sites) - len(sites) + 1

    def take(self, error: DriverError | None = None) -> KernelFault | None:
        """The fault of a finished kernel, if there was one, or if the driver's error tells of one."""
        number, thread, *block = _RECORD.unpack(self._memory)
        if number:
            self._memory[:] = bytes(_RECORD.size)
            kernel, layout, site = self._sites[number - 1]
            note = f"in kernel {kernel}, block {tuple(block)}, thread {layout.thread(thread)}"
            return KernelFault(Finding(site.action, site.text, site.location, (note,)), LAUNCH_FAILURE)
        if error and error.code in _KINDS:
            note = "the card does not say where; a run on the CPU does"
            finding = Finding(_KINDS[error.code], f"the card stopped a kernel: {error.reason}", None, (note,))
            return KernelFault(finding, error.code)
        return None


fault_record = cache(FaultRecord)
