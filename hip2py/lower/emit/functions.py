"""Wraps a body as a whole function: a kernel's loop over blocks, a device function or a native one."""

from hip2py.lang.types import round_up, void
from hip2py.lower.abi import FRAME_ALIGN, Launch, Worker, offset_of
from hip2py.lower.analysis import Analysis
from hip2py.lower.emit.loops import LoopEmitter
from hip2py.lower.emit.text import Suite, type_name
from hip2py.lower.emit.unit import Unit
from hip2py.lower.emit.wide import BlockEmitter
from hip2py.lower.ir import Procedure

# Room for the values that a waiting group holds. Pages that it does not touch cost nothing.
_SAVED_REGISTER_BYTES = 16 << 20


def _text(decorator: str, header: str, emitter: LoopEmitter, body: Suite) -> str:
    function = Suite(header)
    function.items += [emitter.prologue, body]
    return "\n".join([decorator, *function.lines()]) + "\n"


def _write_turns(name: str, analysis: Analysis, unit: Unit, groups: str) -> tuple[str, str]:
    """A function that runs one group until it must wait, and the line that runs a block with it."""
    emitter = LoopEmitter(analysis, unit, is_kernel=False)
    suite = emitter.suite
    emitter.prologue.add("begin_turns(worker, frame)")
    emitter.write()
    suite.add("end_turns()")
    frame_bytes = round_up(emitter.stack_bytes + _SAVED_REGISTER_BYTES, FRAME_ALIGN) + FRAME_ALIGN
    unit.scratch_bytes = round_up(unit.scratch_bytes, FRAME_ALIGN)
    frames = f"offset(read(ptr, worker, {offset_of(Worker, 'scratch')}), {unit.reserve(frame_bytes * unit.layout.groups)})"
    arguments = f"worker, symbol({name!r}), {frames}, u64({frame_bytes}), {groups}"
    text = _text(
        f"@jit(void, ptr, ptr, width={unit.layout.width}, resumable=True)",
        f"def {name}(worker, frame):",
        emitter,
        suite,
    )
    return f"{text}\n\n", f"call(void, 'hip2py_take_turns', None, {arguments})"


def write_kernel(procedure: Procedure, analysis: Analysis, unit: Unit) -> str:
    """Runs `count` blocks, starting with the one whose index is in the worker."""
    emitter = BlockEmitter(analysis, unit, is_kernel=True)
    outer, block = emitter.suite, offset_of(Worker, "block")
    for index, axis in enumerate("xyz"):
        emitter.once(f"read(u32, {emitter.launch}, {offset_of(Launch, 'grid') + 4 * index})", f"grid_{axis}")
        outer.add(f"block_{axis} = read(u32, worker, {block + 4 * index})")
    emitter.suite = loop = outer.open("while count != 0:")
    if unit.check:
        loop.add("call(void, 'hip2py_begin_block', None, worker)")
    group_function = ""
    if analysis.takes_turns:
        group_function, line = _write_turns(f"{unit.name(procedure)}_group", analysis, unit, emitter.groups)
        loop.add(line)
    else:
        emitter.write()
    loop.add("count = count - 1")
    for index, axis in enumerate("xyz"):
        loop.add(f"block_{axis} = block_{axis} + 1")
        carry = loop.open(f"if block_{axis} == grid_{axis}:")
        carry.add(f"block_{axis} = u32(0)")
        loop.add(f"write(worker, {block + 4 * index}, block_{axis})")
        loop = carry
    decorator = f"@jit(void, ptr, u64, width={unit.layout.width})"
    return group_function + _text(decorator, f"def {unit.name(procedure)}(worker, count):", emitter, outer)


def write_function(procedure: Procedure, analysis: Analysis, unit: Unit) -> str:
    emitter = LoopEmitter(analysis, unit, is_kernel=False)
    suite, name, has_lanes = emitter.suite, unit.name(procedure), unit.layout.width > 1
    wrap = "Lanes({})" if has_lanes else "{}"
    parameters = {} if unit.native else {"worker": "ptr"}
    if has_lanes:
        parameters["mask"], emitter.mask = "Lanes(boolean)", "mask"
    parameters |= {
        f"argument{i}": wrap.format(type_name(ctype)) for i, ctype in enumerate(procedure.parameters)
    }
    result = type_name(procedure.result)
    if procedure.result is not void:
        suite.add(f"result = {emitter.zero(procedure.result) if has_lanes else f'{result}(0)'}")
    emitter.write()
    if procedure.result is not void:
        suite.add("return result")
        result = wrap.format(result)
    decorator = f"@jit({', '.join([result, *parameters.values()])}, width={unit.layout.width})"
    text = _text(decorator, f"def {name}({', '.join(parameters)}):", emitter, suite)
    return text if unit.native else f"{text}\n\n{name}_stack = {emitter.stack_bytes}\n"
