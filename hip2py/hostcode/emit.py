"""Writes a typed host function as LLVM IR. LLVM itself then puts its variables in registers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hip2py.errors import Hip2pyError
from hip2py.hostcode.c_abi import extension, llvm_type
from hip2py.hostcode.calls import SETJMPS, Calls
from hip2py.hostcode.scalars import constant
from hip2py.hostcode.typer import EXTENT, Handler, Try
from hip2py.lang.host import HostVariable
from hip2py.lang.types import FloatType, IntType, i32, u64, void
from hip2py.lang.variables import Variable
from hip2py.lower import ir
from hip2py.lower.ir import Op, ptr

if TYPE_CHECKING:
    from hip2py.hostcode.program import Program

SITE = "hip2py_site"
_SLACK = 16
_PAD = "{ptr, i32}"
_ATOMICS = {"exch": "xchg", "store": "xchg", "inc": "uinc_wrap", "dec": "udec_wrap"}
_COPIES = [
    f"hipMemcpy{kind}" for kind in ("", "Async", "WithStream", "HtoD", "DtoH", "HtoDAsync", "DtoHAsync")
]
# Around these calls, C programs rely on volatile variables, which the language does not have.
_NEED_VOLATILE = (*SETJMPS, "fesetround", "fesetenv", "feclearexcept", "fetestexcept")
_LAUNCH = [ptr, EXTENT, EXTENT, ptr, u64, ptr]


def _ops(body: ir.Body) -> Iterator[Op]:
    for node in ir.walk(body):
        if isinstance(node, Op):
            yield node
        elif isinstance(node, Try):
            for handler in node.handlers:
                yield from _ops(handler.body)


class FunctionWriter(Calls):
    def __init__(self, program: Program, procedure: ir.Procedure) -> None:
        super().__init__(program.statics)
        self._program = program
        self._procedure = procedure
        self._function = program.typer.functions[procedure]
        self._values: dict[Op, str] = {}
        self._locals: dict[ir.Local, str] = {}
        self._prologue.append(f"  %caught = alloca {_PAD}")
        self._has_pads = False
        symbols = {op.attr.symbol for op in _ops(procedure.body) if op.name == "extern"}
        self._is_all_volatile = not symbols.isdisjoint(_NEED_VOLATILE)

    def write(self) -> list[str]:
        procedure = self._procedure
        if getattr(self._function, "noexcept", False):
            self._try(Try(procedure.body, [Handler(ir.const(ptr, 0), [Op("terminate", void)])]))
        else:
            self._body(procedure.body)
        self.do("ret void" if procedure.result is void else "unreachable")
        parameters = [f"{llvm_type(ctype)} %p{number}" for number, ctype in enumerate(procedure.parameters)]
        parameters += ["..."] * self._function.signature.variadic
        personality = (
            f" personality ptr {self.statics.declare('__gxx_personality_v0')}" if self._has_pads else ""
        )
        result = f"{extension(procedure.result)} {llvm_type(procedure.result)}"
        header = (
            f"define internal {result} {self._program.procedure_name(procedure)}({', '.join(parameters)})"
        )
        return [f"{header} uwtable{personality} {{", *self._prologue, *self.lines, "}"]

    def _body(self, body: ir.Body) -> None:
        for node in body:
            match node:
                case Op():
                    self._values[node] = self._op(node, [self._operand(arg) for arg in node.args]) or ""
                case ir.If():
                    label = self.fresh("if")
                    self._leave(
                        f"br i1 {self._operand(node.condition)}, label %{label}.yes, label %{label}.no",
                        f"{label}.yes",
                    )
                    self._body(node.then)
                    self._leave(f"br label %{label}", f"{label}.no")
                    self._body(node.orelse)
                    self._leave(f"br label %{label}", label)
                case Try():
                    self._try(node)
                case ir.Block():
                    label = self._labels[node] = self.fresh("end")
                    self._body(node.body)
                    self._leave(f"br label %{label}", label)
                case ir.Loop():
                    label = self.fresh("loop")
                    self._leave(f"br label %{label}", label)
                    self._body(node.body)
                    self._leave(f"br label %{label}")
                case ir.Exit():
                    self._leave(f"br label %{self._labels[node.target]}")
                case _:
                    raise AssertionError(f"cannot write {type(node).__name__}")

    def _try(self, attempt: Try) -> None:
        label = self._labels[attempt] = self.fresh("try")
        self._has_pads = True
        self._attempts.append(attempt)
        self._body(attempt.body)
        # The unwinder must see, at each call, every type that this function may catch there.
        clauses = []
        for handler in (handler for outer in reversed(self._attempts) for handler in outer.handlers):
            if handler.catches and "catch ptr null" not in clauses:
                clauses.append(f"catch ptr {self._operand(handler.catches)}")
        self._attempts.pop()
        self._leave(f"br label %{label}", f"{label}.pad")
        self.do(f"store {_PAD} {self.value(f'landingpad {_PAD} cleanup ' + ' '.join(clauses))}, ptr %caught")
        self._leave(f"br label %{label}.choose", f"{label}.choose")
        for handler in attempt.handlers:
            matches, name = "true", self.fresh("handler")
            if handler.catches and handler.catches.name != "const":
                wanted = self.intrinsic("eh.typeid.for.p0", "i32", ("ptr", self._operand(handler.catches)))
                matches = self.value(f"icmp eq i32 {self._caught(1)}, {wanted}")
            self._leave(f"br i1 {matches}, label %{name}, label %{name}.next", name)
            self._body(handler.body)
            self._leave(f"br label %{label}", f"{name}.next")
        self._raise()
        self._leave("unreachable", label)

    def _caught(self, part: int) -> str:
        return self.value(f"extractvalue {_PAD} {self.value(f'load {_PAD}, ptr %caught')}, {part}")

    def _raise(self) -> None:
        if not self._has_pads:
            raise Hip2pyError("`raise` must be in an `except`", self._function.location)
        if self._attempts:
            self._leave(f"br label %{self._labels[self._attempts[-1]]}.choose")
        else:
            self._leave(f"resume {_PAD} {self.value(f'load {_PAD}, ptr %caught')}")

    def _operand(self, op: Op) -> str:
        match op.name:
            case "const":
                return constant(op.type, op.attr)
            case "param":
                return f"%p{op.attr}"
            case "local":
                local, offset = op.attr
                if local not in self._locals:
                    # Compiled code leaves slack after an array, on which programs that overrun one by a little rely.
                    self._locals[local] = self._scratch(
                        local.size + _SLACK, max(local.align, 16 if local.size > 8 else 1)
                    )
                return (
                    self.value(f"getelementptr i8, ptr {self._locals[local]}, i64 {offset}")
                    if offset
                    else self._locals[local]
                )
            case "function":
                return self.statics.function(op.attr)
            case "static":
                return self.statics.text(op.attr) if isinstance(op.attr, bytes) else self._variable(op.attr)
            case "position":
                raise Hip2pyError(f"host code cannot use {op.attr}", self._function.location)
        return self._values[op]

    def _variable(self, variable: Variable) -> str:
        if variable.space not in ("host", "device", "constant", "managed"):
            raise Hip2pyError(
                f"host code cannot use the {variable.space} variable {variable.name}", self._function.location
            )
        if isinstance(variable, HostVariable) and variable.thread_local:
            if variable.symbol:
                name = self.statics.text(variable.symbol.encode() + b"\0")
                return self.value(f"call ptr {self.statics.declare('dlsym')}(ptr null, ptr {name})")
            return self.value(
                f"call ptr {self.statics.declare('__emutls_get_address')}(ptr {self.statics.variable(variable)})"
            )
        name = self.statics.variable(variable)
        return self.value(f"load ptr, ptr {name}") if variable.space == "managed" else name

    def _op(self, op: Op, args: list[str]) -> str | None:
        if op.name in ir.PURE:
            return self.pure(op, args)
        type = llvm_type(op.type)
        volatile = "volatile " * (self._is_all_volatile or getattr(op.attr, "volatile", False))
        typed = [
            f"{llvm_type(arg.type)} {extension(arg.type)} {value}"
            for arg, value in zip(op.args, args, strict=True)
        ]
        if self._program.is_checked and op.name in ir.ACCESSES and op.args[0].name != "local":
            self._note_site(op)
            volatile = "volatile "
        match op.name:
            case "load":
                return self.value(f"load {volatile}{type}, ptr {args[0]}, align 1")
            case "store":
                self.do(f"store {volatile}{llvm_type(op.args[1].type)} {args[1]}, ptr {args[0]}, align 1")
            case "atomic":
                return self._atomic(op, args)
            case "call":
                function = self._program.typer.functions[op.attr]
                fixed = len(op.attr.parameters) if function.signature.variadic else None
                self._note_site(op)
                return self._call(type, self._program.procedure_name(op.attr), typed, fixed)
            case "call_pointer":
                return self._call(type, args[0], typed[1:])
            case "extern":
                return self._extern(op, args, typed)
            case "launch":
                self._note_site(op)
                self._c_call("hipLaunchKernel", _LAUNCH, i32, args, [], False)
            case "malloc" | "free":
                return self._call(
                    type, self.statics.declare(op.name, type, llvm_type(op.args[0].type)), typed
                )
            case "initialize":
                self._copy(args[0], args[1], op.attr.size)
            case "memcpy" | "memmove":
                self.intrinsic(
                    f"{op.name}.p0.p0.i64",
                    "void",
                    ("ptr", args[0]),
                    ("ptr", args[1]),
                    ("i64", args[2]),
                    ("i1", "false"),
                )
            case "memset":
                byte = self.value(f"trunc i32 {args[1]} to i8")
                self.intrinsic(
                    "memset.p0.i64", "void", ("ptr", args[0]), ("i8", byte), ("i64", args[2]), ("i1", "false")
                )
            case "return":
                self._leave(f"ret {llvm_type(op.args[0].type)} {args[0]}")
            case _:
                return self._rare(op, args)
        return None

    def _rare(self, op: Op, args: list[str]) -> str | None:
        match op.name:
            case "declare":
                pass
            case "threadfence":
                self.do("fence seq_cst")
            case "clock64":
                return self.intrinsic("readcyclecounter", "i64")
            case "raise":
                self._raise()
            case "exception_pointer":
                return self._caught(0)
            case "terminate":
                self.do(f"call ptr {self.statics.declare('__cxa_begin_catch')}(ptr {self._caught(0)})")
                self.do(f"call void {self.statics.declare('_ZSt9terminatev')}()")
            case "alloca":
                return self.value(f"alloca i8, i64 {args[0]}, align 16")
            case "save_stack":
                return self.intrinsic("stacksave.p0", "ptr")
            case "restore_stack" | "va_start":
                self.intrinsic(
                    "va_start.p0" if op.name == "va_start" else "stackrestore.p0", "void", ("ptr", args[0])
                )
            case "fault" | "unsupported":
                self._stop(op)
            case _:
                raise Hip2pyError(f"host code cannot use {op.name}", op.location or self._function.location)
        return None

    def _stop(self, op: Op) -> None:
        problem = (
            f"cannot translate {op.attr}"
            if op.name == "unsupported"
            else op.attr.message.replace("kernel", "program")
        )
        message = f"{Hip2pyError(problem, op.location or self._function.location)}\n".encode(errors="replace")
        self.do(
            f"call i64 {self.statics.declare('write')}(i32 2, ptr {self.statics.text(message)}, i64 {len(message)})"
        )
        self.do(f"call void {self.statics.declare('abort')}()")
        self._leave("unreachable")

    def _atomic(self, op: Op, args: list[str]) -> str:
        type, operation, order = llvm_type(op.type), op.attr.operation, f"seq_cst, align {op.type.size}"
        if operation == "load":
            return self.value(f"load atomic {type}, ptr {args[0]} {order}")
        if operation == "cas":
            pair = self.value(f"cmpxchg ptr {args[0]}, {type} {args[1]}, {type} {args[2]} seq_cst {order}")
            return self.value(f"extractvalue {{{type}, i1}} {pair}, 0")
        if operation in _ATOMICS:
            operation = _ATOMICS[operation]
        elif isinstance(op.type, FloatType):
            operation = "f" + operation
        elif operation in ("min", "max") and isinstance(op.type, IntType) and not op.type.signed:
            operation = "u" + operation
        return self.value(f"atomicrmw {operation} ptr {args[0]}, {type} {args[1]} {order}")

    def _note_site(self, op: Op) -> None:
        """Reports name the user's line that called the runtime, perhaps through a wrapper."""
        name = op.attr.symbol if op.name == "extern" else op.attr.name if op.name == "call" else ""
        if op.location and (self._program.is_checked or op.name == "launch" or name.startswith("hip")):
            sites = self._program.sites
            self.do(f"store volatile i32 {sites.setdefault(op.location, len(sites))}, ptr @{SITE}")

    def _extern(self, op: Op, args: list[str], typed: list[str]) -> str | None:
        self._note_site(op)
        if op.attr.symbol in _COPIES:
            self._check_room(op, args[2])
        function = self._program.typer.externs.get(op.attr.symbol)
        if function is None:
            return self._call(llvm_type(op.type), self.statics.declare(op.attr.symbol), typed, op.attr.fixed)
        parameters, result, variadic = function.signature
        extra = typed[len(parameters) : len(args) - (op.type is void and result is not void)]
        return self._c_call(function.symbol, list(parameters.values()), result, args, extra, variadic)
