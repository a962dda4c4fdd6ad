"""The device code that a program has registered or loaded, and the names that the host has for it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from hip2py.engine.allocations import Allocation
from hip2py.engine.module import DeviceModule, Kernel
from hip2py.engine.settings import settings
from hip2py.runtime.devices import Device, devices
from hip2py.runtime.fatbinary import FatBinary
from hip2py.runtime.interface import hip
from hip2py.runtime.status import Handles, HipError
from hip2py.target import warp_size_of

_loading = threading.RLock()


class Module:
    """One translation. Each device gets its own copy, with its own variables, on first use."""

    def __init__(self, load: Callable[[int], DeviceModule], linked: bool) -> None:
        self._load = load
        self._copies: dict[Device, DeviceModule] = {}
        self.linked = linked  # a part of the program, whose other parts may refer to it
        self.functions: dict[str, int] = {}
        self.handle = modules.add(self)

    def on(self, device: Device) -> DeviceModule:
        with _loading:
            for _, module in modules.items():
                if device not in module._copies and (module is self or module.linked):
                    module._copies[device] = module._load(device.index)
        return self._copies[device]


class Function:
    def __init__(self, module: Module, symbol: str, stub: int = 0) -> None:
        self.module = module
        self.symbol = symbol
        self.handle = module.functions[symbol] = functions.add(self)
        self.address = stub or self.handle  # what the program knows it by
        functions.objects[self.address] = self
        # What `launch.prepare` has found out, by device and block shape.
        self.shapes: dict[object, Any] = {}

    def on(self, device: Device) -> Kernel:
        kernel = self.module.on(device).kernel(self.symbol)
        if kernel is None:
            raise HipError(hip.hipErrorInvalidDeviceFunction)
        return kernel


modules = Handles[Module](hip.hipErrorInvalidHandle)
# A kernel is here under its hipFunction_t, and under the address of its host stub.
functions = Handles[Function](hip.hipErrorInvalidDeviceFunction)
# Device variables, under the address of their shadow on the host.
symbols = Handles[tuple[Module, str]](hip.hipErrorInvalidSymbol)


def load(binary: FatBinary, linked: bool) -> Module:
    def on_device(index: int) -> DeviceModule:
        warp_size = warp_size_of(binary.architecture)
        return devices[index].module_type.from_source(binary.text, binary.source, index, warp_size)

    return Module(on_device, linked)


def register_namespace(namespace: dict[str, Any]) -> int:
    """Register an imported translation. Returns what __hipRegisterFatBinary would."""

    def on_device(index: int) -> DeviceModule:
        return devices[index].module_type(namespace, device=index, warp_size=settings.warp_size)

    return Module(on_device, linked=True).handle


def variable(symbol: int, device: Device) -> Allocation:
    module, name = symbols[symbol]
    allocation = module.on(device).variable(name)
    if allocation is None:
        raise HipError(hip.hipErrorInvalidSymbol)
    return allocation
