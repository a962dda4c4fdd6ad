"""Reads the body of a function."""

import re
from collections.abc import Callable

from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.tokens import BINARY, CASTS, NAME, IRError, Tokens, plain_name

_LABEL = re.compile(rf"({NAME}):")
ATTACHMENTS = re.compile(r"(?:, ![\w.]+ ![0-9]+){1,32}$")
_LOCATION = re.compile(r"!dbg !([0-9]{1,20})")
_CONTINUATIONS = ("    i", "  ]", "          ")
ORDERINGS = frozenset(("acquire", "release", "acq_rel", "seq_cst"))  # those stronger than relaxed
TERMINATORS = frozenset(("ret", "br", "switch", "invoke", "resume", "unreachable", "indirectbr", "callbr"))


def read_blocks(function: ir.Function, named_type: Callable[[str], ir.Type | None]) -> list[ir.Block]:
    unnamed = sum(parameter.name.isdigit() for parameter in function.parameters)
    blocks = [ir.Block(str(unnamed), [])]
    for line in _whole_lines(function.body or []):
        if label := _LABEL.match(line):
            if not blocks[-1].instructions and len(blocks) == 1:
                blocks.pop()
            blocks.append(ir.Block(plain_name(label[1]), []))
        elif not line.startswith("    #dbg_") or line.startswith("    #dbg_declare"):
            blocks[-1].instructions.append(_read_line(line, named_type))
    labels = {block.label for block in blocks}
    for block in blocks:
        if not block.instructions or block.instructions[-1].opcode not in TERMINATORS:
            raise IRError(f"the block {block.label} has no end", function.header)
        if not labels.issuperset(block.instructions[-1].labels):
            raise IRError(f"the block {block.label} jumps to no block", function.header)
    return blocks


def _whole_lines(lines: list[str]) -> list[str]:
    """switch, invoke and landingpad span several lines."""
    groups: list[list[str]] = []
    for line in lines:
        if groups and line.startswith(_CONTINUATIONS):
            groups[-1].append(line)
        elif line and not line.startswith(";"):
            groups.append([line])
    return ["".join(group) for group in groups]


def _read_line(line: str, named_type: Callable[[str], ir.Type | None]) -> ir.Instruction:
    attachments = ATTACHMENTS.search(line, max(line.find(", !"), 0))
    tokens = Tokens(line[: attachments.start()] if attachments else line, named_type)
    name = ""
    if tokens.next.startswith("%"):
        name = tokens.name("%")
        tokens.expect("=")
    if tokens.next in ("tail", "musttail", "notail"):
        tokens.take()
    if tokens.next not in _READERS:
        tokens.fail("an instruction")
    instruction = ir.Instruction(tokens.take(), ir.VOID, [], tokens.flags(), name=name)
    _READERS[instruction.opcode](tokens, instruction)
    if attachments and (location := _LOCATION.search(attachments[0])):
        instruction.location = int(location[1])
    return instruction


def _operands(tokens: Tokens, instruction: ir.Instruction) -> None:
    """Typed operands, then perhaps orderings, indices and an alignment."""
    instruction.operands.append(tokens.typed_value())
    _more_operands(tokens, instruction)


def _more_operands(tokens: Tokens, instruction: ir.Instruction) -> None:
    while tokens.next:
        if not tokens.accept(","):
            instruction.flags |= {tokens.take()} & ORDERINGS
            tokens.skip_parentheses()
        elif tokens.accept("align"):
            instruction.align = tokens.integer()
        elif tokens.next.isdigit():
            instruction.indices += (tokens.integer(),)
        elif tokens.next != "addrspace":
            instruction.operands.append(tokens.typed_value())


def _like_operand(index: int) -> Callable[[Tokens, ir.Instruction], None]:
    def read(tokens: Tokens, instruction: ir.Instruction) -> None:
        if instruction.opcode == "atomicrmw":
            instruction.flags |= {tokens.take()}
        _operands(tokens, instruction)
        if len(instruction.operands) <= index:
            tokens.fail("another operand")
        instruction.type = instruction.operands[index].type
        if instruction.opcode == "cmpxchg":
            instruction.type = ir.Struct((instruction.type, ir.BIT))

    return read


def _binary(tokens: Tokens, instruction: ir.Instruction) -> None:
    instruction.type = tokens.type()
    instruction.operands.append(tokens.value(instruction.type))
    tokens.expect(",")
    instruction.operands.append(tokens.value(instruction.type))


def _compare(tokens: Tokens, instruction: ir.Instruction) -> None:
    instruction.flags = frozenset([tokens.take()])
    _binary(tokens, instruction)
    compared = instruction.type
    instruction.type = ir.Vector(compared.length, ir.BIT) if isinstance(compared, ir.Vector) else ir.BIT


def _cast(tokens: Tokens, instruction: ir.Instruction) -> None:
    instruction.operands.append(tokens.typed_value())
    tokens.expect("," if instruction.opcode == "va_arg" else "to")
    instruction.type = tokens.type()


def _load(tokens: Tokens, instruction: ir.Instruction) -> None:
    instruction.type = tokens.type()
    tokens.expect(",")
    _operands(tokens, instruction)


def _addressing(tokens: Tokens, instruction: ir.Instruction) -> None:
    instruction.type = ir.POINTER
    instruction.subject = tokens.type()
    _more_operands(tokens, instruction)


def _extract(tokens: Tokens, instruction: ir.Instruction) -> None:
    _operands(tokens, instruction)
    part = instruction.operands[0].type
    for index in instruction.indices or (0,):
        if isinstance(part, ir.Struct) and index < len(part.fields):
            part = part.fields[index]
        elif isinstance(part, ir.Array | ir.Vector):
            part = part.element
        else:
            tokens.fail("an index into an aggregate")
    instruction.type = part


def _shuffle(tokens: Tokens, instruction: ir.Instruction) -> None:
    _operands(tokens, instruction)
    source, mask = instruction.operands[0].type, instruction.operands[-1].type
    if not isinstance(source, ir.Vector) or not isinstance(mask, ir.Vector):
        tokens.fail("vectors")
    instruction.type = ir.Vector(mask.length, source.element)


def _phi(tokens: Tokens, instruction: ir.Instruction) -> None:
    instruction.type = tokens.type()
    labels = []
    while tokens.accept("["):
        instruction.operands.append(tokens.value(instruction.type))
        tokens.expect(",")
        labels.append(tokens.name("%"))
        tokens.expect("]")
        tokens.accept(",")
    instruction.labels = tuple(labels)


def _branch(tokens: Tokens, instruction: ir.Instruction) -> None:
    """Values and labels in any order: br, switch and indirectbr."""
    labels = []
    while tokens.next:
        if tokens.accept("label"):
            labels.append(tokens.name("%"))
        elif not (tokens.accept(",") or tokens.accept("[") or tokens.accept("]")):
            instruction.operands.append(tokens.typed_value())
    instruction.labels = tuple(labels)


def _return(tokens: Tokens, instruction: ir.Instruction) -> None:
    if not tokens.accept("void"):
        instruction.operands.append(tokens.typed_value())


def _call(tokens: Tokens, instruction: ir.Instruction) -> None:
    """The callee is the first operand."""
    instruction.flags |= tokens.attributes().keys()
    instruction.type = tokens.type()
    fixed = None
    if tokens.next == "(":
        listed = [None if tokens.accept("...") else tokens.type() for _ in tokens.items("(")]
        fixed = tuple(type for type in listed if type)
    instruction.operands.append(tokens.value(ir.POINTER))
    for _ in tokens.items("("):
        type = tokens.type()
        if type == ir.Sizeless("metadata"):
            while tokens.next not in (",", ")"):
                tokens.take()
                tokens.skip_parentheses()
            instruction.operands.append(ir.Opaque(type, "metadata"))
            continue
        tokens.attributes()
        instruction.operands.append(tokens.value(type))
    given = tuple(operand.type for operand in instruction.operands[1:])
    instruction.subject = ir.FunctionType(
        instruction.type, given if fixed is None else fixed, fixed is not None
    )
    while tokens.next:
        if tokens.next.startswith("#"):
            instruction.flags |= {tokens.take()}
        elif tokens.take() == "label":
            instruction.labels += (tokens.name("%"),)


def _landing_pad(tokens: Tokens, instruction: ir.Instruction) -> None:
    instruction.type = tokens.type()
    while tokens.next:
        clause = tokens.take()
        instruction.flags |= {clause}
        if clause != "cleanup":
            instruction.operands.append(tokens.typed_value())


def _declaration(tokens: Tokens, instruction: ir.Instruction) -> None:
    tokens.expect("(")
    instruction.opcode = "declare"
    instruction.operands.append(tokens.typed_value())
    tokens.expect(",")
    instruction.indices = (tokens.metadata_number(),)
    tokens.expect(",")
    tokens.take()
    instruction.flags = frozenset(tokens.skip_parentheses())
    tokens.expect(",")
    instruction.location = tokens.metadata_number()


def _nothing(tokens: Tokens, instruction: ir.Instruction) -> None:
    pass


_READERS: dict[str, Callable[[Tokens, ir.Instruction], None]] = {
    **dict.fromkeys(BINARY, _binary),
    **dict.fromkeys((*CASTS, "va_arg"), _cast),
    **dict.fromkeys(("icmp", "fcmp"), _compare),
    **dict.fromkeys(("fneg", "freeze", "insertvalue", "insertelement"), _like_operand(0)),
    **dict.fromkeys(("select", "atomicrmw", "cmpxchg"), _like_operand(1)),
    **dict.fromkeys(("alloca", "getelementptr"), _addressing),
    **dict.fromkeys(("extractvalue", "extractelement"), _extract),
    **dict.fromkeys(("br", "switch", "indirectbr"), _branch),
    **dict.fromkeys(("call", "invoke", "callbr"), _call),
    **dict.fromkeys(("store", "resume"), _operands),
    **dict.fromkeys(("fence", "unreachable"), _nothing),
    "load": _load,
    "shufflevector": _shuffle,
    "phi": _phi,
    "ret": _return,
    "landingpad": _landing_pad,
    "#dbg_declare": _declaration,
}
