"""Reports a crash in host code with its source line. The engine deals with those in kernels."""

import os
import signal

from hip2py.check.report import Finding, report
from hip2py.engine.allocations import table
from hip2py.engine.state import NULL_PAGE
from hip2py.runtime import callsite, capi, ending, findings, guard
from hip2py.runtime.interface import CData, at, ffi, is_mapped, libc

_SA_SIGINFO, _SA_ONSTACK = 0x4, 0x08000000
_HANDLER_STACK_BYTES = 8 << 20
_FRAMES = 64
# Which words of a ucontext_t hold the stack pointer and the program counter.
_REGISTER_WORDS = {"x86_64": (20, 21), "aarch64": (54, 55)}
_NEAR_THE_STACK = 1 << 16
_OTHER_CRASHES = {
    signal.SIGFPE: "host code divides an integer by zero, or overflows in a division",
    signal.SIGILL: "host code reaches a trap, such as the end of a function that should return a value",
    signal.SIGTRAP: "host code reaches a trap",
}


def _frames(program_counter: int) -> list[int]:
    """An address in each active call, from the faulting instruction outwards."""
    buffer = ffi.new("uintptr_t[]", _FRAMES)
    returns = list(buffer[0 : libc.backtrace(buffer, _FRAMES)])
    callers = returns[returns.index(program_counter) + 1 :] if program_counter in returns else []
    return [program_counter, *(address - 1 for address in callers)]


@ffi.callback("void(int, uintptr_t*, uintptr_t)", onerror=capi.fail_in_callback)  # type: ignore[untyped-decorator]
def _on_signal(number: int, information: CData, context: int) -> None:
    stack, program_counter = (at("uintptr_t", context)[word] for word in _REGISTER_WORDS[os.uname().machine])
    address, frames = information[2], _frames(program_counter)
    if number == signal.SIGSEGV and (allocation := table.find(address)) and guard.watches(allocation):
        findings.host_access(allocation, address, callsite.sites.locate_crash(frames))
        guard.let_host_in(allocation)
        return
    libc.fflush(0)
    location = callsite.crash_location(frames)
    if number in _OTHER_CRASHES:
        report(Finding("crash", _OTHER_CRASHES[signal.Signals(number)], location))
    elif abs(address - stack) < _NEAR_THE_STACK or not is_mapped(stack):
        note = "move large arrays to the heap, or raise the limit with `ulimit -s`"
        report(Finding("stack-overflow", "host code runs out of stack", location, (note,)))
    elif not findings.use_after_free(address, "host code touches", lambda: location):
        pointer = "a null pointer" if address < NULL_PAGE else f"the invalid address {address:#x}"
        report(Finding("invalid-pointer", f"host code crashes on {pointer}", location))
    ending.abandon(128 + number)


def install() -> None:
    libc.backtrace(ffi.new("uintptr_t[]", 1), 1)  # The first call loads a library: unsafe in a handler.
    stack = ffi.new("stack_t*", (libc.malloc(_HANDLER_STACK_BYTES), 0, _HANDLER_STACK_BYTES))
    libc.sigaltstack(stack, ffi.NULL)
    action = ffi.new("struct sigaction*", {"handler": _on_signal, "flags": _SA_SIGINFO | _SA_ONSTACK})
    for number in (signal.SIGSEGV, signal.SIGBUS, *_OTHER_CRASHES):
        libc.sigaction(number, action, ffi.NULL)
