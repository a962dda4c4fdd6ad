"""Signatures for the functions that libraries define. clang describes none, but their names often do."""

import re

from hip2py.frontend.ir import model as ir
from hip2py.lang.types import CType, PointerType, function_type, pointer_to, u64, void
from hip2py.lift import abi, names
from hip2py.lift.abi import Signature
from hip2py.lift.expressions import VOID_POINTER
from hip2py.lift.primitives import cxx_type
from hip2py.lift.source_types import SourceTypes
from hip2py.runtime.interface import declarations

_ABBREVIATIONS = {
    f"std::{name}": f"std::basic_{name}" for name in ("ostream", "istream", "iostream", "string")
}
_RETURN_THEIR_STREAM = ("<<", ">>", "endl", "ends", "flush", "ws", "getline", "read", "write", "put")
_CONFIGURATION = "__hipPushCallConfiguration"


def describe(declared: ir.Function, types: SourceTypes) -> tuple[Signature, CType | None]:
    """The signature, and the class if it is a method."""
    raw = abi.raw_signature(declared.parameters, declared.result, declared.variadic, types)
    if declared.name == _CONFIGURATION and (dim3 := types.record_named("dim3")):
        given = [("grid", dim3, [0, 1]), ("block", dim3, [2, 3])]
        pieces = [abi.Parameter(name, ctype, "pieces", arguments) for name, ctype, arguments in given]
        rest = [
            abi.Parameter("shared_bytes", u64, "scalar", [4]),
            abi.Parameter("stream", VOID_POINTER, "scalar", [5]),
        ]
        return Signature([*pieces, *rest], raw.result), None
    if declared.name in declarations:
        return _from_hip_header(declared, raw, types), None
    return _from_mangled_name(declared, types) or (raw, None)


def _from_hip_header(declared: ir.Function, raw: Signature, types: SourceTypes) -> Signature:
    described = declarations[declared.name]
    spelled = described.signature.partition("(")[2].removesuffix(")").split(", ")
    if len(described.parameters) == len(raw.parameters) == len(spelled):
        for parameter, name, text in zip(raw.parameters, described.parameters, spelled, strict=True):
            parameter.name = names.identifier(name)
            parameter.type = _refined(parameter.type, text, types)
    raw.result = _refined(raw.result, described.result, types)
    return raw


def _refined(ctype: CType, text: str, types: SourceTypes) -> CType:
    better = types.enumeration_named(text) or (u64 if text == "size_t" else cxx_type(text))
    return (
        better
        if better and abi.is_same_kind(better, ctype) and not isinstance(better, PointerType)
        else ctype
    )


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
