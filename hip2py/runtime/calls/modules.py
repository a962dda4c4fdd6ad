"""Loading device code while the program runs, from `hip2py-cc --genco` or from hiprtc."""

from pathlib import Path

from hip2py.runtime import fatbinary
from hip2py.runtime.devices import devices, thread
from hip2py.runtime.interface import CData, at, ffi, hip, text_of
from hip2py.runtime.modules import Function, functions, load, modules
from hip2py.runtime.status import HipError, put_optional, require


def _load(result: CData, image: bytes) -> None:
    binary = fatbinary.parse(image)
    if binary is None:
        raise HipError(hip.hipErrorInvalidImage)
    result[0] = load(binary, linked=False).handle


def hipModuleLoad(result: CData, path: CData) -> None:
    require(result and path and text_of(path))
    try:
        image = Path(text_of(path)).read_bytes()
    except OSError:
        raise HipError(hip.hipErrorFileNotFound) from None
    _load(result, image)


def hipModuleLoadData(result: CData, image: int, *jit_options: object) -> None:
    require(result and image)
    _load(result, ffi.string(at("char", image)))


hipModuleLoadDataEx = hipModuleLoadData


def hipModuleUnload(handle: int) -> None:
    module = modules.pop(handle)
    for device in devices:
        device.drain()
    for function in module.functions.values():
        functions.pop(function)


def hipModuleGetFunction(result: CData, handle: int, name: CData) -> None:
    require(result and name and text_of(name))
    module, symbol = modules[handle], text_of(name)
    require(module.on(thread.device).kernel(symbol), hip.hipErrorNotFound)
    result[0] = module.functions.get(symbol) or Function(module, symbol).handle


def hipModuleGetGlobal(address: CData, size: CData, handle: int, name: CData) -> None:
    require(name and text_of(name))
    variable = modules[handle].on(thread.device).variable(text_of(name))
    if variable is None:
        raise HipError(hip.hipErrorNotFound)
    put_optional(address, variable.start)
    put_optional(size, variable.size)
