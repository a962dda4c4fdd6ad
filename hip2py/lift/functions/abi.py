"""Recovers a function's signature as the source wrote it from the one that the ABI gave it."""

from __future__ import annotations

from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.debug import Node
from hip2py.lang.types import CType, PointerType, pointer_to, round_up, unqualified, void
from hip2py.lift.source.types import SourceTypes, integer_type, is_reference
from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import (
    Parameter,
    Record,
    Signature,
    is_composite,
)
from hip2py.lift.tree.places import is_same_kind


def piece_offsets(pieces: list[ir.Type], size: int) -> list[int]:
    natural = ir.Struct(tuple(pieces))
    fits = not pieces or natural.offsets[-1] < size and natural.size <= round_up(size, 8)
    return (natural if fits else ir.Struct(tuple(pieces), packed=True)).offsets


def is_scalar_for(ctype: CType, type: ir.Type, types: SourceTypes) -> bool:
    if ir.is_aggregate(type) or type == ir.VOID:
        return False
    return is_same_kind(ctype, types.for_ir(type)) and (not isinstance(type, ir.Int) or type.bits % 8 < 2)


def _is_empty(ctype: CType) -> bool:
    return isinstance(ctype, Record) and all(_is_empty(field.type) for field in ctype.fields)


def _in_memory(parameter: ir.Parameter) -> ir.Type | None:
    return parameter.attributes.get("byval") or parameter.attributes.get("byref")


def _raw_parameter(parameter: ir.Parameter, index: int, types: SourceTypes) -> Parameter:
    name = names.identifier(parameter.name.replace(".coerce", ""), "argument")
    name = "argument" if parameter.name.isdigit() else name
    if copied := parameter.attributes.get("byval"):
        return Parameter(name, types.for_ir(copied), "memory", [index])
    ctype = types.for_ir(parameter.type)
    if "zeroext" in parameter.attributes and isinstance(parameter.type, ir.Int):
        ctype = integer_type(parameter.type.bits, signed=False)
    return Parameter(name, ctype, "pieces" if ir.is_aggregate(parameter.type) else "scalar", [index])


def raw_signature(
    parameters: list[ir.Parameter], result: ir.Type, variadic: bool, types: SourceTypes
) -> Signature:
    """One parameter for each of the IR's."""
    raw = [_raw_parameter(parameter, index, types) for index, parameter in enumerate(parameters)]
    return Signature(raw, types.for_ir(result), variadic=variadic)


def signature_of(
    function: ir.Function, described: Node | None, types: SourceTypes, keep_abi: bool
) -> Signature:
    """With `keep_abi`, structs stay as the ABI passes them, for callers that know only the IR's signature."""
    nodes = described.nodes("types") if described else []
    result, *parameters = [
        _source_type(node, types) for node in (nodes[:1] + list(filter(None, nodes[1:])))
    ] or [void]
    has_self = len(nodes) > 1 and nodes[1] is not None and nodes[1].has_flag("ObjectPointer")
    signature = from_types(function, result, parameters, has_self, types) if nodes else None
    if signature and keep_abi:
        signature = signature if is_like_abi(signature) else None
    return signature or raw_signature(function.parameters, function.result, function.variadic, types)


def is_like_abi(signature: Signature) -> bool:
    """Whether a caller that knows only the IR's signature passes the same arguments."""
    is_scalar = all(parameter.passing == "scalar" for parameter in signature.parameters)
    return not signature.follows_source or (is_scalar and not is_composite(signature.result))


def _source_type(node: Node | None, types: SourceTypes) -> CType:
    ctype = unqualified(types.described(node))
    if is_reference(node) and isinstance(ctype, PointerType) and ctype.target is not void:
        return pointer_to(ctype.target, reference=True)
    return ctype


def from_types(
    function: ir.Function, result: CType, parameters: list[CType], has_self: bool, types: SourceTypes
) -> Signature | None:
    """The signature with these source types, if the IR's parameters can be matched with them."""
    given = function.parameters
    signature = Signature([], result, None, function.variadic, follows_source=True)
    returns_in_memory = bool(given) and "sret" in given[0].attributes
    position = int(returns_in_memory)
    for number, ctype in enumerate(parameters, 1):
        parameter = _match(ctype, given, position, types)
        if parameter is None:
            return None
        parameter.number = number
        parameter.name = "this" if has_self and number == 1 else parameter.name
        signature.parameters.append(parameter)
        position += len(parameter.arguments)
    if position != len(given):
        return None

    if returns_in_memory:
        signature.result_argument = 0
    elif not is_composite(signature.result) and not is_scalar_for(signature.result, function.result, types):
        signature.result = types.for_ir(function.result)
    return signature


def _match(ctype: CType, given: list[ir.Parameter], start: int, types: SourceTypes) -> Parameter | None:
    first = given[start] if start < len(given) else None
    name = names.identifier(first.name.partition(".")[0], "argument") if first else ""
    name = "argument" if not first or first.name.isdigit() else name
    if first and (copied := _in_memory(first)) and copied.size == ctype.size:
        return Parameter(name, ctype, "memory", [start])
    if first and isinstance(ctype, Record) and not ctype.is_trivial and ".coerce" not in first.name:
        return Parameter(name, pointer_to(ctype, reference=True), "scalar", [start])
    if _is_empty(ctype) and not (first and ".coerce" in first.name and first.type == ir.Int(8)):
        return Parameter("_", ctype, "pieces", [])
    if first is None:
        return None
    if is_scalar_for(ctype, first.type, types):
        return Parameter(name, ctype, "scalar", [start])
    if not is_composite(ctype) and ".coerce" not in first.name:
        return None
    # A declaration's parameters have no names, but on the host the pieces always fill the struct.
    stem, end = first.name.partition(".coerce")[0], start + 1
    covered = first.type.size
    while (
        end < len(given)
        and covered < ctype.size
        and (not first.name or given[end].name.startswith(f"{stem}.coerce{end - start}"))
    ):
        covered += given[end].type.size
        end += 1
    return Parameter(name, ctype, "pieces", list(range(start, end)))
