"""Gives each implemented call an address that C can call. Modules load when first called."""

import marshal
import time
from collections.abc import Callable, Sized
from functools import cache as once
from importlib import import_module
from pathlib import Path
from typing import Any

from hip2py import cache
from hip2py.engine.settings import settings
from hip2py.runtime import ending, guard, tracing
from hip2py.runtime.devices import thread
from hip2py.runtime.interface import VERSION, CData, declarations, ffi, hip
from hip2py.runtime.status import HipError

# hiprtc needs the C++ front end, which the runtime must do without until hiprtc is called.
_PLUG_INS = ("hip2py.build.hiprtc",)
# These report on earlier calls, so their own result is not remembered.
_ERROR_QUERIES = ("hipGetLastError", "hipExtGetLastError", "hipPeekAtLastError")
# Besides these, every hipName answers to cudaName.
_OTHER_NAMES = {
    "cudaThreadSynchronize": "hipDeviceSynchronize",
    "cudaThreadExit": "hipDeviceReset",
    "hipGetDevicePropertiesR0600": "hipGetDeviceProperties",
    "hipChooseDeviceR0600": "hipChooseDevice",
}

_callbacks: dict[str, CData] = {}
# The calls that a real card answers in its own way.
replacements: dict[str, Callable[..., Any]] = {}


@once
def implemented() -> dict[str, str]:
    """The module that implements each call."""
    return dict(marshal.loads(cache.fetch("calls", VERSION, _find_implementations)))


def _find_implementations() -> bytes:
    files = sorted(Path(__file__).with_name("calls").glob("[!_]*.py"))
    names = [*(f"{__package__}.calls.{file.stem}" for file in files), *_PLUG_INS]
    return marshal.dumps(
        {call: name for name in names for call in vars(import_module(name)) if call in declarations}
    )


@once
def symbols() -> dict[str, str]:
    """Every name that the runtime answers to, and the call that it means."""
    calls = {name: name for name in implemented()}
    cuda = {f"cuda{name[3:]}": name for name in calls if name.startswith("hip") and name[3].isupper()}
    return calls | cuda | _OTHER_NAMES


def address(symbol: str) -> int | None:
    """Where a C function of that name is, or None if the runtime has none."""
    name = symbols().get(symbol)
    return None if name is None else int(ffi.cast("uintptr_t", function(name)))


def function(name: str) -> CData:
    if name not in _callbacks:
        implementation = replacements.get(name) or getattr(import_module(implemented()[name]), name)
        call = guard.closing_after(implementation) if settings.check else implementation
        entry = _entry(name, call, tracing.subscribers)
        signature = declarations[name].signature.replace("const ", "")  # cffi's quick parser trips on it.
        callback = ffi.callback(signature, entry, onerror=fail_in_callback)
        _callbacks.setdefault(name, callback)
    return _callbacks[name]


def in_use() -> list[str]:
    return sorted(_callbacks)


def fail_in_callback(kind: object, error: BaseException, traceback: Any) -> None:
    """Left to itself, cffi would print the exception and return 0, which is hipSuccess."""
    ending.fail(error.with_traceback(traceback))


def _entry(name: str, call: Callable[..., Any], subscribers: Sized) -> Callable[..., Any]:
    not_ready = hip.hipErrorNotReady
    result_type = declarations[name].result

    def with_status(*arguments: Any) -> Any:
        if subscribers:
            return _traced(name, call, arguments)
        try:
            call(*arguments)
        except HipError as error:
            if error.code != not_ready:
                thread.last_error = error.code
            thread.last_status = error.code
            return error.code
        thread.last_status = 0
        return 0

    def with_hiprtc_result(*arguments: Any) -> Any:
        if subscribers:
            return _traced(name, call, arguments)
        try:
            call(*arguments)
        except HipError as error:
            return error.code
        return 0

    def with_value(*arguments: Any) -> Any:
        return _traced(name, call, arguments) if subscribers else call(*arguments)

    if result_type == "hipError_t" and name not in _ERROR_QUERIES:
        return with_status
    return with_hiprtc_result if result_type == "hiprtcResult" else with_value


def _traced(name: str, call: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    from hip2py.runtime.reporting import readable, readable_arguments

    ctype = ffi.typeof(function(name))
    named = readable_arguments(name, ctype, arguments)
    untraced = _entry(name, call, ())
    start = time.perf_counter_ns()
    result = untraced(*arguments)
    tracing.publish("call", name, start, named, readable(ctype.result, result))
    return result
