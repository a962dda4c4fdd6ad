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
_NAME = """
@{name}.slot = internal global ptr null
@{name}.name = private constant [{size} x i8] c"{name}\\00"
"""
# A variadic tail call passes on whatever arguments the stub was given.
_STUB = """
define void @{name}(...) "thunk" {{
  %return = call ptr @llvm.returnaddress(i32 0)
  %target = call ptr @target(ptr @{name}.slot, ptr @{name}.name, ptr %return)
  musttail call void (...) %target(...)
  ret void
}}
"""
# Every <<<...>>> pushes its configuration and pops it again. Python hears of that only under --trace or --check,
# or if a launch is configured while another's arguments are evaluated. A dim3 arrives in two registers.
_CONFIGURING = ("__hipPushCallConfiguration", "__hipPopCallConfiguration")
_CONFIGURATION = """
@hip2py_watched = global i1 false
@depth = internal thread_local global i64 0
@outermost = internal thread_local global [6 x i64] zeroinitializer

define internal i1 @is_kept_here(i64 %depth) {
  %watched = load i1, ptr @hip2py_watched
  %outermost = icmp eq i64 %depth, 0
  %kept = select i1 %watched, i1 false, i1 %outermost
  ret i1 %kept
}

define i32 @__hipPushCallConfiguration(i64 %g0, i64 %g1, i64 %b0, i64 %b1, i64 %shared, i64 %stream) {
  %depth = load i64, ptr @depth
  %deeper = add i64 %depth, 1
  store i64 %deeper, ptr @depth
  %kept = call i1 @is_kept_here(i64 %depth)
  br i1 %kept, label %here, label %python
here:
  store i64 %g0, ptr @outermost
  store i64 %g1, ptr getelementptr (i64, ptr @outermost, i64 1)
  store i64 %b0, ptr getelementptr (i64, ptr @outermost, i64 2)
  store i64 %b1, ptr getelementptr (i64, ptr @outermost, i64 3)
  store i64 %shared, ptr getelementptr (i64, ptr @outermost, i64 4)
  store i64 %stream, ptr getelementptr (i64, ptr @outermost, i64 5)
  ret i32 0
python:
  %return = call ptr @llvm.returnaddress(i32 0)
  %push = call ptr @target(ptr @__hipPushCallConfiguration.slot, ptr @__hipPushCallConfiguration.name, ptr %return)
  %status = call i32 %push(i64 %g0, i64 %g1, i64 %b0, i64 %b1, i64 %shared, i64 %stream)
  ret i32 %status
}

define i32 @__hipPopCallConfiguration(ptr %grid, ptr %block, ptr %shared, ptr %stream) {
  %deeper = load i64, ptr @depth
  %depth = sub i64 %deeper, 1
  %left = call i64 @llvm.smax.i64(i64 %depth, i64 0)
  store i64 %left, ptr @depth
  %kept = call i1 @is_kept_here(i64 %depth)
  br i1 %kept, label %here, label %python
here:
  call void @llvm.memcpy.inline(ptr %grid, ptr @outermost, i64 12, i1 false)
  call void @llvm.memcpy.inline(ptr %block, ptr getelementptr (i64, ptr @outermost, i64 2), i64 12, i1 false)
  call void @llvm.memcpy.inline(ptr %shared, ptr getelementptr (i64, ptr @outermost, i64 4), i64 8, i1 false)
  call void @llvm.memcpy.inline(ptr %stream, ptr getelementptr (i64, ptr @outermost, i64 5), i64 8, i1 false)
  ret i32 0
python:
  %pop = call ptr @target(ptr @__hipPopCallConfiguration.slot, ptr @__hipPopCallConfiguration.name, ptr null)
  %status = call i32 %pop(ptr %grid, ptr %block, ptr %shared, ptr %stream)
  ret i32 %status
}
"""


@once
def image() -> bytes:
    return cache.fetch("stubs", cache.digest(interface.VERSION, cache.stamp(__file__)), _build)


def _build() -> bytes:
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from hip2py.frontend import clang

    parts = [_SUPPORT, _CONFIGURATION]
    for name, call in capi.symbols().items():
        if name != call:
            parts.append(f"@{name} = alias void (...), ptr @{call}")
        else:
            parts.append(_NAME.format(name=name, size=len(name) + 1))
            parts.append("" if name in _CONFIGURING else _STUB.format(name=name))
    failure = "cannot build the runtime's library"
    with TemporaryDirectory() as folder:
        code, library = Path(folder, "stubs.o"), Path(folder, SONAME)
        flags = ["-x", "ir", "-c", "-fPIC", "-w", "-", "-o", str(code)]
        clang.run([*clang.driver(), *flags], failure, "\n".join(parts).encode())
        clang.run(clang.zig("ld.lld", "-shared", "-soname", SONAME, code, "-o", library), failure)
        return library.read_bytes()
