"""Loads, stores and atomics for a group of lanes, with their bounds checks.

An address is `base + index * scale`. With no index, `scale` is the step from each lane to the next, and
a step of 0 means one address for all. One comparison usually shows that every lane is within the guard;
where it does not, the lanes are taken one by one.
"""

from collections.abc import Callable

from hip2py.lang.types import CType, boolean, i32, i64, u64, void
from hip2py.lower.ir import ptr
from hip2py.lower.lanes.code import LIKELY, Code, Operation, Value, as_mask, constant, constants, llvm_type
from hip2py.lower.lanes.serial import access_lanes, checked_access, distance, guard_parts, permit, room
from hip2py.lower.lanes.wave import first_active, has_all, has_any

# Up to this many elements apart, lanes are reached by one wide access and a shuffle.
_LONGEST_STEP = 4
_SLOW_READ = "noinline memory(read, inaccessiblemem: readwrite) willreturn"


def _one_by_one(
    code: Code,
    element: CType,
    how: str,
    kind: str,
    base: Value,
    index: Value | None,
    scale: int,
    mask: Value,
    guard: Value | None,
    site: Value,
    *values: Value,
) -> Value:
    attributes = _SLOW_READ if how == "read" and kind != "volatile" else "noinline"
    return code.helper(
        access_lanes,
        element,
        how,
        kind,
        base,
        index,
        scale,
        code.bits(mask),
        guard,
        site,
        *values,
        attributes=attributes,
    )


def _read(code: Code, element: CType, width: int, kind: str, address: Value) -> Value:
    return code.emit(
        element,
        width,
        f"load {'volatile ' * (kind == 'volatile')}{llvm_type(element, width)}, {address}, align 1",
    )


def _write(code: Code, kind: str, address: Value, value: Value, mask: Value | None) -> None:
    if mask and kind != "private":
        code.call(f"llvm.masked.store.{value.suffix}.p0", void, 0, value, address, mask)
        return
    # No other thread can see private memory, and unlike a masked store this lets it become registers.
    blended = (
        code.select(mask, value, _read(code, value.element, value.width, kind, address)) if mask else value
    )
    code.do(f"store {'volatile ' * (kind == 'volatile')}{blended}, {address}, align 1")


def _vector_access(
    code: Code, element: CType, kind: str, base: Value, step: int, mask: Value | None, value: Value | None
) -> Value | None:
    """Lanes `step` elements apart, where all of their span may be read."""
    width = mask.width if mask else value.width if value else code.width
    span = abs(step) * width
    if step < 0:
        base = code.byte_offset(base, step * (width - 1) * element.size)
    places = range(0, span, step) if step > 0 else range((width - 1) * -step, -1, step)
    if not value:
        whole = _read(code, element, span, kind, base)
        return whole if step == 1 else code.shuffle(whole, places)
    if step != 1:
        order = [places.index(place) if place in places else width for place in range(span)]
        value = code.shuffle(value, order)
        if mask or step != -1:
            mask = code.shuffle(mask or constant(boolean, 1, width), order, constant(boolean, 0, width))
    _write(code, kind, base, value, mask)
    return None


def _run(
    code: Code,
    element: CType,
    kind: str,
    base: Value,
    stride: int,
    mask: Value | None,
    guard: Value | None,
    site: Value,
    value: Value | None,
) -> Value | None:
    step, lanes = stride // element.size, mask or as_mask(code, True)
    fits = constant(boolean, 1)
    if guard:
        worker, start, size = guard_parts(code, guard)
        lowest = code.binary("add", distance(code, base, start), min(stride, 0) * (code.width - 1))
        fits = code.binary("icmp ult", lowest, room(code, size, abs(stride) * code.width))
    if value and mask and kind != "private" and code.target.vector_bits < 512:
        # Before AVX-512 a masked store is slow, or missing.
        whole = code.binary("and", fits, has_all(code, mask))
        code.return_if(whole, lambda: _vector_access(code, element, kind, base, step, None, value))
        if not code.target.masks_memory(element.size):
            fits = constant(boolean, 0)
    code.return_if(fits, lambda: _vector_access(code, element, kind, base, step, mask, value), LIKELY)
    if kind == "private" and step == 1 and guard:
        # All lanes have the same index, so all are outside. Naming no address lets the array become registers.
        null = constant(ptr, 0)
        permit(code, worker, site, first_active(code, lanes), null, null, size)
        return None if value else constant(element, 0, code.width)
    return _one_by_one(
        code,
        element,
        "write" if value else "read",
        kind,
        base,
        None,
        stride,
        lanes,
        guard,
        site,
        *filter(None, [value]),
    )


def _all_within(
    code: Code, element: CType, base: Value, index: Value, scale: int, mask: Value, guard: Value
) -> Value:
    _, start, size = guard_parts(code, guard)
    first, places = distance(code, base, start), room(code, size, element.size)
    if index.element.size == 8:
        offsets = code.binary("add", code.binary("mul", index, scale), code.spread(first))
        outside = code.binary("icmp uge", offsets, code.spread(places))
    else:
        left = code.intrinsic("usub.sat", places, first)
        count = code.intrinsic(
            "umin", code.binary("udiv", code.binary("add", left, scale - 1), scale), constant(u64, 2**31)
        )
        outside = code.binary("icmp uge", index, code.spread(code.resize(count, index.element)))
    return code.binary("xor", has_any(code, code.binary("and", outside, mask)), 1)


def _scattered(
    code: Code,
    element: CType,
    kind: str,
    base: Value,
    index: Value,
    scale: int,
    bits: Value,
    guard: Value | None,
    site: Value,
    value: Value | None,
) -> Value | None:
    mask = code.cast("bitcast", bits, boolean, code.width)
    fits = _all_within(code, element, base, index, scale, mask, guard) if guard else constant(boolean, 1)
    # A valid index of 32 bits is below 2**31, and x86 can gather only with signed ones.
    signed = index._replace(element=i32 if index.element.size == 4 else i64)
    size = min(code.width, code.target.vector_bits // 32)

    def by_register() -> Value | None:
        parts = []
        for start in range(0, code.width, size):
            cut: Callable[[Value], Value] = lambda vector: code.shuffle(vector, range(start, start + size))  # noqa: B023, E731
            parts.append(
                code.helper(
                    _register_access, element, kind, base, cut(signed), scale, cut(mask), value and cut(value)
                )
            )
        return None if value else code.join(parts)

    code.return_if(fits, by_register, LIKELY)
    return _one_by_one(
        code,
        element,
        "write" if value else "read",
        kind,
        base,
        index,
        scale,
        mask,
        guard,
        site,
        *filter(None, [value]),
    )


def _register_access(
    code: Code,
    element: CType,
    kind: str,
    base: Value,
    index: Value,
    scale: int,
    mask: Value,
    value: Value | None,
) -> Value | None:
    """Many indexes turn out to be consecutive or equal, which is several times faster than a gather."""
    width, zero = index.width, constant(element, 0, index.width)

    def address_of(position: Value) -> Value:
        return code.emit(ptr, position.width, f"getelementptr [{scale} x i8], {base}, {position}")

    def holds(expected: Value) -> Value:
        return code.binary(
            "xor", has_any(code, code.binary("and", code.binary("icmp ne", index, expected), mask)), 1
        )

    code.return_if(code.binary("xor", has_any(code, mask), 1), lambda: None if value else zero)
    lane = first_active(code, mask)
    leader = code.extract(index, lane)
    if scale == element.size or scale == 1:
        step = element.size // scale
        first = code.binary("sub", leader, code.binary("mul", code.resize(lane, index.element), step))
        consecutive = holds(
            code.binary(
                "add", code.spread(first, width), constants(index.element, range(0, width * step, step))
            )
        )
        if value:
            code.return_if(consecutive, lambda: _write(code, "global", address_of(first), value, mask))
        else:
            code.return_if(
                consecutive,
                lambda: code.call(
                    f"llvm.masked.load.{zero.suffix}.p0", element, width, address_of(first), mask, zero
                ),
            )
    if value:
        addresses = address_of(index)
        return code.call(
            f"llvm.masked.scatter.{value.suffix}.{addresses.suffix}", void, 0, value, addresses, mask
        )
    code.return_if(
        holds(code.spread(leader, width)),
        lambda: code.spread(_read(code, element, 0, kind, address_of(leader)), width),
    )
    # Idle lanes repeat the leader's read, so the gather needs no mask.
    addresses = address_of(code.select(mask, index, code.spread(leader, width)))
    return code.call(
        f"llvm.masked.gather.{zero.suffix}.{addresses.suffix}",
        element,
        width,
        addresses,
        constant(boolean, 1, width),
        zero,
    )


def _access(
    code: Code,
    element: CType,
    kind: str,
    base: Value,
    index: Value | None,
    scale: int,
    mask: Value | bool,
    guard: Value | None,
    number: int,
    value: Value | None,
) -> Value:
    site, how, values = constant(i32, number), "write" if value else "read", filter(None, [value])
    if not index and not scale:
        return code.helper(
            checked_access, element, how, kind, base, guard, site, first_active(code, mask), *values
        )
    step, rest = divmod(scale, element.size)
    can_mask = code.target.masks_memory(element.size) or kind == "private"
    if (
        not index
        and not rest
        and element.size <= 8
        and abs(step) <= (_LONGEST_STEP if can_mask or not value else 1)
    ):
        return code.helper(
            _run, element, kind, base, scale, mask if isinstance(mask, Value) else None, guard, site, value
        )
    lanes = as_mask(code, mask)
    if not code.target.masks_memory(element.size) or kind == "volatile":
        return _one_by_one(code, element, how, kind, base, index, scale, lanes, guard, site, *values)
    if not index:
        if scale < 0:
            base = code.byte_offset(base, scale * (code.width - 1))
        index, scale = constants(i32, range(code.width)[:: 1 if scale > 0 else -1]), abs(scale)
    code.module.inlining_budget -= 1
    attributes = "alwaysinline" if code.module.inlining_budget >= 0 else "noinline" if value else _SLOW_READ
    return code.helper(
        _scattered,
        element,
        kind,
        base,
        index,
        scale,
        code.bits(lanes),
        guard,
        site,
        value,
        attributes=attributes,
    )


@Operation
def load(
    code: Code,
    element: CType,
    kind: str,
    base: Value,
    index: Value | None,
    scale: int,
    mask: Value | bool,
    guard: Value | None,
    site: int,
) -> Value:
    """`kind` is global, volatile, shared or private."""
    return _access(code, element, kind, base, index, scale, mask, guard, site, None)


@Operation
def store(
    code: Code,
    value: Value,
    kind: str,
    base: Value,
    index: Value | None,
    scale: int,
    mask: Value | bool,
    guard: Value | None,
    site: int,
) -> Value:
    return _access(code, value.element, kind, base, index, scale, mask, guard, site, value)


@Operation
def atomic(
    code: Code,
    element: CType,
    how: str,
    kind: str,
    base: Value,
    index: Value | None,
    scale: int,
    mask: Value | bool,
    guard: Value | None,
    number: int,
    *values: Value,
) -> Value:
    """With one address and scalar values it is made once; otherwise once for each active lane."""
    site = constant(i32, number)
    if index or scale or any(value.width for value in values):
        return _one_by_one(
            code, element, how, kind, base, index, scale, as_mask(code, mask), guard, site, *values
        )
    return code.helper(
        checked_access, element, how, kind, base, guard, site, first_active(code, mask), *values
    )
