"""Everything that the emitter needs to know about a body, found in this order."""

from hip2py.lower import ir, regions
from hip2py.lower.abi import Layout
from hip2py.lower.deferring import deferred_additions
from hip2py.lower.ir import Body, Local, Node
from hip2py.lower.loops import innermost_courses
from hip2py.lower.patterns import likely_regular
from hip2py.lower.polling import polling_loops
from hip2py.lower.private import lay_out
from hip2py.lower.shapes import Shapes


class Analysis:
    def __init__(self, body: Body, layout: Layout, is_kernel: bool = False, native: bool = False) -> None:
        self.body = body
        self.memory = lay_out(body, layout, checked=not native)
        has_groups = is_kernel and layout.groups > 1
        unsteady = regions.unsteady_loads(body, self.memory) if has_groups else set()
        self.shapes = Shapes(body, layout, self.memory, unsteady)
        self.regular = likely_regular(body, self.shapes)
        self.polling = set() if native else polling_loops(body)
        self.courses = {} if native or layout.huge else innermost_courses(body, self.memory)
        self.deferred = deferred_additions(body, self.memory) if is_kernel else {}
        self.has_barriers = any(op.name in ir.BARRIERS for op in ir.ops(body))
        self.wide: set[Node] = set()
        self.lasting: set[Local] = set()
        # Whether groups can wait for each other at different places. Regions cannot express that, so
        # each group becomes a state machine that the others can run in between.
        self.takes_turns = False
        if has_groups:
            wide = regions.find_wide(body, self.shapes)
            self.takes_turns = bool(self.polling) or regions.pairs_barriers(body, wide, self.shapes)
            if not self.takes_turns:
                self.wide = wide
                self.lasting = regions.locals_across_barriers(body, wide, self.memory)
