"""Wraps runs of statements in `try`, before the jumps between them are resolved."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import filterfalse

from hip2py.lift.flow.graph import Node
from hip2py.lift.flow.structure import Jump, Label
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.syntax import (
    Assign,
    Call,
    Expression,
    Raise,
    Statement,
    Try,
    Untranslatable,
    Variable,
    walk,
)


@dataclass(eq=False)
class Scope:
    """Where an exception goes: to catch clauses, which rejoin the function, or to a cleanup, which passes it on."""

    nodes: list[Node]  # where each clause, or the cleanup, starts
    catches: list[Expression | None]  # each clause's type_info; None for `catch (...)`
    parent: Scope | None
    cleanup: list[Statement] = field(default_factory=list)

    def chain(self) -> list[Scope]:
        scopes = [self]
        while scopes[-1].parent:
            scopes.append(scopes[-1].parent)
        return scopes


CALLER = Scope([], [], None)


def scopes_of(statement: Statement) -> set[Scope]:
    """Where exceptions from the statement itself must go."""
    found = [part.unwinding for value in statement.values for part in value.walk() if isinstance(part, Call)]
    found += [statement.scope] if isinstance(statement, Raise) else []
    return {scope for scope in found if isinstance(scope, Scope)}


def _copied(statements: list[Statement]) -> list[Statement]:
    return [
        replace(statement, bodies=[_copied(body) for body in statement.bodies]) for statement in statements
    ]


def wrap_in_tries(statements: list[Statement], scopes: list[Scope], parents: dict[Node, Node]) -> None:
    wrapper = _Wrapper(parents, {node for scope in scopes for node in scope.nodes})
    # The inner ones come first. Nothing shows what lies around a `catch (...)`.
    for scope in sorted(scopes, key=lambda scope: (scope.chain()[-1] is CALLER, -len(scope.chain()))):
        wrapper.wrap(statements, scope)
    if any(wrapper.exposed(statement) - {CALLER} for statement in statements):
        raise Untranslatable("this nesting of `try` and jumps")


class _Wrapper:
    def __init__(self, parents: dict[Node, Node], clauses: set[Node]) -> None:
        self._parents = parents
        self._clauses = clauses
        self._own: dict[Statement, set[Scope]] = {}
        self._handled: dict[Statement, Scope] = {}
        # Every scope asks these of every statement. They hold until something inside it is wrapped.
        self._exposed: dict[Statement, set[Scope]] = {}
        self._jumps: dict[Statement, set[Node]] = {}

    def exposed(self, statement: Statement) -> set[Scope]:
        """Where the exceptions that leave a statement must go."""
        if statement in self._exposed:
            return self._exposed[statement]
        if statement not in self._own:
            self._own[statement] = scopes_of(statement)
        found = self._exposed[statement] = set(self._own[statement])
        for body in statement.bodies[1:] if statement in self._handled else statement.bodies:
            found.update(*map(self.exposed, body))
        if (scope := self._handled.get(statement)) and scope.catches and scope.parent:
            found.add(scope.parent)
        return found

    def _jumps_from(self, statements: list[Statement]) -> set[Node]:
        for statement in filterfalse(self._jumps.__contains__, statements):
            self._jumps[statement] = {part.node for part in walk([statement]) if isinstance(part, Jump)}
        return set().union(*map(self._jumps.__getitem__, statements))

    def wrap(self, statements: list[Statement], scope: Scope) -> None:
        # The list changes as runs of it are wrapped, but never before the position that was reached.
        for position, statement in enumerate(statements):
            if scope not in (exposed := self.exposed(statement)):
                continue
            # A cleanup goes as close to the calls as it can, since its object may not exist before them.
            is_apart = bool(
                scope.cleanup
                and statement.bodies
                and not self._own[statement]
                and statement not in self._handled
            )
            if exposed == {scope} and not is_apart:  # No `try` can be around a clause that it jumps to.
                clauses = {node for outer in scope.chain() for node in outer.nodes}
                is_apart = any(isinstance(part, Label) and part.node in clauses for part in walk([statement]))
            if exposed == {scope} and not is_apart:
                self._wrap_run(statements, position, scope)
                continue
            if scope in self._own[statement]:
                # A branch's test needs a `try` that its arms must stay out of.
                test = build.name(Variable("tmp", statement.values[0].type))
                statements.insert(position, Assign(statement.location, [test, statement.values[0]]))
                statement.values, self._own[statement] = [test], set()
                del self._exposed[statement]
                self._wrap_run(statements, position, scope)
            else:
                for body in statement.bodies[1:] if statement in self._handled else statement.bodies:
                    self.wrap(body, scope)
                del self._exposed[statement]
                self._jumps.pop(statement, None)

    def _wrap_run(self, statements: list[Statement], start: int, scope: Scope) -> None:
        # A label may be inside only if all the jumps to it are.
        earlier = self._jumps_from(statements[:start])
        outside = earlier | self._clauses
        end = last = start + 1
        while last < len(statements) and self.exposed(statement := statements[last]) <= {scope}:
            if isinstance(statement, Label) and (statement.node in outside or statement.ends_loop):
                break
            last += 1
            end = last if self.exposed(statement) else end
        handlers = (
            [_copied(scope.cleanup)] if scope.cleanup else [[Jump(None, node=node)] for node in scope.nodes]
        )
        is_first = scope.catches and earlier.isdisjoint(scope.nodes)
        if is_first and not any(scope in self.exposed(other) for other in statements[end:]):
            handlers = [
                self._take_clause(statements, end, node, scope.parent) or [Jump(None, node=node)]
                for node in scope.nodes
            ]
            end = self._extended(statements, end, outside.union(*map(self._jumps_from, handlers)))
        attempt = Try(None, [], [statements[start:end], *handlers], catches=list(scope.catches))
        self._handled[attempt] = scope
        statements[start:end] = [attempt]

    def _extended(self, statements: list[Statement], end: int, outside: set[Node]) -> int:
        """What cannot throw may still be part of the source's `try`, which a clause must not run."""
        while end < len(statements) and not self.exposed(statement := statements[end]):
            if isinstance(statement, Label) and (statement.node in outside or statement.ends_loop):
                break
            end += 1
        return end

    def _take_clause(
        self, statements: list[Statement], start: int, node: Node, outer: Scope | None
    ) -> list[Statement]:
        """Remove the code of a catch clause from further down, if it is in this list."""
        labels = [(n, s) for n, s in enumerate(statements) if n >= start and isinstance(s, Label)]
        first = next((n for n, label in labels if label.node is node and not label.ends_loop), None)
        if first is None:
            return []
        last = next(
            (
                n
                for n, label in labels
                if n > first and (label.ends_loop or not self._is_below(label.node, node))
            ),
            len(statements),
        )
        clause = statements[first + 1 : last]
        # What only this clause leads to may lie beyond the scope around the `try`.
        if (
            outer
            and outer is not CALLER
            and any(outer not in s.chain() for part in clause for s in self.exposed(part))
        ):
            return []
        del statements[first:last]
        return clause

    def _is_below(self, node: Node | None, ancestor: Node) -> bool:
        while node and node is not ancestor:
            node = self._parents.get(node)
        return node is ancestor
