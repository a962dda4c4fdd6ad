"""The device side of a translation unit."""

import re
from functools import cached_property

from hip2py.errors import Location
from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.module import Module
from hip2py.lift.functions import abi, primitives
from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import Function, GlobalVariable
from hip2py.lift.units import library
from hip2py.lift.units.unit import Unit

_SHARED_SPACE, _CONSTANT_SPACE = 3, 4
_DEFAULT_BOUND = 1024
_INTERNAL = ("llvm.", "__hip_cuid_", "__oclc_", "__clang_gpu_used_external")


class DeviceUnit(Unit):
    side = "device"

    def is_kernel(self, name: str) -> bool:
        return name in self.module.function_lines and " amdgpu_kernel " in self.module.function_lines[name][0]

    @cached_property
    def roots(self) -> list[str]:
        """What other code can name: the host, or another translation unit."""
        variables = [
            name
            for name, line in self.module.variable_lines.items()
            if "externally_initialized" in line
            and not name.startswith(_INTERNAL)
            and not self.module.has(f"{name}.managed")
        ]
        functions = [
            name
            for name in self.module.function_lines
            if self.defines(name)
            if self.is_kernel(name) or not (self.is_discardable(name) or self.is_library_function(name))
        ]
        return [*variables, *functions]

    def find_primitive(self, declared: ir.Function) -> primitives.Primitive | None:
        return primitives.for_declaration(declared)

    def maker(self, declared: ir.GlobalVariable) -> str:
        if declared.address_space == _SHARED_SPACE:
            return "shared" if declared.initializer else "dynamic_shared"
        if declared.initializer is None:
            return "extern_var"
        if declared.name.endswith(".managed"):
            return "managed_var"
        is_constant = declared.address_space == _CONSTANT_SPACE or "constant" in declared.keywords
        return "constant_var" if is_constant else "device_var"

    def decorator(self, name: str) -> str:
        return "kernel" if self.is_kernel(name) else "device"

    def keeps_abi(self, name: str) -> bool:
        return super().keeps_abi(name) and not self.is_kernel(name)

    def export(self, name: str) -> Function | GlobalVariable:
        """What a unit that is lifted apart from this one may call: it knows only the ABI's signature."""
        definition = self.definition(name)
        if (
            not isinstance(definition, Function)
            or self.is_kernel(name)
            or abi.is_like_abi(definition.signature)
        ):
            return definition
        header = self.module.function_lines[name][0]
        result, parameters = re.split(r' @(?:"[^"]*"|[^(]*)', header[: header.rindex(")") + 1], maxsplit=1)
        result = re.sub(r"^define( (dso_local|hidden|protected|weak\w*|noundef))*", "", result)
        is_void = self.ir_function(name).result == ir.VOID
        self.module.function_lines[f"{name}.export"] = [
            f'define internal {result} @"{name}.export"{parameters} {{',
            f'  {"" if is_void else "%returned = "}call {result} @"{name}"{parameters}',
            "  ret void" if is_void else f"  ret {re.sub('zeroext|signext|inreg', '', result)} %returned",
        ]
        adapter = self.function(f"{name}.export")
        adapter.names = [names.joined(definition.names[0], "for_other_units")]
        return adapter

    @cached_property
    def _library(self) -> set[str]:
        defined = (name for name in self.reachable if self.is_function(name) and self.defines(name))
        return set(filter(self.is_library_function, defined))

    @cached_property
    def _simplified(self) -> Module:
        return library.simplify(self.module, self.reachable, self._library, self.roots)

    def is_optimised(self, name: str) -> bool:
        return name in self._library and name in self._simplified.function_lines

    def module_of(self, name: str) -> Module:
        return self._simplified if self.is_optimised(name) or not self.module.has(name) else self.module

    def finish(self, definition: Function | GlobalVariable) -> None:
        super().finish(definition)
        if isinstance(definition, Function) and definition.body:
            bound = re.search(
                r'flat-work-group-size"="[0-9]+,([0-9]+)', self.ir_function(definition.symbol).attributes
            )
            if bound and int(bound[1]) != _DEFAULT_BOUND:
                definition.body.options = {"launch_bounds": int(bound[1]), **definition.body.options}

    def undefined(self) -> dict[str, Location]:
        """What running a kernel needs and the program lacks, with the place of a use."""
        needed = set(
            self.reachable_from(
                [name for name in self.roots if self.is_kernel(name) or not self.is_function(name)]
            )
        )
        return {
            name: where or Location(self.path, 1)
            for name, where in self.first_uses.items()
            if name in needed and not self.is_defined(name)
            if self.is_function(name) or self.variable(name).maker != "dynamic_shared"
        }
