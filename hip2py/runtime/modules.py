"""The device code that a program has registered or loaded, and the names that the host has for it."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable
from typing import Any

from hip2py.engine.allocations import Allocation
from hip2py.engine.module import DeviceModule, Kernel
from hip2py.engine.settings import settings
from hip2py.runtime.devices import Device, Triple, devices
from hip2py.runtime.fatbinary import FatBinary
from hip2py.runtime.interface import hip
from hip2py.runtime.status import Handles, HipError
from hip2py.target import warp_size_of

_loading = threading.RLock()
# The modules that are linked into the program. They may refer to each other, so a device loads them all.
_parts: list[Module] = []
_loaded_parts: Counter[Device] = Counter()


class Module:
    """One translation. Each device gets its own copy, with its own variables, on first use."""

    def __init__(self, load: Callable[[int], DeviceModule], linked: bool) -> None:
        self._load = load
        self._copies: dict[Device, DeviceModule] = {}
        self.functions: dict[str, int] = {}
        self.handle = modules.add(self)
        if linked:
            _parts.append(self)

    def on(self, device: Device) -> DeviceModule:
        with _loading:
            while _loaded_parts[device] < len(_parts):
                _parts[_loaded_parts[device]]._copy_on(device)
                _loaded_parts[device] += 1
            return self._copy_on(device)

    def _copy_on(self, device: Device) -> DeviceModule:
        if device not in self._copies:
            self._copies[device] = self._load(device.index)
        return self._copies[device]


class Function:
    def __init__(self, module: Module, symbol: str, stub: int = 0) -> None:
        self.module = module
        self.symbol = symbol
        self.handle = module.functions[symbol] = functions.add(self)
        self.address = stub or self.handle  # what the program knows it by
        functions.objects[self.address] = self
        # What `launch.prepare` has found out, by device and block shape.
        self.shapes: dict[tuple[Device, Triple], Any] = {}
        # Its first few launches, if they can be repeated, by device and configuration.
        self.repeats: dict[object, Any] = {}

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
