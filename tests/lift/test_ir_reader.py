"""The reader of LLVM IR: what it makes of known text, and that damaged text never crashes it."""

import random
import re
import struct
from pathlib import Path

import pytest

from hip2py.frontend import clang
from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.module import Module
from hip2py.frontend.ir.tokens import IRError
from hip2py.frontend.options import CompileOptions

TEXT = r"""
target triple = "amdgcn-amd-amdhsa"
%struct.S = type { i8, double, [3 x i16] }
%"class.a::B" = type <{ i8, i32, <3 x float> }>
@"odd name\22" = internal addrspace(3) global %struct.S undef, align 16, !dbg !1
@table = constant { [3 x i8], ptr, float, half } { [3 x i8] c"@\5C\00", ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @other, i64 4), float 0x3FB99999A0000000, half 0xH3C00 }
@other = external global i32
@same = alias void (ptr), ptr @f

define internal fastcc zeroext i1 @f(ptr addrspace(5) sret(%"class.a::B") align 1 %out, i32 %0) #0 !dbg !2 {
  %sum = add nuw nsw i32 %0, -1, !dbg !3
    #dbg_declare(ptr %out, !1, !DIExpression(DW_OP_deref), !3)
  %less = fcmp fast ult <2 x float> splat (float 1.000000e+00), zeroinitializer
  %pair = cmpxchg weak volatile ptr @other, i32 1, i32 %sum syncscope("agent") acq_rel monotonic, align 4
  %ok = extractvalue { i32, i1 } %pair, 1
  switch i32 %sum, label %done [
    i32 1, label %"a b"
  ], !dbg !3

"a b":                                            ; preds = %1
  %n = invoke i32 (ptr, ...) @"\01print"(ptr noundef @table, double -0.000000e+00) #0
          to label %done unwind label %done

done:
  %result = phi i1 [ %ok, %1 ], [ true, %"a b" ]
  ret i1 %result
}

declare i32 @"\01print"(ptr, ...)
attributes #0 = { nounwind }
!1 = !DILocalVariable(name: "a, b: \22c)", arg: 2, scope: !2, line: 4)
!2 = distinct !DISubprogram(name: "f", scope: !4, file: !4, line: 3, flags: DIFlagPrototyped | DIFlagThunk)
!3 = !DILocation(line: 5, column: 7, scope: !2)
!4 = !DIFile(filename: "../b.hip", directory: "/a/c")
"""  # noqa: E501


def test_types_have_llvms_layout():
    module = Module(TEXT)
    plain, packed = module.named_type("struct.S"), module.named_type('"class.a::B"')
    assert (plain.offsets, plain.size, plain.align) == ([0, 8, 16], 24, 8)
    assert (packed.offsets, packed.size, packed.align, packed.name) == ([0, 1, 5], 21, 1, "class.a::B")


def test_variables_and_constants():
    module = Module(TEXT)
    shared = module.variable('odd name"')
    assert (shared.address_space, shared.align, shared.debug) == (3, 16, 1)
    text, address, single, half = module.variable("table").initializer.items
    assert text.data == b"@\\\0"
    assert address.instruction.operands == [ir.Global(ir.POINTER, "other"), ir.Number(ir.Int(64), 4)]
    assert (single.bits.to_bytes(4, "little"), half.bits) == (struct.pack("<f", 0.1), 0x3C00)
    assert module.variable("other").initializer is None
    assert module.variable("same").initializer.name == "f"
    assert module.mentions("f") == ["other", "print", "table"]


def test_instructions():
    module = Module(TEXT)
    function, (entry, middle, last) = module.function("f"), module.blocks("f")
    assert (
        function.parameters[0].attributes["sret"].name == "class.a::B" and "nounwind" in function.attributes
    )
    assert [block.label for block in (entry, middle, last)] == ["1", "a b", "done"]
    add, declare, compare, exchange, extract, switch = entry.instructions
    assert (add.flags, add.operands[1].bits, add.location) == ({"nuw", "nsw"}, 2**32 - 1, 3)
    assert (declare.opcode, declare.indices) == ("declare", (1,)) and "DW_OP_deref" in declare.flags
    assert (compare.flags, compare.type) == ({"ult"}, ir.Vector(2, ir.BIT))
    assert (len(exchange.operands), exchange.align, extract.type) == (3, 4, ir.BIT)
    assert (switch.labels, switch.location) == (("done", "a b"), 3)
    (invoke,) = middle.instructions
    assert invoke.subject == ir.FunctionType(ir.Int(32), (ir.POINTER,), variadic=True)
    assert (invoke.operands[2].bits, invoke.labels) == (1 << 63, ("done", "done"))
    assert last.instructions[0].labels == ("1", "a b")


def test_debug_information():
    debug = Module(TEXT).debug
    assert (debug.node(1).name, debug.node(1).integer("arg")) == ('a, b: "c)', 2)
    assert debug.node(3).location == ("/a/b.hip", 5, 7)
    assert debug.node(2).has_flag("Thunk") and not debug.node(2).has_flag("Proto")


def read_everything(text):
    module = Module(text)
    types = [module.named_type(name) for name in module.type_lines]
    types += [module.variable(name).type for name in module.variable_lines]
    for name in module.function_lines:
        module.mentions(name)
        if module.function(name).body is not None:
            types += [i.subject for block in module.blocks(name) for i in block.instructions]
    for type in filter(None, types):
        type.size, type.align, hash(type)
    module.debug.all_records(), module.debug.subprogram_named("f")
    for node in module.debug.containing(""):
        node.name, node.tag, node.nodes("elements"), node.location, node.scope_numbers, node.scopes()


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("!1 = !DILexicalBlock(scope: !2)\n!2 = !DILexicalBlock(scope: !1)", "a scope inside itself"),
        ("%a = type { %b }\n%b = type { %a }", "expected a type"),
        (f"@a = external global {'[1 x ' * 2000}i8{']' * 2000}", "nested deeper"),
    ],
    ids=["scopes", "types", "brackets"],
)
def test_what_has_no_end_is_refused(text, problem):
    with pytest.raises(IRError, match=problem):
        read_everything(text)


def test_named_types_nest_to_any_depth():
    lines = [f"%t{n} = type {{ i8, %t{n + 1} }}" for n in range(2000)]
    assert Module("\n".join([*lines, "%t2000 = type { i8 }"])).named_type("t0").size == 2001


ODD_PIECES = [
    "9" * 30,
    "9" * 5000,
    "-1",
    "0",
    "\n",
    "²",
    '"',
    "\\",
    "\0",
    "1.0e999",
    "0xK7",
    "void",
    "x" * 20000,
]
ODD_PIECES += [opener * 1500 for opener in ("{", "[1 x ", "(", "ptr bitcast (", ", !a !1", "%a")]


def damaged(text, generator):
    lines = text.split("\n")
    for _ in range(generator.randint(1, 3)):
        row = generator.randrange(len(lines))
        pieces = re.findall(r"\s+|[%@!]?[\w.]+|.", lines[row]) or [""]
        at = generator.randrange(len(pieces))
        others = re.findall(r"[%@!]?[\w.]+|\S", generator.choice([lines[row], generator.choice(lines)])) or [
            ""
        ]
        alike = [other for other in others if other[:1] == pieces[at][:1]] or others
        changes = [
            [*pieces[:at], *pieces[at + 1 :]],
            [*pieces[:at], generator.choice(alike), *pieces[at + 1 :]],
            [*pieces[:at], generator.choice(others), *pieces[at:]],
            [*pieces[:at], generator.choice(ODD_PIECES), *pieces[at + 1 :]],
            [*pieces[:at], *pieces[at : at + 3] * 400, *pieces[at:]],
            [*pieces[:at], *generator.choice(lines).partition(" ")[1:]],
            pieces[:at],
            [generator.choice(lines)],
        ]
        lines[row] = "".join(generator.choice(changes))
    return "\n".join(lines)


@pytest.mark.parametrize(("source", "rounds"), [(None, 1500), ("arith_bitfields_punning.hip", 40)])
def test_damaged_text_is_read_or_refused(source, rounds):
    text = (
        clang.device_ir(Path(__file__).parent.parent / "cases" / source, CompileOptions()) if source else TEXT
    )
    read_everything(text)
    generator, refused = random.Random(1), 0
    for _ in range(rounds):
        try:
            read_everything(damaged(text, generator))
        except IRError:
            refused += 1
    assert 0 < refused < rounds
