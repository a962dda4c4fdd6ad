"""Reads C's numbers, its arithmetic on them, and the names of their types."""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any

from hip2py.lang.host import f80
from hip2py.lang.types import INTEGERS, CType, bf16, boolean, f16, f32, f64, i8, pointer_to, u32, u64, void
from hip2py.lift.tree.definitions import Constant

_BITS = {"char": 8, "short": 16, "int": 32, "long": 64, "long long": 64, "__int128": 128}
TYPES: dict[str, CType] = {
    **{word: INTEGERS[bits, True] for word, bits in _BITS.items()},
    **{f"unsigned {word}": INTEGERS[bits, False] for word, bits in _BITS.items()},
    **{f"int{bits}_t": INTEGERS[bits, True] for bits in _BITS.values()},
    **{f"uint{bits}_t": INTEGERS[bits, False] for bits in _BITS.values()},
    **{"bool": boolean, "signed char": i8, "unsigned": u32, "size_t": u64},
    **{"_Float16": f16, "__bf16": bf16, "std::bfloat16_t": bf16},
    **{"float": f32, "double": f64, "long double": f80},
}
_WORD = re.compile(r"sizeof ?\(([\w ]+)\)|([A-Za-z_]\w*)|(\.?[0-9](?:[eE][-+]|[\w.'])*)")
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: a / b if float in (type(a), type(b)) else int(a / b),
    ast.LShift: lambda a, b: a << min(b, 128),
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.BitXor: operator.xor,
    ast.Mod: lambda a, b: a - int(a / b) * b,
}


def cxx_type(text: str) -> CType | None:
    """The type that a demangled name spells, if it is made of numbers and pointers."""
    text = re.sub(r" ?\b(const|volatile|restrict|AS[0-9])\b", "", text).strip()
    if text.endswith(("*", "&")):
        return pointer_to(cxx_type(text[:-1]) or void)
    return void if text == "void" else TYPES.get(text)


def parse_number(token: str) -> int | float | None:
    token = token.replace("'", "").lower()
    try:
        if token.startswith(("0x", "0b")):
            return int(token.rstrip("ul"), 0)
        if re.fullmatch("[0-9]+[ul]*", token):
            return int(token.rstrip("ul"), 8 if token.startswith("0") else 10)
        return float(token.rstrip("fl"))
    except ValueError:
        return None


def evaluate(text: str, known: dict[str, list[Constant]]) -> int | float | None:
    def substitute(match: re.Match[str]) -> str:
        if match[1]:
            return repr(TYPES[match[1]].size) if match[1] in TYPES else "?"
        if match[2]:
            return f"({known[match[2]][-1].value!r})" if known.get(match[2]) else "?"
        return repr(parse_number(match[3]))

    def value_of(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float()):
                return node.value
            case ast.UnaryOp(op=ast.USub()):
                return -value_of(node.operand)
            case ast.UnaryOp(op=ast.Invert()):
                return ~value_of(node.operand)
            case ast.BinOp() if type(node.op) in _ARITHMETIC:
                return _ARITHMETIC[type(node.op)](value_of(node.left), value_of(node.right))
        raise ValueError

    python = _WORD.sub(substitute, text).strip()
    if (
        len(python) > 200
        or not re.fullmatch(r"[-+*/%<>|&^~().e0-9 \t]+", python)
        or re.search(r"[0-9)]\s*\(", python)
    ):
        return None
    try:
        value: int | float = value_of(ast.parse(python, mode="eval").body)
    except (SyntaxError, ValueError, TypeError, ArithmeticError):
        return None
    return value if abs(value) < (1e308 if isinstance(value, float) else 1 << 64) else None
