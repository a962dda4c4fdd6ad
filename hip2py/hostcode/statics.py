"""The globals of a host program's LLVM module: strings, variables, kernels' handles and declarations."""

import re
from collections.abc import Callable
from operator import xor
from typing import Any

from hip2py.errors import Hip2pyError
from hip2py.lang.functions import Function
from hip2py.lang.host import HostVariable
from hip2py.lang.variables import Address, Variable, write_value

_MARK = re.compile(rb"\x01.{7}", re.DOTALL)


def quoted(data: bytes) -> str:
    return (
        '"'
        + "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in data)
        + '"'
    )


def global_name(symbol: str) -> str:
    return "@" + quoted(symbol.encode())


def _is_thread_local(variable: Variable) -> bool:
    return isinstance(variable, HostVariable) and variable.thread_local


class Statics:
    def __init__(self, function_name: Callable[[Function], str]) -> None:
        self._function_name = function_name
        self._names: dict[object, str] = {}
        self._unwritten: list[Variable] = []
        self.lines: list[str] = []
        self.declared: dict[str, str] = {}  # the line for each symbol that a library must define
        self.namespaces: list[dict[str, Any]] = []  # the modules that hold device code
        self.registrations: list[str] = []

    def declare(self, symbol: str, result: str = "void", parameters: str = "...") -> str:
        """Calls give their own types, so a declaration may leave them out."""
        self.declared.setdefault(symbol, f"declare {result} {global_name(symbol)}({parameters})")
        return global_name(symbol)

    def text(self, data: bytes) -> str:
        if data not in self._names:
            name = self._names[data] = f"@text.{len(self._names)}"
            self.lines.append(
                f"{name} = private unnamed_addr constant [{len(data)} x i8] c{quoted(data)}, align 16"
            )
        return self._names[data]

    def function(self, function: Function) -> str:
        if function.kind != "kernel":
            return self._function_name(function)
        if function not in self._names:
            handle = self._names[function] = f"@kernel.{len(self._names)}"
            self.lines.append(f"{handle} = internal global ptr null")
            self._register(
                "__hipRegisterFunction",
                function,
                function.python.__globals__,
                f"ptr {handle}",
                "i32 -1" + ", ptr null" * 5,
            )
        return self._names[function]

    def variable(self, variable: Variable) -> str:
        """A device variable's is the address by which the runtime knows it; a managed one's holds its address."""
        if variable.symbol and isinstance(variable, HostVariable):
            self.declared.setdefault(variable.symbol, f"{global_name(variable.symbol)} = external global i8")
            return global_name(variable.symbol)
        if variable not in self._names:
            self._names[variable] = f"@variable.{len(self._names)}"
            self._unwritten.append(variable)
        return self._names[variable]

    def write_variables(self) -> None:
        while self._unwritten:
            variable = self._unwritten.pop()
            name, size = self._names[variable], variable.type.size
            if variable.space == "managed":
                self.lines += [f"{name} = internal global ptr null", f"{name}.shadow = internal global i8 0"]
                self._register(
                    "__hipRegisterManagedVar",
                    variable,
                    variable.namespace,
                    f"ptr {name}, ptr {name}.shadow",
                    f"i64 {size}, i32 {variable.align}",
                )
                continue
            if not isinstance(variable, HostVariable):
                self._register(
                    "__hipRegisterVar",
                    variable,
                    variable.namespace,
                    f"ptr {name}",
                    f"i32 0, i64 {size}, i32 0, i32 0",
                )
            value = self._initializer(variable) if isinstance(variable, HostVariable) else None
            value = value or f"[{size} x i8] zeroinitializer"
            if _is_thread_local(variable):  # It becomes libgcc's record of the copy in each thread.
                self.lines.append(f"{name}.first = internal constant {value}")
                value = (
                    f"{{i64, i64, ptr, ptr}} {{i64 {size}, i64 {variable.align}, ptr null, ptr {name}.first}}"
                )
            self.lines.append(f"{name} = internal global {value}, align {max(variable.align, 16)}")

    def _register(
        self, call: str, thing: Function | Variable, namespace: dict[str, Any], first: str, last: str
    ) -> None:
        if not any(namespace is known for known in self.namespaces):
            self.namespaces.append(namespace)
        number = next(number for number, known in enumerate(self.namespaces) if known is namespace)
        symbol = next(
            (key for key, value in namespace.get("SYMBOLS", {}).items() if value is thing), thing.name
        )
        name, step = self.text(symbol.encode() + b"\0"), len(self.registrations)
        names = f"ptr {name}" if call == "__hipRegisterManagedVar" else f"ptr {name}, ptr {name}"
        self.registrations += [
            f"  %slot{step} = getelementptr ptr, ptr %modules, i32 {number}",
            f"  %module{step} = load ptr, ptr %slot{step}",
            f"  call void {self.declare(call)}(ptr %module{step}, {first}, {names}, {last})",
        ]

    def _address(self, address: Address) -> str:
        target = address.target
        if isinstance(target, Variable) and (target.space == "managed" or _is_thread_local(target)):
            raise Hip2pyError(f"the address of {target.name} is not a constant")
        if isinstance(target, bytes):
            name = self.text(target + b"\0")
        else:
            name = self.function(target) if isinstance(target, Function) else self.variable(target)
        return f"getelementptr (i8, ptr {name}, i64 {address.offset})"

    def _initializer(self, variable: Variable) -> str | None:
        if variable.init is None:
            return None
        addresses: list[Address] = []

        def mark(address: Address) -> int:
            addresses.append(address)
            return len(addresses) - 1 << 8 | 1

        data, marked = bytearray(variable.type.size), bytearray(variable.type.size)
        write_value(memoryview(marked), variable.type, variable.init, mark)
        if addresses:  # They are where the bytes differ from those with null in their place.
            write_value(memoryview(data), variable.type, variable.init, lambda address: 0)
        else:
            data = marked
        parts, done = [], 0
        for found in _MARK.finditer(bytes(map(xor, data, marked)) if addresses else b""):
            parts += [
                (f"[{found.start() - done} x i8]", "c" + quoted(bytes(data[done : found.start()]))),
                ("ptr", self._address(addresses[int.from_bytes(found[0][1:], "little")])),
            ]
            done = found.end()
        rest = bytes(data[done:]).rstrip(b"\0")
        parts += [
            (f"[{len(rest)} x i8]", "c" + quoted(rest)),
            (f"[{len(data) - done - len(rest)} x i8]", "zeroinitializer"),
        ]
        types, values = (", ".join(part[0] for part in parts), ", ".join(" ".join(part) for part in parts))
        return f"<{{{types}}}> <{{{values}}}>"
