"""Writes a host program as one LLVM module, with an entry that registers its kernels and calls main."""

from collections.abc import Sequence

from hip2py.errors import Hip2pyError, Location
from hip2py.hostcode.emit import SITE, FunctionWriter
from hip2py.hostcode.statics import Statics, global_name
from hip2py.hostcode.typer import HostTyper, is_c_function
from hip2py.lang.functions import Function
from hip2py.lang.types import i32, void
from hip2py.lower import ir

ENTRY = "hip2py_main"
# glibc keeps atexit out of its shared library, and C++ names each library to its exit handlers.
_SUPPORT = {
    "atexit": "define internal i32 @atexit(ptr %f) {\n  %r = call i32 @__cxa_atexit(ptr %f, ptr null, ptr null)\n  ret i32 %r\n}",
    "__dso_handle": "@__dso_handle = internal global i8 0",
}


class Program:
    def __init__(self, is_checked: bool = False) -> None:
        self.is_checked = is_checked  # Then it notes the line of every access, in case that crashes.
        self.typer = HostTyper()
        self.statics = Statics(self._function_name)
        self.sites: dict[Location | None, int] = {None: 0}  # the places from which the runtime is called
        self._names: dict[ir.Procedure, str] = {}
        self._unwritten: list[ir.Procedure] = []

    def procedure_name(self, procedure: ir.Procedure) -> str:
        if procedure not in self._names:
            self._names[procedure] = global_name(f"{procedure.name}.{len(self._names)}")
            self._unwritten.append(procedure)
        return self._names[procedure]

    def _function_name(self, function: Function) -> str:
        if function.kind in ("extern", "primitive") or is_c_function(function):
            return self.statics.declare(function.symbol)
        return self.procedure_name(self.typer.procedure(function))

    def text(self, main: Function, initializers: Sequence[Function], finalizers: Sequence[Function]) -> str:
        statics = self.statics
        steps = [
            f"  call i32 {statics.declare('atexit')}(ptr {statics.function(last)})" for last in finalizers
        ]
        steps += [f"  call void {statics.function(first)}()" for first in initializers]
        arguments = ("i32 %argc", "ptr %argv", "ptr %envp")
        call = f"{statics.function(main)}({', '.join(arguments[: len(main.signature.parameters)])})"
        steps += (
            [f"  call void {call}", "  ret i32 0"]
            if main.signature.result is void
            else [f"  %status = call i32 {call}", "  ret i32 %status"]
        )
        if main.signature.result not in (i32, void):
            raise Hip2pyError("main must return i32 or None", main.location)
        lines = []
        while self._unwritten:
            lines += FunctionWriter(self, self._unwritten.pop()).write()
            statics.write_variables()
        lines += [
            f"define i32 @{ENTRY}({', '.join(arguments)}, ptr %modules) uwtable {{",
            *statics.registrations,
        ]
        lines += [*steps, "}", f"@{SITE} = global i32 0", *statics.lines]
        statics.declare("__cxa_atexit")
        lines += [_SUPPORT.get(symbol, line) for symbol, line in statics.declared.items()]
        return "\n".join(lines)

    @property
    def imports(self) -> list[str]:
        return [
            symbol
            for symbol in self.statics.declared
            if not symbol.startswith("llvm.") and symbol not in _SUPPORT
        ]
