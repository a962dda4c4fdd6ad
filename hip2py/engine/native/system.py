"""What the support code uses of Linux and of the engine."""

from hip2py.engine.state import State
from hip2py.lang.functions import device, extern
from hip2py.lang.types import Ptr, i32, i64, u32, u64, void
from hip2py.lang.variables import device_var

state = device_var(State)

_READ_WRITE = 3
_PRIVATE_ANONYMOUS_UNRESERVED = 0x4022
_SYS_FUTEX = 202
_FUTEX_WAIT_PRIVATE = 128
_FUTEX_WAKE_PRIVATE = 129


@extern
def syscall(number: i64, *arguments) -> i64: ...


@extern
def sched_yield() -> i32: ...


@extern
def usleep(microseconds: u32) -> i32: ...


@extern
def mmap(address: u64, size: u64, protection: i32, flags: i32, file: i32, offset: i64) -> i64: ...


@extern
def munmap(address: Ptr[void], size: u64) -> i32: ...


@extern("_setjmp")
def setjmp(buffer: Ptr[u64]) -> i32: ...


@extern("_longjmp")
def longjmp(buffer: Ptr[u64], value: i32) -> None: ...


@extern
def pthread_self() -> u64: ...


@extern
def pthread_getattr_np(thread: u64, attributes: Ptr[u64]) -> i32: ...


@extern
def pthread_attr_getstack(attributes: Ptr[u64], start: Ptr[u64], size: Ptr[u64]) -> i32: ...


@extern
def pthread_attr_destroy(attributes: Ptr[u64]) -> i32: ...


@device
def map_zeros(size: u64) -> Ptr[void]:
    """Memory that costs nothing until it is touched, or null."""
    start = mmap(0, size, _READ_WRITE, _PRIVATE_ANONYMOUS_UNRESERVED, -1, 0)
    return None if start == -1 else Ptr[void](start)


@device
def sleep_while(word: Ptr[u32], value: u32) -> None:
    syscall(_SYS_FUTEX, word, _FUTEX_WAIT_PRIVATE, value, u64(0))


@device
def wake_all(word: Ptr[u32]) -> None:
    syscall(_SYS_FUTEX, word, _FUTEX_WAKE_PRIVATE, 2**31 - 1)
