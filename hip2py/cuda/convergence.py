"""Finds where the lanes of a warp can part, and where it matters which of them are together."""

from collections import defaultdict

from hip2py.lower import ir
from hip2py.lower.ir import Block, Body, Exit, If, Node, Op

WARP_OPS = ir.WAVE_VALUES | {"syncwarp"}


class Convergence:
    def __init__(self, body: Body, calls_use_warp: bool) -> None:
        self._warp_ops = WARP_OPS | {"call"} if calls_use_warp else WARP_OPS
        self.uses_warp: set[Node] = set()
        self.has_barrier: set[Node] = set()
        # For each compound node, the blocks around it that it can exit.
        self.escapes: dict[Node, dict[Block, None]] = {}
        self._exits: set[Node] = set()
        self._summarise(body)
        self._varying: set[Op] = set()
        self._parting: set[Node] = set()
        if self.uses_warp:
            self._find_varying(body)

    def _summarise(self, body: Body) -> None:
        for node in body:
            if isinstance(node, Op):
                if node.name in self._warp_ops:
                    self.uses_warp.add(node)
                if node.name in ir.BARRIERS or node.name == "call":
                    self.has_barrier.add(node)
                continue
            escapes = self.escapes[node] = {node.target: None} if isinstance(node, Exit) else {}
            if escapes:
                self._exits.add(node)
            for inner in ir.bodies(node):
                self._summarise(inner)
                for found in (self.uses_warp, self.has_barrier, self._exits):
                    if not found.isdisjoint(inner):
                        found.add(node)
                for part in inner:
                    escapes.update(self.escapes.get(part, {}))
            if isinstance(node, Block):
                escapes.pop(node, None)

    def varies(self, op: Op) -> bool:
        if op.name in ir.FLOATING:
            return op.name in ("param", "local") or (op.name == "position" and op.attr.startswith("thread"))
        return op in self._varying

    def parts(self, node: Node) -> bool:
        """Whether lanes that enter the node together can leave it by different exits."""
        return node in self._parting

    def _find_varying(self, body: Body) -> None:
        nodes = list(ir.walk(body))
        sets: dict[ir.Register, list[Op]] = defaultdict(list)
        for op in ir.ops(body):
            if op.name == "set":
                sets[op.attr].append(op.args[0])
        count = -1
        while count != (count := len(self._varying) + len(self._parting)):
            for node in nodes:
                if isinstance(node, Op) and self._op_varies(node, sets):
                    self._varying.add(node)
            for node in reversed(nodes):
                splits = isinstance(node, If) and node in self._exits and self.varies(node.condition)
                if splits or any(not self._parting.isdisjoint(inner) for inner in ir.bodies(node)):
                    self._parting.add(node)

    def _op_varies(self, op: Op, sets: dict[ir.Register, list[Op]]) -> bool:
        if op.name in ir.PURE:
            return any(map(self.varies, op.args))
        if op.name != "get":
            return op.name not in ("ballot", "read_first_lane", "count")
        owner = op.attr.owner
        # Lanes that are together in a loop are in the same round of it.
        by_path = not isinstance(owner, ir.Loop) and owner in self._parting
        by_arm = isinstance(owner, If) and self.varies(owner.condition)
        return by_path or by_arm or any(map(self.varies, sets[op.attr]))
