"""How the threads of a block are dealt out to groups of SIMD lanes."""

from typing import NamedTuple

from hip2py.lang.types import i32, round_up, u32
from hip2py.lower import ir
from hip2py.lower.builder import Builder
from hip2py.lower.ir import Op, const

Dimensions = tuple[int, int, int]


class Layout(NamedTuple):
    """Thread (x, y, z) is lane number `x + row * (y + block.y * z)`, counted through the groups."""

    block: Dimensions
    width: int
    # The block's x size, or more, where idle lanes keep a group from straddling two rows.
    row: int
    warp_size: int
    # Whether an index may pass 2**31. If none can, more is known of each.
    huge: bool = False

    @property
    def lanes(self) -> int:
        return self.row * self.block[1] * self.block[2]

    @property
    def groups(self) -> int:
        return -(-self.lanes // self.width)

    def thread(self, lane: int) -> Dimensions:
        return lane % self.row, lane // self.row % self.block[1], lane // self.row // self.block[1]

    def lane(self) -> Op:
        return ir.floating("lane", u32, limit=self.width - 1) if self.width > 1 else const(u32, 0)

    def group(self) -> Op:
        return ir.floating("group", u32, limit=self.groups - 1) if self.groups > 1 else const(u32, 0)

    def number(self, build: Builder) -> Op:
        return build.binary("add", build.binary("mul", self.group(), self.width), self.lane())

    def _column_and_row(self, build: Builder) -> tuple[Op, Op]:
        if self.row % self.width:
            number = self.number(build)
            return build.binary("rem", number, self.row), build.binary("div", number, self.row)
        per_row = self.row // self.width
        first = build.binary("mul", build.binary("rem", self.group(), per_row), self.width)
        return build.binary("add", first, self.lane()), build.binary("div", self.group(), per_row)

    def is_thread(self, build: Builder) -> Op:
        """False in the lanes that pad a row or the last group."""
        if self.row > self.block[0]:
            return build.binary("lt", self._column_and_row(build)[0], self.block[0])
        return build.binary("lt", self.number(build), self.lanes)

    def position(self, build: Builder, op: Op) -> Op:
        name, _, axis_name = op.attr.partition(".")
        axis = "xyz".find(axis_name)
        if name == "warpSize":
            return const(i32, self.warp_size)
        if name == "blockDim":
            return const(u32, self.block[axis])
        if name == "threadIdx":
            if self.block[axis] == 1:
                return const(u32, 0)
            if self.block[axis] == self.lanes or (axis == 0 and self.lanes == self.row):
                return self.number(build)
            column, row = self._column_and_row(build)
            return column if axis == 0 else build.binary("rem" if axis == 1 else "div", row, self.block[1])
        if name == "device" or self.huge:
            return op
        most_blocks = (2**31 - 1) // round_up(self.block[axis], self.width) - 1
        return ir.floating("position", u32, op.attr, most_blocks)


def choose_layout(block: Dimensions, warp_size: int, widest: int, lockstep: bool, huge: bool) -> Layout:
    threads = block[0] * block[1] * block[2]
    enough = 1 << (threads - 1).bit_length()
    if lockstep:
        return Layout(block, min(max(widest, warp_size), max(enough, 4)), block[0], warp_size, huge)
    width = min(widest, enough)
    if block[0] == threads or block[0] < 6:
        return Layout(block, width, block[0], warp_size, huge)
    # Within a row, neighbouring lanes touch neighbouring addresses. That is worth some idle lanes.
    while width > 8 and round_up(block[0], width) >= 1.5 * block[0]:
        width //= 2
    return Layout(block, width, round_up(block[0], width), warp_size, huge)
