"""Makes the definitions of functions and variables, with the names that they would like."""

import re

from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.debug import Node
from hip2py.lang.types import ArrayType, CType, pointer_to, void
from hip2py.lift.source.types import SourceTypes
from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import Definition, Function, GlobalVariable, Record, Signature
from hip2py.lift.tree.places import size_of
from hip2py.symbols import demangle


def new_function(
    symbol: str, signature: Signature, subprogram: Node | None, scope: CType | None, is_library: bool
) -> Function:
    """`scope` is the class that declares it, if one does."""
    scopes, parameters = names.declaration_parts(symbol)
    own_name, arguments = names.split_template(
        subprogram.name if subprogram and subprogram.name else scopes[-1]
    )
    first = signature.parameters[0] if signature.parameters else None
    is_method = (
        isinstance(scope, Record) and first and first.name == "this" and first.type is pointer_to(scope)
    )
    operands = len(signature.parameters)
    operator = names.operator_of(own_name)

    outer = scopes[-2] if len(scopes) > 1 else ""
    word = (
        names.function_word(own_name, operands)
        if symbol.startswith("_Z")
        else names.identifier(own_name.lstrip("_"))
    )
    word += "_" * (bool(is_method) and word in names.CLASS_WORDS)
    is_special = own_name.lstrip("~") == outer
    if is_special:
        word = "init" if own_name == outer else "delete" if "D0E" in symbol else "destroy"
    stem = names.joined(outer, word) if (scope or is_special) and not is_method else word
    by_template, by_types = names.suffix(arguments), names.suffix(" ".join(parameters))
    if signature.follows_source:
        by_types = names.suffix(" ".join(_type_word(p.type) for p in signature.parameters[bool(is_method) :]))
    choices = [stem, names.joined(stem, by_template), names.joined(stem, by_types)]
    choices.append(names.joined(outer if stem == word and not is_method else "", stem, by_template, by_types))
    if operator and not is_method:
        choices = choices[2:]
    elif not symbol.startswith("_Z"):  # A C function has no overloads, so it keeps its name.
        choices = choices[:1]

    function = Function(choices, subprogram.location if subprogram else None, is_library)
    function.symbol, function.signature = symbol, signature
    if operator == "()" or (operator, operands) in names.OPERATORS:
        function.operator, function.special = operator, f"__{word.rstrip('_')}__"
    elif own_name == outer and is_method:
        function.special = "__init__"
    if is_method and isinstance(scope, Record):
        function.owner = scope
        scope.methods.append(function)
        function.names[:0] = [function.special] * bool(function.special)
    return function


def _type_word(ctype: CType) -> str:
    target = getattr(ctype, "target", None) or getattr(ctype, "element", None)
    if target is None:
        return ctype.names[0] if isinstance(ctype, Definition) else ctype.name
    return _type_word(target) + " ptr" * (not getattr(ctype, "reference", False))


def new_variable(
    declared: ir.GlobalVariable, node: Node | None, maker: str, types: SourceTypes
) -> GlobalVariable:
    symbol = declared.name
    ctype = types.described(node.node("type")) if node and not symbol.startswith("_ZTV") else void
    if ctype is void or size_of(ctype) != declared.type.size:
        ctype = types.for_ir(declared.type)
    scopes = names.declaration_parts(symbol.removesuffix(".managed"))[0]
    name = names.identifier(node.name if node and node.name else scopes[-1].rpartition(".")[2], "data")
    if described := re.fullmatch(r"([\w ]+?) for (.*)", demangle(symbol)):  # a vtable, a typeinfo, a guard
        name = names.joined(names.suffix(described[2]), names.suffix(described[1]))
    owner = next((scope for scope in node.scopes() if scope.kind == "DISubprogram"), None) if node else None
    choices = [
        name,
        names.joined(names.split_template(owner.name)[0] if owner else "".join(scopes[-2:-1]), name),
    ]

    location = node.location if node and node.location.line else None
    variable = GlobalVariable(choices, location, location is None or types.is_library(location.file))
    variable.symbol, variable.type, variable.maker = symbol, ctype, maker
    variable.is_local = owner is not None
    variable.is_constant = (
        "constant" in declared.keywords and "externally_initialized" not in declared.keywords
    )
    variable.is_thread_local = "thread_local" in declared.keywords
    if maker == "dynamic_shared" and isinstance(ctype, ArrayType):
        variable.type = ctype.element
    is_asked_for = not node or node.integer("align") or declared.align > 16
    variable.align = declared.align if is_asked_for and declared.align > ctype.align else 0
    return variable
