"""An edge-preserving blur through a coarse grid of (x, y, intensity)."""

from collections.abc import Callable
from functools import partial

import halide as hl

from luxpeers.programs import (
    GUARD,
    ROUND_UP,
    Program,
    Schedules,
    Size,
    c,
    define,
    grid,
    in_registers,
    kernel,
    strips,
    x,
    xi,
    y,
    yi,
    yo,
)

CELL = 8

z = hl.Var("z")


def blurred(name: str, sample: Callable[[int], hl.Expr]) -> hl.Func:
    return define(name, sample(-2) + sample(2) + 4 * (sample(-1) + sample(1)) + 6 * sample(0), x, y, z, c)


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.Float(32), 2)
        self.scale = scale = 1 / self.parameter("r_sigma", hl.Float(32), 0.1)
        self.value = define("value", hl.clamp(hl.BoundaryConditions.repeat_edge(self.input)[x, y], 0, 1))
        self.pixel = pixel = hl.RDom([(-CELL // 2, CELL), (-CELL // 2, CELL)])
        v = self.value[CELL * x + pixel.x, CELL * y + pixel.y]
        self.bins = bins = define("bins", hl.f32(0), x, y, z, c)
        bins[x, y, hl.i32(hl.clamp(v, 0, 1) * scale + 0.5), c] += hl.mux(c, [v, hl.f32(1)])
        self.along_z = along_z = blurred("along_z", lambda i: bins[x, y, z + i, c])
        self.along_x = along_x = blurred("along_x", lambda i: along_z[x + i, y, z, c])
        self.along_y = cells = blurred("along_y", lambda i: along_x[x, y + i, z, c])
        between = hl.lerp(cells[x, y // CELL, z, c], cells[x, y // CELL + 1, z, c], hl.f32(y % CELL) / CELL)
        self.line = define("line", between, x, y, z, c)

    def look_up(self) -> None:
        """Completes the definition: each pixel reads the two bins on either side of its depth."""
        depth = hl.clamp(self.input[x, y], 0, 1) * self.scale
        below = hl.i32(depth)
        self.divide(define("pair", hl.lerp(self.plane(below), self.plane(below + 1), depth - below), x, y, c))

    def sweep(self) -> None:
        """Completes it otherwise: each pixel weighs every bin, so that a cell's pixels share their loads."""
        self.depth = define("depth", self.value[x, y] * self.scale)
        self.bin = hl.RDom([(0, hl.i32(self.scale) + 2)]).x
        pair = define("pair", hl.f32(0), x, y, c)
        pair[x, y, c] += hl.max(1 - hl.abs(self.depth[x, y] - self.bin), 0) * self.plane(self.bin)
        self.divide(pair)

    def plane(self, depth: hl.Expr) -> hl.Expr:
        left, right = (self.line[x // CELL + i, y, depth, c] for i in (0, 1))
        return hl.lerp(left, right, hl.f32(x % CELL) / CELL)

    def divide(self, pair: hl.Func) -> None:
        self.pair = pair
        self.output[x, y] = pair[x, y, 0] / pair[x, y, 1]


def cpu(a: Algorithm) -> None:
    a.look_up()
    lanes = a.lanes(hl.Float(32))
    strips(a.output, 32).vectorize(x, lanes)
    a.pair.compute_at(a.output, x).reorder(c, x).unroll(c).vectorize(x)
    a.line.compute_at(a.output, y).vectorize(x, lanes)
    a.along_y.compute_at(a.output, yo).reorder_storage(x, z, c, y).vectorize(x, lanes)
    a.along_x.compute_root().reorder(x, z, c, y).reorder_storage(x, z, c, y).parallel(y, 4).vectorize(
        x, lanes
    )
    a.along_z.compute_at(a.along_x, y).vectorize(x, lanes)
    a.bins.compute_at(a.along_x, y).vectorize(x, lanes)
    a.bins.update().reorder(c, x, a.pixel.x, a.pixel.y).unroll(c)
    a.value.compute_at(a.along_x, y).vectorize(x, lanes)


def in_pairs(func: hl.Func, threads: Size) -> None:
    """Stores each pair together, so that one load fetches it."""
    grid(func.compute_root().bound(c, 0, 2).reorder_storage(c, z, x, y).unroll(c), threads)


def in_runs(func: hl.Func, source: hl.Func, along: hl.Var, length: int, threads: Size) -> None:
    """A thread loads once what a run of values has in common."""
    func.split(along, along, xi, length, ROUND_UP).reorder(c, xi, z, x, y).unroll(xi)
    in_pairs(func, threads)
    source.in_(func).compute_at(func, z).store_in(hl.MemoryType.Register).reorder_storage(c, z, x, y)
    source.in_(func).vectorize(c).unroll(along)


def fill(a: Algorithm, cells: Size, length: int) -> None:
    """A thread fills the bins of one cell, and blurs a run of cells."""
    in_pairs(a.bins.reorder(c, z, x, y), cells)
    grid(a.bins.update().reorder(c, a.pixel.x, a.pixel.y, x, y).vectorize(c).unroll(a.pixel.x), cells)
    in_runs(a.along_z, a.bins, z, 12, cells)
    in_runs(a.along_x, a.along_z, x, length, cells)
    in_runs(a.along_y, a.along_x, y, length, cells)


def gpu(a: Algorithm, cells: Size, length: int, threads: Size, pixels: Size) -> None:
    a.look_up()
    fill(a, cells, length)
    kernel(a.output, threads, pixels)
    a.pair.compute_at(a.output, xi).vectorize(c)


def software(a: Algorithm) -> None:
    """A thread sweeps the bins for the pixels between four cells."""
    a.sweep()
    fill(a, (8, 1), 12)
    grid(a.output.tile(x, y, xi, yi, CELL, CELL, GUARD).unroll(xi).unroll(yi), (8, 1))
    for stage in a.depth, a.pair:
        in_registers([stage.bound_extent(x, CELL).bound_extent(y, CELL)], a.output)
    a.pair.update().reorder(c, x, y, a.bin).unroll(c).unroll(x).unroll(y)


SCHEDULES: Schedules = {
    "cpu": {"strips": cpu},
    "software": {"sweep": software},
    "gpu": {
        "cells 1x1": partial(gpu, cells=(32, 4), length=1, threads=(32, 8), pixels=(1, 1)),
        "cells 1x4": partial(gpu, cells=(16, 4), length=2, threads=(32, 4), pixels=(1, 4)),
    },
}
