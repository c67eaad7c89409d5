"""Stereo by block matching."""

import halide as hl

from luxpeers.programs import define, grid, x, y
from luxpeers.unscheduled import THREADS, Unscheduled, around, edge

DISPARITIES = 32
RADIUS = 4

d = hl.Var("d")


class Algorithm(Unscheduled):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.UInt(8))
        left, right = edge(self.input), edge(self.another_input("right", 2))
        gain = self.ranged("gain", hl.Int(32), 8, 1, 8)
        window, self.shift = around(RADIUS), hl.RDom([(0, DISPARITIES)]).x
        difference = self.stage("difference", hl.absd(left[x, y], right[x - d, y]), x, y, d)
        rows = self.stage("rows", hl.sum(hl.u16(difference[x + window.x, y, d]), "across"), x, y, d)
        cost = define("cost", hl.sum(rows[x, y + window.x, d], "down"), x, y, d)
        self.best = best = hl.Func("best")  # hl.argmin, written out so that it can be scheduled
        best[x, y] = hl.i32(0), hl.u16(0xFFFF)
        term, (place, least) = cost[x, y, self.shift], (best[x, y][i] for i in range(2))
        best[x, y] = hl.select(term < least, self.shift, place), hl.min(term, least)
        self.output[x, y] = hl.u8(best[x, y][0] * gain)

    def tile(self) -> None:
        """The stages are too large for one Vulkan binding, so their kernels run once for each disparity."""
        for func in self.output, self.best:
            grid(func.compute_root(), THREADS)
        grid(self.best.update().reorder(x, y, self.shift), THREADS)
        for func in self.reused:
            grid(func.compute_at(self.best, self.shift), THREADS)
