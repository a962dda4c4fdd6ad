"""The ops that each built-in stands for."""

from hip2py.errors import Hip2pyError
from hip2py.lang.types import (
    ArrayType,
    CType,
    FloatType,
    IntType,
    NumberType,
    PointerType,
    array_of,
    boolean,
    f64,
    i32,
    u32,
    u64,
    unqualified,
    void,
)
from hip2py.lower import copies, ir
from hip2py.lower.builder import Builder, unsigned_of_size
from hip2py.lower.ir import Op, ptr

_SAME_OP = {"syncwarp", "grid_sync", "threadfence", "pause", "ballot", "lane_id", "malloc", "free", "clock64"}
_RENAMED = {"syncthreads": "barrier", "syncthreads_count": "count"} | {name: name for name in _SAME_OP}
_ON_INTEGERS = {"cdiv": "div", "cmod": "rem"} | {name: name for name in ir.BIT_FUNCTIONS}
_ON_FLOATS = {"fmin": "min", "fmax": "max"} | {name: name for name in ir.FLOAT_FUNCTIONS}
_FAULTS = {
    "trap": ir.Fault("trap", "the kernel called abort or trap"),
    "unreachable": ir.Fault(
        "trap", "the kernel reached code that cannot be reached, such as a missing return"
    ),
}


def lower_primitive(build: Builder, name: str, result: CType, args: list[Op], given: list[CType]) -> Op:
    """`args` have the signature's types; `given` are their types as written."""
    if name in _RENAMED:
        return build.effect(_RENAMED[name], result, *args)
    if name in _ON_INTEGERS or name in _ON_FLOATS:
        kind, table = (IntType, _ON_INTEGERS) if name in _ON_INTEGERS else (FloatType, _ON_FLOATS)
        if not isinstance(args[0].type, kind) or args[0].type is boolean:
            raise Hip2pyError(f"{name} does not apply to {args[0].type}")
        return build.pure(table[name], result, *args)
    if name.startswith("atomic"):
        return _atomic(build, name.removeprefix("atomic").lstrip("_").lower(), result, args)
    if name in ("read_lane", "read_first_lane"):
        carrier = u32 if result.size < 4 else u64 if result is ptr else result
        narrow = unsigned_of_size(result.size) if carrier is not result else result
        moved = build.effect(name, carrier, build.convert(build.bitcast(args[0], narrow), carrier), *args[1:])
        return build.bitcast(build.convert(moved, narrow), result)
    if name in ("memcpy", "memmove", "memset"):
        _block_operation(build, name, args, given)
        return args[0]
    if name == "printf":
        promoted = [build.convert(arg, promoted_for_varargs(arg.type)) for arg in args]
        return build.effect("extern", i32, *promoted, attr=ir.Extern("printf", fixed=1))
    if name == "current_device":
        return ir.floating("position", i32, "device")
    if name in _FAULTS:
        return build.effect("fault", attr=_FAULTS[name])
    if name == "unsupported" and isinstance(args[0].attr, bytes):
        return build.effect("unsupported", attr=args[0].attr[:-1].decode(errors="replace"))
    raise Hip2pyError(f"{name} cannot be called in this way")


def promoted_for_varargs(ctype: CType) -> CType:
    return f64 if isinstance(ctype, FloatType) and ctype.size < 8 else i32 if ctype.size < 4 else ctype


def _atomic(build: Builder, operation: str, result: CType, args: list[Op]) -> Op:
    ctype = args[1].type if len(args) > 1 else result
    if not isinstance(ctype, NumberType) and ctype is not ptr:
        raise Hip2pyError(f"atomics do not apply to {ctype}")
    if not isinstance(ctype, IntType) and operation in ("and", "or", "xor", "inc", "dec"):
        raise Hip2pyError(f"atomic{operation.title()} needs an integer, not {ctype}")
    # Moving and comparing need only the bits.
    carrier = unsigned_of_size(ctype.size)
    if operation not in ("load", "store", "exch", "cas") and isinstance(ctype, NumberType):
        carrier = ctype  # type: ignore[assignment]
    values = [build.bitcast(value, carrier) for value in args[1:]]
    old = build.effect("atomic", carrier, args[0], *values, attr=ir.Access(operation=operation))
    return build.bitcast(old, ctype)


def _block_operation(build: Builder, name: str, args: list[Op], given: list[CType]) -> None:
    target, source, count = args
    if count.name == "const":
        covering = _covering_type(count.attr, given[:2])
        small = count.attr <= copies.MOST_PIECES
        if name == "memset" and source.name == "const":
            return copies.fill(build, target, source.attr & 0xFF, covering)
        if name == "memcpy" and source.name == "static" and isinstance(source.attr, bytes):
            return copies.initialize(build, target, source, covering)
        if name == "memcpy" or (name == "memmove" and small):
            return copies.copy(build, target, source, covering)
    build.effect(name, void, *args)


def _covering_type(size: int, given: list[CType]) -> CType:
    """A type of this size whose scalars are those of the memory, where a pointer's type tells them."""
    for pointer in given:
        target = unqualified(pointer.target) if isinstance(pointer, PointerType) else void
        while target is not void and target.size:
            if size % target.size == 0 and (target.size > 1 or size > 16):
                return array_of(target, size // target.size)
            target = target.element if isinstance(target, ArrayType) else void
    unit = next(unit for unit in (4, 2, 1) if size % unit == 0)
    return array_of(unsigned_of_size(unit), size // unit)
