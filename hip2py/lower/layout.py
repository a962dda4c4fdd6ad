"""How the threads of a block are dealt out to groups of SIMD lanes."""

from hip2py.lang.types import i32, round_up, u32
from hip2py.lower import ir
from hip2py.lower.abi import Dimensions, Layout
from hip2py.lower.builder import Builder
from hip2py.lower.ir import Op, const
from hip2py.target import MAX_THREADS_PER_BLOCK

# Its own addresses, masks and bounds checks take about as long as this many lanes' work.
_LANES_A_GROUP_COSTS = 16


class Positions(Layout):
    """Builds the ops that tell a thread where it is."""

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
        column = build.binary("add", self._first_column(build), self.lane())
        return column, build.binary("div", self.group(), self.row // self.width)

    def _first_column(self, build: Builder) -> Op:
        return build.binary("mul", build.binary("rem", self.group(), self.row // self.width), self.width)

    def _side(self, axis: int) -> Op:
        if axis < self.open_axes:
            return ir.floating("position", u32, f"blockDim.{'xyz'[axis]}", MAX_THREADS_PER_BLOCK)
        return const(u32, self.block[axis])

    def _block_index(self, axis: int) -> Op:
        """The block that the worker runs, which the kernel's own `blockIdx` no longer stands for."""
        return ir.floating("position", u32, f"running.{'xyz'[axis]}", self.most_blocks(axis))

    def _in_grid_row(self, build: Builder, axis: int, column: Op) -> Op:
        """Where lanes span blocks: the place in the grid's whole row of one of this block's columns."""
        first = build.binary("mul", self._block_index(axis), self.block[axis])
        if self.block[axis] % self.width:
            first = build.binary("and", build.binary("add", first, self.width - 1), -self.width)
        return build.binary("add", first, column)

    def thread_conditions(self, build: Builder) -> list[Op]:
        """One of these fails in each lane that pads a row or the last group."""
        if self.open_axes:
            x, y, z = map(self._side, range(3))
            return [build.binary("lt", self.number(build), build.binary("mul", build.binary("mul", x, y), z))]
        if (axis := self.spans) is not None and self.row > self.block[axis]:
            side, name = self.block[axis], f"gridDim.{'xyz'[axis]}"
            end = build.binary("mul", build.binary("add", self._block_index(axis), 1), side)
            blocks = ir.floating("position", u32, name, self.most_blocks(axis))
            place = self._in_grid_row(build, axis, self._column_and_row(build)[0])
            return [
                build.binary("lt", self._in_grid_row(build, axis, self._first_column(build)), end),
                build.binary("lt", place, build.binary("mul", blocks, side)),
            ]
        if self.spans is None and self.row > self.block[0]:
            return [build.binary("lt", self._column_and_row(build)[0], self.block[0])]
        return [build.binary("lt", self.number(build), self.lanes)]

    def position(self, build: Builder, op: Op) -> Op:
        name, _, axis_name = op.attr.partition(".")
        axis = "xyz".find(axis_name)
        if name == "warpSize":
            return const(i32, self.warp_size)
        if name == "blockDim":
            return self._side(axis)
        if name == "threadIdx" and self.open_axes == 3:
            index = self.number(build)
            for lower in range(axis):
                index = build.binary("div", index, self._side(lower))
            return build.binary("rem", index, self._side(axis))
        if axis == self.spans and name == "blockIdx":
            return const(u32, 0)
        if axis == self.spans and name == "threadIdx":
            return self._in_grid_row(build, axis, self._column_and_row(build)[0])
        if name == "threadIdx":
            if self.block[axis] == 1:
                return const(u32, 0)
            if self.block[axis] == self.lanes or (axis == 0 and self.lanes == self.row):
                return self.number(build)
            column, row = self._column_and_row(build)
            if axis == 0 and self.spans is None:
                return column
            return build.binary("div" if axis == 2 else "rem", row, self.rows)
        if name == "device" or self.huge:
            return op
        return ir.floating("position", u32, op.attr, self.most_blocks(axis))


def choose_layout(block: Dimensions, warp_size: int, widest: int, lockstep: bool, huge: bool) -> Layout:
    if 0 in block:
        longest = choose_layout((MAX_THREADS_PER_BLOCK, 1, 1), warp_size, widest, lockstep, huge)
        return longest._replace(open_axes=block.count(0))
    threads = block[0] * block[1] * block[2]
    enough = 1 << (threads - 1).bit_length()
    if lockstep:
        return Layout(block, min(max(widest, warp_size), max(enough, 4)), block[0], warp_size, huge)
    width = min(widest, enough)
    if block[0] == threads or block[0] < 6:
        return Layout(block, width, block[0], warp_size, huge)
    # Within a row, neighbouring lanes touch neighbouring addresses. That is worth some idle lanes.
    widths = [each for each in (8, 16, 32, 64, 128) if each < width] + [width]
    width = min(widths, key=lambda each: round_up(block[0], each) // each * (each + _LANES_A_GROUP_COSTS))
    return Layout(block, width, round_up(block[0], width), warp_size, huge)
