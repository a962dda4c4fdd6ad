"""Finds where clang takes a struct apart for a call or a return, and puts it together again."""

from typing import NamedTuple

from hip2py.frontend.ir import model as ir
from hip2py.lang.types import CType, PointerType, unqualified
from hip2py.lift.functions import memory
from hip2py.lift.functions.abi import piece_offsets
from hip2py.lift.functions.state import State, Value
from hip2py.lift.tree import places
from hip2py.lift.tree.definitions import Signature, is_composite
from hip2py.lift.tree.syntax import Expression


class _Transfer(NamedTuple):
    """A whole struct moves between memory and the IR value with this name."""

    name: str
    pointer: ir.Value
    type: CType
    is_load: bool


def _is_copy(instruction: ir.Instruction) -> bool:
    callee = instruction.operands[0] if instruction.opcode == "call" else None
    return isinstance(callee, ir.Global) and callee.name.startswith("llvm.memcpy")


class Coercions:
    def __init__(self, state: State) -> None:
        self._state = state
        self._transfers: dict[ir.Instruction, _Transfer] = {}
        self._wholes: dict[str, Expression] = {}
        self._stored_whole: set[str] = set()

    def plan_call(self, call: ir.Instruction, signature: Signature) -> None:
        arguments = call.operands[1:]
        for parameter in signature.parameters:
            given = [arguments[index] for index in parameter.arguments]
            if parameter.passing == "pieces":
                self.plan_load(given, parameter.type)
            elif parameter.passing == "memory":
                self.hint(given[0], parameter.type)
            elif isinstance(parameter.type, PointerType):
                self.hint(given[0], unqualified(parameter.type.target))
        if signature.result_argument is not None:
            self.hint(arguments[signature.result_argument], signature.result)
        elif is_composite(signature.result) and call.name:
            self._plan_store(call, signature.result)

    def hint(self, pointer: ir.Value, ctype: CType) -> None:
        alloca = self._state.producer(self._base(pointer), "alloca")
        if alloca and alloca.subject.size == places.size_of(ctype):
            self._state.hints.setdefault(alloca.name, ctype)

    def _base(self, pointer: ir.Value) -> ir.Value:
        while (step := self._state.producer(pointer, "getelementptr")) and all(
            isinstance(index, ir.Number) and not index.bits for index in step.operands[1:]
        ):
            pointer = step.operands[0]
        return pointer

    def _through_buffer(
        self, access: ir.Instruction, pointer: ir.Value, ctype: CType, is_load: bool
    ) -> tuple[ir.Instruction, ir.Value]:
        """Where the pieces are bigger than the struct, clang copies it to or from a buffer."""
        alloca = self._state.producer(self._base(pointer), "alloca")
        if alloca and "coerce" in alloca.name:
            for copy in filter(_is_copy, self._state.users[alloca.name]):
                buffer, other = copy.operands[1:3] if is_load else copy.operands[2:0:-1]
                # Where the source's type is unknown, `ctype` is that of one piece, or of the buffer.
                is_whole = copy.operands[3] == ir.Number(ir.Int(64), ctype.size)
                if is_whole and self._state.producer(buffer, "alloca") is alloca:
                    return copy, other
        return access, pointer

    def plan_load(self, pieces: list[ir.Value], ctype: CType) -> None:
        state = self._state
        loads = [
            load for piece in pieces if (load := state.producer(piece, "load")) and state.only_user(load)
        ]
        if loads and len(loads) == len(pieces):
            access, pointer = self._through_buffer(loads[0], loads[0].operands[0], ctype, is_load=True)
            state.skipped.update(loads)
            self._transfers[access] = _Transfer(loads[0].name, self._base(pointer), ctype, is_load=True)
            self.hint(pointer, ctype)

    def _plan_store(self, call: ir.Instruction, ctype: CType) -> None:
        state = self._state
        users = state.users[call.name]
        stores = [state.only_user(user) if user.opcode == "extractvalue" else user for user in users]
        first = stores[0] if stores else None
        if first and all(store and store.opcode == "store" for store in stores) and not any(users[0].indices):
            access, pointer = self._through_buffer(first, first.operands[1], ctype, is_load=False)
            state.skipped.update(users, filter(None, stores))
            self._transfers[access] = _Transfer(call.name, self._base(pointer), ctype, is_load=False)
            self._stored_whole.add(call.name)
            self.hint(pointer, ctype)

    def transfer(self, instruction: ir.Instruction) -> bool:
        """Move a whole struct, if this instruction was the one to start doing so."""
        transfer = self._transfers.get(instruction)
        if transfer is None:
            return False
        place = places.place_of(self._state.address(transfer.pointer), transfer.type)
        if transfer.is_load:
            self._wholes[transfer.name] = self._state.keep(place)
        elif transfer.name in self._wholes:
            self._state.assign(place, self._wholes[transfer.name])
        return True

    def join(self, pieces: list[ir.Value], ctype: CType) -> Expression:
        """The value whose bytes the pieces are."""
        state = self._state
        if pieces and isinstance(first := state.uncast(pieces[0]), ir.Local) and first.name in self._wholes:
            if self._wholes[first.name].type is ctype:
                return self._wholes[first.name]
        types = [piece.type for piece in pieces]
        offsets = piece_offsets(types, ctype.size)
        room = state.scratch(ctype, offsets[-1] + types[-1].size)
        for offset, piece in zip(offsets, pieces, strict=True):
            memory.write(state, room.plus(offset), piece.type, state.value(piece))
        return state.keep(places.place_of(room, ctype))

    def split(self, whole: Expression, types: list[ir.Type]) -> list[Value]:
        state = self._state
        offsets = piece_offsets(types, whole.type.size)
        room = state.scratch(whole.type, offsets[-1] + types[-1].size)
        state.assign(places.place_of(room, whole.type), whole)
        return [
            memory.read(state, room.plus(offset), type) for offset, type in zip(offsets, types, strict=True)
        ]

    def result(self, call: ir.Instruction, whole: Expression) -> Value:
        if call.name in self._stored_whole or not self._state.users[call.name]:
            self._wholes[call.name] = whole
            return []
        return self.split(whole, [call.type])[0]
