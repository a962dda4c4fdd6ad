"""Managed memory. It never has to move, so advice about it is only remembered."""

from hip2py.engine.allocations import table
from hip2py.lang.types import round_up
from hip2py.runtime import memory
from hip2py.runtime.calls import allocation
from hip2py.runtime.devices import device_at, devices, stream_of
from hip2py.runtime.interface import CData, at, hip
from hip2py.runtime.status import INVALID_VALUE, HipError, require

# The ranges that were given a value, oldest first.
History = list[tuple[int, int, int]]
# Managed variables have no block to keep it in.
_variable_advice: dict[tuple[int, object], History] = {}


def hipMallocManaged(result: CData, size: int, flags: int) -> None:
    require(size and flags in (hip.hipMemAttachGlobal, hip.hipMemAttachHost))
    allocation.allocate_into(result, size, "managed", flags)


def _history(address: int, size: int, setting: object) -> History:
    holder = memory.holding(address)
    require(size and address + size <= holder.end)
    if not isinstance(holder.owner, memory.Block):
        return _variable_advice.setdefault((holder.start, setting), [])
    return memory.block_of(holder).advice.setdefault(setting, [])


def _set(address: int, size: int, setting: object, value: int) -> None:
    """Settings apply to whole pages."""
    history = _history(address, size, setting)
    start, end = address - address % memory.PAGE, round_up(address + size, memory.PAGE)
    history[:] = [*(old for old in history if old[0] < start or old[1] > end), (start, end, value)]


def _get(address: int, size: int, setting: object, default: int) -> int:
    """The value that the whole range has, or else the default."""
    history = _history(address, size, setting)
    edges = {address, *(edge for old in history for edge in old[:2] if address < edge < address + size)}
    values = {next((v for start, end, v in reversed(history) if start <= e < end), default) for e in edges}
    return values.pop() if len(values) == 1 else default


def _processor(index: int) -> int:
    return index if index == hip.hipCpuDeviceId else device_at(index).index


def hipMemPrefetchAsync(address: int, size: int, device: int, stream: int) -> None:
    stream_of(stream)
    require(address and size)
    _set(address, size, hip.hipMemRangeAttributeLastPrefetchLocation, _processor(device))


def hipMemAdvise(address: int, size: int, advice: int, device: int) -> None:
    memory.holding(address, "managed", "variable", *memory.HOST_KINDS)
    match advice:
        case hip.hipMemAdviseSetReadMostly | hip.hipMemAdviseUnsetReadMostly:
            _set(address, size, hip.hipMemRangeAttributeReadMostly, advice == hip.hipMemAdviseSetReadMostly)
        case hip.hipMemAdviseSetPreferredLocation:
            _set(address, size, hip.hipMemRangeAttributePreferredLocation, _processor(device))
        case hip.hipMemAdviseUnsetPreferredLocation:
            _set(address, size, hip.hipMemRangeAttributePreferredLocation, hip.hipInvalidDeviceId)
        case hip.hipMemAdviseSetAccessedBy | hip.hipMemAdviseUnsetAccessedBy:
            _set(address, size, ("access", _processor(device)), advice == hip.hipMemAdviseSetAccessedBy)
        case hip.hipMemAdviseSetCoarseGrain | hip.hipMemAdviseUnsetCoarseGrain:
            _set(
                address, size, hip.hipMemRangeAttributeCoherencyMode, advice == hip.hipMemAdviseSetCoarseGrain
            )
        case _:
            raise HipError(INVALID_VALUE)


def hipMemRangeGetAttribute(data: int, data_size: int, attribute: int, address: int, size: int) -> None:
    require(data and data_size and data_size % 4 == 0)
    require(data_size == 4 or attribute == hip.hipMemRangeAttributeAccessedBy)
    holder = memory.holding(address)
    require(holder.kind != "device" or attribute == hip.hipMemRangeAttributeCoherencyMode)
    match attribute:
        case hip.hipMemRangeAttributeCoherencyMode:
            coarse = (
                holder.kind == "device" and memory.block_of(holder).flags != hip.hipDeviceMallocFinegrained
            )
            values = [_get(address, size, attribute, coarse)]
        case hip.hipMemRangeAttributeReadMostly:
            values = [_get(address, size, attribute, 0)]
        case hip.hipMemRangeAttributePreferredLocation | hip.hipMemRangeAttributeLastPrefetchLocation:
            values = [_get(address, size, attribute, hip.hipInvalidDeviceId)]
        case hip.hipMemRangeAttributeAccessedBy:
            everyone = [*range(len(devices)), hip.hipCpuDeviceId]
            values = [index for index in everyone if _get(address, size, ("access", index), 0)]
        case _:
            raise HipError(INVALID_VALUE)
    count = data_size // 4
    at("int", data)[0:count] = (values + [hip.hipInvalidDeviceId] * count)[:count]


def hipMemRangeGetAttributes(
    data: CData, sizes: CData, attributes: CData, count: int, address: int, size: int
) -> None:
    require(data and sizes and attributes and count)
    for index in range(count):
        hipMemRangeGetAttribute(data[index], sizes[index], attributes[index], address, size)


def hipStreamAttachMemAsync(stream: int, address: int, size: int, flags: int) -> None:
    stream_of(stream)
    require(flags in (hip.hipMemAttachGlobal, hip.hipMemAttachHost, hip.hipMemAttachSingle))
    require(stream or flags != hip.hipMemAttachSingle)
    holder = table.find(address)
    require(holder and holder.kind in ("managed", "variable") and size in (0, holder.size))
