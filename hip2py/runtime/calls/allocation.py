"""Allocating and freeing device memory and pinned host memory."""

from hip2py.engine.allocations import Allocation, table
from hip2py.lang.types import round_up
from hip2py.runtime import callsite, findings, memory
from hip2py.runtime.devices import MEMORY_BYTES, devices, refuse_during_capture, thread
from hip2py.runtime.interface import CData, hip, is_mapped
from hip2py.runtime.status import INVALID_VALUE, HipError, put, put_optional, require

_COHERENCE = hip.hipHostMallocCoherent | hip.hipHostMallocNonCoherent
_BASIC_HOST_FLAGS = hip.hipHostMallocPortable | hip.hipHostMallocMapped | hip.hipHostMallocWriteCombined


def allocate_into(result: CData, size: int, kind: str, flags: int = 0) -> None:
    put(result, 0)
    refuse_during_capture()
    if size:
        result[0] = memory.allocate(size, kind, thread.device, flags).start


def hipMalloc(result: CData, size: int) -> None:
    allocate_into(result, size, "device")


def hipExtMallocWithFlags(result: CData, size: int, flags: int) -> None:
    require(flags <= hip.hipDeviceMallocContiguous and (flags != hip.hipMallocSignalMemory or size == 8))
    # The host may read and write signal memory directly.
    allocate_into(result, size, "pinned" if flags == hip.hipMallocSignalMemory else "device", flags)


def _pitched(width: int, rows: int) -> tuple[int, int]:
    if not (width and rows):
        return 0, 0
    pitch = round_up(width, memory.ALIGNMENT)
    require(pitch < 2**64)
    return memory.allocate(pitch * rows, "device", thread.device).start, pitch


def hipMallocPitch(result: CData, pitch: CData, width: int, height: int) -> None:
    require(result and pitch)
    result[0], pitch[0] = _pitched(width, height)


def hipMemAllocPitch(result: CData, pitch: CData, width: int, height: int, element_bytes: int) -> None:
    require(width and height and element_bytes in (4, 8, 16))
    hipMallocPitch(result, pitch, width, height)


def hipMalloc3D(result: CData, extent: CData) -> None:
    require(result)
    result[0] = (*_pitched(extent.width, extent.height * extent.depth), extent.width, extent.height)


def freeable(address: int, *kinds: str) -> Allocation:
    """The allocation that a free names, which must be live and named by its start."""
    allocation = table.find(address)
    ours = allocation and isinstance(allocation.owner, memory.Block) and allocation.kind in kinds
    if not (allocation and ours and allocation.start == address):
        findings.invalid_free(address, allocation)
        raise HipError(INVALID_VALUE)
    return allocation


def _free(address: int, *kinds: str) -> None:
    if address:
        refuse_during_capture()
        allocation = freeable(address, *kinds)
        for device in devices:
            if device in memory.block_of(allocation).users or device.peers or allocation.kind != "device":
                device.drain()
        memory.release(allocation)


def hipFree(address: int) -> None:
    _free(address, "device", "managed", "pinned")


def hipMemGetInfo(free: CData, total: CData) -> None:
    put_optional(free, MEMORY_BYTES - thread.device.used_bytes)
    put_optional(total, MEMORY_BYTES)


def hipHostMalloc(result: CData, size: int, flags: int) -> None:
    put(result, 0)
    known = _BASIC_HOST_FLAGS | _COHERENCE | hip.hipHostMallocNumaUser
    require(not flags & ~known and flags & _COHERENCE != _COHERENCE)
    allocate_into(result, size, "pinned", flags)


hipExtHostAlloc = hipHostMalloc


def hipHostAlloc(result: CData, size: int, flags: int) -> None:
    require(not flags & ~_BASIC_HOST_FLAGS)
    hipHostMalloc(result, size, flags)


def hipMallocHost(result: CData, size: int) -> None:
    hipHostMalloc(result, size, 0)


hipMemAllocHost = hipMallocHost


def hipHostFree(address: int) -> None:
    _free(address, "pinned", "managed")


hipFreeHost = hipHostFree


def hipHostRegister(address: int, size: int, flags: int) -> None:
    require(address and size and flags < 2 * hip.hipHostRegisterReadOnly and is_mapped(address, size))
    if (earlier := table.find(address)) and earlier.kind == "registered" and earlier.start == address:
        memory.release(earlier)  # AMD's runtime lets a program register the same memory again.
    require(not table.overlapping(address, size), hip.hipErrorHostMemoryAlreadyRegistered)
    block = memory.Block(thread.device, flags)
    memory.enter(Allocation(address, size, "registered", callsite.origin(), block))


def hipHostUnregister(address: int) -> None:
    require(address)
    allocation = memory.holding(address, "registered", error=hip.hipErrorHostMemoryNotRegistered)
    require(allocation.start == address, hip.hipErrorHostMemoryNotRegistered)
    _free(address, "registered")


def hipHostGetDevicePointer(result: CData, address: int, flags: int) -> None:
    require(flags == 0)
    memory.holding(address, *memory.HOST_KINDS, "managed")
    put(result, address)


def hipHostGetFlags(flags: CData, address: int) -> None:
    put(flags, memory.block_of(memory.holding(address, *memory.HOST_KINDS)).flags)
