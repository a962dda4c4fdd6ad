"""Traces each pointer back to the object or the value that it was derived from."""

from hip2py.lower import ir
from hip2py.lower.ir import Body, Op, Register, ptr


class Roots:
    def __init__(self, body: Body) -> None:
        self._roots: dict[Op, Op | None] = {}
        self._order = {node: index for index, node in enumerate(ir.walk(body))}
        self._sets: dict[Register, list[Op]] = {}
        derived = []
        for op in ir.ops(body):
            if op.name == "set":
                self._sets.setdefault(op.attr, []).append(op.args[0])
            elif op.type is ptr and op.name in ("offset", "select", "get"):
                derived.append(op)
                self._roots[op] = None
        changed = True
        while changed:
            changed = False
            for op in derived:
                if self._roots[op] is not op and (root := self._derive(op)) is not self._roots[op]:
                    self._roots[op], changed = root, True

    def _find(self, op: Op) -> Op | None:
        """None stands for a null pointer, or for one not yet traced."""
        if op.name == "local":
            return ir.local_address(op.attr[0])
        return None if op.name == "const" else self._roots.get(op, op)

    def _derive(self, op: Op) -> Op | None:
        if op.name == "offset":
            return self._find(op.args[0])
        sources = op.args[1:] if op.name == "select" else self._sets[op.attr]
        roots = set(map(self._find, sources)) - {None}
        if len(roots) > 1:
            return op
        root = roots.pop() if roots else None
        # A root that is defined inside the join is out of scope after it.
        hidden = op.name == "get" and root in self._order and self._order[root] > self._order[op.attr.owner]
        return op if hidden else root

    def of(self, address: Op) -> Op:
        return self._find(address) or ir.const(ptr, 0)

    def locals_that_escape(self, body: Body) -> set[ir.Local]:
        """Those with an address that goes where it cannot be traced."""
        results = {op.attr: op for op in ir.ops(body) if op.name == "get"}
        escaping = set()
        for op in ir.ops(body):
            for index, arg in enumerate(op.args):
                if arg.type is not ptr or (root := self.of(arg)).name != "local":
                    continue
                if op.name in ("offset", "select", "set"):
                    traced = self.of(results[op.attr] if op.name == "set" else op) is root
                else:
                    traced = index == 0 and op.name in ("load", "store", "declare", "initialize")
                if not traced:
                    escaping.add(root.attr[0])
        return escaping


def offset_chain(address: Op) -> tuple[Op, list[tuple[Op, int]]]:
    """The pointer that `offset` ops start from, and the index and scale of each."""
    terms = []
    while address.name == "offset":
        terms.append((address.args[1], address.attr))
        address = address.args[0]
    return address, terms[::-1]
