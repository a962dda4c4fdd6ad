"""Writes typed host functions as LLVM IR. LLVM itself then puts their variables in registers."""

from collections.abc import Sequence

from hip2py.errors import Hip2pyError, Location
from hip2py.hostcode import c_abi
from hip2py.hostcode.c_abi import Passing, extension, llvm_type
from hip2py.hostcode.scalars import Instructions, constant
from hip2py.hostcode.statics import Statics, global_name
from hip2py.hostcode.typer import EXTENT, Handler, HostTyper, Try, is_c_function
from hip2py.lang.functions import Function
from hip2py.lang.host import HostVariable
from hip2py.lang.types import CType, FloatType, IntType, i32, round_up, u64, void
from hip2py.lang.variables import Variable
from hip2py.lower import ir
from hip2py.lower.ir import Op, ptr

ENTRY, SITE = "hip2py_main", "hip2py_site"
_SLACK = 16
_PAD = "{ptr, i32}"
_ATOMICS = {"exch": "xchg", "inc": "uinc_wrap", "dec": "udec_wrap"}
_COPIES = [
    f"hipMemcpy{kind}" for kind in ("", "Async", "WithStream", "HtoD", "DtoH", "HtoDAsync", "DtoHAsync")
]
_LAUNCH = [ptr, EXTENT, EXTENT, ptr, u64, ptr]
# glibc keeps atexit out of its shared library, and C++ names each library to its exit handlers.
_SUPPORT = {
    "atexit": "define internal i32 @atexit(ptr %f) {\n  %r = call i32 @__cxa_atexit(ptr %f, ptr null, ptr null)\n  ret i32 %r\n}",
    "__dso_handle": "@__dso_handle = internal global i8 0",
}


class Program:
    def __init__(self, is_checked: bool = False) -> None:
        self.is_checked = is_checked  # Then it notes the line of every access, in case that crashes.
        self.typer = HostTyper()
        self.statics = Statics(self._function_name)
        self.sites: dict[Location | None, int] = {None: 0}  # the places from which the runtime is called
        self._names: dict[ir.Procedure, str] = {}
        self._unwritten: list[ir.Procedure] = []

    def procedure_name(self, procedure: ir.Procedure) -> str:
        if procedure not in self._names:
            self._names[procedure] = global_name(f"{procedure.name}.{len(self._names)}")
            self._unwritten.append(procedure)
        return self._names[procedure]

    def _function_name(self, function: Function) -> str:
        if function.kind in ("extern", "primitive") or is_c_function(function):
            return self.statics.declare(function.symbol)
        return self.procedure_name(self.typer.procedure(function))

    def text(self, main: Function, initializers: Sequence[Function], finalizers: Sequence[Function]) -> str:
        statics = self.statics
        steps = [
            f"  call i32 {statics.declare('atexit')}(ptr {statics.function(last)})" for last in finalizers
        ]
        steps += [f"  call void {statics.function(first)}()" for first in initializers]
        arguments = ("i32 %argc", "ptr %argv", "ptr %envp")
        call = f"{statics.function(main)}({', '.join(arguments[: len(main.signature.parameters)])})"
        steps += (
            [f"  call void {call}", "  ret i32 0"]
            if main.signature.result is void
            else [f"  %status = call i32 {call}", "  ret i32 %status"]
        )
        if main.signature.result not in (i32, void):
            raise Hip2pyError("main must return i32 or None", main.location)
        lines = []
        while self._unwritten:
            lines += _FunctionWriter(self, self._unwritten.pop()).write()
            statics.write_variables()
        lines += [
            f"define i32 @{ENTRY}({', '.join(arguments)}, ptr %modules) uwtable {{",
            *statics.registrations,
        ]
        lines += [*steps, "}", f"@{SITE} = global i32 0", *statics.lines]
        statics.declare("__cxa_atexit")
        lines += [_SUPPORT.get(symbol, line) for symbol, line in statics.declared.items()]
        return "\n".join(lines)

    @property
    def imports(self) -> list[str]:
        return [
            symbol
            for symbol in self.statics.declared
            if not symbol.startswith("llvm.") and symbol not in _SUPPORT
        ]


class _FunctionWriter(Instructions):
    def __init__(self, program: Program, procedure: ir.Procedure) -> None:
        super().__init__(program.statics)
        self._program = program
        self._procedure = procedure
        self._function = program.typer.functions[procedure]
        self._values: dict[Op, str] = {}
        self._locals: dict[ir.Local, str] = {}
        self._prologue = [f"  %caught = alloca {_PAD}"]
        self._labels: dict[ir.Block, str] = {}  # where each block ends; a Try's other labels derive from it
        self._attempts: list[Try] = []
        self._has_pads = False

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

    def _start(self, label: str) -> None:
        self.lines.append(f"{label}:")

    def _leave(self, terminator: str, label: str | None = None) -> None:
        self.do(terminator)
        self._start(label or self.fresh("dead"))

    def _scratch(self, size: int, align: int = 16) -> str:
        name = self.fresh("%local")
        self._prologue.append(f"  {name} = alloca [{size} x i8], align {align}")
        return name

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
        volatile = "volatile " * bool(getattr(op.attr, "volatile", False))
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
                self._c_call("hipLaunchKernel", _LAUNCH, i32, args, [], None)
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
        if isinstance(op.type, FloatType):
            operation = "f" + operation
        elif operation in ("min", "max") and isinstance(op.type, IntType) and not op.type.signed:
            operation = "u" + operation
        operation = _ATOMICS.get(operation.replace("store", "exch"), operation)
        return self.value(f"atomicrmw {operation} ptr {args[0]}, {type} {args[1]} {order}")

    def _copy(self, target: str, source: str, size: int) -> None:
        self.intrinsic(
            "memcpy.p0.p0.i64", "void", ("ptr", target), ("ptr", source), ("i64", str(size)), ("i1", "false")
        )

    def _note_site(self, op: Op) -> None:
        """Reports name the user's line that called the runtime, perhaps through a wrapper."""
        name = op.attr.symbol if op.name == "extern" else op.attr.name if op.name == "call" else ""
        if op.location and (self._program.is_checked or op.name == "launch" or name.startswith("hip")):
            sites = self._program.sites
            self.do(f"store volatile i32 {sites.setdefault(op.location, len(sites))}, ptr @{SITE}")

    def _call(self, result: str, callee: str, arguments: list[str], fixed: int | None = None) -> str | None:
        listed = (
            ""
            if fixed is None
            else f" ({''.join(argument.split()[0] + ', ' for argument in arguments[:fixed])}...)"
        )
        text = f"{result}{listed} {callee}({', '.join(arguments)})" + " returns_twice" * ("setjmp" in callee)
        name = None if result == "void" else self.fresh()
        start = f"{name} = " if name else ""
        if self._attempts:
            label = self.fresh("returned")
            self._leave(
                f"{start}invoke {text} to label %{label} unwind label %{self._labels[self._attempts[-1]]}.pad",
                label,
            )
        else:
            self.do(f"{start}call {text}")
        return name

    def _extern(self, op: Op, args: list[str], typed: list[str]) -> str | None:
        self._note_site(op)
        if op.attr.symbol in _COPIES:
            self._check_room(op, args[2])
        function = self._program.typer.externs.get(op.attr.symbol)
        if function is None:
            return self._call(llvm_type(op.type), self.statics.declare(op.attr.symbol), typed, op.attr.fixed)
        parameters, result, variadic = function.signature
        extra = typed[len(parameters) : len(args) - (op.type is void and result is not void)]
        return self._c_call(function.symbol, list(parameters.values()), result, args, extra, variadic or None)

    def _check_room(self, copy: Op, size: str) -> None:
        """Report a copy that is larger than the host array that it names."""
        for position, pointer in enumerate(copy.args[:2]):
            variable = pointer.attr if pointer.name == "static" else None
            if pointer.name == "local" or isinstance(variable, HostVariable):
                room = variable.type.size if variable else pointer.attr[0].size - pointer.attr[1]
                label, is_over = self.fresh("room"), self.value(f"icmp ugt i64 {size}, {room}")
                self._leave(f"br i1 {is_over}, label %{label}.short, label %{label}", f"{label}.short")
                self.do(
                    f"call void {self.statics.declare('__hip2pyHostOverrun')}(i32 {position}, i64 {room}, i64 {size}, i32 {1 - position})"
                )
                self._leave(f"br label %{label}", label)

    def _c_call(
        self,
        symbol: str,
        parameters: list[CType],
        result: CType,
        args: list[str],
        extra: list[str],
        variadic: bool | None,
    ) -> str | None:
        """A struct arrives as its address, and so does the place for a struct result, last."""
        passed, returned = c_abi.classify(parameters, result)
        arguments = [f"ptr sret([{result.size} x i8]) {args[-1]}"] if returned.is_in_memory else []
        for passing, given in zip(passed, args, strict=False):
            arguments += self._c_arguments(passing, given)
        type = (
            "void"
            if returned.is_in_memory
            else f"{{{', '.join(returned.registers)}}}"
            if returned.registers
            else llvm_type(result)
        )
        # With its true prototype, LLVM knows a function of the C library, and may fold or hoist its calls.
        prototype = ", ".join([argument.split()[0] for argument in arguments] + ["..."] * bool(variadic))
        value = self._call(
            type,
            self.statics.declare(symbol, type, prototype),
            [*arguments, *extra],
            len(arguments) if variadic else None,
        )
        if not returned.registers:
            return value
        buffer = self._scratch(16)
        self.do(f"store {type} {value}, ptr {buffer}")
        self._copy(args[-1], buffer, result.size)
        return None

    def _c_arguments(self, passing: Passing, value: str) -> list[str]:
        ctype = passing.type
        if not passing.registers and not passing.is_in_memory:
            return [f"{llvm_type(ctype)} {extension(ctype)} {value}"]
        size = round_up(ctype.size, 8)
        buffer = self._scratch(size)
        self._copy(buffer, value, ctype.size)
        if not passing.registers:
            return [f"ptr byval([{size} x i8]) align {max(ctype.align, 8)} {buffer}"]
        words = [self.value(f"getelementptr i64, ptr {buffer}, i32 {number}") for number in range(size // 8)]
        return [
            f"{type} {self.value(f'load {type}, ptr {word}')}"
            for type, word in zip(passing.registers, words, strict=True)
        ]
