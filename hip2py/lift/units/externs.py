"""Signatures for the functions that libraries define. clang describes none, but their names often do."""

import re

from hip2py.frontend.ir import model as ir
from hip2py.lang.types import CType, PointerType, function_type, pointer_to, u32, void
from hip2py.lift.functions import abi
from hip2py.lift.source.numbers import cxx_type
from hip2py.lift.source.types import SourceTypes
from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import Signature
from hip2py.lift.tree.expressions import VOID_POINTER
from hip2py.runtime.interface import declarations, ffi

_ABBREVIATIONS = {
    f"std::{name}": f"std::basic_{name}" for name in ("ostream", "istream", "iostream", "string")
}
_RETURN_THEIR_STREAM = ("<<", ">>", "endl", "ends", "flush", "ws", "getline", "read", "write", "put")


def describe(declared: ir.Function, types: SourceTypes) -> tuple[Signature, CType | None]:
    """The signature, and the class if it is a method."""
    raw = abi.raw_signature(declared.parameters, declared.result, declared.variadic, types)
    if declared.name in declarations:
        return _from_hip_header(declared, types) or raw, None
    return _from_mangled_name(declared, types) or (raw, None)


def _from_hip_header(declared: ir.Function, types: SourceTypes) -> Signature | None:
    described = declarations[declared.name]

    def type_of(text: str) -> CType:
        known = cxx_type(text) if text == "const char *" or "*" not in text else None
        return known or types.enumeration_named(text) or types.record_named(text) or _c_type(text)

    spelled = described.signature.partition("(")[2].removesuffix(")").split(", ")[: len(described.parameters)]
    signature = abi.from_types(declared, type_of(described.result), list(map(type_of, spelled)), False, types)
    for parameter, name in zip(signature.parameters if signature else (), described.parameters, strict=False):
        parameter.name = names.identifier(name)
    return signature


def _c_type(text: str) -> CType:
    """The runtime's own description spells every pointer as an integer, so only the size is known."""
    return {4: u32, 8: VOID_POINTER}.get(ffi.sizeof(text), void) if text != "void" else void


def _type_spelled(text: str, types: SourceTypes) -> CType | None:
    text = re.sub(r" ?\b(const|volatile)\b(?![^<>]*>)", "", text).strip()
    if manipulator := re.fullmatch(r"(.*)& \(\*\)\(\1&\)", text):
        stream = pointer_to(_type_spelled(manipulator[1], types) or void)
        return function_type([stream], stream)
    if text.endswith(")"):
        return VOID_POINTER
    if text.endswith(("*", "&")):
        target = _type_spelled(
            text.removesuffix("&").removesuffix("*") if text[-2:] != "&&" else text[:-2], types
        )
        return pointer_to(target or void, reference=text[-1] == "&" and target is not None)
    base, arguments = names.split_template(_ABBREVIATIONS.get(text, text))
    return (
        cxx_type(text)
        or types.enumeration_named(base.rpartition("::")[2])
        or types.record_named(base, arguments)
    )


def _from_mangled_name(declared: ir.Function, types: SourceTypes) -> tuple[Signature, CType | None] | None:
    if not declared.name.startswith("_Z"):
        return None
    scopes, spelled = names.declaration_parts(declared.name)
    parameters = [_type_spelled(text, types) for text in spelled if text != "..."]
    built = declared.parameters[0].attributes.get("sret") if declared.parameters else None
    result = types.for_ir(built or declared.result)
    scope = None
    if len(declared.parameters) == len(parameters) + 1 + bool(built) and len(scopes) > 1:
        scope = _type_spelled("::".join(scopes[:-1]), types)
        parameters.insert(0, pointer_to(scope or void))
    known = [ctype for ctype in parameters if ctype]
    if (
        known
        and (names.operator_of(scopes[-1]) or scopes[-1]) in _RETURN_THEIR_STREAM
        and isinstance(known[0], PointerType)
        and declared.result == ir.POINTER
    ):
        result = pointer_to(known[0].target, reference=known[0].target is not void)
    signature = (
        abi.from_types(declared, result, known, bool(scope), types) if len(known) == len(parameters) else None
    )
    return (signature, scope) if signature else None
