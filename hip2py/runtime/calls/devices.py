"""Choosing, describing, synchronising and resetting devices, and access between them."""

from hip2py.engine.module import restore_variables
from hip2py.engine.settings import settings
from hip2py.runtime import capi, memory, properties
from hip2py.runtime.devices import device_at, devices, thread
from hip2py.runtime.interface import CData, enumerators, ffi, hip, text_of
from hip2py.runtime.status import put, put_optional, require
from hip2py.runtime.streams import events, streams

HIP_VERSION = 70_000_000


def hipInit(flags: int) -> None:
    require(flags == 0)


def hipRuntimeGetVersion(version: CData) -> None:
    put(version, HIP_VERSION)


hipDriverGetVersion = hipRuntimeGetVersion


def hipGetProcAddress(symbol: CData, result: CData, version: int, flags: int, status: CData) -> None:
    require(symbol and result)
    address = result[0] = capi.address(text_of(symbol)) or 0
    put_optional(
        status, hip.HIP_GET_PROC_ADDRESS_SUCCESS if address else hip.HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND
    )
    require(address)


def hipGetDeviceCount(count: CData) -> None:
    put(count, len(devices))


def hipGetDevice(index: CData) -> None:
    put(index, thread.device.index)


def hipSetDevice(index: int) -> None:
    thread.device = device_at(index)


def hipDeviceGet(device: CData, index: int) -> None:
    require(device)
    device[0] = device_at(index).index


def hipChooseDevice(device: CData, wanted: CData) -> None:
    require(wanted)
    put(device, 0)  # They are all alike.


def hipDeviceSynchronize() -> None:
    device = thread.device
    if device.captures or device.backlogged or device.fault or device.at_next_wait or settings.check:
        for capture in device.captures:
            if capture.mode != hip.hipStreamCaptureModeRelaxed:
                capture.invalidate(hip.hipErrorStreamCaptureUnsupported)
        device.drain()
        device.end_wait()


def hipDeviceReset() -> None:
    device = thread.device
    device.drain()
    for allocation in memory.owned():
        if memory.block_of(allocation).device is device:
            memory.release(allocation)
    for handles in streams, events:
        for handle, item in handles.items():
            if item.device is device:
                handles.pop(handle)
    device.restore_defaults()
    restore_variables(device.index)


def hipGetDeviceProperties(result: CData, index: int) -> None:
    require(result)
    result[0] = properties.properties(device_at(index))[0]


def hipDeviceGetAttribute(result: CData, attribute: int, index: int) -> None:
    require(result)
    result[0] = properties.attribute(device_at(index), attribute)


def hipDeviceComputeCapability(major: CData, minor: CData, index: int) -> None:
    described = properties.properties(device_at(index))
    put(major, described.major)
    put(minor, described.minor)


def _put_text(buffer: CData, size: int, text: bytes) -> None:
    require(buffer and size > 0)
    text = text[: size - 1] + b"\0"
    buffer[0 : len(text)] = text


def hipDeviceGetName(name: CData, size: int, index: int) -> None:
    described = properties.properties(device_at(index))
    _put_text(name, size, ffi.string(described.name))


def hipDeviceGetUuid(uuid: CData, index: int) -> None:
    described = properties.properties(device_at(index))
    put(uuid, described.uuid)


def _bus_id(index: int) -> bytes:
    return f"0000:{index + 1:02x}:00.0".encode()


def hipDeviceGetPCIBusId(text: CData, size: int, index: int) -> None:
    name = _bus_id(device_at(index).index)
    _put_text(text, size, name)
    require(size > len(name))


def hipDeviceGetByPCIBusId(result: CData, text: CData) -> None:
    names = [_bus_id(device.index) for device in devices]
    require(text and ffi.string(text) in names)
    put(result, names.index(ffi.string(text)))


def hipDeviceTotalMem(size: CData, index: int) -> None:
    put(size, device_at(index).memory_bytes)


def hipDeviceGetLimit(value: CData, limit: int) -> None:
    require(limit in thread.device.limits, hip.hipErrorUnsupportedLimit)
    put(value, thread.device.limits[limit])


def hipDeviceSetLimit(limit: int, value: int) -> None:
    require(limit in thread.device.limits, hip.hipErrorUnsupportedLimit)
    thread.device.limits[limit] = value


def hipDeviceGetCacheConfig(config: CData) -> None:
    put(config, thread.device.cache_config)


def hipDeviceSetCacheConfig(config: int) -> None:
    require(config in enumerators("hipFuncCache_t"))
    thread.device.cache_config = config


def hipDeviceGetSharedMemConfig(config: CData) -> None:
    put(config, hip.hipSharedMemBankSizeFourByte)


def hipDeviceSetSharedMemConfig(config: int) -> None:
    require(config in enumerators("hipSharedMemConfig"))  # AMD's banks have one size, too.


def hipGetDeviceFlags(flags: CData) -> None:
    put(flags, thread.device.flags)


def hipSetDeviceFlags(flags: int) -> None:
    schedule = flags & hip.hipDeviceScheduleMask
    require(schedule.bit_count() <= 1 and flags < 2 * hip.hipDeviceLmemResizeToMax)
    thread.device.flags = schedule


def hipProfilerStart() -> None:
    require(False, hip.hipErrorNotSupported)  # as on AMD's devices


hipProfilerStop = hipProfilerStart


def hipDeviceCanAccessPeer(result: CData, index: int, peer: int) -> None:
    require(result)
    result[0] = device_at(index) is not device_at(peer)


def hipDeviceEnablePeerAccess(index: int, flags: int) -> None:
    require(flags == 0)
    peer = device_at(index)
    require(peer is not thread.device, hip.hipErrorInvalidDevice)
    require(peer not in thread.device.peers, hip.hipErrorPeerAccessAlreadyEnabled)
    thread.device.peers.add(peer)


def hipDeviceDisablePeerAccess(index: int) -> None:
    peer = device_at(index)
    require(peer is not thread.device, hip.hipErrorInvalidDevice)
    require(peer in thread.device.peers, hip.hipErrorPeerAccessNotEnabled)
    thread.device.peers.remove(peer)


def hipDeviceGetP2PAttribute(value: CData, attribute: int, source: int, target: int) -> None:
    require(value and attribute in enumerators("hipDeviceP2PAttr"))
    require(device_at(source) is not device_at(target), hip.hipErrorInvalidDevice)
    value[0] = attribute != hip.hipDevP2PAttrPerformanceRank
