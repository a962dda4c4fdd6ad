"""A numba target for lowered functions.

numba's own pipeline spends most of its time on what lowered code never needs: rewrites, SSA, iterative
type inference, reference counts and wrappers. Here each variable has the type of its first assignment,
so one pass types a function, and functions use C's calling convention.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from llvmlite import ir as llvm
from numba.core import byteflow, compiler, datamodel, funcdesc, interpreter, ir, lowering, types, typing
from numba.core.base import BaseContext
from numba.core.callconv import BaseCallConv
from numba.core.compiler_machinery import LoweringPass, PassManager, register_pass

from hip2py.lang.types import CType, boolean, void
from hip2py.lower.lanes import numbers
from hip2py.lower.lanes.code import FUNCTION_ATTRIBUTES, Code, Module, Operation, Value, constant, llvm_type

_SYMBOLS = {operator.add: "+", operator.sub: "-", operator.mul: "*", operator.and_: "&", operator.or_: "|"}
_SYMBOLS |= {
    operator.xor: "^",
    operator.lshift: "<<",
    operator.rshift: ">>",
    operator.eq: "==",
    operator.ne: "!=",
}
_SYMBOLS |= {operator.lt: "<", operator.le: "<="}
_OPERAND = re.compile("\0(\\d+)\0")


class Lanes(NamedTuple):
    """In a signature: one of these for each lane."""

    element: CType


class _Text(llvm.Type):
    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text

    def __eq__(self, other: object) -> bool:
        return str(self) == str(other)

    def __hash__(self) -> int:
        return hash(self.text)


class LaneType(types.Type):
    def __init__(self, element: CType, width: int) -> None:
        self.element, self.width = element, width
        self.llvm = llvm.VoidType() if element is void else _Text(llvm_type(element, width))
        super().__init__(f"{element}x{width}")


_lane_type = cache(LaneType)


@datamodel.register_default(LaneType)
class _LaneModel(datamodel.models.PrimitiveModel):
    def __init__(self, manager: Any, lane_type: LaneType) -> None:
        super().__init__(manager, lane_type, lane_type.llvm)


class LaneFunction:
    def __init__(
        self, python: Callable[..., Any], signature: tuple[CType | Lanes, ...], width: int, resumable: bool
    ) -> None:
        self.python = python
        self.name = python.__name__
        self.attributes = FUNCTION_ATTRIBUTES + " presplitcoroutine" * resumable
        self.width = width if width > 1 else 0
        self.result, *self.parameters = (
            _lane_type(part.element, self.width) if isinstance(part, Lanes) else _lane_type(part, 0)
            for part in signature
        )

    def build(self, code: Code, *args: Value) -> Value:
        call = f'call {self.result.llvm} @"{self.name}"({", ".join(map(str, args))})'
        return code.emit(self.result.element, self.result.width, call)

    def compile(self, module: Module) -> str:
        """Its definition in LLVM's assembly language. What it needs besides is added to `module`."""
        typing_context, target_context = _contexts()
        library = _Library(self, module)
        compiler.compile_extra(
            typing_context,
            target_context,
            self.python,
            self.parameters,
            self.result,
            compiler.Flags(),
            {},
            library,
            _Compiler,
        )
        return str(library.ir_module.get_global(self.name))


def jit(
    *signature: CType | Lanes, width: int, resumable: bool = False
) -> Callable[[Callable[..., Any]], LaneFunction]:
    """The signature starts with the result. `width` is the number of lanes."""
    return lambda python: LaneFunction(python, signature, width, resumable)


class _Library:
    def __init__(self, function: LaneFunction, module: Module) -> None:
        self.function = function
        self.module = module
        self.ir_module = llvm.Module()

    def create_ir_module(self, name: str) -> llvm.Module:
        return self.ir_module


class _TypingContext(typing.Context):
    def refresh(self) -> None:
        """Loads none of numba's own functions."""


class _CallingConvention(BaseCallConv):
    def _make_call_helper(self, builder: llvm.IRBuilder) -> None:
        return None

    def decode_arguments(self, builder: llvm.IRBuilder, argtypes: Any, function: llvm.Function) -> Any:
        return function.args


class _TargetContext(BaseContext):
    def refresh(self) -> None:
        """Loads none of numba's own functions."""

    def codegen(self) -> None:
        """`hip2py.lower.codegen` makes the machine code, for all of a kernel's functions at once."""

    @property
    def call_conv(self) -> _CallingConvention:
        return _CallingConvention(self)

    def declare_function(self, module: llvm.Module, descriptor: Any) -> llvm.Function:
        signature = llvm.FunctionType(
            descriptor.restype.llvm, [argument.llvm for argument in descriptor.argtypes]
        )
        return llvm.Function(module, signature, descriptor.mangled_name)


@cache
def _contexts() -> tuple[_TypingContext, _TargetContext]:
    typing_context = _TypingContext()
    return typing_context, _TargetContext(typing_context, "cpu")


class _Flow(byteflow.Flow):
    """Dominators cost time quadratic in the number of branches, and nothing here reads them."""

    def _build_cfg(self, states: Any) -> None:
        pass


class _Blocks(byteflow.AdaptCFA):
    def __init__(self, flow: _Flow) -> None:
        self._blocks = {
            offset: byteflow.AdaptCFBlock(info, offset) for offset, info in flow.block_infos.items()
        }
        self._backbone: set[int] = set()


@register_pass(mutates_CFG=True, analysis_only=False)
class _Translate(LoweringPass):
    _name = "translate_lane_bytecode"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        # A list would be searched once for every instruction.
        state.bc.labels = set(state.bc.labels)
        flow = _Flow(state.bc)
        flow.run()
        reader = interpreter.Interpreter(state.func_id)
        reader.bytecode, reader.dfa, reader.cfa = state.bc, byteflow.AdaptDFA(flow), _Blocks(flow)
        reader.scopes = [ir.Scope(parent=None, loc=reader.loc)]
        reader.current_block = reader.current_block_offset = reader.dfainfo = None
        reader.syntax_blocks, reader.active_exception_entries = [], ()
        reader.last_active_offset = max(max(block.body, default=0) for block in reader.cfa.blocks.values())
        for instruction, keywords in reader._iter_inst():
            reader._dispatch(instruction, keywords)
        state.func_ir = ir.FunctionIR(
            reader.blocks,
            False,
            state.func_id,
            reader.first_loc,
            reader.definitions,
            reader.arg_count,
            reader.arg_names,
        )
        return True


class _Step(NamedTuple):
    """An assignment as LLVM text, in which operand number N is written between zero bytes."""

    operands: list[str]
    text: str
    result: str


@register_pass(mutates_CFG=False, analysis_only=True)
class _Type(LoweringPass):
    """Finds each variable's type by building its operation, and keeps what was built."""

    _name = "type_lanes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code = Code(state.library.module, state.library.function.width)
        state.typemap = {
            f"arg.{name}": kind for name, kind in zip(state.func_ir.arg_names, state.args, strict=True)
        }
        state.steps, state.allocations = {}, code.allocations
        known: dict[str, Any] = {}
        for _, block in sorted(state.func_ir.blocks.items()):
            for statement in block.body:
                if type(statement) is ir.Assign:
                    _type_assignment(state, code, known, statement)
        return False


def _type_assignment(state: Any, code: Code, known: dict[str, Any], statement: ir.Assign) -> None:
    """`known` holds the variables that are Python constants."""
    source, name, typemap = statement.value, statement.target.name, state.typemap
    operands: list[str] = []

    def operand(variable: ir.Var) -> Any:
        if variable.name in known:
            return known[variable.name]
        operands.append(variable.name)
        kind = typemap[variable.name]
        return Value(f"\0{len(operands) - 1}\0", kind.element, kind.width)

    code.lines = []
    if isinstance(source, ir.Const | ir.Global):
        result = source.value
    elif isinstance(source, ir.Arg):
        result = Value(
            f'%".{source.index + 1}"', state.args[source.index].element, state.args[source.index].width
        )
    elif isinstance(source, ir.Var):
        result = operand(source)
    elif source.op == "cast":
        result = operand(source.value)
    elif source.op == "null":
        result = None
    elif source.op == "binop":
        result = numbers.operator(code, _SYMBOLS[source.fn], operand(source.lhs), operand(source.rhs))
    # Python gathers more than 30 arguments in a list, which here is a list of their variables.
    elif source.op == "build_list":
        result = list(source.items)
    elif source.op == "list_to_tuple":
        result = known[source.info[0]]
    elif source.op == "getattr" and source.attr == "append":
        result = known[source.value.name]
    elif source.op == "call" and isinstance(known[source.func.name], list):
        result = known[source.func.name].extend(source.args)
    elif source.op == "call":
        arguments = known[source.vararg.name] if source.vararg else source.args
        result = _call(code, known[source.func.name], [operand(argument) for argument in arguments])
    else:
        raise TypeError(f"lowered code cannot use {source}")
    if not isinstance(result, Value):
        known[name] = result
        return
    kind = _lane_type(result.element, result.width)
    if typemap.setdefault(name, kind) is not kind:
        raise TypeError(f"line {statement.loc.line}: {name} is {typemap[name]}, not {kind}")
    state.steps[id(statement)] = _Step(operands, "\n".join(code.lines), result.ref)


def _call(code: Code, callee: object, arguments: list[Any]) -> Value:
    if isinstance(callee, Operation | LaneFunction):
        return callee.build(code, *arguments) or Value("", void)
    if isinstance(callee, CType):
        return constant(callee, *arguments)
    if callee is bool and arguments[0][1:] == (boolean, 0):
        condition: Value = arguments[0]
        return condition
    raise TypeError(f"lowered code cannot call {callee} with {arguments}")


class _Instructions(str):
    """LLVM text that takes the place of llvmlite's instructions in a block."""


class _Lower(lowering.BaseLower):
    """Variables that cross blocks live in stack slots, which LLVM turns back into registers."""

    def lower_steps(self, steps: dict[int, _Step], allocations: list[str]) -> None:
        self._steps = steps
        self._slots: dict[str, str] = {}
        self._loads = 0
        self._crossing = _used_before_set(self.blocks.values(), steps)
        self.setup_function(self.fndesc)
        entry = self.lower_function_body()
        slots = (f"{slot} = alloca {self.typeof(name).llvm}" for name, slot in self._slots.items())
        first = self.blkmap[self.firstblk].get_reference()
        entry.instructions.append(_Instructions("\n".join([*allocations, *slots, f"br label {first}"])))

    def lower_block(self, block: ir.Block) -> None:
        self._lines: list[str] = []
        self._current: dict[str, str] = {}
        for statement in block.body:
            self.lower_inst(statement)
        self.builder.block.instructions.append(_Instructions("\n".join(self._lines)))

    def _slot(self, name: str) -> str:
        return self._slots.setdefault(name, f"%s{len(self._slots)}")

    def _read(self, name: str) -> str:
        if name not in self._current:
            self._loads += 1
            self._current[name] = f"%l{self._loads}"
            self._lines.append(f"%l{self._loads} = load {self.typeof(name).llvm}, ptr {self._slot(name)}")
        return self._current[name]

    def lower_inst(self, statement: ir.Inst) -> None:
        if type(statement) is ir.Assign:
            if step := self._steps.get(id(statement)):
                self._assign(statement.target.name, step)
        elif type(statement) is ir.Branch:
            targets = (self.blkmap[label].get_reference() for label in (statement.truebr, statement.falsebr))
            self._lines.append(f"br i1 {self._read(statement.cond.name)}, label {', label '.join(targets)}")
        elif type(statement) is ir.Jump:
            self._lines.append(f"br label {self.blkmap[statement.target].get_reference()}")
        elif type(statement) is ir.Return:
            result = self.fndesc.restype
            self._lines.append(
                "ret void"
                if result.element is void
                else f"ret {result.llvm} {self._read(statement.value.name)}"
            )
        else:
            raise TypeError(f"lowered code cannot use {statement}")

    def _assign(self, name: str, step: _Step) -> None:
        refs = [self._read(operand) for operand in step.operands]
        text, self._current[name] = (
            _OPERAND.sub(lambda found: refs[int(found[1])], part) for part in step[1:]
        )
        self._lines.append(text)
        if name in self._crossing:
            self._lines.append(
                f"store {self.typeof(name).llvm} {self._current[name]}, ptr {self._slot(name)}"
            )


def _used_before_set(blocks: Any, steps: dict[int, _Step]) -> set[str]:
    crossing: set[str] = set()
    for block in blocks:
        assigned = set()
        for statement in block.body[:-1]:
            if step := steps.get(id(statement)):
                crossing.update(name for name in step.operands if name not in assigned)
                assigned.add(statement.target.name)
        crossing.update(
            variable.name for variable in block.body[-1].list_vars() if variable.name not in assigned
        )
    return crossing


@register_pass(mutates_CFG=False, analysis_only=True)
class _Generate(LoweringPass):
    _name = "lower_lanes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        name = state.library.function.name
        descriptor = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            state.func_ir, state.typemap, state.return_type, {}, lambda *_, **__: name, False, False, ()
        )
        _Lower(state.targetctx, state.library, descriptor, state.func_ir).lower_steps(
            state.steps, state.allocations
        )
        state.cr = descriptor
        return False


class _Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        passes = PassManager("lanes")
        for step in (_Translate, _Type, _Generate):
            passes.add_pass(step)
        passes.finalize()
        return [passes]
