"""Writes the ops that touch memory or other threads."""

from hip2py.cuda.limits import WARP_SIZE
from hip2py.cuda.typer import LIBDEVICE_PREFIX, alignment
from hip2py.cuda.unit import FAULT_RECORD, FIRST_SITE, Unit
from hip2py.cuda.values import ValueEmitter
from hip2py.errors import Hip2pyError
from hip2py.lang.types import FloatType, IntType, bf16, boolean, f16, i32, i64, round_up, u32, u64, void
from hip2py.lower.abi import Site
from hip2py.lower.builder import unsigned_of_size
from hip2py.lower.ir import Op, ptr
from hip2py.lower.lanes import numbers
from hip2py.lower.lanes.code import Value, constant, llvm_type

_READ_MODIFY_WRITE = {"exch": "xchg", "inc": "uinc_wrap", "dec": "udec_wrap"}
_SCOPE = 'syncscope("device")'
_MOST_PRINTF_ARGUMENTS = 32


class EffectEmitter(ValueEmitter):
    def __init__(self, unit: Unit) -> None:
        super().__init__(unit)
        # The lanes of the warp that are at this point of the text.
        self.mask = Value("%mask", u32)

    def effect(self, op: Op) -> Value | None:
        value: Value | None = getattr(self, f"_{op.name}")(op, *map(self.value, op.args))
        return value

    def _intrinsic(self, name: str, *args: Value) -> None:
        self.code.call(f"llvm.nvvm.{name}", void, 0, *args)

    def _load(self, op: Op, address: Value) -> Value:
        volatile = "volatile" * op.attr.volatile
        return self.code.emit(
            op.type, 0, f"load {volatile} {llvm_type(op.type)}, {address}, align {alignment(op)}"
        )

    def _store(self, op: Op, address: Value, value: Value) -> None:
        self.code.do(f"store {'volatile' * op.attr.volatile} {value}, {address}, align {alignment(op)}")

    def _atomic(self, op: Op, address: Value, *values: Value) -> Value:
        code, operation, ctype = self.code, op.attr.operation, op.type
        if ctype.size > 8:
            raise Hip2pyError("the CUDA target has no 128-bit atomics", op.location)
        if operation == "load":
            return code.emit(
                ctype, 0, f"load atomic {llvm_type(ctype)}, {address} acquire, align {ctype.size}"
            )
        if operation == "store":
            code.do(f"store atomic {values[0]}, {address} release, align {ctype.size}")
            return values[0]
        if operation == "cas":
            pair = code.like(
                values[0], f"cmpxchg {address}, {values[0]}, {values[1]} {_SCOPE} monotonic monotonic"
            )
            return code.like(pair, f"extractvalue {{{pair.type}, i1}} {pair.ref}, 0")
        value = values[0]
        if isinstance(ctype, FloatType):
            operation = f"f{operation}"
        elif operation in ("min", "max") and isinstance(ctype, IntType) and not ctype.signed:
            operation = f"u{operation}"
        # 16-bit floats are held as integers.
        held = {f16: "half", bf16: "bfloat"}.get(ctype, value.type)  # type: ignore[call-overload]
        operand = code.like(value, f"bitcast {value} to {held}").ref
        name = _READ_MODIFY_WRITE.get(operation, operation)
        if name == "fsub":  # which would be a loop
            name, operand = "fadd", code.like(value, f"fneg {held} {operand}").ref
        old = code.like(value, f"atomicrmw {name} {address}, {held} {operand} {_SCOPE} monotonic")
        return code.like(value, f"bitcast {held} {old.ref} to {value.type}")

    def vote(self, mask: Value, condition: Value) -> Value:
        return self.code.call("llvm.nvvm.vote.ballot.sync", u32, 0, mask, condition)

    def _ballot(self, op: Op, condition: Value) -> Value:
        return self.code.resize(self.vote(self.mask, condition), u64)

    def _shuffle(self, value: Value, lane: Value) -> Value:
        code = self.code
        whole = numbers.bitcast.build(code, unsigned_of_size(value.element.size), value)
        assert whole
        moved = constant(whole.element, 0)
        for shift in range(0, 8 * value.element.size, 32):
            word = code.resize(code.binary("lshr", whole, shift), u32)
            word = code.call("llvm.nvvm.shfl.sync.idx.i32", u32, 0, self.mask, word, lane, constant(u32, 31))
            moved = code.binary("or", moved, code.binary("shl", code.resize(word, whole.element), shift))
        return code.cast("bitcast", moved, value.element)

    def _read_lane(self, op: Op, value: Value, lane: Value) -> Value:
        code = self.code
        lane = code.binary("and", lane, WARP_SIZE - 1)
        is_idle = code.binary("and", code.binary("lshr", code.binary("xor", self.mask, -1), lane), 1)
        return code.select(code.resize(is_idle, boolean), constant(op.type, 0), self._shuffle(value, lane))

    def _read_first_lane(self, op: Op, value: Value) -> Value:
        return self._shuffle(value, self.code.intrinsic("cttz", self.mask, constant(boolean, 1)))

    def _syncwarp(self, op: Op) -> None:
        self._intrinsic("bar.warp.sync", self.mask)

    def _lane_id(self, op: Op) -> Value:
        return self.code.call("llvm.nvvm.read.ptx.sreg.laneid", op.type, 0)

    def _barrier(self, op: Op) -> None:
        if self.unit.counts:  # Warps may meet at different barriers, which must then be of one kind.
            self._count(op, constant(boolean, 0))
        else:
            self._intrinsic("barrier.cta.sync.aligned.all", constant(u32, 0))

    def _count(self, op: Op, condition: Value) -> Value:
        return self.code.call("llvm.nvvm.barrier0.popc", i32, 0, self.code.resize(condition, i32))

    def _threadfence(self, op: Op) -> None:
        self._intrinsic("membar.gl")

    def _pause(self, op: Op) -> None:
        self._intrinsic("nanosleep", constant(u32, 20))

    def _clock64(self, op: Op) -> Value:
        return self.code.call("llvm.nvvm.read.ptx.sreg.clock64", i64, 0)

    def _malloc(self, op: Op, size: Value) -> Value:
        return self.code.call("malloc", ptr, 0, size)

    def _free(self, op: Op, pointer: Value) -> None:
        self.code.call("free", void, 0, pointer)

    def _declare(self, op: Op, address: Value) -> None:
        pass

    def _extern(self, op: Op, *args: Value) -> Value:
        symbol = op.attr.symbol
        if symbol == "printf":
            return self._printf(op, *args)
        if symbol.startswith("llvm.nvvm."):
            return self.code.call(symbol, op.type, 0, *args)
        if not symbol.startswith(LIBDEVICE_PREFIX):
            raise Hip2pyError(f"the device function {symbol} is not defined on a CUDA device", op.location)
        self.unit.externs.setdefault(symbol, op.location)
        return self.code.call(symbol, op.type, 0, *args)

    def _printf(self, op: Op, text: Value, *args: Value) -> Value:
        if len(args) > _MOST_PRINTF_ARGUMENTS:
            raise Hip2pyError(
                f"printf on a CUDA device takes {_MOST_PRINTF_ARGUMENTS} values at most", op.location
            )
        code, offset = self.code, 0
        packed = code.allocate(16 * len(args) + 8, 16)
        for arg in args:
            offset = round_up(offset, arg.element.size)
            code.do(f"store {arg}, {code.byte_offset(packed, offset)}")
            offset += arg.element.size
        return code.call("vprintf", i32, 0, text, packed)

    def _call(self, op: Op, *args: Value) -> Value:
        arguments = ", ".join(map(str, [self.mask, *args]))
        return self.code.emit(
            op.type, 0, f"call {llvm_type(op.type)} @{self.unit.name(op.attr)}({arguments})"
        )

    def thread_number(self) -> Value:
        code, (width, height, _) = self.code, self.unit.layout.block
        x, y, z = (self.position(f"threadIdx.{axis}") for axis in "xyz")
        row = code.binary("add", code.binary("mul", z, height), y)
        return code.binary("add", code.binary("mul", row, width), x)

    def _fault(self, op: Op) -> None:
        """One store tells the host which thread failed where. A trap would lose what was printed."""
        code, site = self.code, self.unit.site(Site(op.attr.kind, op.location, text=op.attr.message))
        x, y, z = (self.position(f"blockIdx.{axis}") for axis in "xyz")
        words = [
            code.binary("add", self.table_entry(u32, FIRST_SITE), site),
            self.thread_number(),
            x,
            code.binary("or", y, code.binary("shl", z, 16)),
        ]
        record = Value("poison", u32, len(words))
        for index, word in enumerate(words):
            record = code.like(record, f"insertelement {record}, {word}, i32 {index}")
        code.do(f"store volatile {record}, {self.table_entry(ptr, FAULT_RECORD)}, align 16")
        self._intrinsic("membar.sys")
        code.call("llvm.trap" if self.unit.waits else "llvm.nvvm.exit", void, 0)
        code.do(f"unreachable\n{code.label()}:")
