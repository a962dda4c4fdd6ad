"""Questions about what a pointer points into."""

from hip2py.engine.allocations import Allocation, table
from hip2py.runtime import memory
from hip2py.runtime.devices import thread
from hip2py.runtime.interface import CData, at, enumerators, hip
from hip2py.runtime.status import HipError, put, put_optional, require


def _block(allocation: Allocation) -> memory.Block:
    """Device variables and the device's heap belong to the engine, and have no block of their own."""
    return allocation.owner if isinstance(allocation.owner, memory.Block) else memory.Block(thread.device)


def _memory_type(allocation: Allocation) -> int:
    types = {"managed": hip.hipMemoryTypeManaged, "array": hip.hipMemoryTypeArray}
    types |= dict.fromkeys(memory.HOST_KINDS, hip.hipMemoryTypeHost)
    return int(types.get(allocation.kind, hip.hipMemoryTypeDevice))


def _host_pointer(allocation: Allocation, address: int) -> int:
    return address if allocation.kind in (*memory.HOST_KINDS, "managed") else 0


def hipPointerGetAttributes(result: CData, address: int) -> None:
    require(address)
    allocation = table.find(address)
    if allocation is None:
        put(result, (hip.hipMemoryTypeUnregistered, hip.hipInvalidDeviceId, 0, 0, 0, 0))
        return
    block, managed = _block(allocation), allocation.kind == "managed"
    host = _host_pointer(allocation, address)
    put(result, (_memory_type(allocation), block.device.index, address, host, managed, block.flags))


def _put_attribute(data: int, attribute: int, address: int) -> int:
    require(data and attribute in enumerators("hipPointer_attribute"))
    allocation = memory.holding(address)
    block = _block(allocation)
    answers = {
        hip.HIP_POINTER_ATTRIBUTE_MEMORY_TYPE: ("unsigned", _memory_type(allocation)),
        hip.HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: ("uintptr_t", address),
        hip.HIP_POINTER_ATTRIBUTE_HOST_POINTER: ("uintptr_t", _host_pointer(allocation, address)),
        hip.HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS: ("unsigned char", block.synchronous),
        hip.HIP_POINTER_ATTRIBUTE_BUFFER_ID: ("unsigned", block.number),
        hip.HIP_POINTER_ATTRIBUTE_IS_MANAGED: ("unsigned char", allocation.kind == "managed"),
        hip.HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL: ("int", block.device.index),
        hip.HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: ("uintptr_t", allocation.start),
        hip.HIP_POINTER_ATTRIBUTE_RANGE_SIZE: ("unsigned", allocation.size % 2**32),
        hip.HIP_POINTER_ATTRIBUTE_MAPPED: ("unsigned char", 1),
        hip.HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS: ("unsigned", block.flags),
    }
    if attribute not in answers:
        raise HipError(hip.hipErrorNotSupported)
    ctype, value = answers[attribute]
    at(ctype, data)[0] = value
    return int(value)


def hipPointerGetAttribute(data: int, attribute: int, address: int) -> None:
    require(_put_attribute(data, attribute, address) or attribute != hip.HIP_POINTER_ATTRIBUTE_HOST_POINTER)


def hipDrvPointerGetAttributes(count: int, attributes: CData, data: CData, address: int) -> None:
    require(count and attributes and data)
    for index in range(count):
        _put_attribute(data[index], attributes[index], address)


def hipPointerSetAttribute(value: int, attribute: int, address: int) -> None:
    require(value and address and attribute == hip.HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS)
    allocation = memory.holding(address, error=hip.hipErrorInvalidDevicePointer)
    _block(allocation).synchronous = bool(at("unsigned char", value)[0])


def hipMemGetAddressRange(start: CData, size: CData, address: int) -> None:
    allocation = memory.holding(address, error=hip.hipErrorNotFound)
    put_optional(start, allocation.start)
    put_optional(size, allocation.size)


def hipMemPtrGetInfo(address: int, size: CData) -> None:
    put(size, memory.holding(address).size if address else 0)
