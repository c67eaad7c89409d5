"""Dense optical flow by one step of Lucas and Kanade's method."""

import halide as hl

from luxpeers.programs import c, x, y
from luxpeers.unscheduled import SIZE, Unscheduled, edge

RADIUS = 3


class Algorithm(Unscheduled):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.Float(32))
        self.output_size = (*SIZE, 2)
        before, after = edge(self.input)[x, y], edge(self.another_input("second", 2))[x, y]
        damping = self.ranged("damping", hl.Float(32), 1e-5, 1e-7, 1)
        midway = self.stage("midway", (before + after) / 2)
        ix = self.stage("ix", (midway[x + 1, y] - midway[x - 1, y]) / 2)[x, y]
        iy = self.stage("iy", (midway[x, y + 1] - midway[x, y - 1]) / 2)[x, y]
        it = self.stage("it", after - before)[x, y]
        products = {"xx": ix * ix, "yy": iy * iy, "xy": ix * iy, "xt": ix * it, "yt": iy * it}
        xx, yy, xy, xt, yt = (self.box_mean(f"mean_{name}", v, RADIUS) for name, v in products.items())
        xx, yy = xx + damping, yy + damping
        self.output[x, y, c] = hl.mux(c, [xy * yt - yy * xt, xy * xt - xx * yt]) / (xx * yy - xy * xy)
