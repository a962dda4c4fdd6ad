"""Writes calls as LLVM IR: with C's ABI where a library is called, and with a landing pad inside a `try`."""

from hip2py.hostcode import c_abi
from hip2py.hostcode.c_abi import Passing, extension, llvm_type
from hip2py.hostcode.scalars import Instructions
from hip2py.hostcode.statics import Statics
from hip2py.hostcode.typer import Try
from hip2py.lang.host import HostVariable
from hip2py.lang.types import CType, round_up
from hip2py.lower import ir
from hip2py.lower.copies import is_aggregate
from hip2py.lower.ir import Op

SETJMPS = ("setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp")


class Calls(Instructions):
    def __init__(self, statics: Statics) -> None:
        super().__init__(statics)
        self._prologue: list[str] = []
        self._labels: dict[ir.Block, str] = {}  # where each block ends; a Try's other labels derive from it
        self._attempts: list[Try] = []

    def _start(self, label: str) -> None:
        self.lines.append(f"{label}:")

    def _leave(self, terminator: str, label: str | None = None) -> None:
        self.do(terminator)
        self._start(label or self.fresh("dead"))

    def _scratch(self, size: int, align: int = 16) -> str:
        name = self.fresh("%local")
        self._prologue.append(f"  {name} = alloca [{size} x i8], align {align}")
        return name

    def _copy(self, target: str, source: str, size: int) -> None:
        self.intrinsic(
            "memcpy.p0.p0.i64", "void", ("ptr", target), ("ptr", source), ("i64", str(size)), ("i1", "false")
        )

    def _call(self, result: str, callee: str, arguments: list[str], fixed: int | None = None) -> str | None:
        listed = (
            ""
            if fixed is None
            else f" ({''.join(argument.split()[0] + ', ' for argument in arguments[:fixed])}...)"
        )
        text = f"{result}{listed} {callee}({', '.join(arguments)})"
        if callee.strip('@"') in SETJMPS:
            text += " returns_twice"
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
        variadic: bool,
    ) -> str | None:
        """A struct arrives as its address, and so does the place for a struct result, last."""
        passed, returned = c_abi.classify(parameters, result)
        arguments = [f"ptr sret([{result.size} x i8]) {args[-1]}"] if returned.is_in_memory else []
        for passing, given in zip(passed, args, strict=False):
            arguments += self._c_arguments(passing, given)
        type = f"{{{', '.join(returned.registers)}}}" if returned.registers else "void"
        type = type if is_aggregate(result) else llvm_type(result)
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
        buffer = self._scratch(round_up(result.size, 16))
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
