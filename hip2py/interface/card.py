"""Calls kernels from Python on the arrays of CuPy, PyTorch and others that are already on the card."""

from __future__ import annotations

import math
from functools import cache
from typing import Any

import numpy as np

from hip2py.cuda.driver import card
from hip2py.cuda.limits import WARP_SIZE
from hip2py.cuda.module import CardModule
from hip2py.interface.arguments import Locate, accepted_dtypes
from hip2py.interface.dtypes import dtype
from hip2py.interface.launching import Launcher, kernel_in_own_module
from hip2py.interface.loading import Module
from hip2py.lang.functions import Function
from hip2py.lang.types import CType, void
from hip2py.lang.variables import Variable


def card_array(element: CType) -> Locate:
    accepted = accepted_dtypes(element)
    align = 1 if element is void else element.align

    def locate(array: Any) -> tuple[int, int]:
        described = getattr(array, "__cuda_array_interface__", None)
        if described is None:
            kind = f"{type(array).__module__}.{type(array).__name__}"
            raise TypeError(f"expected an array on the card, such as CuPy's or PyTorch's, not this {kind}")
        given, shape = np.dtype(described["typestr"]), described["shape"]
        # The interface describes a struct, or a bf16, by its size alone.
        is_opaque = given.kind == "V" and any(each.itemsize == given.itemsize for each in accepted[:1])
        if accepted and given not in accepted and not is_opaque:
            raise TypeError(f"expected an array of {accepted[0]}, not of {given}")
        address, is_read_only = described["data"]
        if is_read_only:
            raise ValueError("the array is read-only; pass a copy")
        for axis, stride in enumerate(described.get("strides") or ()):
            if shape[axis] > 1 and stride != math.prod(shape[axis + 1 :]) * given.itemsize:
                raise ValueError("the array is not contiguous; pass a contiguous copy")
        if address % align:
            raise ValueError("the array is not aligned; pass a copy")
        return address, math.prod(shape) * given.itemsize

    return locate


class CardVariable:
    """A device variable, which `cupy.asarray` and `torch.as_tensor` can view."""

    def __init__(self, address: int, whole: np.dtype[Any]) -> None:
        self._address, self._whole = address, whole
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": whole.shape,
            "typestr": whole.base.str,
            "descr": whole.base.descr,
            "data": (address, False),
        }

    def __setitem__(self, index: object, value: Any) -> None:
        if index is not ...:
            raise TypeError("assign to the whole variable, or view it with cupy.asarray or torch.as_tensor")
        staged = np.empty(self._whole.shape, self._whole.base)
        staged[...] = value
        card().upload(self._address, staged.tobytes())


class LoadedOnCard(Module):
    _module_type = CardModule
    _locator = staticmethod(card_array)

    def _view(self, variable: Variable) -> Any:
        return CardVariable(self._device.storage.place(variable).start, dtype(variable.type))


@cache
def on_card(kernel: Function) -> Launcher:
    """A hand-written or imported kernel, to be launched on the card as `on_card(kernel)[grid, block](...)`."""
    return Launcher(kernel_in_own_module(kernel, CardModule, WARP_SIZE), card_array)
