"""The calls that clang emits to register device code and to launch with chevrons."""

from hip2py.engine.settings import settings
from hip2py.errors import Hip2pyError
from hip2py.runtime import callsite, fatbinary, modules
from hip2py.runtime.devices import devices, thread
from hip2py.runtime.interface import CData, at, ffi, hip, text_of
from hip2py.runtime.status import require


def __hipRegisterFatBinary(wrapper: int) -> int:
    """The wrapper holds a magic number and a version, then a pointer to the image."""
    binary = fatbinary.parse(ffi.string(at("char*", wrapper)[1]))
    if binary is None:
        raise Hip2pyError(
            "the program holds GPU code from another compiler; rebuild all of it with hip2py-cc"
        )
    return modules.load(binary, linked=True).handle


def __hipUnregisterFatBinary(module: int) -> None:
    """Its kernels stay usable: the program's static destructors may still launch them."""
    for device in devices:
        device.drain()


def __hipRegisterFunction(
    module: int, stub: int, device_function: CData, name: CData, *unused: object
) -> None:
    modules.Function(modules.modules[module], text_of(name), stub)


def __hipRegisterVar(module: int, shadow: int, host_name: CData, name: CData, *unused: object) -> None:
    modules.symbols.objects[shadow] = (modules.modules[module], text_of(name))


__hipRegisterSurface = __hipRegisterTexture = __hipRegisterVar


def __hipRegisterManagedVar(module: int, pointer: CData, initial: int, name: CData, *unused: object) -> None:
    """Host code reaches the variable through `pointer`, so it must exist before main starts."""
    symbol = (modules.modules[module], text_of(name))
    modules.symbols.objects[initial] = symbol
    pointer[0] = modules.variable(initial, devices[0]).start
    modules.symbols.objects[pointer[0]] = symbol


def __hipPushCallConfiguration(grid: CData, block: CData, shared_bytes: int, stream: int) -> None:
    sizes = (grid.x, grid.y, grid.z), (block.x, block.y, block.z)
    thread.configurations.append(
        (*sizes, shared_bytes, stream, callsite.origin() if settings.check else None)
    )


def __hipPopCallConfiguration(grid: CData, block: CData, shared_bytes: CData, stream: CData) -> None:
    require(thread.configurations, hip.hipErrorMissingConfiguration)
    configuration = thread.configurations.pop()
    grid[0], block[0], shared_bytes[0], stream[0], origin = configuration
    if origin:
        thread.last_configured = configuration[:3], origin
