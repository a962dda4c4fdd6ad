"""LLVM instructions for the ops on numbers, with the meaning that compiled C has on this CPU."""

import struct

from hip2py.hostcode.c_abi import llvm_type
from hip2py.hostcode.statics import Statics
from hip2py.lang.types import CType, FloatType, IntType, i64
from hip2py.lower import ir
from hip2py.lower.ir import Op, ptr

_INTEGER = {"add": "add", "sub": "sub", "mul": "mul", "and": "and", "or": "or", "xor": "xor", "shl": "shl"}
_BY_SIGN = {"div": ("udiv", "sdiv"), "rem": ("urem", "srem"), "shr": ("lshr", "ashr")}
_INTRINSICS = {"popc": "ctpop", "clz": "ctlz", "ctz": "cttz", "brev": "bitreverse", "bswap": "bswap"}
_FLOAT_SUFFIXES = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64", "x86_fp80": "f80"}


def constant(ctype: CType, value: float) -> str:
    if ctype is ptr:
        return f"inttoptr (i64 {value} to ptr)" if value else "null"
    if not isinstance(ctype, FloatType):
        return str(value)
    if ctype.bits == 80:
        return f"0xK{int.from_bytes(ctype.pack(value), 'little'):020X}"
    return "0x" + struct.pack(">d", value).hex().upper()


def _is_signed(ctype: CType) -> bool:
    return isinstance(ctype, IntType) and ctype.signed


class Instructions:
    """Appends instructions to a function's text."""

    def __init__(self, statics: Statics) -> None:
        self.statics = statics
        self.lines: list[str] = []
        self._count = 0

    def fresh(self, prefix: str = "%v") -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def do(self, text: str) -> None:
        self.lines.append("  " + text)

    def value(self, text: str) -> str:
        name = self.fresh()
        self.lines.append(f"  {name} = {text}")
        return name

    def intrinsic(self, name: str, result: str, *arguments: tuple[str, str]) -> str:
        callee = self.statics.declare(f"llvm.{name}", result, ", ".join(type for type, _ in arguments))
        call = f"call {result} {callee}({', '.join(map(' '.join, arguments))})"
        if result == "void":
            self.do(call)
            return ""
        return self.value(call)

    def convert(self, value: str, source: CType, target: CType) -> str:
        old, new = llvm_type(source), llvm_type(target)
        if old == new:
            return value
        if isinstance(source, IntType) and isinstance(target, IntType):
            opcode = "trunc" if target.bits < source.bits else "sext" if source.signed else "zext"
        elif isinstance(source, IntType):
            opcode = "sitofp" if source.signed else "uitofp"
        elif isinstance(target, IntType):
            # Out of range, the result is whatever the CPU's instruction gives, as in compiled code.
            return self.value(
                f"freeze {new} " + self.value(f"fpto{'us'[target.signed]}i {old} {value} to {new}")
            )
        else:
            opcode = "fptrunc" if target.size < source.size else "fpext"
        return self.value(f"{opcode} {old} {value} to {new}")

    def pure(self, op: Op, args: list[str]) -> str:
        source = op.args[0].type
        old, new = llvm_type(source), llvm_type(op.type)
        match op.name:
            case "convert":
                return self.convert(args[0], source, op.type)
            case "bitcast" if new == "x86_fp80":
                return self.value(f"bitcast i80 {self.value(f'trunc i128 {args[0]} to i80')} to {new}")
            case "bitcast" if old == "x86_fp80":
                return self.value(f"zext i80 {self.value(f'bitcast {old} {args[0]} to i80')} to i128")
            case "bitcast":
                opcode = "ptrtoint" if source is ptr else "inttoptr" if op.type is ptr else "bitcast"
                return self.value(f"{opcode} {old} {args[0]} to {new}")
            case "select":
                return self.value(f"select i1 {args[0]}, {new} {args[1]}, {new} {args[2]}")
            case "offset":
                index = self.convert(args[1], op.args[1].type, i64)
                if op.attr < 0:
                    index = self.value(f"sub i64 0, {index}")
                return self.value(f"getelementptr [{abs(op.attr)} x i8], ptr {args[0]}, i64 {index}")
        if isinstance(source, FloatType):
            return self._on_floats(op.name, old, args)
        return self._on_integers(op, source, old, args)

    def _on_floats(self, name: str, type: str, args: list[str]) -> str:
        if name in ir.COMPARISONS:
            return self.value(f"fcmp {'une' if name == 'ne' else 'o' + name} {type} {args[0]}, {args[1]}")
        if name in ir.FLOAT_FUNCTIONS or name in ("min", "max"):
            function = name + "num" * (name in ("min", "max"))
            return self.intrinsic(f"{function}.{_FLOAT_SUFFIXES[type]}", type, *((type, arg) for arg in args))
        return self.value(f"f{name} {type} {', '.join(args)}")

    def _on_integers(self, op: Op, source: CType, type: str, args: list[str]) -> str:
        name, signed = op.name, _is_signed(source)
        if name in ir.COMPARISONS:
            predicate = name if name in ("eq", "ne") else "us"[signed] + name
            return self.value(f"icmp {predicate} {type} {args[0]}, {args[1]}")
        if name in ("min", "max"):
            return self.intrinsic(f"{'us'[signed]}{name}.{type}", type, (type, args[0]), (type, args[1]))
        if name in _INTRINSICS:
            zero_is_defined = [("i1", "false")] if name in ("clz", "ctz") else []
            result = self.intrinsic(f"{_INTRINSICS[name]}.{type}", type, (type, args[0]), *zero_is_defined)
            return self.convert(result, source, op.type)
        if name in ("shl", "shr"):
            args = [args[0], self.value(f"and {type} {args[1]}, {source.size * 8 - 1}")]
        opcode = _BY_SIGN[name][signed] if name in _BY_SIGN else _INTEGER[name]
        return self.value(f"{opcode} {type} {args[0]}, {args[1]}")
