"""The host side of a translation unit."""

import ctypes
import re
from functools import cached_property

from hip2py.errors import Location
from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.debug import Node
from hip2py.frontend.ir.module import Module
from hip2py.lang.types import CType
from hip2py.lift.functions import abi, primitives
from hip2py.lift.functions.host_lifter import HostFunctionLifter
from hip2py.lift.functions.state import Value
from hip2py.lift.source.sources import Sources
from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import (
    Function,
    GlobalVariable,
    Signature,
)
from hip2py.lift.units import externs
from hip2py.lift.units.device import DeviceUnit
from hip2py.lift.units.program import Program
from hip2py.lift.units.unit import Unit, value_of

_REGISTRATION = "__hip_register_globals"
_MEMORY_AND_OUTPUT = ("memcpy", "memmove", "memset", "malloc", "free", "printf")


class HostUnit(Unit):
    side = "host"
    lifter = HostFunctionLifter

    def __init__(self, program: Program, module: Module, sources: Sources, device: DeviceUnit | None) -> None:
        super().__init__(program, module, sources)
        self.device = device

    @cached_property
    def roots(self) -> list[str]:
        functions = [
            name
            for name in self.module.function_lines
            if self.defines(name) and not self.is_discardable(name) and not self.is_library_function(name)
        ]
        variables = [
            name
            for name in self.module.variable_lines
            if self.defines(name) and not self.is_discardable(name) and name not in self._on_device
            if self.ir_variable(name).debug is not None and not name.startswith("_ZT")
        ]
        return [*variables, *functions, *self.listed("llvm.global_ctors"), *self.listed("llvm.global_dtors")]

    def listed(self, table: str) -> list[str]:
        """The functions that run before main or after it, in order. Kernels are registered without them."""
        entries = self.ir_variable(table).initializer if self.module.has(table) else None
        rows = (
            [row.items for row in entries.items if isinstance(row, ir.Aggregate)]
            if isinstance(entries, ir.Aggregate)
            else []
        )
        rows.sort(key=lambda row: row[0].bits if isinstance(row[0], ir.Number) else 0)
        found = [
            row[1].name
            for row in rows
            if isinstance(row[1], ir.Global) and not row[1].name.startswith("__hip_")
        ]
        return [
            part
            for name in found
            for part in (self.module.mentions(name) if name.startswith("_GLOBAL__sub_I") else [name])
        ]

    @cached_property
    def _on_device(self) -> dict[str, str]:
        """For the host's name of each kernel and device variable, the device's."""
        pairs = {}
        blocks = self.module.blocks(_REGISTRATION) if self.module.has(_REGISTRATION) else []
        for call in (instruction for block in blocks for instruction in block.instructions):
            given = [operand.name for operand in call.operands[1:] if isinstance(operand, ir.Global)]
            if given and isinstance(text := self.ir_variable(given[-1]).initializer, ir.Bytes):
                is_managed = len(given) > 1 and given[1].endswith(".managed")
                pairs[given[is_managed]] = text.data[:-1].decode() + ".managed" * is_managed
        return pairs

    def device_definition(self, name: str) -> Function | GlobalVariable | None:
        """The kernel or device variable for which a global of the host stands."""
        home = self.program.home(self, name) if self.module.has(name) else self
        if not isinstance(home, HostUnit) or not home.device or name not in home._on_device:
            return None
        return (
            home.device.definition(home._on_device[name])
            if home.device.module.has(home._on_device[name])
            else None
        )

    def kernel_of_stub(self, name: str) -> Function | None:
        """A stub's name is its kernel's, with a prefix inside."""
        if "__device_stub__" not in name:
            return None
        home = self.program.home(self, name)
        assert isinstance(home, HostUnit)
        handle = next((other for other in home.module.mentions(name) if other in home._on_device), None)
        kernel = home.device_definition(handle) if handle else None
        return kernel if isinstance(kernel, Function) else None

    def stubs(self) -> list[str]:
        return [name for name in self.module.function_lines if "__device_stub__" in name]

    def managed(self, name: str) -> Value | None:
        variable = self.device_definition(f"{name}.managed")
        return value_of(variable) if variable else None

    def reference(self, name: str, location: Location | None) -> Value:
        counterpart = self.device_definition(name)
        return value_of(counterpart) if counterpart else super().reference(name, location)

    def find_primitive(self, declared: ir.Function) -> primitives.Primitive | None:
        """The host calls the C library for these, but they can have the names that kernels use."""
        types = [parameter.type for parameter in declared.parameters]
        is_maths = any(isinstance(type, ir.Float) for type in types) and hasattr(
            ctypes.CDLL("libm.so.6"), declared.name
        )
        found = (
            primitives.find(declared.name, types, [])
            if is_maths or declared.name in _MEMORY_AND_OUTPUT
            else None
        )
        return found if found and found.parameters is not None else None

    def maker(self, declared: ir.GlobalVariable) -> str:
        return "host_var" if declared.initializer else "c_var"

    def catches_exceptions(self) -> bool:
        own = (
            name
            for name in self.module.function_lines
            if self.defines(name) and not self.is_library_function(name)
        )
        return self.module.has("__cxa_begin_catch") and any(
            "__cxa_begin_catch" in self.module.mentions(name) for name in own
        )

    def keeps_abi(self, name: str) -> bool:
        return self.defines(name) and super().keeps_abi(name)

    def describe(self, symbol: str) -> tuple[Signature, Node | None, CType | None]:
        if self.defines(symbol):
            return super().describe(symbol)
        declared = self.ir_function(symbol)
        # A class describes its methods under one name for all of a constructor's or destructor's variants.
        method = self.module.debug.subprogram_named(symbol) or self.module.debug.subprogram_named(
            re.sub("([CD])[12]E", r"\g<1>4E", symbol)
        )
        if (
            method
            and (
                signature := abi.signature_of(declared, method.node("type"), self.types, False)
            ).follows_source
        ):
            return signature, method, self.class_of(method)
        signature, scope = externs.describe(declared, self.types)
        return signature, None, scope

    def finish(self, definition: Function | GlobalVariable) -> None:
        super().finish(definition)
        if isinstance(definition, Function) and definition.symbol.startswith("__cxx_global_var_init"):
            mentioned = (
                self.variable(name)
                for name in self.module.mentions(definition.symbol)
                if self._is_own_variable(name)
            )
            # An initialiser can use only what is declared above its variable.
            if variable := max(
                mentioned,
                key=lambda variable: variable.location.line if variable.location else 0,
                default=None,
            ):
                definition.names = [names.joined("initialize", variable.names[0].lstrip("_"))]
                definition.location, definition.is_library = variable.location, variable.is_library

    def _is_own_variable(self, name: str) -> bool:
        return (
            not self.is_function(name)
            and not name.startswith(".str")
            and self.ir_variable(name).debug is not None
        )
