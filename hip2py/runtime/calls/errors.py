"""The last error, and the names and texts of errors."""

from hip2py.runtime import refusals
from hip2py.runtime.devices import thread
from hip2py.runtime.interface import CData, enumerators, lasting_string
from hip2py.runtime.status import put, require

# Programs print and compare these, so they are HIP's own wording.
_TEXTS = {
    0: "no error",
    1: "invalid argument",
    2: "out of memory",
    3: "initialization error",
    4: "driver shutting down",
    5: "profiler disabled while using external profiling tool",
    6: "profiler is not initialized",
    7: "profiler already started",
    8: "profiler already stopped",
    9: "invalid configuration argument",
    12: "invalid pitch argument",
    13: "invalid device symbol",
    17: "invalid device pointer",
    21: "invalid copy direction for memcpy",
    35: "driver version is insufficient for runtime version",
    52: "__global__ function call is not configured",
    53: "unspecified launch failure in prior launch",
    98: "invalid device function",
    100: "no ROCm-capable device is detected",
    101: "invalid device ordinal",
    200: "device kernel image is invalid",
    201: "invalid device context",
    202: "context is already current context",
    205: "mapping of buffer object failed",
    206: "unmapping of buffer object failed",
    207: "array is mapped",
    208: "resource already mapped",
    209: "no kernel image is available for execution on the device",
    210: "resource already acquired",
    211: "resource not mapped",
    212: "resource not mapped as array",
    213: "resource not mapped as pointer",
    214: "uncorrectable ECC error encountered",
    215: "limit is not supported on this architecture",
    216: "exclusive-thread device already in use by a different thread",
    217: "peer access is not supported between these two devices",
    218: "invalid kernel file",
    219: "invalid OpenGL or DirectX context",
    300: "device kernel image is invalid",
    301: "file not found",
    302: "shared object symbol not found",
    303: "shared object initialization failed",
    304: "OS call failed or operation not supported on this OS",
    400: "invalid resource handle",
    401: "the operation cannot be performed in the present state",
    500: "named symbol not found",
    600: "device not ready",
    700: "an illegal memory access was encountered",
    701: "too many resources requested for launch",
    702: "the launch timed out and was terminated",
    704: "peer access is already enabled",
    705: "peer access has not been enabled",
    708: "cannot set while device is active in this process",
    709: "context is destroyed",
    710: "device-side assert triggered",
    712: "part or all of the requested memory range is already mapped",
    713: "pointer does not correspond to a registered memory region",
    719: "unspecified launch failure",
    720: "too many blocks in cooperative launch",
    801: "operation not supported",
    900: "operation not permitted when stream is capturing",
    901: "operation failed due to a previous error during capture",
    902: "operation would result in a merge of separate capture sequences",
    903: "capture was not ended in the same stream as it began",
    904: "capturing stream has unjoined work",
    905: "dependency created on uncaptured work in another stream",
    906: "operation would make the legacy stream depend on a capturing blocking stream",
    907: "operation not permitted on an event last recorded in a capturing stream",
    908: "attempt to terminate a thread-local capture sequence from another thread",
    910: "the graph update was not performed because it included changes which violated "
    "constraints specific to instantiated graph update",
    999: "unknown error",
    1052: "runtime memory call returned error",
    1053: "runtime call other than memory returned error",
}
_UNKNOWN = 999
_NAMES = enumerators("hipError_t")


def _told(code: int) -> int:
    refusals.noticed()
    return code


def hipGetLastError() -> int:
    code, thread.last_error, thread.last_status = thread.last_error, 0, 0
    return code and _told(code)


def hipExtGetLastError() -> int:
    code, thread.last_status = thread.last_status, 0
    return code and _told(code)


def hipPeekAtLastError() -> int:
    return thread.last_error and _told(thread.last_error)


def hipGetErrorName(code: int) -> CData:
    return lasting_string(_NAMES.get(code, _NAMES[_UNKNOWN]))


def hipGetErrorString(code: int) -> CData:
    return lasting_string(_TEXTS.get(code, _TEXTS[_UNKNOWN]))


def hipDrvGetErrorName(code: int, result: CData) -> None:
    require(code in _NAMES)
    put(result, hipGetErrorName(code))


def hipDrvGetErrorString(code: int, result: CData) -> None:
    require(code in _NAMES)
    put(result, hipGetErrorString(code))
