"""One module of IR, and the definitions lifted from it. Only what its roots reach is read."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path

from hip2py.errors import Hip2pyError, Location
from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.debug import Node
from hip2py.frontend.ir.module import Module
from hip2py.lang.types import ArrayType, CType, pointer_to, u8, u64, void
from hip2py.lift import abi, intrinsics, library, names, primitives
from hip2py.lift import expressions as build
from hip2py.lift.definitions import Definition, Function, GlobalVariable, Record
from hip2py.lift.effects import function_effects
from hip2py.lift.function import FunctionLifter
from hip2py.lift.initializers import Image
from hip2py.lift.places import Address, size_of
from hip2py.lift.source_text import Sources
from hip2py.lift.source_types import RECORD_TAGS, SourceTypes
from hip2py.lift.state import Value
from hip2py.lift.syntax import ANYTHING, Binary, Builtin, Expression, Symbol, Text, Untranslatable

_SHARED_SPACE, _CONSTANT_SPACE = 3, 4
_LARGEST_LITERAL = 256  # bytes of a local variable's initialiser that are written in place
_DISCARDABLE = frozenset(("private", "internal", "linkonce", "linkonce_odr", "available_externally"))
_INTERNAL = ("llvm.", "__hip_cuid_", "__oclc_", "__clang_gpu_used_external")


class Unit:
    """The device side of a translation unit."""

    function_decorator = "device"

    def __init__(
        self, module: Module, source: Path, sources: Sources, keep_external_abi: bool = False
    ) -> None:
        self.module = module
        self.source = source
        self.sources = sources
        self.types = SourceTypes(module.debug, self.is_library_file)
        self.functions: dict[str, Function] = {}
        self.variables: dict[str, GlobalVariable] = {}
        self.first_uses: dict[str, Location | None] = {}
        self._keep_external_abi = keep_external_abi
        self._primitives: dict[str, primitives.Primitive | None] = {}
        self._behaviours: dict[str, int] = {}
        self._unfinished: list[Function | GlobalVariable] = []

    # What the module holds

    def is_library_file(self, path: str) -> bool:
        return library.is_library_file(path) and path != self.sources.own_files[0]

    def is_function(self, name: str) -> bool:
        return name in self.module.function_lines or (
            name not in self.module.variable_lines and name in self.simplified.function_lines
        )

    def is_defined(self, name: str) -> bool:
        if self.is_function(name):
            return self.ir_function(name).body is not None
        return self.ir_variable(name).initializer is not None

    def is_kernel(self, name: str) -> bool:
        return name in self.module.function_lines and " amdgpu_kernel " in self.module.function_lines[name][0]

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

    def ir_function(self, name: str, simplified: bool = False) -> ir.Function:
        is_original = name in self.module.function_lines and not (simplified and name in self._library)
        return (self.module if is_original else self.simplified).function(name)

    def ir_variable(self, name: str) -> ir.GlobalVariable:
        return (self.module if name in self.module.variable_lines else self.simplified).variable(name)

    def blocks(self, name: str) -> list[ir.Block] | None:
        if not self.is_defined(name):
            return None
        return (self.simplified if name in self._library else self.module).blocks(name)

    @cached_property
    def roots(self) -> list[str]:
        """What other code can name: the host, or another translation unit."""
        functions = [
            name
            for name, lines in self.module.function_lines.items()
            if self.is_kernel(name)
            or (len(lines) > 1 and not _DISCARDABLE.intersection(lines[0].split()[:2]))
            if self.is_kernel(name) or not self.is_library_function(name)
        ]
        variables = [
            name
            for name, line in self.module.variable_lines.items()
            if "externally_initialized" in line
            and not name.startswith(_INTERNAL)
            and not self.module.has(f"{name}.managed")
        ]
        return [*variables, *functions]

    def reachable_from(self, roots: list[str]) -> list[str]:
        found = dict.fromkeys(roots)
        pending = list(roots)
        while pending:
            fresh = [name for name in self.module.mentions(pending.pop()) if name not in found]
            found.update(dict.fromkeys(fresh))
            pending += fresh
        return list(found)

    @cached_property
    def _reachable(self) -> list[str]:
        return self.reachable_from(self.roots)

    @cached_property
    def _library(self) -> set[str]:
        defined = (name for name in self._reachable if len(self.module.function_lines.get(name, ())) > 1)
        return set(filter(self.is_library_function, defined))

    @cached_property
    def simplified(self) -> Module:
        return library.simplify(self.module, self._reachable, self._library, self.roots)

    @cached_property
    def _address_taken(self) -> set[str]:
        """A name that no parenthesis follows is not being called."""
        taken = set()
        for name in self._reachable:
            for line in self.module.function_lines.get(name, [])[1:] or [
                self.module.variable_lines.get(name, "")
            ]:
                if "@" in line:
                    taken.update(re.findall(r'ptr @"?([-\w$.]+)"?(?![-\w$."(])', line))
        return {self.unaliased(name) for name in taken}

    def primitive(self, name: str) -> primitives.Primitive | None:
        if name not in self._primitives:
            self._primitives[name] = (
                None if self.is_defined(name) else primitives.for_declaration(self.ir_function(name))
            )
        return self._primitives[name]

    def behaviour(self, name: str) -> int:
        def of_declaration(name: str) -> int:
            if name.startswith("llvm."):
                return intrinsics.behaviour_of(name, self.ir_function(name))
            primitive = self.primitive(name) if self.is_function(name) else None
            return primitive.behaviour if primitive else ANYTHING

        def blocks_of(name: str) -> list[ir.Block] | None:
            return self.blocks(name) if self.is_function(name) else None

        return function_effects(name, self._behaviours, blocks_of, of_declaration)

    # Definitions

    def lift(self) -> list[Function | GlobalVariable]:
        roots = [
            self.function(name) if self.is_function(name) else self.variable(name) for name in self.roots
        ]
        for definition in self._unfinished:
            try:
                self._finish(definition)
            except Untranslatable as problem:
                message = f"cannot translate {problem}, in {names.demangle(definition.symbol)}"
                raise Hip2pyError(message, definition.location) from None
        return roots

    def _finish(self, definition: Function | GlobalVariable) -> None:
        if isinstance(definition, Function):
            if blocks := self.blocks(definition.symbol):
                definition.body = self.lifter(definition, blocks).lift()
                if bounds := re.search(
                    r'flat-work-group-size"="[0-9]+,([0-9]+)', self.ir_function(definition.symbol).attributes
                ):
                    if bounds[1] != "1024":
                        definition.body.options = {"launch_bounds": int(bounds[1]), **definition.body.options}
        elif (constant := self.ir_variable(definition.symbol).initializer) and not isinstance(
            constant, ir.Zero
        ):
            definition.initializer = Image(constant, self._constant_address).value(definition.type)

    def lifter(self, function: Function, blocks: list[ir.Block]) -> FunctionLifter:
        return FunctionLifter(self, function, blocks)

    def undefined(self) -> dict[str, Location | None]:
        """What running a kernel needs and the unit lacks, with the place of a use."""
        needed = set(
            self.reachable_from(
                [name for name in self.roots if self.is_kernel(name) or not self.is_function(name)]
            )
        )
        return {
            name: where
            for name, where in self.first_uses.items()
            if name in needed and not self.is_defined(name) and not self._is_dynamic(name)
        }

    def _is_dynamic(self, name: str) -> bool:
        return name in self.variables and self.variables[name].maker == "dynamic_shared"

    def note_use(self, name: str, location: Location | None) -> None:
        self.first_uses.setdefault(name, location)

    def keeps_abi(self, name: str) -> bool:
        is_external = self._keep_external_abi and not _DISCARDABLE & self.ir_function(name).keywords
        return (name in self._address_taken or is_external) and not self.is_kernel(name)

    def function(self, name: str) -> Function:
        if name not in self.functions:
            self.functions[name] = self._new_function(name)
            self._unfinished.append(self.functions[name])
        return self.functions[name]

    def _new_function(self, symbol: str) -> Function:
        declared, subprogram = self.ir_function(symbol), self.subprogram(symbol)
        signature = abi.signature_of(declared, subprogram, self.types, self.keeps_abi(symbol))
        scopes, parameters = names.declaration_parts(symbol)
        own_name, arguments = names.split_template(
            subprogram.name if subprogram and subprogram.name else scopes[-1]
        )
        enclosing = subprogram.node("scope") if subprogram else None
        record = self.types.described(enclosing) if enclosing and enclosing.tag in RECORD_TAGS else None
        first = signature.parameters[0] if signature.parameters else None
        is_method = (
            isinstance(record, Record) and first and first.name == "this" and first.type is pointer_to(record)
        )
        operands = sum(parameter.name != "result" for parameter in signature.parameters)

        scope = scopes[-2] if len(scopes) > 1 else ""
        word = names.function_word(own_name, operands)
        if own_name.lstrip("~") == scope:
            word = "init" if own_name == scope else "delete" if "D0E" in symbol else "destroy"
        stem = (
            word if is_method or not (record or own_name.lstrip("~") == scope) else names.joined(scope, word)
        )
        by_types = names.suffix(" ".join(parameters))
        choices = [stem, names.joined(stem, names.suffix(arguments)), names.joined(stem, by_types)]
        choices += [
            names.joined(
                scope if stem == word and not is_method else "", stem, names.suffix(arguments), by_types
            )
        ]
        if names.operator_of(own_name) and not is_method:
            choices = choices[2:]
        is_library = self.is_library_function(symbol)
        function = Function(choices, subprogram.location if subprogram else None, is_library)
        function.symbol, function.signature = symbol, signature
        function.decorator = "kernel" if self.is_kernel(symbol) else self.function_decorator
        if is_method and isinstance(record, Record):
            function.owner = record
            record.methods.append(function)
            operator = names.operator_of(own_name)
            if (operator == "()" or (operator, operands) in names.OPERATORS) and operands == len(
                signature.parameters
            ):
                function.operator = operator
                function.names.insert(0, f"__{word}__")
        return function

    def variable(self, name: str) -> GlobalVariable:
        if name not in self.variables:
            self.variables[name] = self._new_variable(name)
            self._unfinished.append(self.variables[name])
        return self.variables[name]

    def _new_variable(self, symbol: str) -> GlobalVariable:
        declared = self.ir_variable(symbol)
        expression = self.module.debug.node(declared.debug) if declared.debug is not None else None
        node = expression.node("var") if expression and symbol in self.module.variable_lines else None
        ctype = self.types.described(node.node("type")) if node and not symbol.startswith("_ZTV") else void
        if size_of(ctype) != declared.type.size or ctype is void:
            ctype = self.types.for_ir(declared.type)
        scopes = names.declaration_parts(symbol.removesuffix(".managed"))[0]
        name = names.identifier(node.name if node and node.name else scopes[-1].rpartition(".")[2], "data")
        if symbol.startswith("_ZT"):
            name = names.identifier("_".join(reversed(names.suffix(names.demangle(symbol)).split("_for_"))))
        owner = (
            next((scope for scope in node.scopes() if scope.kind == "DISubprogram"), None) if node else None
        )
        choices = [
            name,
            names.joined(names.split_template(owner.name)[0] if owner else "".join(scopes[-2:-1]), name),
        ]
        location = node.location if node and node.location.line else None
        variable = GlobalVariable(choices, location, location is None or self.is_library_file(location.file))
        variable.symbol, variable.type, variable.maker = symbol, ctype, self.maker(declared)
        variable.is_local = owner is not None
        if variable.maker == "dynamic_shared" and isinstance(ctype, ArrayType):
            variable.type = ctype.element
        is_asked_for = not node or node.integer("align") or declared.align > 16
        variable.align = declared.align if is_asked_for and declared.align > ctype.align else 0
        return variable

    def maker(self, declared: ir.GlobalVariable) -> str:
        if declared.address_space == _SHARED_SPACE:
            return "shared" if declared.initializer else "dynamic_shared"
        if declared.initializer is None:
            return "extern_var"
        if declared.name.endswith(".managed"):
            return "managed_var"
        return (
            "constant_var"
            if declared.address_space == _CONSTANT_SPACE or "constant" in declared.keywords
            else "device_var"
        )

    def reference(self, name: str, location: Location | None) -> Value:
        """The value of a global's name in the IR, which is its address."""
        name = self.unaliased(name)
        if self.is_function(name):
            if primitive := self.primitive(name):
                return Builtin(build.VOID_POINTER, (), primitive.name)
            self.note_use(name, location)
            return Symbol(self.function(name).pointer_type, (), self.function(name))
        declared = self.ir_variable(name)
        if (
            name.startswith((".str", "__PRETTY_FUNCTION__", "__func__", "__FUNCTION__"))
            and declared.type.align == 1
        ):
            return build.text(
                declared.initializer.data[:-1] if isinstance(declared.initializer, ir.Bytes) else b""
            )
        self.note_use(name, location)
        variable = self.variable(name)
        if isinstance(variable.type, ArrayType) and variable.maker != "dynamic_shared":
            return Address(Symbol(variable.type, (), variable))
        return Symbol(pointer_to(variable.type), (), variable)

    def managed(self, name: str) -> Value | None:
        """clang reaches a managed variable through a pointer that has its name."""
        return (
            self.reference(f"{name}.managed", None)
            if f"{name}.managed" in self.module.variable_lines
            else None
        )

    def small_constant(self, name: str, ctype: CType) -> Expression | None:
        """The initialiser that clang made for a local variable, if it is fit to stand in the code."""
        constant = self.ir_variable(name).initializer if name.startswith(("__const.", "constinit")) else None
        if constant is None or not ctype.size == constant.type.size <= _LARGEST_LITERAL:
            return None
        image = Image(constant, self._constant_address)
        value = None if image.has_addresses else image.value(ctype)
        return None if value is None or any(isinstance(part, Text) for part in value.walk()) else value

    def _constant_address(self, constant: ir.Value) -> Expression:
        offset = 0
        while isinstance(constant, ir.Computed):
            instruction = constant.instruction
            constant = instruction.operands[0]
            if instruction.opcode == "getelementptr":
                offset += _constant_offset(instruction)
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


def _constant_offset(instruction: ir.Instruction) -> int:
    offset = 0
    type: ir.Type = ir.Array(0, instruction.subject)
    for operand in instruction.operands[1:]:
        assert isinstance(operand, ir.Number) and isinstance(operand.type, ir.Int)
        index = operand.bits - (operand.bits >> operand.type.bits - 1 << operand.type.bits)
        if isinstance(type, ir.Struct):
            offset, type = offset + type.offsets[index], type.fields[index]
        else:
            assert isinstance(type, ir.Array | ir.Vector)
            offset, type = offset + index * type.element.size, type.element
    return offset
