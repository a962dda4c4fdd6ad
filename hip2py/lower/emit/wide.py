"""Writes the control flow that holds barriers, which the whole block goes through in step."""

from itertools import groupby

from hip2py.lower.emit.control import Join
from hip2py.lower.emit.loops import LoopEmitter
from hip2py.lower.emit.values import MASK
from hip2py.lower.ir import Block, Body, Exit, If, Loop, Op
from hip2py.lower.shapes import BLOCK, LANE, Escapes, merge_escapes


class BlockEmitter(LoopEmitter):
    def write(self) -> None:
        if self.layout.groups == 1:
            return super().write()
        self._wide_body(self.analysis.body, Join())
        self._close_region()

    def _wide_body(self, body: Body, end: Join) -> bool:
        """Returns whether the end is reached; the suite is then left inside its guards, for the caller."""
        leaves = bool(body) and isinstance(body[-1], Exit)
        if isinstance(last := body[-1] if body else None, Exit):
            body, end = body[:-1], self._joins[last.target]
        for is_wide, run in groupby(body, self.wide.__contains__):
            if not is_wide:
                self._region(list(run))
                continue
            for node in run:
                if isinstance(node, Op):
                    self._barrier(node)
                elif isinstance(node, Loop):
                    self._wide_loop(node)
                    return False
                elif isinstance(node, If | Block):
                    self._wide_branch(node)
        self._arrive(end)
        return not leaves

    def _region(self, run: Body) -> None:
        escapes: Escapes = {}
        for node in run:
            merge_escapes(escapes, self.shapes.escapes.get(node, {}))
        self._open_region()
        join = self._new_join(escapes, self.outer, wide=True)
        self._body(run, join)
        self._wide_continue(join)

    def _wide_continue(self, join: Join) -> None:
        if join.flag:
            self._close_region()
            self.suite = self.suite.open(f"if {join.flag}:")
            self._wide_mask = self._wide_mask if join.slot is None else join.slot

    def _wide_arm(self, header: str | None, arm: Body, join: Join, mask: int | None) -> None:
        outer = self.suite, self._wide_mask
        self.suite, self._wide_mask = self.suite.open(header) if header else self.suite.placeholder(), mask
        self._wide_body(arm, join)
        self._close_region()
        self.suite, self._wide_mask = outer

    def _wide_branch(self, node: If | Block) -> None:
        join = self._new_join(self.shapes.escapes[node], self.outer, wide=True)
        if isinstance(node, Block):
            self._close_region()
            self._joins[node] = join
            self._wide_arm(None, node.body, join, self._wide_mask)
        elif self.shapes.divergence[node] == BLOCK:
            self._close_region()
            self._wide_arm(f"if {self.ref(node.condition)}:", node.then, join, self._wide_mask)
            self._wide_arm("else:", node.orelse, join, self._wide_mask)
        else:
            arms = [
                (arm, holds) for arm, holds in ((node.then, True), (node.orelse, False)) if arm or join.flag
            ]
            entries = [self._new_join({Block(): LANE}, self.outer, wide=True) for _ in arms]
            self._open_region()
            mask = self.mask
            for (_, holds), entry in zip(arms, entries, strict=True):
                test = self.vector(node.condition)
                self.mask = f"({mask} & {test})" if holds else f"({mask} & ({test} ^ True))"
                self._arrive(entry)
            self._close_region()
            for (arm, _), entry in zip(arms, entries, strict=True):
                self._wide_arm(f"if {entry.flag}:", arm, join, entry.slot)
        self._wide_continue(join)

    def _wide_loop(self, loop: Loop) -> None:
        slot = (
            self.new_slot(*MASK) if max(self.shapes.escapes[loop].values(), default=BLOCK) > BLOCK else None
        )
        self._close_region()
        self._keep_masks(slot)
        repeated = self._enter_loop(loop)
        if self._wide_body(loop.body, Join()):
            self._close_region()
            self._keep_masks(slot)
            self.suite.add(f"{self._wait(loop)}continue")
        self._close_region()
        self._leave_loop(repeated)

    def _keep_masks(self, slot: int | None) -> None:
        if slot is not None and slot != self._wide_mask:
            self.suite.add(f"copy_masks({self.scratch}, {slot}, {self._wide_mask}, {self.layout.groups})")
            self._wide_mask = slot
