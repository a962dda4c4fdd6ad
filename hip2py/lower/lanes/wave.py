"""Operations across the lanes of a group."""

from hip2py.lang.types import FloatType, IntType, boolean, i32, inf, u8, u32, u64
from hip2py.lower.lanes.code import Code, Operation, Value, as_mask, constant, constants, integer_of_bits

_DEFINED_AT_ZERO = constant(boolean, 0)


def has_any(code: Code, mask: Value) -> Value:
    return code.binary("icmp ne", code.bits(mask), 0)


def has_all(code: Code, mask: Value) -> Value:
    return code.binary("icmp eq", code.bits(mask), -1)


def in_no_lane(code: Code, condition: Value, mask: Value) -> Value:
    return code.binary("icmp eq", code.bits(code.binary("and", condition, mask)), 0)


def first_active(code: Code, mask: Value | bool) -> Value:
    if not isinstance(mask, Value):
        return constant(i32, 0)
    return code.resize(code.intrinsic("cttz", code.bits(mask), _DEFINED_AT_ZERO), i32)


def last_active(code: Code, mask: Value) -> Value:
    idle = code.resize(code.intrinsic("ctlz", code.bits(mask), _DEFINED_AT_ZERO), i32)
    return code.binary("sub", constant(i32, code.width - 1), idle)


any_lane = Operation(has_any)


@Operation
def count_lanes(code: Code, mask: Value) -> Value:
    return code.resize(code.intrinsic("ctpop", code.bits(mask)), i32)


@Operation
def first_lane(code: Code, value: Value, mask: Value | bool) -> Value:
    return code.extract(value, first_active(code, mask))


@Operation
def last_lane(code: Code, value: Value, mask: Value | bool) -> Value:
    return code.extract(value, last_active(code, as_mask(code, mask)))


@Operation
def ballot(code: Code, mask: Value, warp_size: int) -> Value:
    if code.width <= warp_size:
        return code.resize(code.bits(mask), u64)
    waves = code.cast("bitcast", mask, integer_of_bits(warp_size), code.width // warp_size)
    return code.shuffle(code.resize(waves, u64), (lane // warp_size for lane in range(code.width)))


@Operation
def read_lane(code: Code, value: Value, lane: Value, mask: Value | bool, warp_size: int) -> Value:
    """An idle lane, or one past the end of a short block, gives 0."""
    zero = constant(value.element, 0, value.width)
    value = code.select(as_mask(code, mask), value, zero)
    lane = code.binary("and", lane, warp_size - 1)
    if code.width > warp_size:
        lane = code.binary("or", lane, constants(i32, (each & -warp_size for each in range(code.width))))
    present = code.binary("icmp ult", lane, code.width)
    lane = code.binary("and", lane, code.width - 1)
    found = _permute(code, value, lane) if lane.width else code.extract(value, lane)
    return code.select(present, found, constant(value.element, 0, lane.width))


def _permute(code: Code, value: Value, lanes: Value) -> Value:
    if code.target.vector_bits >= 256 and 8 <= code.width <= 64:
        return pick_words(code, value, lanes)
    return code.helper(_permute_in_memory, value, lanes, attributes="noinline memory(none)")


def pick_words(code: Code, table: Value, indexes: Value) -> Value:
    """`table[indexes]` within registers, for 8 lanes or more of 4 or 8 bytes. It needs AVX2."""
    count = table.element.size // 4
    words = code.cast("bitcast", table, u32, table.width * count)
    planes = [code.shuffle(words, range(plane, words.width, count)) for plane in range(count)]
    moved = code.join([_pick(code, plane, indexes) for plane in planes])
    order = (plane * indexes.width + lane for lane in range(indexes.width) for plane in range(count))
    return code.cast("bitcast", code.shuffle(moved, order), table.element, indexes.width)


def _pick(code: Code, words: Value, indexes: Value) -> Value:
    """One AVX-512 instruction picks 16 words out of 32, and one of AVX2 picks 8 out of 8."""
    lanes = min(code.target.vector_bits // 32, indexes.width)
    if indexes.width > lanes:
        starts = range(0, indexes.width, lanes)
        return code.join([_pick(code, words, code.shuffle(indexes, range(n, n + lanes))) for n in starts])
    half = words.width // 2
    if words.width == 8:
        return code.call("llvm.x86.avx2.permd", u32, 8, words, indexes)
    if words.width == 16 == lanes:
        return code.call("llvm.x86.avx512.permvar.si.512", u32, 16, words, indexes)
    low, high = code.shuffle(words, range(half)), code.shuffle(words, range(half, words.width))
    if half == lanes and code.target.vector_bits == 512:
        return code.call(f"llvm.x86.avx512.vpermi2var.d.{32 * lanes}", u32, lanes, low, indexes, high)
    is_low = code.binary("icmp eq", code.binary("and", indexes, half), 0)
    return code.select(is_low, _pick(code, low, indexes), _pick(code, high, indexes))


def _permute_in_memory(code: Code, value: Value, lanes: Value) -> Value:
    buffer = code.allocate(value.element.size * value.width)
    code.do(f"store {value}, {buffer}, align 64")
    addresses = code.byte_offset(buffer, code.binary("mul", lanes, value.element.size))
    name = f"llvm.masked.gather.{value.suffix}.{addresses.suffix}"
    return code.call(name, value.element, value.width, addresses, as_mask(code, True), value)


def _neutral(name: str, value: Value) -> Value:
    element = value.element
    lowest, highest = (element.lowest, element.highest) if isinstance(element, IntType) else (-inf, inf)
    return constant(element, {"min": highest, "max": lowest, "and": -1}.get(name, -0.0), value.width)


@Operation
def reduce(code: Code, name: str, value: Value, mask: Value | bool) -> Value:
    value = code.select(as_mask(code, mask), value, _neutral(name, value))
    if isinstance(value.element, FloatType) and name == "add":
        while value.width > 1:
            half = value.width // 2
            value = code.binary(
                "fadd", code.shuffle(value, range(half)), code.shuffle(value, range(half, 2 * half))
            )
        return code.extract(value, constant(u8, 0))
    if name in ("min", "max"):
        name = (
            ("s" if value.element.signed else "u") + name
            if isinstance(value.element, IntType)
            else "f" + name
        )
    return code.call(f"llvm.vector.reduce.{name}.{value.suffix}", value.element, 0, value)


@Operation
def sum_before(code: Code, value: Value, mask: Value | bool) -> Value:
    """For each lane, the sum over the active lanes below it."""
    zero = constant(value.element, 0, value.width)
    own = total = code.select(as_mask(code, mask), value, zero)
    for step in (1 << power for power in range(code.width.bit_length() - 1)):
        shifted = code.shuffle(zero, range(code.width - step, 2 * code.width - step), total)
        total = code.binary("add", total, shifted)
    return code.binary("sub", total, own)
