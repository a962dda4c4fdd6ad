"""Lifts one function: its variables and parameters, then each block, then its control flow."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.debug import Node as DebugNode
from hip2py.lang.types import CType, PointerType, boolean, unqualified, void
from hip2py.lift.flow.counted_loops import use_ranges
from hip2py.lift.flow.graph import Node, reachable
from hip2py.lift.flow.reduction import reduce_graph
from hip2py.lift.flow.structure import structure
from hip2py.lift.flow.tidying import tidy
from hip2py.lift.functions import arithmetic, calls
from hip2py.lift.functions.coercion import Coercions
from hip2py.lift.functions.operations import OPERATIONS
from hip2py.lift.functions.state import State, Value, as_argument, as_expression, converted, leaves
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import (
    Body,
    Function,
    Parameter,
    Record,
    Signature,
    as_variable_type,
    is_composite,
)
from hip2py.lift.tree.places import Address, size_of
from hip2py.lift.tree.syntax import (
    AddressOf,
    Assert,
    Assign,
    Convert,
    Declare,
    Evaluate,
    Expression,
    ForRange,
    If,
    Literal,
    Match,
    Name,
    Return,
    Statement,
    Stop,
    Try,
    Untranslatable,
    Variable,
    While,
    root_variable,
)

if TYPE_CHECKING:
    from hip2py.lift.units.unit import Unit


_PYTHONS_NESTING = 20


def _nesting(body: list[Statement]) -> int:
    """As Python counts it: a handler is two blocks."""
    return max(
        (
            _nesting(nested)
            + isinstance(statement, While | ForRange | Try)
            + (isinstance(statement, Try) and position > 0)
            for statement in body
            for position, nested in enumerate(statement.bodies)
        ),
        default=0,
    )


def _mark_escapes(entry: Node) -> None:
    values = (
        value for node in reachable(entry) for statement in node.statements for value in statement.values
    )
    for part in (part for value in values if value.depth > 1 for part in value.walk()):
        if isinstance(part, AddressOf) and (variable := root_variable(part.operands[0])):
            variable.escaped = True


class FunctionLifter:
    def __init__(self, unit: Unit, function: Function, blocks: list[ir.Block]) -> None:
        self.unit = unit
        self.function = function
        self.blocks = blocks
        self.state = State(unit, blocks, function.is_library, unit.is_optimised(function.symbol))
        self.state.compute = self.compute
        self.state.location = function.location
        self.state.speller.subprogram = unit.subprogram(function.symbol)
        self.coercions = Coercions(self.state)
        self.nodes = {block.label: Node(block.label, index) for index, block in enumerate(blocks)}
        self._declared: dict[ir.Instruction, Variable] = {}
        self._constant: set[Variable] = set()
        self._result: Name | None = None  # what the ABI would return through a hidden pointer

    def lift(self) -> Body:
        """The passes, in order."""
        entry = self.link_blocks()
        parameters = self._bind_parameters(entry)
        self._bind_variables()
        self._plan_structs()
        self._lift_blocks(entry)
        _mark_escapes(entry)
        entry = self.reduced(entry)
        statements = self.structured(entry)
        use_ranges(statements)
        tidy(statements)
        if _nesting(statements) > _PYTHONS_NESTING:
            raise Untranslatable(
                f"loops and `try` blocks nested deeper than Python's limit of {_PYTHONS_NESTING}"
            )
        return Body(parameters, statements, self._float_options())

    def link_blocks(self) -> Node:
        """Returns the graph's entry. Exceptions take no edges of it."""
        for block in self.blocks:
            node, last = self.nodes[block.label], block.instructions[-1]
            labels = last.labels[:1] if last.opcode == "invoke" else last.labels
            node.retarget([self.nodes[label] for label in labels])
            for target in node.targets:
                if target.index <= node.index and not self.state.is_optimised:
                    target.extent = node.index
        for header in (nodes := list(self.nodes.values())):
            for node in nodes[header.index : header.extent + 1]:
                node.limit = min(node.limit, header.extent)
        entry = Node("start", -1)
        entry.retarget(nodes[:1])
        return entry

    def reduced(self, entry: Node) -> Node:
        reduce_graph(entry)
        return entry

    def structured(self, entry: Node) -> list[Statement]:
        return structure(entry)

    def _float_options(self) -> dict[str, object]:
        fusable = [i.flags for i in self.state.instructions if i.opcode in ("fadd", "fsub", "fmul")]
        if fusable and all("fast" in flags for flags in fusable):
            return {"fast_math": True}
        return {} if all(flags & {"contract", "fast"} for flags in fusable) else {"contract": False}

    # Variables

    def declarations(self) -> list[tuple[ir.Instruction, DebugNode]]:
        declarations = (
            instruction for instruction in self.state.instructions if instruction.opcode == "declare"
        )
        return [
            (instruction, self.unit.module.debug.node(instruction.indices[0])) for instruction in declarations
        ]

    def _bind_parameters(self, entry: Node) -> list[Variable]:
        state, signature = self.state, self.function.signature
        state.statements = entry.statements
        given = self.unit.module_of(self.function.symbol).function(self.function.symbol).parameters
        declared = {
            node.integer("arg"): (at, node) for at, node in self.declarations() if node.integer("arg")
        }
        is_declared = signature.follows_source and all(
            p.number in declared for p in signature.parameters if p.number
        )
        if is_declared and declared:
            # clang's prologue only moves the arguments into the variables that now are the parameters.
            prologue = state.instructions[: state.instructions.index(declared[max(declared)][0])]
            state.skipped.update(
                i for i in prologue if i.location is None and ir.Local(ir.POINTER, "retval") not in i.operands
            )
        if signature.result_argument is not None:
            self._result = build.name(Variable("result", signature.result))
            state.values[given[signature.result_argument].name] = Address(self._result)
            state.statements.append(Declare(None, variable=self._result.variable))

        variables = []
        for parameter in signature.parameters:
            variable = Variable(parameter.name, as_variable_type(parameter.type), temporary=False)
            variables.append(variable)
            arguments = [given[index] for index in parameter.arguments]
            value = build.name(variable)
            if is_declared and parameter.number:
                self._bind_declared(variable, *declared[parameter.number], parameter)
            elif parameter.passing == "pieces" and arguments:
                pieces = self.coercions.split(value, [argument.type for argument in arguments])
                state.values.update(zip((argument.name for argument in arguments), pieces, strict=True))
            elif arguments:
                state.values[arguments[0].name] = Address(value) if parameter.passing == "memory" else value
        if self.function.owner:
            variables[0].name = "self"
        return variables

    def _bind_declared(
        self, variable: Variable, declare: ir.Instruction, node: DebugNode, parameter: Parameter
    ) -> None:
        state = self.state
        variable.name = names.identifier(node.name, "_")
        home = state.uncast(declare.operands[0])
        assert isinstance(home, ir.Local)
        alloca = state.producer(home, "alloca")
        is_pointer_itself = parameter.passing == "scalar" and (
            alloca is None or "DW_OP_deref" in declare.flags
        )
        if is_pointer_itself:  # An object that cannot be copied as bytes stays where the caller built it.
            given = self.unit.ir_function(self.function.symbol).parameters[parameter.arguments[0]]
            state.values[given.name] = build.name(variable)
            return
        state.values[home.name] = Address(build.name(variable))
        if all(user.opcode == "load" or user in state.skipped for user in state.users[home.name]):
            state.fixed.add(variable)

    def _bind_variables(self) -> None:
        state = self.state
        declared = [(at, node, state.producer(at.operands[0], "alloca")) for at, node in self.declarations()]
        held = defaultdict(list)  # `auto [low, high]` gives one object several names.
        for _, node, alloca in declared:
            held[alloca].append(node.name)
        for declare, node, alloca in declared:
            if alloca is None or alloca.name == "result.ptr":
                if self._result and not node.integer("arg"):
                    self._result.variable.name = names.identifier(node.name)
                continue
            if alloca.name in state.values or alloca.operands or "DW_OP_deref" in declare.flags:
                continue
            ctype = unqualified(state.types.described(node.node("type")))
            if size_of(ctype) != alloca.subject.size:
                ctype = state.types.for_ir(alloca.subject)
            state.types.learn(alloca.subject, ctype)
            scopes = node.scope_numbers
            variable = Variable(
                names.identifier("_".join(held[alloca][:3])),
                ctype,
                False,
                False,
                scopes,
                node.integer("align") // 8,
            )
            state.values[alloca.name] = Address(build.name(variable))
            variable.lengths = state.speller.lengths(ctype, None if state.is_library else node.location)
            self._declared[declare] = variable
            if (qualified := node.node("type")) and qualified.tag == "const_type":
                self._constant.add(variable)
            if isinstance(ctype, Record) and ctype.names[0].startswith("Lambda") and ctype.is_anonymous:
                ctype.is_anonymous, ctype.names = False, [names.joined(variable.name, "lambda")]

    def _plan_structs(self) -> None:
        """Find where clang took structs apart, and the source's types for its unnamed variables."""
        if self.state.is_optimised:
            return
        signature = self.function.signature
        if signature.result is not void:
            self.state.hints["retval"] = as_variable_type(signature.result)
        for instruction in self.state.instructions:
            if instruction.opcode in ("call", "invoke") and (known := self.signature_for(instruction)):
                self.coercions.plan_call(instruction, known)
            elif instruction.opcode == "store" and (
                target := self.state.producer(instruction.operands[1], "alloca")
            ):
                pointer = self.state.values.get(target.name)
                if isinstance(pointer, Address) and isinstance(pointer.place.type, PointerType):
                    self.coercions.hint(instruction.operands[0], unqualified(pointer.place.type.target))
            elif instruction.opcode == "ret" and is_composite(signature.result):
                self.coercions.plan_load(instruction.operands, signature.result)

    def signature_for(self, call: ir.Instruction) -> Signature | None:
        return calls.known_signature(self.state, call)

    # Instructions

    def _lift_blocks(self, entry: Node) -> None:
        order = [node for node in reachable(entry)[1:] if node.label != "raise"]
        for node in order:
            self.state.statements = node.statements
            for instruction in self.blocks[node.index].instructions:
                self._lift_instruction(instruction, node)
        for node in order:
            self._assign_phis(node)

    def _lift_instruction(self, instruction: ir.Instruction, node: Node) -> None:
        state = self.state
        if instruction.location is not None:
            described = self.unit.module.debug.node(instruction.location)
            if described.location.line:
                state.location = described.location
                state.speller.scopes = described.scope_numbers
        state.arguments = instruction.operands if instruction.opcode in ("call", "invoke") else []
        try:
            if self.coercions.transfer(instruction) or instruction in state.skipped:
                return
            if instruction is self.blocks[node.index].instructions[-1]:
                self.terminate(instruction, node)
            elif instruction.opcode == "phi":
                state.values[instruction.name] = self._phi(instruction)
            elif (value := self.compute(instruction)) is not None:
                state.values.setdefault(instruction.name, value)
        except Untranslatable as problem:
            state.emit(Evaluate, build.action("unsupported", build.text(str(problem).encode())))
            if instruction is self.blocks[node.index].instructions[-1]:
                state.emit(Stop)
                node.retarget([])

    def compute(self, instruction: ir.Instruction) -> Value | None:
        state = self.state
        match instruction.opcode:
            case "call" | "invoke":
                return calls.lift_call(state, self.coercions, instruction)
            case "declare":
                if variable := self._declared.get(instruction):
                    state.statements.append(Declare(state.location, variable=variable))
                    state.speller.variables[self.unit.module.debug.node(instruction.indices[0]).name] = (
                        variable
                    )
            case "alloca":
                if instruction.operands and not isinstance(instruction.operands[0], ir.Number):
                    raise Untranslatable("an array whose size is not a constant")
            case "addrspacecast" if instruction.name:
                pass  # Its users look through it.
            case opcode if opcode in OPERATIONS:
                value = OPERATIONS[opcode](state, instruction)
                if opcode == "store" and self._constant:
                    self._note_constant(state.statements[-1])
                return value
            case opcode:
                raise Untranslatable(f"the instruction {opcode}")
        return None

    def _note_constant(self, statement: Statement) -> None:
        if isinstance(statement, Assign) and statement.variable and statement.variable in self._constant:
            if (value := build.constant_value(statement.value, self.state.speller.values)) is not None:
                self.state.speller.values[statement.variable] = value

    def _phi(self, phi: ir.Instruction) -> Value:
        state = self.state

        def variables(type: ir.Type, samples: list[Value]) -> Value:
            if ir.is_aggregate(type):
                parts = enumerate(ir.parts_of(type))
                return [
                    variables(part, [s[n] for s in samples if isinstance(s, list)]) for n, (_, part) in parts
                ]
            known = [value for sample in samples if not isinstance(value := as_expression(sample), Literal)]
            ctype: CType = (
                arithmetic.shared_type(known[0], known[-1]) if known else arithmetic.scalar_type(type)
            )
            return build.name(Variable("v", ctype))

        def is_ready(operand: ir.Value) -> bool:
            operand = state.uncast(operand)
            return not isinstance(operand, ir.Local) or operand.name in state.values

        return variables(phi.type, [state.value(operand) for operand in phi.operands if is_ready(operand)])

    def _assign_phis(self, node: Node) -> None:
        """Each edge gets a block that assigns the phis; equal ones are shared, as `a && b && c` needs."""
        state = self.state
        phis = [
            i for i in self.blocks[node.index].instructions if i.opcode == "phi" and i.name in state.values
        ]
        incoming = [dict(zip(phi.labels, phi.operands, strict=True)) for phi in phis]
        edges: dict[str, Node] = {}
        for source in dict.fromkeys(node.sources if phis else []):
            operands = [values[source.label] for values in incoming]
            key = repr(operands) if not state.is_optimised else source.label
            if key not in edges:
                edges[key] = Node("edge", source.index, limit=-1)
                edges[key].retarget([node])
                state.statements = edges[key].statements
                state.location = source.statements[-1].location if source.statements else None
                targets = [as_expression(leaf) for phi in phis for leaf in leaves(state.values[phi.name])]
                values = [leaf for operand in operands for leaf in leaves(state.value(operand))]
                pairs = [
                    (t, value)
                    for t, v in zip(targets, values, strict=True)
                    if (value := converted(v, t.type)) != t
                ]
                assigned = frozenset().union(*(target.variables for target in targets))
                pairs = [
                    (t, state.keep(v) if v.variables & (assigned - t.variables) else v) for t, v in pairs
                ]
                for target, value in pairs:
                    state.assign(target, value)
            source.redirect(node, edges[key])

    def terminate(self, instruction: ir.Instruction, node: Node) -> None:
        state, operands = self.state, instruction.operands
        match instruction.opcode:
            case "br" if len(set(node.targets)) == 2:
                state.emit(If, state.expression(operands[0]))
            case "br":
                node.retarget(node.targets[:1])
            case "switch":
                self._switch(instruction, node)
            case "ret":
                state.emit(Return, *self._returned(operands))
            case "invoke":
                if (value := self.compute(instruction)) is not None:
                    state.values[instruction.name] = value
            case "unreachable":
                follows_call = (
                    node.label.startswith(("unreachable", "invoke.cont")) and not state.is_optimised
                )
                if not follows_call and not (
                    state.statements and isinstance(state.statements[-1], Assert | Evaluate)
                ):
                    state.emit(Evaluate, build.action("unreachable"))
                state.emit(Stop)
            case opcode:
                raise Untranslatable(
                    "a computed goto" if opcode == "indirectbr" else f"the instruction {opcode}"
                )

    def _returned(self, operands: list[ir.Value]) -> list[Expression]:
        result = self.function.signature.result
        if self._result:
            return [self._result]
        if is_composite(result):
            return [self.coercions.join(operands, result) if operands else build.zero(result)]
        return [as_argument(self.state.value(operand), result) for operand in operands]

    def _switch(self, instruction: ir.Instruction, node: Node) -> None:
        subject = self.state.expression(instruction.operands[0])
        default, *targets = node.targets
        narrow = subject
        if isinstance(subject, Convert) and build.keeps_value(subject.type, subject.operands[0]):
            narrow = subject if subject.operands[0].type is boolean else subject.operands[0]
        cases: dict[Node, list[Expression]] = {}
        for operand, target in zip(instruction.operands[1:], targets, strict=True):
            assert isinstance(operand, ir.Number)
            value = build.literal(operand.bits, subject.type)
            if target is not default and build.literal(value.value, narrow.type).value == value.value:
                cases.setdefault(target, []).append(build.convert(narrow.type, value))
        node.retarget([*cases, default])
        if cases:
            self.state.statements.append(Match(self.state.location, [narrow], cases=[*cases.values(), []]))
