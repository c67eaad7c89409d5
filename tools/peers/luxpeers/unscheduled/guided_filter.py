"""The guided filter, with the image as its own guide."""

import halide as hl

from luxpeers.programs import x, y
from luxpeers.unscheduled import Unscheduled, edge


class Algorithm(Unscheduled):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.Float(32))
        radius = hl.Expr(self.ranged("radius", hl.Int(32), 8, 1, 32))
        epsilon = self.ranged("epsilon", hl.Float(32), 0.01, 1e-5, 1)
        v = edge(self.input)[x, y]
        mean = self.box_mean("mean", v, radius)
        variance = self.box_mean("mean_square", v * v, radius) - mean * mean
        a = self.stage("a", variance / (variance + epsilon))[x, y]
        mean_a, mean_b = self.box_mean("mean_a", a, radius), self.box_mean("mean_b", mean - a * mean, radius)
        self.output[x, y] = mean_a * self.input[x, y] + mean_b
