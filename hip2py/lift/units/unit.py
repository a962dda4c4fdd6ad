"""One module of IR, and the definitions lifted from it. Only what its roots reach is read."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from hip2py.errors import Location
from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.debug import Node
from hip2py.frontend.ir.module import Module
from hip2py.lang.types import ArrayType, CType, pointer_to, u8, u64, unqualified
from hip2py.lift.functions import abi, intrinsics
from hip2py.lift.functions.lifter import FunctionLifter
from hip2py.lift.functions.primitives import Primitive
from hip2py.lift.functions.state import Value
from hip2py.lift.source.files import is_library_file
from hip2py.lift.source.sources import Sources
from hip2py.lift.source.spelling import Speller
from hip2py.lift.source.types import RECORD_TAGS, SourceTypes
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import (
    Function,
    GlobalVariable,
    Signature,
)
from hip2py.lift.tree.places import Address
from hip2py.lift.tree.syntax import ANYTHING, Binary, Builtin, Expression, Symbol, Text, Untranslatable
from hip2py.lift.units import declarations
from hip2py.lift.units.effects import function_effects
from hip2py.lift.units.initializers import Image, constant_offset

if TYPE_CHECKING:
    from hip2py.lift.units.program import Program

_LARGEST_LITERAL = 256  # bytes of a local variable's initialiser that are written in place
_PRIVATE = frozenset(("private", "internal"))
_DISCARDABLE = _PRIVATE | {"linkonce", "linkonce_odr", "available_externally"}
_TEXTS = (".str", "__PRETTY_FUNCTION__", "__func__", "__FUNCTION__")
_ADDRESS = re.compile(r'(?:ptr|noundef|\)) @"?([-\w$.]+)"?(?![-\w$."(])')

_Global = Function | GlobalVariable


class Prototype(NamedTuple):
    """What a header says of a function that it may not define."""

    type: Node | None
    parameters: list[str]
    location: Location


class Unit:
    side: str
    lifter = FunctionLifter

    def __init__(self, program: Program, module: Module, sources: Sources) -> None:
        self.program = program
        self.module = module
        self.sources = sources
        self.path = sources.own_files[0]
        self.types = SourceTypes(module.debug, self.is_library_file, program.types, self.distinction)
        self.first_uses: dict[str, Location | None] = {}
        self.prototypes: dict[str, Prototype] = {}
        self._functions: dict[str, Function] = {}
        self._variables: dict[str, GlobalVariable] = {}
        self._primitives: dict[str, Primitive | None] = {}
        self._behaviours: dict[str, int] = {}
        program.units.append(self)

    # What differs between the host and the device

    @cached_property
    def roots(self) -> list[str]:
        """The functions and variables that are translated even if nothing in the unit uses them."""
        raise NotImplementedError

    def find_primitive(self, declared: ir.Function) -> Primitive | None:
        raise NotImplementedError

    def maker(self, declared: ir.GlobalVariable) -> str:
        """The function of the language that declares a variable."""
        raise NotImplementedError

    def decorator(self, name: str) -> str:
        return self.side

    def catches_exceptions(self) -> bool:
        return False

    def is_optimised(self, name: str) -> bool:
        return False

    def module_of(self, name: str) -> Module:
        """The module from which a definition is lifted."""
        return self.module

    def managed(self, name: str) -> Value | None:
        """clang reaches a managed variable through a pointer that has its name."""
        return (
            self.reference(f"{name}.managed", None)
            if f"{name}.managed" in self.module.variable_lines
            else None
        )

    # What the module holds

    def is_library_file(self, path: str) -> bool:
        return is_library_file(path) and path != self.path

    def is_function(self, name: str) -> bool:
        return name in self._first_module(name).function_lines

    def _first_module(self, name: str) -> Module:
        return self.module if self.module.has(name) else self.module_of(name)

    def ir_function(self, name: str) -> ir.Function:
        return self._first_module(name).function(name)

    def ir_variable(self, name: str) -> ir.GlobalVariable:
        return self._first_module(name).variable(name)

    def _linkage(self, name: str) -> str:
        module = self._first_module(name)
        line = (
            module.function_lines[name][0] if name in module.function_lines else module.variable_lines[name]
        )
        return line.partition(" = " if line.startswith("@") else " ")[2].partition(" ")[0]

    def is_discardable(self, name: str) -> bool:
        return self._linkage(name) in _DISCARDABLE

    def defines(self, name: str) -> bool:
        if self.is_function(name):
            return len(self._first_module(name).function_lines[name]) > 1
        return self._linkage(name) not in ("external", "extern_weak")

    def is_defined(self, name: str) -> bool:
        """Here, or in another unit of the program."""
        return self.program.home(self, name).defines(name)

    def exported(self) -> list[str]:
        everything = (*self.module.function_lines, *self.module.variable_lines)
        return [name for name in everything if self.defines(name) and self._linkage(name) not in _PRIVATE]

    def subprogram(self, name: str) -> Node | None:
        lines = self.module.function_lines.get(name)
        number = re.search(r"!dbg !([0-9]+)", lines[0]) if lines else None
        return self.module.debug.node(int(number[1])) if number else None

    def is_library_function(self, name: str) -> bool:
        subprogram = self.subprogram(name)
        return subprogram is None or subprogram.has_flag("Thunk") or self.is_library_file(subprogram.file)

    def unaliased(self, name: str) -> str:
        while (
            " alias " in self.module.variable_lines.get(name, "")
            and "alias" in self.ir_variable(name).keywords
        ):
            target = self.ir_variable(name).initializer
            if not isinstance(target, ir.Global):
                break
            name = target.name
        return name

    def blocks(self, name: str) -> list[ir.Block] | None:
        return self.module_of(name).blocks(name) if self.is_function(name) and self.defines(name) else None

    def reachable_from(self, roots: list[str]) -> list[str]:
        found = dict.fromkeys(roots)
        pending = list(roots)
        while pending:
            fresh = [name for name in self.module.mentions(pending.pop()) if name not in found]
            found.update(dict.fromkeys(fresh))
            pending += fresh
        return list(found)

    @cached_property
    def reachable(self) -> list[str]:
        return self.reachable_from(self.roots)

    def address_taken(self) -> set[str]:
        """A name that no parenthesis follows is not being called."""
        bodies = (self.module.function_lines.get(name, [""])[1:] for name in self.reachable)
        variables = (self.module.variable_lines.get(name, "") for name in self.reachable)
        lines = (
            *(line for body in bodies for line in body),
            *(line for line in variables if " alias " not in line),
        )
        return {self.unaliased(name) for line in lines if "@" in line for name in _ADDRESS.findall(line)}

    @cached_property
    def own_records(self) -> dict[str, tuple[str, int]]:
        """Where each of the user's classes is defined."""
        nodes = self.module.debug.all_records()
        own = (node for node in nodes if not node.has_flag("FwdDecl") and not self.is_library_file(node.file))
        return {node.name.partition("<")[0]: node.location[:2] for node in own}

    def distinction(self, symbol: str) -> tuple[object, ...]:
        """What tells a template's instance from another program's, whose argument has the same name."""
        return tuple(
            self.own_records.get(name) for name in sorted(self.program.ambiguous_types) if name in symbol
        )

    def primitive(self, name: str) -> Primitive | None:
        if name not in self._primitives:
            self._primitives[name] = (
                None if self.is_defined(name) else self.find_primitive(self.ir_function(name))
            )
        return self._primitives[name]

    def behaviour(self, name: str) -> int:
        def of_declaration(name: str) -> int:
            if name.startswith("llvm."):
                return intrinsics.behaviour_of(name, self.ir_function(name))
            primitive = self.primitive(name) if self.is_function(name) else None
            return primitive.behaviour if primitive else ANYTHING

        return function_effects(name, self._behaviours, self.blocks, of_declaration)

    # Definitions

    def definition(self, name: str) -> Function | GlobalVariable:
        name = self.unaliased(name)
        return self.function(name) if self.is_function(name) else self.variable(name)

    def _defined_once(self, name: str, is_common: bool, make: Callable[[str], _Global]) -> _Global:
        """With `is_common`, every unit that defines this name means the same by it."""
        if (home := self.program.home(self, name)) is not self:
            return home.definition(name)
        is_common = not self.defines(name) or (is_common and self._linkage(name) not in _PRIVATE)
        key = (self.side, name, self.distinction(name) if is_common else self)
        if key not in self.program.common:
            self.program.common[key] = made = make(name)
            self.program.schedule(made, self)
        return self.program.common[key]

    def function(self, name: str) -> Function:
        if name not in self._functions:
            found = self._defined_once(name, self.is_library_function(name), self._new_function)
            assert isinstance(found, Function)
            self._functions[name] = found
        return self._functions[name]

    def c_function(self, name: str, result: ir.Type, parameters: list[ir.Type]) -> Function:
        """One of the C library that takes and returns scalars, whether or not the module declares it."""
        returned, *given = (
            f"i{type.bits}"
            if isinstance(type, ir.Int)
            else type.name
            if isinstance(type, ir.Float)
            else "ptr"
            for type in (result, *parameters)
        )
        self.module.function_lines.setdefault(name, [f"declare {returned} @{name}({', '.join(given)})"])
        return self.function(name)

    def keeps_abi(self, name: str) -> bool:
        return (self.side, name) in self.program.address_taken

    def _new_function(self, symbol: str) -> Function:
        signature, subprogram, scope = self.describe(symbol)
        function = declarations.new_function(
            symbol, signature, subprogram, scope, self.is_library_function(symbol)
        )
        if (prototype := self.prototypes.get(symbol)) and not self.defines(symbol):
            function.signature = abi.signature_of(self.ir_function(symbol), prototype.type, self.types, False)
            function.location, function.is_library = prototype.location, False
            for parameter, name in zip(function.signature.parameters, prototype.parameters, strict=False):
                parameter.name = names.identifier(name, "argument")
        function.decorator = self.decorator(symbol)
        function.is_external = not self.defines(symbol)
        return function

    def describe(self, symbol: str) -> tuple[Signature, Node | None, CType | None]:
        """A function's signature, its debug information and its class."""
        subprogram = self.subprogram(symbol)
        signature = abi.signature_of(
            self.ir_function(symbol),
            subprogram and subprogram.node("type"),
            self.types,
            self.keeps_abi(symbol),
        )
        return signature, subprogram, self.class_of(subprogram)

    def class_of(self, subprogram: Node | None) -> CType | None:
        enclosing = subprogram.node("scope") if subprogram else None
        return self.types.described(enclosing) if enclosing and enclosing.tag in RECORD_TAGS else None

    def variable(self, name: str) -> GlobalVariable:
        if name not in self._variables:
            found = self._defined_once(name, self.is_discardable(name), self._new_variable)
            assert isinstance(found, GlobalVariable)
            self._variables[name] = found
        return self._variables[name]

    def _new_variable(self, name: str) -> GlobalVariable:
        declared, node = self.ir_variable(name), None
        if declared.debug is not None and self.module.has(name):
            node = self.module.debug.node(declared.debug).node("var")
        variable = declarations.new_variable(declared, node, self.maker(declared), self.types)
        variable.type = self._describable(variable.type, declared)
        location = None if variable.is_library else variable.location
        variable.lengths = Speller(self.sources, self.types).lengths(variable.type, location)
        return variable

    def _describable(self, ctype: CType, declared: ir.GlobalVariable) -> CType:
        """The IR's own type, if the source's has no field for an address in the initialiser, as for a virtual base."""
        if (
            isinstance(declared.initializer, ir.Aggregate)
            and "@" in self._first_module(declared.name).variable_lines[declared.name][1:]
        ):
            try:
                Image(declared.initializer, lambda constant: build.zero(build.VOID_POINTER)).value(ctype)
            except Untranslatable:
                return self.types.literal_type(declared.type)
        return ctype

    def finish(self, definition: Function | GlobalVariable) -> None:
        if isinstance(definition, Function):
            if blocks := self.blocks(definition.symbol):
                definition.body = self.lifter(self, definition, blocks).lift()
        elif (constant := self.ir_variable(definition.symbol).initializer) and not isinstance(
            constant, ir.Zero
        ):
            definition.initializer = Image(constant, self._constant_address).value(definition.type)

    def reference(self, name: str, location: Location | None) -> Value:
        """The value of a global's name in the IR, which is its address."""
        name = self.unaliased(name)
        if self.is_function(name) and (primitive := self.primitive(name)):
            return Builtin(build.VOID_POINTER, (), primitive.name)
        if name.startswith(_TEXTS) and (declared := self.ir_variable(name)).type.align == 1:
            text = declared.initializer
            return build.text((text.data if isinstance(text, ir.Bytes) else bytes(declared.type.size))[:-1])
        self.first_uses.setdefault(name, location)
        return value_of(self.definition(name))

    def small_constant(self, name: str, ctype: CType) -> Expression | None:
        """The initialiser that clang made for a local variable, if it is fit to stand in the code."""
        constant = self.ir_variable(name).initializer if name.startswith(("__const.", "constinit")) else None
        if constant is None or not ctype.size == constant.type.size <= _LARGEST_LITERAL:
            return None
        image = Image(constant, self._constant_address)
        value = None if image.has_addresses else image.value(ctype)
        has_raw_bytes = value and any(
            isinstance(part, Text) and not isinstance(part.type, ArrayType) for part in value.walk()
        )
        return None if has_raw_bytes else value

    def _constant_address(self, constant: ir.Value) -> Expression:
        offset = 0
        while isinstance(constant, ir.Computed):
            instruction = constant.instruction
            constant = instruction.operands[0]
            if instruction.opcode == "getelementptr":
                offset += constant_offset(instruction)
            elif instruction.opcode not in ("addrspacecast", "ptrtoint", "inttoptr", "bitcast"):
                raise Untranslatable(f"an initialiser that computes with addresses ({instruction.opcode})")
        if isinstance(constant, ir.Number | ir.Zero):
            return build.literal(offset + (constant.bits if isinstance(constant, ir.Number) else 0), u64)
        if not isinstance(constant, ir.Global):
            raise Untranslatable("the address of a label")
        target = self.reference(constant.name, None)
        target = target.place if isinstance(target, Address) else target
        assert isinstance(target, Expression)
        if isinstance(target, Text):
            return build.text(target.data[offset:])
        return Binary(pointer_to(u8), (target, build.literal(offset)), "offset") if offset else target


def value_of(definition: Function | GlobalVariable) -> Value:
    if isinstance(definition, Function):
        return Symbol(definition.pointer_type, (), definition)
    if definition.is_place:
        return Address(Symbol(unqualified(definition.type), (), definition, is_place=True))
    return Symbol(pointer_to(definition.type), (), definition)
