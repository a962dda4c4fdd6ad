"""The source's types, from debug information; and types made up for what it does not describe."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.debug import DebugInfo, Node
from hip2py.lang.host import f80
from hip2py.lang.records import Field
from hip2py.lang.types import (
    INTEGERS,
    ArrayType,
    CType,
    IntType,
    NumberType,
    array_of,
    bf16,
    boolean,
    f16,
    f32,
    f64,
    function_type,
    i64,
    pointer_to,
    u8,
    u64,
    unqualified,
    void,
    volatile,
)
from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import Enumeration, Layout, Record
from hip2py.lift.tree.expressions import VOID_POINTER
from hip2py.lift.tree.syntax import Untranslatable

FLOATS = {"half": f16, "bfloat": bf16, "float": f32, "double": f64, "x86_fp80": f80}
RECORD_TAGS = ("structure_type", "class_type", "union_type")
_COMPLEX_LONG_DOUBLE = ir.Struct((ir.Float("x86_fp80"),) * 2)
_REFERENCE_TAGS = ("reference_type", "rvalue_reference_type")
_ALIAS_TAGS = ("typedef", "const_type", "restrict_type", "atomic_type", "template_alias", "volatile_type")


def integer_type(bits: int, signed: bool) -> IntType:
    """The smallest type that holds an IR integer. One of an odd width is kept with zeros above it."""
    if bits > 128:
        raise Untranslatable(f"an integer of {bits} bits")
    return boolean if bits == 1 else INTEGERS.get((bits, signed)) or INTEGERS[ir.Int(bits).size * 8, False]


def without_aliases(node: Node | None) -> Node | None:
    while node and node.tag in _ALIAS_TAGS:
        node = node.node("baseType")
    return node


def is_reference(node: Node | None) -> bool:
    node = without_aliases(node)
    return node is not None and node.tag in _REFERENCE_TAGS


class SourceTypes:
    def __init__(
        self,
        debug: DebugInfo,
        is_library: Callable[[str], bool],
        common: dict[object, CType],
        distinction: Callable[[str], object],
    ) -> None:
        """The units of a program keep their records and enums in `common`, so that each is defined once."""
        self._debug = debug
        self.is_library = is_library
        self._described: dict[int, CType] = {}
        self._common = common
        self._distinction = distinction
        self._for_struct: dict[ir.Struct, CType] = {}

    def described(self, node: Node | None) -> CType:
        if node is None:
            return void
        if node.number not in self._described:
            self._described[node.number] = self._read(node)
        return self._described[node.number]

    def _read(self, node: Node) -> CType:
        if node.kind == "DIBasicType":
            return self._basic(node)
        if node.kind == "DISubroutineType":
            return void
        tag, base = node.tag, node.node("baseType")
        if tag in _ALIAS_TAGS:
            ctype = self.described(base)
            if tag == "typedef":
                _offer_name(ctype, node)
            return volatile(ctype) if tag == "volatile_type" and _can_be_volatile(ctype) else ctype
        if tag == "pointer_type" or tag in _REFERENCE_TAGS:
            return self._pointer(base)
        if tag == "ptr_to_member_type":
            return i64 if node.integer("size") == 64 else self.for_ir(ir.Struct((ir.Int(64), ir.Int(64))))
        if tag == "array_type":
            lengths = [max(item.integer("count"), 0) for item in node.nodes("elements") if item]
            element = self.described(base)
            if node.has_flag("Vector"):  # Three elements take the room of four.
                lengths = [node.integer("size") // 8 // element.size]
            return array_of(element, *lengths)
        if tag == "enumeration_type":
            return self._once(self._key(node), lambda: self._enumeration(node))
        if tag in RECORD_TAGS:
            return self._record(node)
        raise Untranslatable(f"a type described as {tag or node.kind}")

    def _basic(self, node: Node) -> CType:
        bits, encoding = node.integer("size"), node.word("encoding").removeprefix("DW_ATE_")
        if node.tag == "unspecified_type":
            return VOID_POINTER
        if encoding == "boolean":
            return boolean
        if encoding == "float" and bits <= 64:
            return bf16 if node.name == "__bf16" else {16: f16, 32: f32, 64: f64}[bits]
        if node.name == "long double":
            return f80
        if encoding == "complex_float" and bits in (64, 128, 256):
            return array_of({64: f32, 128: f64, 256: f80}[bits], 2)
        if "float" in encoding or bits > 128:
            return array_of(u64, bits // 64)
        return integer_type(bits, encoding.startswith("signed"))

    def _pointer(self, target: Node | None) -> CType:
        function = without_aliases(target)
        if function is None or function.kind != "DISubroutineType":
            return pointer_to(self.described(target))
        result, *parameters = [unqualified(self.described(item)) for item in function.nodes("types")] or [
            void
        ]
        if any(isinstance(part, Record | ArrayType) for part in (result, *parameters)) or void in parameters:
            return VOID_POINTER  # Such a function is called with the ABI's signature, not this one.
        return function_type(parameters, result)

    def _definition_names(self, node: Node, anonymous: str) -> list[str]:
        base, arguments = names.split_template(node.name)
        name = names.identifier(base, anonymous)
        scope = next((names.split_template(s.name)[0] for s in node.scopes() if s.name), "")
        specific = names.joined(name, names.suffix(arguments))
        if arguments and self.is_library(node.file):
            name = specific = names.identifier(names.suffix(node.name), specific)
        return [name, specific, names.joined(scope, specific)]

    def _key(self, node: Node) -> object:
        """Not its mangled name, which for a lambda's class differs between the host and the device."""
        path = (node.name, *(scope.name for scope in node.scopes()))
        place = None if node.name and self.is_library(node.file) else node.location
        members = (
            () if node.name else tuple(item.name for item in node.nodes("elements") if item and item.tag)
        )
        return path, place, members, node.integer("size"), self._distinction(" ".join(path))

    def _once(self, key: object, make: Callable[[], CType]) -> CType:
        if key not in self._common:
            self._common[key] = make()
        return self._common[key]

    @cached_property
    def enumerations(self) -> list[Node]:
        return self._debug.containing("DW_TAG_enumeration_type")

    @cached_property
    def _enumerators(self) -> dict[str, Node]:
        return {item.name: node for node in self.enumerations for item in node.nodes("elements") if item}

    def enumeration_with(self, member: str) -> Enumeration | None:
        found = self.described(self._enumerators.get(member))
        return found if isinstance(found, Enumeration) else None

    def enumeration_named(self, name: str) -> CType | None:
        return next((self.described(node) for node in self.enumerations if node.name == name), None)

    @cached_property
    def _typedefs(self) -> dict[str, Node]:
        """Those outside any class."""
        nodes = self._debug.containing("DW_TAG_typedef")
        return {n.name: n for n in nodes if not (scope := n.node("scope")) or scope.tag not in RECORD_TAGS}

    def alias_named(self, name: str, subprogram: Node | None) -> CType | None:
        """A typedef, or a parameter of the function's template or of its class's."""
        for scope in (subprogram, *subprogram.scopes()) if subprogram else ():
            for parameter in scope.nodes("templateParams"):
                if parameter and parameter.name == name and parameter.kind == "DITemplateTypeParameter":
                    return unqualified(self.described(parameter.node("type")))
        return unqualified(self.described(self._typedefs[name])) if name in self._typedefs else None

    def record_named(self, qualified: str, arguments: str = "") -> CType | None:
        """The class that a demangled name spells. One of the standard library may be known by name alone."""
        word = qualified.rpartition("::")[2]
        nodes = self._debug.records_named(word)
        wanted = (arguments or "<char").replace(" ", "")
        nodes = [node for node in nodes if node.name.replace(" ", "").startswith(word + wanted)] or (
            nodes if len(nodes) == 1 and not arguments else []
        )
        if nodes:
            return self._record(nodes[0])
        return self._opaque(word, 0) if qualified.startswith("std::") and wanted.startswith("<char") else None

    def _opaque(self, word: str, size: int) -> CType:
        record = self._once(
            word,
            lambda: Record(
                [names.identifier(word.removeprefix("basic_"))], None, True, size, lambda: Layout(None, [])
            ),
        )
        assert isinstance(record, Record)
        record.is_trivial = record.is_plain = False
        record.grow_to(size)
        return record

    def _enumeration(self, node: Node) -> CType:
        base = self.described(node.node("baseType"))
        if not isinstance(base, IntType):
            base = integer_type(node.integer("size", 32), True)
        if base is boolean:
            return base
        choices = self._definition_names(node, "Constants")
        enumeration = Enumeration(choices, node.location, self.is_library(node.file), base)
        for item in filter(None, node.nodes("elements")):
            member = names.unique(names.identifier(item.name), enumeration.members)
            enumeration.members[member] = base.convert(item.integer("value"))
        enumeration.is_scoped = node.has_flag("EnumClass")
        return enumeration

    def _record(self, node: Node) -> Record:
        key = self._key(node)
        if key not in self._common:
            is_closure = not node.name and node.tag == "class_type"
            choices = self._definition_names(
                node, f"Lambda{node.location.line}" if is_closure else "Anonymous"
            )
            size = node.integer("size") // 8
            record = Record(
                choices, node.location, self.is_library(node.file), size, lambda: self._layout(node)
            )
            record.declared_align = node.integer("align") // 8
            record.is_union = node.tag == "union_type"
            record.is_trivial = not node.has_flag("TypePassByReference")
            record.is_plain = record.is_trivial and not node.has_flag("FwdDecl")
            record.is_anonymous = not node.name or ("<" in node.name and record.is_library)
            if not node.name and (scope := next((s.name for s in node.scopes() if s.name), "")):
                record.names.append(
                    names.joined(names.function_word(names.split_template(scope)[0], 0), choices[0])
                )
            self._common[key] = record
        found = self._common[key]
        assert isinstance(found, Record)
        return found

    def _layout(self, node: Node) -> Layout:
        parents = [
            (item.integer("offset"), parent)
            for item in filter(None, node.nodes("elements"))
            if item.tag == "inheritance" and not item.has_flag("Virtual")
            if isinstance(parent := self.described(item.node("baseType")), Record)
        ]
        first = [parent for offset, parent in parents if offset == 0 and not parent.is_union]
        base = max(first, key=lambda parent: bool(parent.fields), default=None)
        members = [
            (Field(f"as_{parent.name}", parent, offset, None), 0)
            for offset, parent in parents
            if parent is not base and parent.fields
        ]
        taken = {field.name for field in base.fields} if base else set()
        fields, lines = [], {}
        for field, line in (*members, *self._members(node, 0)):
            name = names.unique(field.name + "_" * (field.name in names.CLASS_WORDS), taken)
            taken.add(name)
            fields.append(field._replace(name=name))
            lines[name] = line
        return Layout(base, fields, lines)

    def _members(self, node: Node, start: int) -> Iterator[tuple[Field, int]]:
        """Each with its line. Those of an anonymous struct or union count as the class's own."""
        for item in filter(None, node.nodes("elements")):
            if item.tag != "member" or item.has_flag("StaticMember"):
                continue
            offset, inner = start + item.integer("offset"), without_aliases(item.node("baseType"))
            if not item.name and inner and inner.tag in RECORD_TAGS and not inner.name:
                yield from self._members(inner, offset)
                continue
            width = item.integer("size") if item.has_flag("BitField") else None
            if item.name.startswith("_vptr"):
                yield Field("vtable", pointer_to(VOID_POINTER), offset, None), 0
            elif width != 0:
                ctype = self.described(item.node("baseType"))
                name = "self_" if item.name == "__this" else names.identifier(item.name)
                if (
                    inner
                    and inner.tag != "class_type"
                    and not inner.name
                    and isinstance(ctype, Record)
                    and ctype.is_anonymous
                ):
                    ctype.is_anonymous, ctype.names = False, [names.joined(name.lstrip("_"), "type")]
                yield Field(name, ctype, offset, width), item.integer("line")

    def learn(self, type: ir.Type, ctype: CType) -> None:
        """Remember that a variable of this IR type has this source type."""
        while isinstance(type, ir.Array) and isinstance(ctype, ArrayType):
            type, ctype = type.element, ctype.element
        if (
            isinstance(type, ir.Struct)
            and type.name
            and isinstance(ctype, Record)
            and ctype.size == type.size
        ):
            self._for_struct.setdefault(type, ctype)

    def for_ir(self, type: ir.Type) -> CType:
        """The best guess at the source's type, with the same size."""
        if isinstance(type, ir.Int):
            return integer_type(type.bits, True)
        if isinstance(type, ir.Float) and type.name in FLOATS:
            return FLOATS[type.name]
        if isinstance(type, ir.Pointer):
            return VOID_POINTER
        if isinstance(type, ir.Array):
            return array_of(self.for_ir(type.element), type.length)
        if isinstance(type, ir.Vector) and type.element != ir.BIT:
            return array_of(self.for_ir(type.element), type.size // type.element.size)
        if isinstance(type, ir.Struct):
            if type not in self._for_struct:
                self._for_struct[type] = self._matching_record(type) or self.made_up(type)
            return self._for_struct[type]
        if type == ir.VOID:
            return void
        raise Untranslatable(f"the type {getattr(type, 'name', type)}")

    def literal_type(self, type: ir.Type) -> CType:
        """A type with a field for each of the IR's, however the source describes it."""
        if isinstance(type, ir.Array):
            return array_of(self.literal_type(type.element), type.length)
        if not isinstance(type, ir.Struct):
            return self._storage(type)
        layout = _numbered_fields(type, self.literal_type)
        return Record([names.joined(_struct_word(type), "parts")], None, True, type.size, lambda: layout)

    def _matching_record(self, type: ir.Struct) -> Record | None:
        for node in self._debug.records_named(_struct_word(type)):
            if node.integer("size") == type.size * 8 and not node.has_flag("FwdDecl"):
                record = self._record(node)
                if len(self._debug.records_named(_struct_word(type))) == 1 or _has_same_scalars(record, type):
                    return record
        return None

    def made_up(self, type: ir.Struct) -> CType:
        if len(type.fields) == 1 and not type.name:
            return self.for_ir(type.fields[0])
        if type == _COMPLEX_LONG_DOUBLE:
            return array_of(f80, 2)

        if re.fullmatch(r"class\.std::(basic_[io]+stream|basic_ios|ios_base)", type.name):
            return self._opaque(_struct_word(type), type.size)

        choices = [names.identifier(_struct_word(type), "Parts")]
        layout = partial(_numbered_fields, type, self._storage)
        return self._once(type, lambda: Record(choices, None, True, type.size, layout))

    def _storage(self, type: ir.Type) -> CType:
        try:
            return self.for_ir(type)
        except Untranslatable:
            return array_of(u8, type.size)


def _numbered_fields(type: ir.Struct, type_of: Callable[[ir.Type], CType]) -> Layout:
    parts = enumerate(ir.parts_of(type))
    return Layout(None, [Field(f"f{n}", type_of(part), offset * 8, None) for n, (offset, part) in parts])


def _struct_word(type: ir.Struct) -> str:
    name = re.sub(r"^\w+\.|(\.base|\.[0-9]+)+$", "", type.name)
    return name.rpartition("::")[2]


def _has_same_scalars(record: Record, type: ir.Struct) -> bool:
    """Tells a template's instances apart by their first scalar."""
    ctype: CType = record
    part: ir.Type = type
    while isinstance(ctype, ArrayType) or (isinstance(ctype, Record) and ctype.fields):
        ctype = unqualified(ctype.element if isinstance(ctype, ArrayType) else ctype.fields[0].type)
    while isinstance(part, ir.Array | ir.Vector) or (isinstance(part, ir.Struct) and part.fields):
        part = part.fields[0] if isinstance(part, ir.Struct) else part.element
    same_class = isinstance(part, ir.Int) == isinstance(ctype, IntType | Record)
    return (
        same_class
        and isinstance(part, ir.Pointer) != isinstance(ctype, NumberType | Record)
        and (ctype.size == part.size)
    )


def _can_be_volatile(ctype: CType) -> bool:
    """The IR marks each access to a volatile struct's fields, so the struct itself need not be."""
    while isinstance(ctype, ArrayType):
        ctype = ctype.element
    return ctype is not void and not isinstance(ctype, Record)


def _offer_name(ctype: CType, typedef: Node) -> None:
    """`typedef struct {...} Name` names the struct."""
    if (
        isinstance(ctype, Record)
        and ctype.is_anonymous
        and all(scope.kind == "DINamespace" for scope in typedef.scopes())
    ):
        ctype.is_anonymous = False
        ctype.names = [names.identifier(typedef.name)]
    elif isinstance(ctype, Enumeration) and ctype.names[0] == "Constants":
        ctype.names = [names.identifier(typedef.name)]
