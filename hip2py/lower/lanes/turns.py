"""A group as a state machine, which LLVM's coroutine passes cut at each `suspend`."""

from hip2py.lang.types import u8
from hip2py.lower.abi import FRAME_ALIGN, Worker, offset_of
from hip2py.lower.lanes.code import Code, Operation, Value, constant

_DECLARATIONS = {
    "llvm.coro.id": "declare token @llvm.coro.id(i32, ptr, ptr, ptr)",
    "llvm.coro.begin": "declare ptr @llvm.coro.begin(token, ptr)",
    "llvm.coro.suspend": "declare i8 @llvm.coro.suspend(token, i1)",
    "llvm.coro.end": "declare void @llvm.coro.end(ptr, i1, token)",
}


@Operation
def begin_turns(code: Code, worker: Value, frame: Value) -> None:
    """From here on, the first word of `frame` is the function that resumes the group."""
    code.module.definitions |= _DECLARATIONS
    code.do(f"%turns = call token @llvm.coro.id(i32 {FRAME_ALIGN}, ptr null, ptr null, ptr null)")
    code.do(f"%handle = call ptr @llvm.coro.begin(token %turns, {frame})")
    # Unless the handle escapes, LLVM takes the frame for a temporary and drops the last stores to it.
    code.do(f"store ptr %handle, {code.byte_offset(worker, offset_of(Worker, 'frame'))}")
    code.do("br label %first_turn\nturn_over:")
    code.do("call void @llvm.coro.end(ptr %handle, i1 false, token none)")
    code.do("ret void\nfirst_turn:")


@Operation
def suspend(code: Code, worker: Value, reason: int) -> None:
    code.do(f"store {constant(u8, reason)}, {code.byte_offset(worker, offset_of(Worker, 'stopped'))}")
    state, resumed = code.emit(u8, 0, "call i8 @llvm.coro.suspend(token none, i1 false)"), code.label()
    code.do(f"switch {state}, label %turn_over [i8 0, label %{resumed}]\n{resumed}:")


@Operation
def end_turns(code: Code) -> None:
    code.do(f"br label %turn_over\n{code.label()}:")
