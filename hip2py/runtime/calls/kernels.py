"""A kernel's attributes and occupancy."""

from hip2py.runtime import occupancy, properties
from hip2py.runtime.devices import thread
from hip2py.runtime.interface import CData, enumerators, ffi, hip, lasting_string
from hip2py.runtime.launch import Shape, prepare
from hip2py.runtime.modules import functions
from hip2py.runtime.status import INVALID_VALUE, HipError, put, require
from hip2py.target import MAX_THREADS_PER_BLOCK

# A CPU has no such limit, but programs divide by the number.
_NOMINAL_REGISTERS = 32
# In the order of hipFunction_attribute.
_FIELDS = """maxThreadsPerBlock sharedSizeBytes constSizeBytes localSizeBytes numRegs ptxVersion binaryVersion
    cacheModeCA maxDynamicSharedSizeBytes preferredShmemCarveout""".split()


def _most_threads(function: int) -> int:
    return int(functions[function].on(thread.device).launch_bounds or MAX_THREADS_PER_BLOCK)


def _shape(function: int, threads: int) -> Shape:
    return prepare(functions[function], thread.device, (threads, 1, 1))


def _attributes(function: int) -> dict[str, int]:
    shape = _shape(function, _most_threads(function))
    device = properties.properties(thread.device)
    return dict.fromkeys(_FIELDS, 0) | {
        "maxThreadsPerBlock": shape.block[0],
        "sharedSizeBytes": shape.variant.static_shared_bytes,
        "maxDynamicSharedSizeBytes": shape.shared_limit,
        "numRegs": _NOMINAL_REGISTERS,
        "binaryVersion": device.major * 10 + device.minor,
    }


def hipFuncGetAttributes(result: CData, function: int) -> None:
    require(result)
    result[0] = _attributes(function)


def hipFuncGetAttribute(result: CData, attribute: int, function: int) -> None:
    require(result and attribute in range(len(_FIELDS)))
    require(function, hip.hipErrorInvalidHandle)
    result[0] = _attributes(function)[_FIELDS[attribute]]


def hipFuncSetAttribute(function: int, attribute: int, value: int) -> None:
    """Every kernel may already use all of the shared memory."""
    functions[function]
    match attribute:
        case hip.hipFuncAttributeMaxDynamicSharedMemorySize:
            require(0 <= value <= properties.properties(thread.device).sharedMemPerBlock)
        case hip.hipFuncAttributePreferredSharedMemoryCarveout:
            require(-1 <= value <= 100)
        case _:
            raise HipError(INVALID_VALUE)


def hipFuncSetCacheConfig(function: int, config: int) -> None:
    require(functions[function] and config in enumerators("hipFuncCache_t"))


def hipFuncSetSharedMemConfig(function: int, config: int) -> None:
    require(functions[function] and config in enumerators("hipSharedMemConfig"))


def hipGetFuncBySymbol(result: CData, stub: int) -> None:
    put(result, functions[stub].handle)


def hipKernelNameRef(function: int, stream: int = 0) -> CData:
    return lasting_string(functions[function].symbol) if function in functions.objects else ffi.NULL


hipKernelNameRefByPtr = hipKernelNameRef


def hipOccupancyMaxActiveBlocksPerMultiprocessor(
    result: CData, function: int, threads: int, shared: int, flags: int = 0
) -> None:
    require(
        result and threads > 0 and flags in (hip.hipOccupancyDefault, hip.hipOccupancyDisableCachingOverride)
    )
    fits = threads <= _most_threads(function)
    result[0] = occupancy.blocks_per_multiprocessor(_shape(function, threads), shared) if fits else 0


def hipOccupancyMaxPotentialBlockSize(
    blocks: CData, threads: CData, function: int, shared: int, limit: int, flags: int = 0
) -> None:
    require(blocks and threads and limit >= 0)
    threads[0] = min(_most_threads(function), limit or MAX_THREADS_PER_BLOCK)
    blocks[0] = occupancy.resident_blocks(_shape(function, threads[0]), shared)


hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags = hipOccupancyMaxActiveBlocksPerMultiprocessor
hipModuleOccupancyMaxActiveBlocksPerMultiprocessor = hipOccupancyMaxActiveBlocksPerMultiprocessor
hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags = hipOccupancyMaxActiveBlocksPerMultiprocessor
hipModuleOccupancyMaxPotentialBlockSize = hipOccupancyMaxPotentialBlockSize
hipModuleOccupancyMaxPotentialBlockSizeWithFlags = hipOccupancyMaxPotentialBlockSize
