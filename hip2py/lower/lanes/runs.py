"""Accesses whose lanes lie a few elements apart. One comparison checks them all, and one vector moves them."""

from collections.abc import Collection

from hip2py.lang.types import boolean, i64
from hip2py.lower.fields import MOST_FIELDS
from hip2py.lower.ir import ptr
from hip2py.lower.lanes.code import LIKELY, Code, Value, constant
from hip2py.lower.lanes.places import UNSHARED, Place, one_by_one, read, write
from hip2py.lower.lanes.serial import guard_parts, is_within, permit
from hip2py.lower.lanes.wave import first_active, has_all, last_active

# A field's number in each lane's record, the site that stores it, and its value.
Field = tuple[int, Value, Value]


def is_run(code: Code, place: Place, written_fields: int) -> bool:
    step, rest = divmod(place.scale, place.element.size)
    can_mask = code.target.masks_memory(place.element.size) or place.kind in UNSHARED
    longest = MOST_FIELDS if can_mask or not written_fields else written_fields
    return not place.indexes and not rest and place.element.size <= 8 and abs(step) <= longest


def _span(code: Code, place: Place, numbers: Collection[int]) -> tuple[Value, Value]:
    """The lowest address of all the lanes' records, and whether one vector may reach these fields."""
    lowest = code.byte_offset(place.base, min(place.scale, 0) * (code.width - 1))
    fits = is_within(code, lowest, abs(place.scale) * code.width, place.guard)
    if place.kind == "shared" and place.guard:
        fits = code.helper(_fits_in_shared, place, fits, min(numbers), max(numbers))
    return lowest, fits


def _fits_in_shared(code: Code, place: Place, all_fit: Value, first_field: int, last_field: int) -> Value:
    """Shared arrays have the worker's own memory around them, so only the active lanes need be within."""
    code.return_if(all_fit, lambda: constant(boolean, 1), LIKELY)
    ends = [first_active(code, place.lanes(code)), last_active(code, place.lanes(code))]
    fits = []
    for lane, number in zip(ends if place.scale > 0 else ends[::-1], (first_field, last_field), strict=True):
        record = code.binary("mul", code.resize(lane, i64), place.scale)
        address = code.byte_offset(_field(code, place, number).base, record)
        fits.append(is_within(code, address, place.element.size, place.guard))
    return code.binary("and", *fits)


def _field(code: Code, place: Place, number: int) -> Place:
    return place._replace(base=code.byte_offset(place.base, number * place.element.size))


def _is_refused_whole(code: Code, place: Place) -> bool:
    """Report lanes that share an index outside a local array. Naming no address lets it become registers."""
    if place.kind != "private" or place.scale != place.element.size or not place.guard:
        return False
    worker, _, size = guard_parts(code, place.guard)
    null = constant(ptr, 0)
    permit(code, worker, place.site, first_active(code, place.lanes(code)), null, null, size)
    return True


def load_run(code: Code, place: Place, number: int) -> Value:
    """Field `number` of each lane's record. All fields read the same span, which LLVM then reads once."""
    step = place.scale // place.element.size
    lowest, fits = _span(code, place, [number])

    def at_once() -> Value:
        # Within the guard, idle lanes can be read too.
        whole = read(code, place.element, abs(step) * code.width, place.kind, lowest)
        order = range(number, whole.width, abs(step))
        return whole if step == 1 else code.shuffle(whole, order if step > 0 else reversed(order))

    code.return_if(fits, at_once, LIKELY)
    if _is_refused_whole(code, place):
        return constant(place.element, 0, code.width)
    return one_by_one(code, _field(code, place, number), "read")


def store_run(code: Code, place: Place, fields: tuple[Field, ...]) -> None:
    step, width = place.scale // place.element.size, code.width
    columns = {number: value for number, _, value in fields}
    lowest, fits = _span(code, place, columns)

    def at_once(mask: Value | None) -> None:
        if step == 1:
            return write(code, place.kind, lowest, columns[0], mask)
        cells = [
            (lane, number) for lane in range(width)[:: 1 if step > 0 else -1] for number in range(abs(step))
        ]
        values = list(columns.values())
        values += values[:1] * ((1 << (len(values) - 1).bit_length()) - len(values))
        starts = {number: width * position for position, number in enumerate(columns)}
        whole = code.shuffle(code.join(values), (starts.get(number, 0) + lane for lane, number in cells))
        if mask or len(columns) < abs(step):
            order = (lane if number in columns else width for lane, number in cells)
            mask = code.shuffle(mask or constant(boolean, 1, width), order, constant(boolean, 0, width))
        write(code, place.kind, lowest, whole, mask)

    if place.mask and place.kind not in UNSHARED and (code.target.vector_bits < 512 or step != 1):
        # Before AVX-512 a masked store is slow or missing, and spreading a mask over records always is.
        code.return_if(code.binary("and", fits, has_all(code, place.mask)), lambda: at_once(None))
        if not code.target.masks_memory(place.element.size) or step != 1:
            fits = constant(boolean, 0)
    code.return_if(fits, lambda: at_once(place.mask), LIKELY)
    if not _is_refused_whole(code, place):
        for number, site, value in fields:
            one_by_one(code, _field(code, place, number)._replace(site=site), "write", value)
