"""Appends ops to a body, simplifying each as it is made."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hip2py.errors import Location
from hip2py.lang.types import INTEGERS, CType, FloatType, IntType, boolean, f32, f64, i32, i64, u64, void
from hip2py.lower import ir
from hip2py.lower.fold import constant_value, limit_of
from hip2py.lower.ir import FALSE, TRUE, Op, const, ptr

_COMMUTATIVE = {"add", "mul", "and", "or", "xor", "eq", "ne"}
_ZERO_IS_NEUTRAL = {"add", "sub", "or", "xor", "shl", "shr"}


def unsigned_of_size(size: int) -> IntType:
    return INTEGERS[size * 8, False]


class Builder:
    def __init__(self, body: ir.Body) -> None:
        self.body = body
        self.location: Location | None = None
        # The pure ops and loads in scope, oldest first, so that an equal one is reused.
        self._available: dict[object, Op] = {}
        # Goes up wherever memory may have changed.
        self.memory_version = 0

    @contextmanager
    def inside(self, body: ir.Body) -> Iterator[None]:
        outer, count = self.body, len(self._available)
        self.body = body
        try:
            yield
        finally:
            self.body = outer
            while len(self._available) > count:
                self._available.popitem()

    def effect(self, name: str, ctype: CType = void, *args: Op, attr: Any = None) -> Op:
        op = Op(name, ctype, args, attr, self.location)
        self.memory_version += ir.has_effect(op)
        self.body.append(op)
        return op

    def pure(self, name: str, ctype: CType, *args: Op, attr: Any = None) -> Op:
        if name in _COMMUTATIVE and args[0].name == "const":
            args = args[::-1]
        if args and name != "offset" and all(arg.name == "const" for arg in args):
            if folded := constant_value(name, ctype, args):
                return folded
        if simpler := self._simplify(name, ctype, args, attr):
            return simpler
        key = (name, ctype, args, attr)
        op = self._available.get(key)
        if op is None:
            op = self._available[key] = self.effect(name, ctype, *args, attr=attr)
            if isinstance(ctype, IntType) and ctype is not boolean:
                op.limit = limit_of(name, ctype, args)
        return op

    def add_copy(self, op: Op) -> Op:
        """Append an op that is not pure, unless it reads again what is still there."""
        if op.name == "load" and not op.attr.volatile:
            earlier = self._available.setdefault((op.args[0], op.type, op.attr, self.memory_version), op)
            if earlier is not op:
                return earlier
        self.memory_version += ir.has_effect(op)
        self.body.append(op)
        return op

    def binary(self, name: str, x: Op, y: Op | int) -> Op:
        right = y if isinstance(y, Op) else const(x.type, y)
        return self.pure(name, boolean if name in ir.COMPARISONS else x.type, x, right)

    def negate(self, condition: Op) -> Op:
        return self.binary("xor", condition, TRUE)

    def select(self, condition: Op, x: Op, y: Op) -> Op:
        return self.pure("select", x.type, condition, x, y)

    def convert(self, value: Op, ctype: CType) -> Op:
        if value.type is ctype:
            return value
        if ctype is boolean:
            return self.binary("ne", value, 0)
        if value.type is ptr:
            return self.convert(self.bitcast(value, u64), ctype)
        if ctype is ptr:
            return self.bitcast(self.convert(value, u64), ptr)
        return self.pure("convert", ctype, value)

    def bitcast(self, value: Op, ctype: CType) -> Op:
        """Between types of one size. A bool counts as its byte in memory."""
        if value.type is ctype:
            return value
        if all(isinstance(side, IntType) for side in (value.type, ctype)):
            return self.convert(value, ctype)
        if ptr in (value.type, ctype) and u64 not in (value.type, ctype):
            value = self.bitcast(value, u64)
        return self.pure("bitcast", ctype, value)

    def offset(self, address: Op, index: Op | int, scale: int = 1) -> Op:
        return self.pure(
            "offset", ptr, address, index if isinstance(index, Op) else const(i64, index), attr=scale
        )

    def load(self, address: Op, ctype: CType, access: ir.Access = ir.PLAIN) -> Op:
        return self.effect("load", ctype, address, attr=access)

    def store(self, address: Op, value: Op, access: ir.Access = ir.PLAIN) -> None:
        self.effect("store", void, address, value, attr=access)

    def temporary(self, ctype: CType, name: str = "temporary") -> Op:
        return ir.local_address(ir.Local(name, ctype.size, ctype.align, self.location))

    @contextmanager
    def when(self, condition: Op) -> Iterator[ir.If]:
        branch = ir.If(condition)
        self.body.append(branch)
        with self.inside(branch.then):
            yield branch

    @contextmanager
    def block(self) -> Iterator[ir.Block]:
        block = ir.Block()
        self.body.append(block)
        with self.inside(block.body):
            yield block

    @contextmanager
    def loop(self) -> Iterator[None]:
        loop = ir.Loop(location=self.location)
        self.body.append(loop)
        with self.inside(loop.body):
            yield

    def exit_unless(self, condition: Op, target: ir.Block) -> None:
        self.body.append(ir.If(self.negate(condition), [ir.Exit(target)]))

    @contextmanager
    def count_to(self, count: Op) -> Iterator[Op]:
        counter = self.temporary(count.type)
        self.store(counter, const(count.type, 0))
        with self.block() as done, self.loop():
            index = self.load(counter, count.type)
            self.exit_unless(self.binary("lt", index, count), done)
            yield index
            self.store(counter, self.binary("add", index, 1))

    def _simplify(self, name: str, ctype: CType, args: tuple[Op, ...], attr: Any) -> Op | None:
        if name == "offset":
            return self._simplify_offset(args[0], args[1], attr)
        if name == "select":
            return self._simplify_select(*args)
        if name in ("convert", "bitcast"):
            return self._simplify_cast(name, ctype, args[0])
        source = args[0].type
        if isinstance(source, FloatType):
            return self._widen_half(name, ctype, args, attr) if source.bits == 16 else None
        if isinstance(source, IntType) and len(args) == 2:
            return self._simplify_integers(name, source, *args)
        return None

    def _widen_half(self, name: str, ctype: CType, args: tuple[Op, ...], attr: Any) -> Op:
        """CPUs have no 16-bit arithmetic. The wider result has enough digits to round correctly."""
        wide = f64 if name == "fma" else f32
        wide_args = [self.convert(arg, wide) for arg in args]
        return self.convert(
            self.pure(name, boolean if ctype is boolean else wide, *wide_args, attr=attr), ctype
        )

    def _simplify_offset(self, address: Op, index: Op, scale: int) -> Op | None:
        if index.name == "convert" and _keeps_index(index.args[0].type, index.type):
            return self.offset(address, index.args[0], scale)
        if address.name == "offset" and scale > 0 and address.attr % scale == 0:
            if whole := _undivided(address.args[1], address.attr // scale, index):
                return self.offset(address.args[0], whole, scale)
        if index.name != "const":
            if index.type.size < 4 or index.type.size > 8:
                narrow = index.type.size < 4
                return self.pure(
                    "offset", ptr, address, self.convert(index, i32 if narrow else i64), attr=scale
                )
            return None
        distance = i64.convert(index.attr * scale)
        if distance == 0:
            return address
        if address.name == "local":
            return ir.local_address(address.attr[0], address.attr[1] + distance)
        if chooses_local(address):
            condition, x, y = address.args
            return self.select(condition, self.offset(x, distance), self.offset(y, distance))
        if address.name == "offset" and address.args[1].name == "const":
            return self.offset(address.args[0], address.args[1].attr + distance)
        return None if scale == 1 and index.type is i64 else self.offset(address, distance)

    def _simplify_select(self, condition: Op, x: Op, y: Op) -> Op | None:
        if condition.name == "const" or x is y:
            return y if condition is FALSE else x
        if y is FALSE:
            return self.binary("and", condition, x)
        if x is TRUE:
            return self.binary("or", condition, y)
        return None

    def _simplify_cast(self, name: str, ctype: CType, value: Op) -> Op | None:
        if value.type is ctype:
            return value
        if value.name != name:
            return None
        original = value.args[0]
        if name == "bitcast":
            return original if original.type is ctype else None
        first, middle = original.type, value.type
        if isinstance(first, IntType) and isinstance(middle, IntType) and isinstance(ctype, IntType):
            exact = middle.lowest <= first.lowest and first.highest <= middle.highest
            if exact or ctype.bits <= middle.bits:
                return self.convert(original, ctype)
        return None

    def _simplify_integers(self, name: str, ctype: IntType, x: Op, y: Op) -> Op | None:
        for multiple, rest in ((x, y), (y, x)) if name == "add" else ():
            if multiple.name == "mul" and multiple.args[1].name == "const":
                if whole := _undivided(multiple.args[0], multiple.args[1].attr, rest):
                    return whole
        if y.name != "const":
            return x if x is y and name in ("and", "or", "min", "max") else self._compare_by_limit(name, x, y)
        k = y.attr
        if (k == 0 and name in _ZERO_IS_NEUTRAL) or (k == 1 and name in ("mul", "div")):
            return x
        if k == 0 and name in ("mul", "and"):
            return y
        if name == "ne" and k == 0 and (ctype is boolean or _is_widened_bool(x)):
            return x if ctype is boolean else x.args[0]
        if ctype is boolean:
            if name == "xor" and x.name == "xor" and x.args[1] is TRUE:
                return x.args[0]
            return {"and": x, "or": y}.get(name)
        if name == "max" and k <= 0 and x.limit is not None:
            return x
        if name == "sub":
            return self.binary("add", x, -k)
        if name == "shl":
            return self.binary("mul", x, 1 << k % ctype.bits)
        if name == "add" and x.name == "add" and x.args[1].name == "const":
            return self.binary("add", x.args[0], x.args[1].attr + k)
        if k == 1 and name == "rem":
            return const(ctype, 0)
        if name in ("div", "rem") and k > 0:
            if x.limit is not None and x.limit < k:
                return x if name == "rem" else const(ctype, 0)
            if k.bit_count() == 1 and (x.limit is not None or not ctype.signed):
                return (
                    self.binary("and", x, k - 1)
                    if name == "rem"
                    else self.binary("shr", x, k.bit_length() - 1)
                )
        if name == "and" and (k + 1).bit_count() == 1 and x.limit is not None and x.limit <= k:
            return x
        if name == "shr" and x.limit is not None and x.limit >> k % ctype.bits == 0:
            return const(ctype, 0)
        return self._compare_by_limit(name, x, y)

    def _compare_by_limit(self, name: str, x: Op, y: Op) -> Op | None:
        if name not in ("lt", "le"):
            return None
        slack = int(name == "lt")
        if y.name == "const" and x.limit is not None:
            return TRUE if x.limit + slack <= y.attr else FALSE if y.attr < slack else None
        if x.name == "const" and y.limit is not None:
            return TRUE if x.attr + slack <= 0 else FALSE if x.attr + slack > y.limit else None
        return None


def chooses_local(address: Op) -> bool:
    """As after `std::max(a, b)`, which returns a reference."""
    return address.name == "select" and any(
        arm.name == "local" or chooses_local(arm) for arm in address.args[1:]
    )


def _undivided(quotient: Op, divisor: int, rest: Op) -> Op | None:
    """`i`, given `i / divisor` and `i % divisor`: so a block fills a tile."""
    if divisor <= 0:
        return None
    forms = {("div", "rem"): (divisor, divisor)}
    if divisor.bit_count() == 1:
        forms["shr", "and"] = divisor.bit_length() - 1, divisor - 1
    constants = forms.get((quotient.name, rest.name))
    if not constants or quotient.args[0] is not rest.args[0]:
        return None
    given = quotient.args[1], rest.args[1]
    return rest.args[0] if given == tuple(const(rest.type, each) for each in constants) else None


def _is_widened_bool(op: Op) -> bool:
    return op.name == "convert" and op.args[0].type is boolean


def _keeps_index(source: CType, target: CType) -> bool:
    """Whether an index means the same before this conversion as after it."""
    return isinstance(source, IntType) and source.size in (4, 8) and target.size == 8
