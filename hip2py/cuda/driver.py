"""The first NVIDIA card, through NVIDIA's driver."""

import ctypes
import threading
from functools import cache
from typing import Any

from hip2py.errors import Hip2pyError

try:
    from cuda.bindings import driver
except ImportError:
    raise Hip2pyError("the CUDA target is not installed: pip install 'hip2py[cuda]'") from None

cu: Any = driver
_OLDEST_ARCHITECTURE = 70
# The version of CUDA that the driver must support: that of the bindings.
_OLDEST_DRIVER = cu.CUDA_VERSION // 1000 * 1000
_PRINTF_BYTES = 32 << 20


class DriverError(Hip2pyError):
    """HIP's error codes are CUDA's."""

    def __init__(self, status: Any) -> None:
        reason = cu.cuGetErrorString(status)[1] or b"unknown error"
        self.reason = reason.decode()
        self.code = int(status)
        super().__init__(f"the NVIDIA driver reports {status.name}: {self.reason}")


def checked(results: tuple[Any, ...]) -> Any:
    """The result of a driver call that must succeed."""
    if results[0]:
        raise DriverError(results[0])
    return results[-1]


class Card:
    def __init__(self) -> None:
        try:
            ctypes.CDLL("libcuda.so.1")
        except OSError:
            raise Hip2pyError(
                "there is no NVIDIA driver: libcuda.so.1 cannot be loaded; install it, or use the CPU"
            ) from None
        if (version := checked(cu.cuDriverGetVersion())) < _OLDEST_DRIVER:
            raise Hip2pyError(
                f"the NVIDIA driver supports CUDA {version // 1000}, and {_OLDEST_DRIVER // 1000} is needed"
            )
        (status,) = cu.cuInit(0)
        if status == cu.CUresult.CUDA_ERROR_NO_DEVICE:
            raise Hip2pyError("the NVIDIA driver finds no card; check nvidia-smi and CUDA_VISIBLE_DEVICES")
        checked((status,))
        self.handle = checked(cu.cuDeviceGet(0))
        self.name = checked(cu.cuDeviceGetName(256, self.handle)).partition(b"\0")[0].decode()
        major, minor = (self.attribute(f"COMPUTE_CAPABILITY_{part}") for part in ("MAJOR", "MINOR"))
        self.architecture = 10 * major + minor
        if self.architecture < _OLDEST_ARCHITECTURE:
            raise Hip2pyError(f"{self.name} has compute capability {major}.{minor}, and 7.0 is needed")
        # The context that CuPy and PyTorch use too, so their pointers are valid here.
        self._context = checked(cu.cuDevicePrimaryCtxRetain(self.handle))
        self._thread = threading.local()
        self.enter()
        # This fails, and does no harm, if another library's kernels have printed already.
        cu.cuCtxSetLimit(cu.CUlimit.CU_LIMIT_PRINTF_FIFO_SIZE, _PRINTF_BYTES)

    def enter(self) -> None:
        """Each thread must do this before it calls the driver."""
        if not hasattr(self._thread, "entered"):
            self._thread.entered = checked(cu.cuCtxSetCurrent(self._context))

    def attribute(self, name: str) -> int:
        code = getattr(cu.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
        return int(checked(cu.cuDeviceGetAttribute(code, self.handle)))

    def allocate(self, size: int, kind: str) -> int:
        self.enter()
        if kind == "pinned":
            return int(checked(cu.cuMemHostAlloc(size, cu.CU_MEMHOSTALLOC_DEVICEMAP)))
        if kind == "managed":
            return int(checked(cu.cuMemAllocManaged(size, cu.CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL)))
        return int(checked(cu.cuMemAlloc(size)))

    def upload(self, address: int, data: bytes) -> None:
        """It has arrived, for every stream, when this returns."""
        self.enter()
        stream = checked(cu.cuStreamCreate(cu.CUstream_flags.CU_STREAM_NON_BLOCKING))
        checked(cu.cuMemcpyHtoDAsync(address, data, len(data), stream))
        checked(cu.cuStreamSynchronize(stream))
        checked(cu.cuStreamDestroy(stream))


card = cache(Card)
