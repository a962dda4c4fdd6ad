"""Finds the scopes of C++'s exception handling in clang's landing pads.

Where no code of the user's catches, nothing is ever unwound, and all of this is left out.
"""

from __future__ import annotations

from hip2py.frontend.ir import model as ir
from hip2py.lift.flow.graph import Node, reachable
from hip2py.lift.flow.structure import structure
from hip2py.lift.flow.try_blocks import CALLER, Scope, scopes_of, wrap_in_tries
from hip2py.lift.functions.state import State, Value, as_expression
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.places import Address
from hip2py.lift.tree.syntax import PINNED, READS, Match, Raise, Statement

_SLOTS = ("exn.slot", "ehselector.slot")
_SCOPE_STARTS = ("ehcleanup", "catch.dispatch", "eh.resume", "terminate.", "filter.dispatch")
_BOOKKEEPING = ("landingpad", "extractvalue", "br")
_DEEPEST_CLEANUP = 8  # Python allows 20 nested blocks.


class Handlers:
    def __init__(self, state: State, blocks: list[ir.Block], nodes: dict[str, Node], is_main: bool) -> None:
        self._state = state
        self._blocks = {block.label: block for block in blocks}
        self._nodes = nodes
        self._is_main = is_main
        self._is_active = state.unit.program.catches_exceptions
        self._scopes: dict[str, Scope | None] = {}
        self._made: list[Scope] = []
        self._raises: list[tuple[Node, Scope]] = []
        self.may_terminate = False

    def link(self) -> None:
        """Until the blocks are lifted, each invoke leads to its handlers too, so that they come after it."""
        for label, block in self._blocks.items() if self._is_active else ():
            last = block.instructions[-1]
            if last.opcode == "invoke":
                scope = self._scope(last.labels[1])
                self._nodes[label].handlers = (
                    [node for outer in scope.chain() for node in outer.nodes] if scope else []
                )

    def _scope(self, label: str) -> Scope | None:
        """None stands for a pad that ends the program."""
        if label not in self._scopes:
            self._scopes[label] = scope = self._read_scope(self._blocks[label])
            if scope and self._is_main and not any(outer.catches for outer in scope.chain()):
                self._scopes[label] = CALLER  # The program ends without unwinding.
        return self._scopes[label]

    def _is_slot(self, pointer: ir.Value) -> bool:
        return isinstance(pointer, ir.Local) and pointer.name.startswith(_SLOTS)

    def _starts_catch(self, block: ir.Block) -> bool:
        return block.label.startswith("catch") and not block.label.startswith(
            ("catch.dispatch", "catch.fallthrough")
        )

    def _read_scope(self, block: ir.Block) -> Scope | None:
        if block.label.startswith("terminate."):
            self.may_terminate = True
            return None
        if block.label.startswith("eh.resume"):
            return CALLER
        if block.label.startswith("catch"):
            return self._read_catches(block)
        last = block.instructions[-1]
        is_empty = all(
            i.opcode in _BOOKKEEPING or (i.opcode == "store" and self._is_slot(i.operands[1]))
            for i in block.instructions
        )
        if len(last.labels) == 1 and is_empty and self._starts_scope(last.labels[0]):
            return self._scope(last.labels[0])
        scope = Scope([self._nodes[block.label]], [], CALLER)
        pending, seen = [block], {block}
        while pending:
            current = pending.pop()
            node, last = self._nodes[current.label], current.instructions[-1]
            for label in last.labels[:1] if last.opcode == "invoke" else last.labels:
                if self._starts_scope(label):
                    scope.parent = self._scope(label) or CALLER
                    node.redirect(self._nodes[label], exit := Node("raise", node.index))
                    self._raises.append((exit, scope.parent))
                elif self._blocks[label] not in seen:
                    seen.add(self._blocks[label])
                    pending.append(self._blocks[label])
        self._made.append(scope)
        return scope

    def _starts_scope(self, label: str) -> bool:
        return label.startswith(_SCOPE_STARTS) or self._starts_catch(self._blocks[label])

    def _read_catches(self, block: ir.Block) -> Scope:
        scope = Scope([], [], None)
        while not self._starts_catch(block):
            wanted = next(i.operands[1] for i in block.instructions if i.opcode == "call")
            handler, following = block.instructions[-1].labels
            described = self._state.value(wanted)
            scope.nodes.append(self._nodes[handler])
            scope.catches.append(
                described.place if isinstance(described, Address) else as_expression(described)
            )
            block = self._blocks[following]
            if not following.startswith("catch.fallthrough") and not self._starts_catch(block):
                scope.parent = self._scope(following) or CALLER
                break
        else:
            scope.nodes.append(self._nodes[block.label])
            scope.catches.append(None)
        self._made.append(scope)
        return scope

    def value_of(self, instruction: ir.Instruction) -> Value | None:
        """The language keeps the exception that is in flight, so clang's variables for it are not needed."""
        operands = instruction.operands
        if instruction.opcode == "landingpad":
            return [build.zero(build.VOID_POINTER), build.literal(0)]
        if instruction.opcode == "store" and self._is_slot(operands[1]):
            return []
        if instruction.opcode == "load" and self._is_slot(operands[0]):
            return self._state.keep(
                build.builtin_call("exception_pointer", build.VOID_POINTER, behaviour=READS | PINNED)
            )
        return None

    def for_call(self, call: ir.Instruction, name: str | None) -> Scope | None:
        """Where an exception from a call goes; None if none can come."""
        unit = self._state.unit
        if not self._is_active:
            return None
        if call.opcode == "invoke":
            return self._scope(call.labels[1])
        groups = [unit.module.attribute_lines.get(flag, "") for flag in call.flags]
        groups += [unit.ir_function(name).attributes] if name else []
        return None if any("nounwind" in group for group in groups) else CALLER

    def root(self, entry: Node) -> Node:
        """A node from which the function's code and that of each handler can be reached."""
        for node, scope in self._raises:
            node.statements = [Raise(None, scope=scope)]
        used = {node for source in reachable(entry) for node in source.handlers}
        self._made = [scope for scope in self._made if scope.nodes[0] in used]
        for node in reachable(entry):
            node.handlers = []
        if not self._made:
            return entry
        root = Node("handlers", -2, [Match(None)])
        root.retarget([entry, *(node for scope in self._made for node in scope.nodes)])
        return root

    def structure(self, root: Node) -> list[Statement]:
        if not self._made:
            return structure(root)
        entry, *starts = root.targets
        root.retarget([])
        for scope in self._made:
            scope.nodes, starts = starts[: len(scope.nodes)], starts[len(scope.nodes) :]
        for scope in self._made:
            if not scope.catches:
                scope.cleanup = structure(scope.nodes[0])
        for scope in self._made:
            _flatten(scope)
        pending, seen = [entry], {entry}
        for node in pending:
            chains = (
                outer
                for statement in node.statements
                for scope in scopes_of(statement)
                for outer in scope.chain()
            )
            clauses = {start for outer in chains if outer.catches for start in outer.nodes}
            node.handlers = sorted(clauses, key=lambda start: start.index)
            pending += [other for other in dict.fromkeys(node.successors) if other not in seen]
            seen.update(node.successors)
        return structure(entry, lambda statements, parents: wrap_in_tries(statements, self._made, parents))


def _flatten(scope: Scope) -> None:
    """Deep in a nest of cleanups, one repeats those around it and takes their place."""
    parent = scope.parent
    while parent and parent.cleanup and scope.cleanup and len(scope.chain()) > _DEEPEST_CLEANUP:
        if not isinstance(scope.cleanup[-1], Raise):
            break
        scope.cleanup[-1:] = parent.cleanup
        parent = scope.parent = parent.parent
