"""How a call fails, and how it hands back its results."""

from itertools import count
from typing import Generic, TypeVar

from hip2py.runtime.interface import CData, hip

T = TypeVar("T")
INVALID_VALUE: int = hip.hipErrorInvalidValue


class HipError(Exception):
    """Makes the running call return this status."""

    def __init__(self, code: int) -> None:
        self.code = code


def require(condition: object, code: int = INVALID_VALUE) -> None:
    if not condition:
        raise HipError(code)


def put(pointer: CData, value: object) -> None:
    """Store a result that the caller must ask for."""
    require(pointer)
    pointer[0] = value


def put_optional(pointer: CData, value: object) -> None:
    if pointer:
        pointer[0] = value


# One sequence for all kinds, never reused, so that a stale or mixed-up handle is always caught.
_handles = count(0x10000, 0x10)


class Handles(Generic[T]):
    """The objects of one kind that C holds by an opaque pointer."""

    def __init__(self, error: int = INVALID_VALUE) -> None:
        self.error = error
        self.objects: dict[int, T] = {}

    def add(self, item: T) -> int:
        handle = next(_handles)
        self.objects[handle] = item
        return handle

    def __getitem__(self, handle: int) -> T:
        try:
            return self.objects[handle]
        except KeyError:
            raise HipError(self.error) from None

    def pop(self, handle: int) -> T:
        try:
            return self.objects.pop(handle)
        except KeyError:
            raise HipError(self.error) from None

    def items(self) -> list[tuple[int, T]]:
        return list(self.objects.items())
