"""Turns a graph into nested `if`, `while` and `match` statements.

Blocks are first laid out along the dominator tree, so that every jump goes forward, out of the
constructs around it, to a label. Each jump then becomes nothing, `break`, `continue` or `return`. Where
none of those fits, it sets `skip_to` to its label's number, and the code on the way tests that.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from hip2py.lang.types import i32
from hip2py.lift.flow.graph import Dominators, Node, make_reducible, reverse_postorder
from hip2py.lift.flow.reduction import is_copyable
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.syntax import (
    Assign,
    Break,
    Continue,
    Expression,
    If,
    Match,
    Raise,
    Return,
    Statement,
    Stop,
    Try,
    Variable,
    While,
    falls_through,
    walk,
)

_DEEPEST = 160  # Python allows 100 levels of indentation.
_NESTED, _ELSE = 4, 1  # what an arm adds to the depth; `elif` needs no more indentation


@dataclass(eq=False)
class _Loop:
    header: Node | None  # None for the function's body
    parent: _Loop | None
    members: set[Node]
    depth: int = 0
    followers: list[Node] = field(default_factory=list)
    after: frozenset[Node] = frozenset()  # the labels that `break` reaches
    escaping: set[Node] = field(default_factory=set)  # the labels outside that are reached by skipping

    def claims(self, node: Node) -> bool:
        """A block that leaves a loop is still inside it if the source put it there."""
        if self.header is None or node in self.members:
            return True
        return self.header.index <= node.index <= self.header.extent or node.label == "edge"

    def encloses(self, other: _Loop | None) -> bool:
        while other is not None and other.depth > self.depth:
            other = other.parent
        return other is self


@dataclass(eq=False, kw_only=True)
class Jump(Statement):
    node: Node


@dataclass(eq=False, kw_only=True)
class Label(Statement):
    node: Node
    ends_loop: bool = False  # It stands for the next trip of the loop that `node` heads.


@dataclass(eq=False, kw_only=True)
class _LoopBody(Statement):
    loop: _Loop


def structure(
    entry: Node, wrap: Callable[[list[Statement], dict[Node, Node]], None] | None = None
) -> list[Statement]:
    """`wrap` may nest the statements while they still have labels; it also gets each node's dominator."""
    dominators = Dominators(entry)
    if not dominators.is_reducible():
        make_reducible(entry)
        dominators = Dominators(entry)
    layout = _Layout(dominators)
    statements = layout.sequence(entry, 0)
    if wrap:
        wrap(statements, dominators.parent)
    return _Jumps(layout).resolve_function(statements)


def _is_return(node: Node) -> bool:
    """Or else the end of a path that has thrown."""
    is_alone = not node.targets and len(node.statements) == 1
    return is_alone and (isinstance(node.statements[0], Stop) or is_copyable(node.statements))


def _is_step(node: Node, loop: _Loop) -> bool:
    return node.targets == [loop.header] and node is not loop.header and is_copyable(node.statements)


class _Layout:
    def __init__(self, dominators: Dominators) -> None:
        self._dominators = dominators
        self.top = _Loop(None, None, set())
        self.inner: dict[Node, _Loop] = {}  # the innermost loop around a node, or the one that it heads
        self.outer: dict[Node, _Loop] = {}  # the loop in which the node's label stands
        self._children: dict[Node, list[Node]] = defaultdict(list)
        for node in dominators.order:
            self._place(node)

    def _place(self, node: Node) -> None:
        sources = self._dominators.forward[node]
        loop = self.inner[sources[0]] if sources else self.top
        while loop.parent and not (loop.claims(node) and all(loop.encloses(self.inner[s]) for s in sources)):
            loop = loop.parent
        self.inner[node] = self.outer[node] = loop
        if tails := self._dominators.backward[node]:
            members = reverse_postorder(tails, lambda member: [] if member is node else member.sources)
            self.inner[node] = _Loop(node, loop, set(members), loop.depth + 1)
        if sources:
            parent = self._dominators.parent[node]
            left = self.inner[parent]
            while left is not loop and left.parent is not loop and left.parent:
                left = left.parent
            (self._children[parent] if left is loop else left.followers).append(node)

    def sequence(self, first: Node, depth: int, is_loop_body: bool = False) -> list[Statement]:
        statements: list[Statement] = []
        pending = [first]
        while pending:
            node = pending.pop()
            if node is not first:
                statements.append(Label(None, node=node))
            loop = self.inner[node]
            if loop.header is node and not (is_loop_body and node is first):
                body = self.sequence(node, depth + _NESTED, is_loop_body=True)
                statements.append(
                    _LoopBody(None, [], [[*body, Label(None, node=node, ends_loop=True)]], loop=loop)
                )
                pending += reversed(loop.followers)
                continue
            arms = self._arms(node, depth)
            statements += self._block(node, arms, depth)
            pending += [child for child in reversed(self._children[node]) if child not in arms]
        return statements

    def _arms(self, node: Node, depth: int) -> set[Node]:
        """The targets that go inside the node's branch."""
        if not node.branch or depth > _DEEPEST:
            return set()
        arms = {
            child
            for child in self._children[node]
            if self._dominators.forward[child] == [node] and child in node.targets
        }
        first, last = node.targets[0], node.targets[-1]
        if isinstance(node.branch, If) and last in arms and not last.label.startswith("if.else"):
            if self._always_leaves(first, first in arms, self.inner[node]):
                arms.remove(last)
        return arms

    def _always_leaves(self, arm: Node, is_inside: bool, loop: _Loop) -> bool:
        """Whether an arm always ends in `return`, `break` or `continue`, so that the other needs no `else`."""

        def below(node: Node) -> list[Node]:
            return self._children[node] + (
                self.inner[node].followers if self.inner[node].header is node else []
            )

        region = set(reverse_postorder([arm], below)) if is_inside else set()
        exits = {target for node in region for target in node.successors} - region if is_inside else {arm}
        return all(
            _is_return(t) or t is loop.header or _is_step(t, loop) or t in loop.followers[:1] for t in exits
        )

    def _block(self, node: Node, arms: set[Node], depth: int) -> list[Statement]:
        branch = node.branch
        if branch is None:
            return [*node.statements, *(Jump(None, node=target) for target in node.targets)]
        for side, target in enumerate(node.targets):
            is_else = (
                isinstance(branch, If) and side and len(target.statements) == 1 and len(target.targets) == 2
            )
            deeper = depth + (_ELSE if is_else else _NESTED * (2 if isinstance(branch, Match) else 1))
            branch.bodies.append(
                self.sequence(target, deeper) if target in arms else [Jump(None, node=target)]
            )
        return node.statements


class _Jumps:
    def __init__(self, layout: _Layout) -> None:
        self._layout = layout
        self._skip_to = build.name(Variable("skip_to", i32))
        self._skips = 0
        self._reached: set[Node] = set()
        self._open_headers: set[Node] = set()

    def resolve_function(self, statements: list[Statement]) -> list[Statement]:
        labels = (statement for statement in walk(statements) if isinstance(statement, Label))
        self._numbers = {(label.node, label.ends_loop): number for number, label in enumerate(labels, 1)}
        body, _ = self._resolve(statements, frozenset(), self._layout.top)
        return [self._set_skip(0), *body] if self._skips else body

    def _number(self, node: Node) -> int:
        return self._numbers[node, node in self._open_headers]

    def _set_skip(self, number: int) -> Statement:
        return Assign(None, [self._skip_to, build.literal(number)])

    def _skipping(self, operator: str, labels: set[Node]) -> Expression:
        # Numbers grow along the text, so one that was reached already never needs to be reset.
        return build.compare(operator, self._skip_to, build.literal(min(map(self._number, labels))))

    def _is_inside(self, node: Node, loop: _Loop) -> bool:
        return (self._layout.inner if node in self._open_headers else self._layout.outer)[node] is loop

    def _resolve(
        self, statements: list[Statement], falls_to: frozenset[Node], loop: _Loop
    ) -> tuple[list[Statement], set[Node]]:
        """Also returns the labels further on that the result may be skipping to when it ends."""
        result: list[Statement] = []
        skipped: set[Node] = set()
        run, is_live, skips = result, True, self._skips
        for position, statement in enumerate(statements):
            if isinstance(statement, Label):
                is_live = statement.node in self._reached and not statement.ends_loop
                # The open test of `skip_to` still serves, unless something skips to here or from inside it.
                if is_live and run is not result and statement.node not in skipped and skips == self._skips:
                    continue
                skipped.discard(statement.node)
                run, skips = result, self._skips
                if skipped and is_live:
                    result.append(If(None, [self._skipping("<", skipped)], [run := [], []]))
                continue
            if not is_live:
                continue
            following = statements[position + 1] if position + 1 < len(statements) else None
            next_labels = (
                frozenset([following.node] if isinstance(following, Label) else ()) if following else falls_to
            )
            if isinstance(statement, Jump):
                run += self._jump(statement.node, next_labels, loop, skipped)
            elif isinstance(statement, _LoopBody):
                run += self._loop(statement, next_labels, loop, skipped)
            elif isinstance(statement, If | Match | Try) and statement.bodies:
                for side, body in enumerate(statement.bodies):
                    statement.bodies[side], inner = self._resolve(body, next_labels, loop)
                    skipped |= inner
                run += _tidied(statement)
                if skipped and following and not isinstance(following, Label):  # after a `try`
                    result.append(If(None, [self._skipping("<", skipped)], [run := [], []]))
            else:
                run.append(statement)
        return result, skipped

    def _jump(
        self, node: Node, falls_to: frozenset[Node], loop: _Loop, skipped: set[Node]
    ) -> list[Statement]:
        if node not in falls_to and node not in loop.after:
            copy = [replace(statement) for statement in node.statements]
            if node is loop.header:
                return [Continue(None)]
            if _is_return(node):
                return [replace(statement, location=None) for statement in copy]
            if _is_step(node, loop) and self._is_inside(node, loop):
                return [*copy, Continue(None)]
        self._reached.add(node)
        if node in falls_to:
            return []
        if node in loop.after:
            return [Break(None)]
        self._skips += 1
        if self._is_inside(node, loop):
            skipped.add(node)
            return [self._set_skip(self._number(node))]
        loop.escaping.add(node)
        return [self._set_skip(self._number(node)), Break(None)]

    def _loop(
        self, statement: _LoopBody, after: frozenset[Node], outer: _Loop, skipped: set[Node]
    ) -> list[Statement]:
        loop, skips = statement.loop, self._skips
        assert loop.header
        loop.after = after
        self._open_headers.add(loop.header)
        body, _ = self._resolve(statement.bodies[0], frozenset(), loop)
        self._open_headers.remove(loop.header)
        result = _with_test(body)
        if self._skips > skips:
            result.bodies[0].insert(0, self._set_skip(0))
        nearby = {node for node in loop.escaping if self._is_inside(node, outer)}
        skipped |= nearby
        if farther := loop.escaping - nearby:
            outer.escaping |= farther
            return [result, If(None, [self._skipping(">=", farther)], [[Break(None)], []])]
        return [result]


def _tidied(branch: Statement) -> list[Statement]:
    if isinstance(branch, Try) and not branch.catches and [*map(type, branch.bodies[1])] == [Raise]:
        return branch.bodies[0]
    if isinstance(branch, Match):
        kept = [n for n, body in enumerate(branch.bodies) if body or (branch.bodies[-1] and branch.cases[n])]
        branch.cases, branch.bodies = [branch.cases[n] for n in kept], [branch.bodies[n] for n in kept]
        if not kept:
            branch.cases, branch.bodies = [[]], [[]]
    elif isinstance(branch, If):
        yes, no = branch.bodies
        if not yes or (len(no) == 1 and isinstance(no[0], Break) and falls_through(yes)):
            branch.values, branch.bodies = [build.negate(branch.values[0])], [no, []]
            return [branch, *yes]
        is_chain = len(no) == 1 and isinstance(no[0], If)
        if (
            no
            and not falls_through(yes)
            and not is_chain
            and not (isinstance(no[-1], Return) and isinstance(yes[-1], Return))
        ):
            branch.bodies = [yes, []]
            return [branch, *no]
    return [branch]


def _with_test(body: list[Statement]) -> While:
    first = body[0] if body else None
    if isinstance(first, If):
        for side, arm in enumerate(first.bodies):
            if len(arm) == 1 and isinstance(arm[0], Break):
                test = first.values[0] if side else build.negate(first.values[0])
                return While(first.location, [test], [[*first.bodies[1 - side], *body[1:]]])
    return While(None, [], [body])
