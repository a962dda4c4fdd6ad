"""Splits a line of IR into tokens, and reads the types and constants in it."""

import re
import struct
from collections.abc import Callable, Iterator
from itertools import accumulate, repeat
from typing import NoReturn

from hip2py.errors import Hip2pyError
from hip2py.frontend.ir import model as ir
from hip2py.lang.types import bf16, f16, f32

NAME = r'(?:[-\w$.]+|"[^"]*")'
_TOKEN = re.compile(rf'[%@]{NAME}|[c!]?"[^"]*"|[!#$]?[-+\w$.]+|\S')
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|\\)")
_INTEGER = re.compile(r"-?[0-9]{1,400}")
_LONGEST_VECTOR = 1 << 16
_DEEPEST = 128  # brackets in a line, which are read by recursion

CASTS = frozenset(
    "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast "
    "addrspacecast".split()
)
BINARY = frozenset(
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem".split()
)
_FLAGS = frozenset(
    "nuw nsw nusw exact disjoint nneg samesign inbounds fast nnan ninf nsz arcp contract afn reassoc "
    "volatile atomic weak inalloca".split()
)
_SIMPLE_TYPES: dict[str, ir.Type] = {
    **{name: ir.Sizeless(name) for name in ("void", "label", "metadata", "token")},
    **{name: ir.Float(name) for name in ir.FLOAT_SIZES},
    **{f"i{bits}": ir.Int(bits) for bits in range(1, 1025)},
    "ptr": ir.POINTER,
}
_ZEROS = frozenset(("null", "zeroinitializer", "undef", "poison", "none"))
_VALUE_WORDS = _ZEROS | CASTS | BINARY | {"true", "false", "getelementptr", "splat", "blockaddress", "asm"}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_NESTING = dict.fromkeys(_CLOSERS, 1) | dict.fromkeys(_CLOSERS.values(), -1)


class IRError(Hip2pyError):
    def __init__(self, problem: str, line: str) -> None:
        super().__init__(f"cannot read LLVM IR: {problem} in `{line.strip()[:200]}`")


def unescape(quoted: str) -> bytes:
    text = quoted[quoted.index('"') + 1 : -1].encode(errors="replace")
    return _ESCAPE.sub(lambda match: b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)]), text)


def plain_name(name: str) -> str:
    """A name without its quotes, or the marker that an asm label starts with."""
    return unescape(name).decode(errors="replace").lstrip("\1") if name.startswith('"') else name


class Tokens:
    def __init__(self, line: str, named_type: Callable[[str], ir.Type | None]) -> None:
        self.line = line
        self._tokens = [*_TOKEN.findall(line), ""]
        if (
            len(self._tokens) > _DEEPEST
            and max(accumulate(map(_NESTING.get, self._tokens, repeat(0)))) > _DEEPEST
        ):
            raise IRError(f"brackets nested deeper than {_DEEPEST}", line)
        self._index = 0
        self._named_type = named_type
        self.next: str = self._tokens[0]  # empty at the end of the line

    def fail(self, expected: str) -> NoReturn:
        raise IRError(f"expected {expected} before {self.next or 'the end'}", self.line)

    def take(self) -> str:
        token = self.next
        if not token:
            self.fail("more")
        self._index += 1
        self.next = self._tokens[self._index]
        return token

    def accept(self, token: str) -> bool:
        return self.next == token and bool(self.take())

    def expect(self, token: str) -> None:
        if not self.accept(token):
            self.fail(token)

    def peek_second(self) -> str:
        return self.next and self._tokens[self._index + 1]

    def integer(self) -> int:
        if not _INTEGER.fullmatch(self.next):
            self.fail("an integer")
        return int(self.take())

    def name(self, sigil: str) -> str:
        if len(self.next) < 2 or self.next[0] != sigil:
            self.fail(f"a name with {sigil}")
        return plain_name(self.take()[1:])

    def metadata_number(self) -> int:
        if not re.fullmatch("![0-9]{1,20}", self.next):
            self.fail("a metadata number")
        return int(self.take()[1:])

    def items(self, opener: str) -> Iterator[None]:
        """Yields once before each comma-separated item between a pair of brackets."""
        self.expect(opener)
        while not self.accept(_CLOSERS[opener]):
            yield
            if self.next != _CLOSERS[opener]:
                self.expect(",")

    def skip_parentheses(self) -> list[str]:
        skipped: list[str] = []
        depth = 0
        while depth or (self.next == "(" and not skipped):
            skipped.append(self.take())
            depth += (skipped[-1] == "(") - (skipped[-1] == ")")
        return skipped

    def flags(self) -> frozenset[str]:
        flags = []
        while self.next in _FLAGS or self.next == "inrange":
            flags.append(self.take())
            if flags[-1] == "inrange":
                self.skip_parentheses()
        return frozenset(flags)

    def attributes(self) -> dict[str, ir.Type | None]:
        """The keywords up to the next type, value or punctuation."""
        found: dict[str, ir.Type | None] = {}
        while (word := self.next)[:1].isalpha() and word[-1] != '"':
            if word in _SIMPLE_TYPES or word in _VALUE_WORDS:
                break
            found[self.take()] = None
            if word in ("sret", "byval", "byref"):
                self.expect("(")
                found[word] = self.type()
                self.expect(")")
            elif word in ("align", "cc") and self.next != "(":
                self.integer()
            else:
                self.skip_parentheses()
        return found

    def type(self) -> ir.Type:
        token = self.next
        if token in _SIMPLE_TYPES:
            self.take()
            if self.accept("addrspace"):
                self.skip_parentheses()
            return _SIMPLE_TYPES[token]
        if token.startswith("%") and (named := self._named_type(token[1:])):
            self.take()
            return named
        if token == "{":
            return ir.Struct(tuple(self.type() for _ in self.items("{")))
        if token not in ("[", "<"):
            self.fail("a type")
        self.take()
        result: ir.Type
        if token == "<" and self.next == "{":
            result = ir.Struct(tuple(self.type() for _ in self.items("{")), packed=True)
        else:
            length = self.integer()
            if length < 0 or (token == "<" and length > _LONGEST_VECTOR):
                self.fail("a usable length")
            self.expect("x")
            result = (ir.Array if token == "[" else ir.Vector)(length, self.type())
        self.expect(_CLOSERS[token])
        return result

    def typed_value(self) -> ir.Value:
        return self.value(self.type())

    def value(self, type: ir.Type) -> ir.Value:
        token = self.next
        if token.startswith("%"):
            return ir.Local(type, self.name("%"))
        if token.startswith("@"):
            return ir.Global(type, self.name("@"))
        if token in ("[", "{", "<"):
            return self._aggregate(type)
        if token in _VALUE_WORDS:
            return self._keyword_value(self.take(), type)
        if token.startswith('c"'):
            return ir.Bytes(type, unescape(self.take()))
        if isinstance(type, ir.Int):
            return ir.Number(type, self.integer() % (1 << type.bits))
        if isinstance(type, ir.Float):
            return ir.Number(type, self._float_bits(type))
        self.fail("a value")

    def _aggregate(self, type: ir.Type) -> ir.Value:
        packed = self.peek_second() == "{" and isinstance(type, ir.Struct) and self.accept("<")
        items = [self.typed_value() for _ in self.items(self.next)]
        if packed:
            self.expect(">")
        return ir.Aggregate(type, items)

    def _keyword_value(self, word: str, type: ir.Type) -> ir.Value:
        if word in _ZEROS:
            return ir.Zero(type)
        if word in ("true", "false"):
            return ir.Number(type, int(word == "true"))
        if word == "blockaddress":
            self.skip_parentheses()
            return ir.Opaque(type, "the address of a label")
        if word == "asm":
            self.attributes()
            text = self.take()
            self.expect(",")
            self.take()
            return ir.Opaque(type, "inline assembly", text.strip('"'))
        flags = self.flags()
        self.expect("(")
        if word == "splat":
            if not isinstance(type, ir.Vector):
                self.fail("a vector")
            item = self.typed_value()
            self.expect(")")
            return ir.Aggregate(type, [item] * type.length)
        subject = self.type() if word == "getelementptr" else ir.VOID
        operands = [] if word == "getelementptr" else [self.typed_value()]
        while self.accept(","):
            operands.append(self.typed_value())
        if self.accept("to"):
            self.type()
        self.expect(")")
        return ir.Computed(type, ir.Instruction(word, type, operands, flags, subject=subject))

    def _float_bits(self, type: ir.Float) -> int:
        if match := re.fullmatch("0x([HRKL]?)([0-9A-F]{1,32})", self.next):
            self.take()
            if match[1] or type.name == "double":
                return int(match[2], 16)
            bits = int(match[2], 16) % (1 << 64)
            if bits >> 52 & 0x7FF == 0x7FF and type.name == "float":  # keeps a NaN's payload
                return bits >> 63 << 31 | 0xFF << 23 | bits >> 29 & 0x7FFFFF
            number: float = struct.unpack("<d", bits.to_bytes(8, "little"))[0]
        elif re.fullmatch(r"-?[0-9]+\.[0-9]*(e[-+]?[0-9]+)?", self.next):
            number = float(self.take())
        else:
            self.fail("a float")
        narrow = {"half": f16, "bfloat": bf16, "float": f32}.get(type.name)
        return int.from_bytes(narrow.pack(number) if narrow else struct.pack("<d", number), "little")
