"""What calling each function may do, so that calls fold into expressions without changing their order."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from hip2py.frontend.ir import model as ir
from hip2py.lift.tree.syntax import ANYTHING, PINNED, READS, WRITES

_COPIES = ("llvm.memcpy", "llvm.memmove", "llvm.memset")


def function_effects(
    start: str,
    known: dict[str, int],
    blocks_of: Callable[[str], list[ir.Block] | None],
    of_declaration: Callable[[str], int],
) -> int:
    """Adds `start` and all that it calls to `known`."""
    callers = defaultdict(list)
    unvisited, changed = [start], []
    while unvisited:
        name = unvisited.pop()
        changed.append(name)
        if name in known:
            continue
        blocks = blocks_of(name)
        known[name], callees = (of_declaration(name), []) if blocks is None else _own_effects(blocks)
        for callee in callees:
            callers[callee].append(name)
        unvisited += callees
    while changed:
        callee = changed.pop()
        for caller in callers[callee]:
            if known[callee] & ~known[caller]:
                known[caller] |= known[callee]
                changed.append(caller)
    return known[start]


def _own_effects(blocks: Iterable[ir.Block]) -> tuple[int, list[str]]:
    effects = 0
    callees: dict[str, None] = {}
    private = {"agg.result"}

    def access(pointer: ir.Value, effect: int) -> int:
        return 0 if isinstance(pointer, ir.Local) and pointer.name in private else effect

    for instruction in (instruction for block in blocks for instruction in block.instructions):
        operands = instruction.operands
        match instruction.opcode:
            case "alloca":
                private.add(instruction.name)
            case "getelementptr" | "addrspacecast" if not access(operands[0], READS):
                private.add(instruction.name)
            case "load":
                effects |= access(operands[0], ANYTHING if instruction.flags else READS)
            case "store":
                effects |= access(operands[1], READS | WRITES)
            case "call" | "invoke" if isinstance(operands[0], ir.Global):
                if operands[0].name.startswith(_COPIES):
                    effects |= access(operands[1], READS | WRITES) | access(operands[2], READS)
                else:
                    callees[operands[0].name] = None
            case "call" | "invoke" | "atomicrmw" | "cmpxchg" | "fence" | "resume":
                effects |= READS | WRITES | PINNED
    return effects, list(callees)
