"""A function's control-flow graph, and the usual facts about it. Nothing here recurses."""

from __future__ import annotations

import heapq
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from hip2py.lang.types import i32
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.syntax import Assign, Expression, If, Match, Statement, Variable


@dataclass(eq=False)
class Node:
    """With several targets, the last statement is a bodiless If or Match that chooses among them."""

    label: str
    index: int  # its position in the IR, which follows the source
    statements: list[Statement] = field(default_factory=list, repr=False)
    targets: list[Node] = field(default_factory=list, repr=False)
    sources: list[Node] = field(default_factory=list, repr=False)  # one for each edge
    extent: int = -1  # of a loop's header: the index of the last block of the source's loop

    limit: int = sys.maxsize  # the extent of the innermost loop around it; what lies beyond must stay outside

    handlers: list[Node] = field(default_factory=list, repr=False)  # where its exceptions may be caught

    @property
    def successors(self) -> list[Node]:
        return self.targets + self.handlers

    @property
    def branch(self) -> Statement | None:
        last = self.statements[-1] if len(self.targets) > 1 else None
        assert last is None or isinstance(last, If | Match)
        return last

    def retarget(self, targets: list[Node]) -> None:
        for old in self.targets:
            old.sources.remove(self)
        self.targets = targets
        for new in targets:
            new.sources.append(self)

    def redirect(self, old: Node, new: Node) -> None:
        self.retarget([new if target is old else target for target in self.targets])


def reverse_postorder(starts: Iterable[Node], successors: Callable[[Node], list[Node]]) -> list[Node]:
    order, seen = [], set()
    for start in starts:
        stack = [] if start in seen else [(start, reversed(successors(start)))]
        seen.add(start)
        while stack:
            node, remaining = stack[-1]
            following = next((target for target in remaining if target not in seen), None)
            if following is None:
                order.append(node)
                stack.pop()
            else:
                seen.add(following)
                stack.append((following, reversed(successors(following))))
    return order[::-1]


def reachable(entry: Node) -> list[Node]:
    """The nodes in reverse post-order, with the edges from all others forgotten."""
    nodes = reverse_postorder([entry], lambda node: node.successors)
    for node in nodes:
        node.sources = []
    for node in nodes:
        for target in node.successors:
            target.sources.append(node)
    return nodes


class Dominators:
    """Exact if the graph is reducible. `order` is topological, and else as close to the source's as it can be."""

    def __init__(self, entry: Node) -> None:
        visited = {node: position for position, node in enumerate(reachable(entry))}
        self.forward = {node: [s for s in node.sources if visited[s] < visited[node]] for node in visited}
        self.backward = {node: [s for s in node.sources if visited[s] >= visited[node]] for node in visited}
        self.order: list[Node] = []
        waiting = {node: len(sources) for node, sources in self.forward.items()}
        ready = [(entry.index, 0, entry)]
        while ready:
            self.order.append(node := heapq.heappop(ready)[2])
            for target in node.successors:
                waiting[target] -= visited[node] < visited[target]
                if not waiting[target] and visited[node] < visited[target]:
                    heapq.heappush(ready, (target.index, visited[target], target))
        self.position = {node: position for position, node in enumerate(self.order)}
        self.parent: dict[Node, Node] = {}
        for node in self.order[1:]:
            common, *others = sorted(self.forward[node], key=self.position.__getitem__, reverse=True)
            for other in others:
                common = self._common(common, other)
            self.parent[node] = common

    def _common(self, first: Node, second: Node) -> Node:
        while first is not second:
            if self.position[first] > self.position[second]:
                first = self.parent[first]
            else:
                second = self.parent[second]
        return first

    def is_reducible(self) -> bool:
        return all(self._common(node, tail) is node for node in self.order for tail in self.backward[node])


def _cycles(nodes: list[Node]) -> list[list[Node]]:
    """The strongly connected parts of a subgraph that have more than one node."""
    left = set(nodes)
    parts = []
    for node in reverse_postorder(
        nodes, lambda node: [target for target in node.successors if target in left]
    ):
        if node in left:
            part = reverse_postorder(
                [node], lambda node: [source for source in node.sources if source in left]
            )
            left.difference_update(part)
            parts.append(part)
    return [part for part in parts if len(part) > 1]


def make_reducible(entry: Node) -> None:
    """Give each loop with several ways in a single header, which dispatches on a new variable."""
    pending = _cycles(reachable(entry))
    while pending:
        part = sorted(pending.pop(), key=lambda node: node.index)
        inside = set(part)
        entries = [node for node in part if not inside.issuperset(node.sources)]
        if len(entries) == 1:
            part.remove(entries[0])
        else:
            _add_dispatcher(part, entries)
        pending += _cycles(part)


def _add_dispatcher(part: list[Node], entries: list[Node]) -> None:
    # Jumps forward stay as they are, so that lanes meet again within one trip around the loop.
    inside = set(part)
    order = reverse_postorder(
        entries, lambda node: [target for target in node.successors if target in inside]
    )
    position = {node: number for number, node in enumerate(order)}
    state = build.name(Variable("entry", i32))
    header = Node("dispatch", part[0].index, extent=part[-1].index)
    for number, target in enumerate(entries):
        for source in dict.fromkeys(target.sources):
            if source not in inside or position[source] >= position[target]:
                choice = Node("edge", source.index, [Assign(None, [state, build.literal(number)])])
                choice.retarget([header])
                source.redirect(target, choice)
    cases: list[list[Expression]] = [[build.literal(number)] for number in range(len(entries) - 1)]
    header.statements = [Match(None, [state], cases=[*cases, []])]
    header.retarget(entries)
