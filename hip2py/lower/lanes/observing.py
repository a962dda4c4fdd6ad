"""Shows accesses to the code that looks for races, in as few pieces as their addresses allow."""

from hip2py.lang.types import boolean, i32, i64, u64, void
from hip2py.lower.abi import SITE_WRITES
from hip2py.lower.lanes.code import Code, Operation, Value, as_mask, constant, constants


def _show(
    code: Code, worker: Value, site: Value, how: Value, lane: Value, address: Value, size: Value
) -> None:
    code.call("hip2py_observe", void, 0, worker, site, how, lane, address, size)


def _by_runs(
    code: Code, worker: Value, site: Value, how: Value, base: Value, offsets: Value, bits: Value, size: int
) -> None:
    """Each piece is the lowest lane left, those that follow it in memory, and those at its own address."""
    pending, top = code.allocate(bits.element.size), code.label()
    code.do(f"store {bits}, {pending}\nbr label %{top}\n{top}:")
    left = code.load(bits.element, 0, pending)
    code.return_if(code.binary("icmp eq", left, 0), lambda: None)
    lane = code.intrinsic("cttz", left, constant(boolean, 1))
    first = code.extract(offsets, lane)
    start = code.binary("sub", first, code.binary("mul", code.resize(lane, i64), size))
    in_row = code.binary("add", code.spread(start), constants(i64, range(0, size * code.width, size)))
    following = code.binary("and", code.bits(code.binary("icmp eq", offsets, in_row)), left)
    # Adding its lowest bit clears the lowest unbroken run of bits.
    carried = code.binary("add", following, code.binary("shl", constant(bits.element, 1), lane))
    run = code.binary("and", following, code.binary("xor", carried, -1))
    length = code.binary("mul", code.resize(code.intrinsic("ctpop", run), u64), size)
    _show(code, worker, site, how, code.resize(lane, i32), code.byte_offset(base, first), length)
    done = code.binary("or", run, code.bits(code.binary("icmp eq", offsets, code.spread(first))))
    code.do(
        f"store {code.binary('and', left, code.binary('xor', done, -1))}, {pending}\nbr label %{top}\n{code.label()}:"
    )


@Operation
def observe(
    code: Code,
    worker: Value,
    base: Value,
    index: Value | None,
    scale: int,
    mask: Value | bool,
    number: int,
    treatment: int,
) -> None:
    size, site, how = number % SITE_WRITES, constant(i32, number), constant(i32, treatment)
    if not code.width or (mask is True and not index and scale in (0, size)):
        length = constant(u64, size * code.width if scale else size)
        shown = code.select(as_mask(code, mask), length, constant(u64, 0)) if not code.width else length
        return _show(code, worker, site, how, constant(i32, 0), base, shown)
    positions = code.resize(index, i64) if index else constants(i64, range(code.width))
    offsets, bits = code.binary("mul", positions, scale), code.bits(as_mask(code, mask))
    code.helper(_by_runs, worker, site, how, base, offsets, bits, size, attributes="noinline")
    return None
