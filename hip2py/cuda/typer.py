"""What the typer does differently for a card: it notes alignments, and takes maths from libdevice."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import gcd

from hip2py import lang
from hip2py.cuda import library
from hip2py.lang import primitives
from hip2py.lang.functions import Function
from hip2py.lang.library import block, exponentials, special, trigonometry
from hip2py.lang.types import ArrayType, CType, PointerType, f32, f64, unqualified, void
from hip2py.lower import ir
from hip2py.lower.slots import accessed_type
from hip2py.lower.typer import Typer, generics
from hip2py.lower.typer.calls import Keywords
from hip2py.lower.typer.statements import FunctionTyper
from hip2py.lower.typer.values import Place, Static, Typed, decayed, type_of

LIBDEVICE_PREFIX = "__nv_"
# libdevice has these under the same names, and uses the card's own approximations in them.
_NAMES = {*exponentials.__all__, *trigonometry.__all__, *special.__all__} - {"norm", "rnorm"}
_IN_LIBDEVICE = {getattr(lang, name + suffix) for name in _NAMES for suffix in ("", "f")}
_INTRINSICS = {
    block.threadfence_block: "membar.cta",
    block.threadfence_system: "membar.sys",
    block.wall_clock64: "read.ptx.sreg.globaltimer",
    block.smid: "read.ptx.sreg.smid",
}
_BLOCK_OPERATIONS = (primitives.memcpy, primitives.memmove, primitives.memset)


class AlignedAccess(ir.Access):
    align: int


@dataclass
class AlignedPlace(Place):
    """A part of a struct, which may be packed, or aligned beyond what its own type needs."""

    align: int = 1


def alignment(access: ir.Op) -> int:
    """A card faults on an address that is less aligned than its instruction assumes."""
    if isinstance(access.attr, AlignedAccess):
        return access.attr.align
    return 1 if access.attr.copying else accessed_type(access).size


def _alignment_of(place: Place) -> int:
    return place.align if isinstance(place, AlignedPlace) else _alignment_of_type(place.type)


def _alignment_of_type(ctype: CType) -> int:
    return 1 if unqualified(ctype) is void else ctype.align


def _displacement(address: ir.Op) -> int:
    if address.name == "offset" and address.args[1].name == "const":
        return int(address.args[1].attr)
    return int(address.attr[1]) if address.name == "local" else 0


class CardFunctionTyper(FunctionTyper):
    @contextmanager
    def _accessing(self, name: str, start: ir.Op | None, align: int) -> Iterator[None]:
        """Mark the new loads or stores as pieces of an object with this start and alignment."""
        body, count = self.build.body, len(self.build.body)
        yield
        for op in ir.ops(body[count:]):
            if op.name == name and not isinstance(op.attr, AlignedAccess):
                op.attr = AlignedAccess(*op.attr)
                in_loop = start is None or op not in body[count:]
                distance = _displacement(op.args[0]) - _displacement(start) if start else 0
                op.attr.align = gcd(align, accessed_type(op).size if in_loop else distance)

    def field(self, place: Place, name: str) -> Place:
        part = super().field(place, name)
        offset = unqualified(place.type).fields[name].offset  # type: ignore[attr-defined]
        return AlignedPlace(part.address, part.type, part.bits, align=gcd(_alignment_of(place), offset))

    def element(self, owner: Typed, index: Typed) -> Place:
        part = super().element(owner, index)
        if isinstance(owner, AlignedPlace) and isinstance(type_of(owner), ArrayType):
            return AlignedPlace(part.address, part.type, align=gcd(owner.align, part.type.size))
        return part

    def loaded(self, typed: Typed) -> Typed:
        if not isinstance(typed, AlignedPlace):
            return super().loaded(typed)
        with self._accessing("load", typed.address, typed.align):
            return super().loaded(typed)

    def assign(self, place: Place, typed: Typed) -> None:
        typed = typed if isinstance(place.type, PointerType) and place.type.reference else self.loaded(typed)
        source = typed if isinstance(typed, Place) else place
        if not isinstance(place, AlignedPlace) and source is place:
            return super().assign(place, typed)
        with (
            self._accessing("store", place.address, _alignment_of(place)),
            self._accessing("load", source.address, _alignment_of(source)),
        ):
            super().assign(place, typed)

    def call(self, callee: Typed, arguments: list[Typed], keywords: Keywords) -> Typed:
        target = callee.object if isinstance(callee, Static) else None
        if target is primitives.grid_sync:
            return super().call(Static(library.grid_barrier), arguments, keywords)
        if not any(target is operation for operation in _BLOCK_OPERATIONS) or len(arguments) != 3:
            return super().call(callee, arguments, keywords)
        written, read = (
            _alignment_of_type(getattr(decayed(type_of(pointer)), "target", void))
            for pointer in arguments[:2]
        )
        with self._accessing("store", None, written), self._accessing("load", None, read):
            return super().call(callee, arguments, keywords)


class CardTyper(Typer):
    function_typer = CardFunctionTyper

    def _callee(self, function: Function, bindings: generics.Bindings) -> ir.Procedure | ir.Extern:
        if function in _INTRINSICS:
            return ir.Extern(f"llvm.nvvm.{_INTRINSICS[function]}")
        if function in _IN_LIBDEVICE and set(bindings.values()) in (set(), {f32}, {f64}):
            pure = not any(isinstance(ctype, PointerType) for ctype in function.signature.parameters.values())
            return ir.Extern(LIBDEVICE_PREFIX + function.symbol + "f" * (f32 in bindings.values()), pure=pure)
        callee = super()._callee(function, bindings)
        is_libm = isinstance(callee, ir.Extern) and callee.pure
        return ir.Extern(LIBDEVICE_PREFIX + function.symbol, pure=True) if is_libm else callee
