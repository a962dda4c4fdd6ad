"""The small shared library through which compiled code reaches the Python runtime.

Each stub notes who called it, asks Python for the real function the first time, and jumps there.
"""

from functools import cache as once

from hip2py import cache
from hip2py.runtime import capi, interface

SONAME = "libhip2py.so"

_SUPPORT = """
@hip2py_resolve = global ptr null
@caller = internal thread_local global ptr null

define ptr @hip2py_caller() {
  %address = load ptr, ptr @caller
  ret ptr %address
}

define internal ptr @target(ptr %slot, ptr %name, ptr %return) noinline {
  store ptr %return, ptr @caller
  %known = load atomic ptr, ptr %slot acquire, align 8
  %missing = icmp eq ptr %known, null
  br i1 %missing, label %ask, label %done
ask:
  %resolve = load ptr, ptr @hip2py_resolve
  %found = call ptr %resolve(ptr %name)
  store atomic ptr %found, ptr %slot release, align 8
  ret ptr %found
done:
  ret ptr %known
}
"""
# A variadic tail call passes on whatever arguments the stub was given.
_STUB = """
@{name}.slot = internal global ptr null
@{name}.name = private constant [{size} x i8] c"{name}\\00"
define void @{name}(...) "thunk" {{
  %return = call ptr @llvm.returnaddress(i32 0)
  %target = call ptr @target(ptr @{name}.slot, ptr @{name}.name, ptr %return)
  musttail call void (...) %target(...)
  ret void
}}
"""


@once
def image() -> bytes:
    key = cache.digest(interface.VERSION, cache.stamp(__file__))
    data = cache.read("stubs", key)
    if data is None:
        data = _build()
        cache.write("stubs", key, data)
    return data


def _build() -> bytes:
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from hip2py.frontend import clang

    parts = [
        _STUB.format(name=call, size=len(call) + 1)
        if name == call
        else f"@{name} = alias void (...), ptr @{call}"
        for name, call in capi.symbols().items()
    ]
    failure = "cannot build the runtime's library"
    with TemporaryDirectory() as folder:
        code, library = Path(folder, "stubs.o"), Path(folder, SONAME)
        flags = ["-x", "ir", "-c", "-fPIC", "-w", "-", "-o", str(code)]
        clang.run([*clang.driver(), *flags], failure, "\n".join([_SUPPORT, *parts]).encode())
        clang.run(clang.zig("ld.lld", "-shared", "-soname", SONAME, code, "-o", library), failure)
        return library.read_bytes()
