"""Folds temporaries back into the expressions that they came from, without changing the order of effects."""

from collections import Counter
from collections.abc import Iterable

from hip2py.lang.types import ArrayType, IntType, NumberType, PointerType
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.definitions import Record, is_composite
from hip2py.lift.tree.syntax import (
    ANYTHING,
    PINNED,
    READS,
    WRITES,
    AddressOf,
    Assert,
    Assign,
    Binary,
    Call,
    Conditional,
    Construct,
    Convert,
    Declare,
    Element,
    Evaluate,
    Expression,
    If,
    Literal,
    Logical,
    Match,
    Member,
    Name,
    New,
    Reference,
    Return,
    Statement,
    Variable,
    address_effects,
    assigned_variable,
    is_place,
    reads_of,
    root_variable,
    walk,
)

_FARTHEST = 200  # statements that a value may move past
_DEEPEST = 60  # levels of an expression
_LONGEST_LIST = 64
_AUGMENTED = ("+", "-", "*", "/", "//", "%", "&", "|", "^", "<<", ">>")


def conflict(first: int, second: int) -> bool:
    """Whether two things with these effects must keep their order."""
    return bool((first & WRITES and second) or (second & WRITES and first))


def unwindings(*values: Expression) -> set[object]:
    """The scopes to which their exceptions go. One statement can be inside only one `try`."""
    calls = (
        part for value in values if value.effects & WRITES for part in value.walk() if isinstance(part, Call)
    )
    return {call.unwinding for call in calls if call.unwinding}


def statement_effects(statement: Statement) -> int:
    if isinstance(statement, Assert):
        return ANYTHING
    effects = 0
    for value in statement.values:
        effects |= value.effects
    if isinstance(statement, Assign) and (
        (variable := assigned_variable(statement)) is None or variable.escaped
    ):
        effects |= WRITES
    return effects


def _is_copy(value: Expression, user: Statement) -> bool:
    """Whether a value may be repeated: it costs nothing, or it is the index in `a[i + 1] /= x`."""
    operation = user.values[-1] if isinstance(user, Assign) else None
    if (
        isinstance(operation, Binary)
        and operation.operator in ("cdiv", "cmod")
        and operation.operands[0] == user.values[0]
    ):
        return not value.effects and value.depth < _DEEPEST // 8
    while isinstance(value, Convert):
        value = value.operands[0]
    return not value.operands and not value.effects and not is_composite(value.type)


def _is_step(statement: Statement) -> bool:
    """`i += 1`, which a postfix operator puts in the middle of an expression."""
    if not isinstance(statement, Assign) or statement.operator not in ("+", "-"):
        return False
    target = statement.target
    return isinstance(target, Name) and not target.effects and isinstance(statement.value, Literal)


def _evaluated(statement: Statement) -> list[Expression]:
    """A statement's expressions in the order in which Python evaluates them."""
    if isinstance(statement, Assign) and not statement.operator:
        return [statement.value] if statement.variable else [statement.value, statement.target]
    return statement.values


def _may_stand_at_use(value: Expression, variable: Variable, statement: Statement) -> bool:
    """Whether the value may be evaluated where the statement first mentions the variable."""
    earlier, parent, grandparent = 0, None, None
    operands = _evaluated(statement)
    while operands:
        position = next(n for n, operand in enumerate(operands) if variable in operand.variables)
        for operand in operands[:position]:
            earlier |= operand.effects
        if position and isinstance(parent, Logical | Conditional) and value.effects & (WRITES | PINNED):
            return False
        if not operands[position].operands:
            break
        grandparent, parent = parent, operands[position]
        operands = list(parent.operands)
    if variable.escaped:
        bare = value.operands[0] if isinstance(value, Convert) else value
        callee = build.callee_of(grandparent) if grandparent and not isinstance(grandparent, New) else None
        is_receiver = callee is not None and callee.owner is variable.type
        bound = isinstance(parent, AddressOf) and (
            isinstance(grandparent, Reference)
            or (is_receiver and grandparent and grandparent.operands[1] is parent)
        )
        if not bound or (is_place(bare) and bare.type is value.type):
            return False
    return not conflict(earlier, value.effects)


class Folder:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self.reads: Counter[Variable] = Counter()
        self.writes: Counter[Variable] = Counter()
        self._definitions: dict[Variable, Assign] = {}
        for statement in statements:
            self.count(statement, 1)

    def count(self, statement: Statement, change: int) -> None:
        for part in walk([statement]):
            for variable in reads_of(part):
                self.reads[variable] += change
            if written := assigned_variable(part):
                self.writes[written] += change

    def drop_unused(self, statements: list[Statement]) -> list[Statement]:
        kept: list[Statement] = []
        for statement in reversed(statements):
            variable = statement.variable if isinstance(statement, Assign) else None
            if variable and variable.temporary and not self.reads[variable]:
                self.count(statement, -1)
                value = statement.values[1]
                while isinstance(value, Convert):
                    value = value.operands[0]
                if not isinstance(value, Call) and not value.effects & WRITES:
                    continue
                statement = Evaluate(statement.location, [value])
                self.count(statement, 1)
            kept.append(statement)
        return kept[::-1]

    def push(self, block: list[Statement], statement: Statement) -> None:
        """Append a statement to a folded block, taking into it the temporaries that it alone needs."""
        delayed: list[Statement] = []
        copy = self._forward(block, statement)
        while self._augment(statement) or self._take_one(block, statement, delayed):
            pass
        if isinstance(statement, Assign) and (whole := self._gather(block, statement)):
            self.push(block, whole)
        else:
            block.append(statement)
            if isinstance(statement, Assign) and statement.variable and statement.variable.temporary:
                self._definitions[statement.variable] = statement
        block += delayed
        if copy:
            self.push(block, copy)

    def _forward(self, block: list[Statement], statement: Statement) -> Assign | None:
        """In `t = e; x = t`, where t has other uses, swap the roles so that they can use x."""
        previous = block[-1] if block else None
        if not (isinstance(statement, Assign) and isinstance(previous, Assign) and statement.variable):
            return None
        temporary = previous.variable
        if not temporary or statement.value != previous.target or not self._is_single(temporary):
            return None
        if self.reads[temporary] < 2 or statement.variable.escaped or statement.variable.temporary:
            return None
        self.count(block.pop(), -1)
        self._change(statement, [statement.target, previous.value])
        copy = Assign(statement.location, [previous.target, statement.target])
        self.count(copy, 1)
        return copy

    def _is_single(self, variable: Variable) -> bool:
        return variable.temporary and self.writes[variable] == 1 and not isinstance(variable.type, ArrayType)

    def _change(self, statement: Statement, values: list[Expression]) -> None:
        self.count(statement, -1)
        statement.values = values
        self.count(statement, 1)

    def _take_one(self, block: list[Statement], statement: Statement, delayed: list[Statement]) -> bool:
        used = frozenset().union(*(value.variables for value in _evaluated(statement)))
        wanted = {
            definition
            for variable in used
            if (definition := self._definitions.get(variable)) and self._is_single(variable)
            if self.reads[variable] == 1 or (_is_copy(definition.value, statement) and not variable.escaped)
        }
        crossed = 0
        # For each variable that has changed since: the step that may be delayed, if that is all that did.
        changed: dict[Variable, Statement | None] = {}
        mentioned = set(used | frozenset().union(*(value.variables for value in statement.values)))
        for position in range(len(block) - 1, max(len(block) - _FARTHEST, 0) - 1, -1):
            if not wanted:
                break
            earlier = block[position]
            if earlier in wanted:
                assert isinstance(earlier, Assign) and earlier.variable
                wanted.remove(earlier)
                value, variable = earlier.value, earlier.variable
                steps = [changed[other] for other in value.variables if other in changed]
                movable = not conflict(crossed, value.effects) and all(steps) and value.depth < _DEEPEST
                if movable and not (steps and isinstance(statement, If | Match | Return | Assert)):
                    thrown = (
                        unwindings(value, *statement.values) if value.effects & WRITES or steps else set()
                    )
                    if len(thrown) < (1 if steps else 2) and _may_stand_at_use(value, variable, statement):
                        self._take(block, position, statement)
                        for step in [other for other in block[position:] if other in steps]:
                            block.remove(step)
                            delayed.insert(0, step)
                        return True
            crossed |= statement_effects(earlier)
            if written := (earlier.variable if isinstance(earlier, Declare) else assigned_variable(earlier)):
                changed[written] = earlier if _is_step(earlier) and written not in mentioned else None
            mentioned.update(*(value.variables for value in earlier.values))
        return False

    def _take(self, block: list[Statement], position: int, statement: Statement) -> None:
        definition = block[position]
        assert isinstance(definition, Assign) and definition.variable
        variable, value = definition.variable, definition.value
        values = [build.substitute(old, variable, value) for old in statement.values]
        if self.reads[variable] == 1:
            statement.values = values
            self.reads[variable] = self.writes[variable] = 0
            del block[position]
            return
        self._change(statement, values)
        if not self.reads[variable]:
            self.count(block.pop(position), -1)

    def _augment(self, statement: Statement) -> bool:
        """`x = x + y` becomes `x += y`."""
        if not isinstance(statement, Assign) or statement.operator:
            return False
        target = statement.target
        found = _augmentation(target, statement.value)
        locating = address_effects(target)
        if not found or locating & (WRITES | PINNED) or conflict(locating, found[1].effects):
            return False
        self.count(statement, -1)
        statement.operator, statement.values = found[0], [target, found[1]]
        self.count(statement, 1)
        return True

    def _gather(self, block: list[Statement], last: Assign) -> Assign | None:
        """Assignments to every part of a variable, in order, become one to the whole."""
        variable = root_variable(last.target)
        if variable is None or not isinstance(last.target, Member | Element):
            return None
        whole = last.target.operands[0]
        parts = _parts(whole)
        if not parts or last.target != parts[-1] or len(block) < len(parts) - 1:
            return None
        start = len(block) - len(parts) + 1
        run = [*block[start:], last]
        for statement, part in zip(run, parts, strict=True):
            if not isinstance(statement, Assign) or statement.operator or statement.target != part:
                return None
            value = statement.value
            if variable in value.variables or (
                variable.escaped and not variable.temporary and value.effects & READS
            ):
                return None
        if whole.variables != {variable} or len(unwindings(*(statement.values[1] for statement in run))) > 1:
            return None
        fields = tuple(whole.type.fields) if isinstance(whole.type, Record) else ()
        value = Construct(whole.type, tuple(statement.values[1] for statement in run), fields)
        del block[start:]
        for statement in run:
            self.count(statement, -1)
        gathered = Assign(run[0].location, [whole, value])
        self.count(gathered, 1)
        return gathered


def _parts(whole: Expression) -> list[Expression]:
    ctype = whole.type
    if isinstance(ctype, Record) and not ctype.has_overlap and len(ctype.fields) <= _LONGEST_LIST:
        return [build.member(whole, field) for field in ctype.fields] if ctype.is_plain else []
    if isinstance(ctype, ArrayType) and ctype.length <= _LONGEST_LIST:
        return [build.element(whole, build.literal(index)) for index in range(ctype.length)]
    return []


def _augmentation(target: Expression, value: Expression) -> tuple[str, Expression] | None:
    if isinstance(value, AddressOf) and isinstance(target.type, PointerType):
        place = value.operands[0]
        if not isinstance(place, Element) or place.operands[0] != target:
            return None
        index = place.operands[1]
        if isinstance(index, Literal) and index.value < 0:
            return "-", build.literal(-index.value, index.type)
        return "+", index
    operation = value.operands[0] if isinstance(value, Convert) else value
    if not isinstance(operation, Binary) or operation.operator not in _AUGMENTED:
        return None
    left, right = operation.operands
    if not isinstance(target.type, NumberType) or left != build.convert(left.type, target):
        return None
    if left.type is target.type:
        return operation.operator, right
    if isinstance(left.type, IntType) and isinstance(target.type, IntType) and target.type.bits > 1:
        # The low bits of these results depend only on the low bits of their operands.
        if operation.operator in "+-*&|^" and left.type.bits >= target.type.bits:
            return operation.operator, build.convert(build.plain(target.type), right)
    return None
