"""A separable Lanczos-3 resize."""

import math

import halide as hl

from luxpeers.programs import c, x, y
from luxpeers.unscheduled import SIZE, Unscheduled, edge

LOBES = 3
SCALE = 0.75

k = hl.Var("k")


def lanczos(t: hl.Expr) -> hl.Expr:
    angle = t * hl.f32(math.pi)
    value = hl.sin(angle) * hl.sin(angle / LOBES) * LOBES / (angle * angle)
    return hl.select(hl.abs(t) < hl.f32(1e-4), hl.f32(1), hl.abs(t) < LOBES, value, hl.f32(0))


class Algorithm(Unscheduled):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.Float(32), 3)
        self.output_size = round(SIZE[0] * SCALE), round(SIZE[1] * SCALE), 3
        spacing = hl.f32(1) / self.ranged("scale", hl.Float(32), SCALE, 0.0625, 8)
        (source_x, weight_x), (source_y, weight_y) = self.axis(x, spacing), self.axis(y, spacing)
        columns = self.stage("columns", hl.sum(weight_y * edge(self.input)[x, source_y, c], "down"), x, y, c)
        self.output[x, y, c] = hl.clamp(hl.sum(weight_x * columns[source_x, y, c], "across"), 0, 1)

    def axis(self, at: hl.Var, spacing: hl.Expr) -> tuple[hl.Expr, hl.Expr]:
        """Returns the coordinate of a tap in the input, and its weight."""
        name, stretch = at.name(), hl.max(spacing, 1)
        centre = (hl.f32(at) + hl.f32(0.5)) * spacing - hl.f32(0.5)
        first = hl.i32(hl.ceil(centre - stretch * LOBES))
        tap = hl.RDom([(0, hl.i32(hl.ceil(stretch * (2 * LOBES))))]).x
        kernel = self.stage(f"kernel_{name}", lanczos((hl.f32(first + k) - centre) / stretch), at, k)
        total = self.stage(f"total_{name}", hl.sum(kernel[at, tap], f"sum_{name}"), at)
        weights = self.stage(f"weights_{name}", kernel[at, k] / total[at], at, k)
        return first + tap, weights[at, tap]
