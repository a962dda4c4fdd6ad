"""Writes the IR's values as LLVM instructions for one thread."""

from hip2py.cuda.unit import TABLE, Unit
from hip2py.lang.types import CType, FloatType, IntType, f32, i32, i64, u32
from hip2py.lang.variables import Variable
from hip2py.lower import ir, lanes
from hip2py.lower.emit.values import FUNCTIONS, OPERATORS
from hip2py.lower.ir import Op, ptr
from hip2py.lower.lanes import numbers
from hip2py.lower.lanes.code import Code, Value, constant, llvm_type

_REGISTERS = {"threadIdx": "tid", "blockIdx": "ctaid", "gridDim": "nctaid"}
# These saturate and turn NaN into 0, as the language does.
_EXACT_CONVERSIONS: dict[tuple[CType, CType], str] = {(f32, i32): "f2i", (f32, u32): "f2ui"}
_DEEPEST_INDEX = 4


class ValueEmitter:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.code = Code(unit.module, 0)
        self.values: dict[Op, Value] = {}
        self._prologue = Code(unit.module, 0)
        self._prologue.lines = self.code.allocations
        self._locals: dict[ir.Local, Value] = {}

    def value(self, op: Op) -> Value:
        if op.name in ir.FLOATING and op not in self.values:
            self.values[op] = self._floating(op)
        return self.values[op]

    def _floating(self, op: Op) -> Value:
        code = self._prologue
        match op.name:
            case "const":
                return constant(op.type, op.attr)
            case "param":
                return Value(f"%parameter{op.attr}", op.type)
            case "arguments":
                return Value("%arguments", ptr)
            case "argument":
                return self._pointer_or_number(op.type, code.byte_offset(Value("%arguments", ptr), op.attr))
            case "local":
                local, offset = op.attr
                if local not in self._locals:
                    self._locals[local] = self.code.allocate(max(local.size, 1), local.align)
                return code.byte_offset(self._locals[local], offset)
            case "position":
                return self.position(op.attr, op.limit)
            case "static":
                if address := self.unit.constant_address(op.attr):
                    return Value(address, ptr)
                assert isinstance(op.attr, Variable)
                return self.table_entry(ptr, self.unit.table_index(op.attr))
        raise ValueError(f"cannot write {op}")

    def _pointer_or_number(self, ctype: CType, address: object) -> Value:
        """Pointers that come from the host lead to global memory, which has instructions of its own."""
        code = self._prologue
        if ctype is not ptr:
            return code.emit(ctype, 0, f"load {llvm_type(ctype)}, {address}, align 1")
        pointer = code.emit(ptr, 0, f"load ptr addrspace(1), {address}, align 1")
        return code.emit(ptr, 0, f"addrspacecast ptr addrspace(1) {pointer.ref} to ptr")

    def table_entry(self, ctype: CType, index: int) -> Value:
        entry = f"ptr addrspace(4) getelementptr (i64, ptr addrspace(4) @{TABLE}, i64 {index})"
        return self._pointer_or_number(ctype, entry)

    def position(self, name: str, limit: int | None = None) -> Value:
        register, _, axis = name.partition(".")
        intrinsic = f"llvm.nvvm.read.ptx.sreg.{_REGISTERS[register]}.{axis}" if axis else name
        value = self._prologue.call(intrinsic, u32, 0)
        if limit is not None:
            self._prologue.lines[-1] += f", !range !{{i32 0, i32 {limit + 1}}}"
        return value

    def pure(self, op: Op) -> Value:
        code, name, args = self.code, op.name, [self.value(arg) for arg in op.args]
        if name == "offset":
            return self._offset(args[0], op.args[1], op.attr)
        if name == "convert" and (conversion := _EXACT_CONVERSIONS.get((args[0].element, op.type))):
            return code.call(f"llvm.nvvm.{conversion}.rz", op.type, 0, *args)
        operands: list[object] = [*args]
        if name in ("convert", "bitcast"):
            operation, operands = getattr(numbers, name), [op.type, *args]
        elif isinstance(op.type, FloatType) and name in ("add", "sub", "mul", "div"):
            operation, operands = numbers.arithmetic, [name, op.attr or "", *args]
        elif name in OPERATORS:
            return numbers.operator(code, OPERATORS[name], *args)
        else:
            operation = getattr(lanes, FUNCTIONS[name])
        result: Value = operation.build(code, *operands)
        return result

    def _offset(self, address: Value, index: Op, scale: int, depth: int = _DEEPEST_INDEX) -> Value:
        """As in C, a sum that is a signed index is taken not to overflow. Its terms are added to the address
        one by one, so that neighbouring elements share a base."""
        if depth and index.name in ("add", "sub") and isinstance(index.type, IntType) and index.type.signed:
            address = self._offset(address, index.args[0], scale, depth - 1)
            return self._offset(address, index.args[1], scale if index.name == "add" else -scale, depth - 1)
        wide = self.code.resize(self.value(index), i64)
        return self.code.byte_offset(address, self.code.binary("mul", wide, scale))
