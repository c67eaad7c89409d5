"""A 3x3 box blur in uint16."""

from functools import partial

import halide as hl

from luxpeers.programs import (
    Program,
    Schedules,
    Size,
    define,
    in_registers,
    kernel,
    sliding_kernel,
    strips,
    x,
    xi,
    y,
    yi,
)


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.UInt(16), 2)
        self.pixels = pixels = define("pixels", self.input[x, hl.max(y, 0)])
        self.rows = rows = define("rows", (pixels[x, y] + pixels[x + 1, y] + pixels[x + 2, y]) // 3)
        self.output[x, y] = (rows[x, y] + rows[x, y + 1] + rows[x, y + 2]) // 3


def cpu(a: Algorithm) -> None:
    strips(a.output, 32).tile(x, y, xi, yi, a.lanes(hl.UInt(16)), 8).vectorize(xi).unroll(yi)
    a.rows.compute_at(a.output, x).store_in(hl.MemoryType.Register).vectorize(x).unroll(y)


def tiled(a: Algorithm, threads: Size, pixels: Size) -> None:
    kernel(a.output, threads, pixels)
    in_registers([a.pixels, a.rows], a.output)


def sliding(a: Algorithm, threads: Size, pixels: Size) -> None:
    sliding_kernel(a.output, [a.rows], threads, pixels)
    in_registers([a.pixels], a.rows, y)


SCHEDULES: Schedules = {
    "cpu": {"strips": cpu},
    "software": {"sliding 16x64": partial(sliding, threads=(8, 2), pixels=(16, 64))},
    "gpu": {
        "tiled 1x8": partial(tiled, threads=(64, 4), pixels=(1, 8)),
        "tiled 2x4": partial(tiled, threads=(32, 4), pixels=(2, 4)),
        "tiled 2x8": partial(tiled, threads=(32, 4), pixels=(2, 8)),
        "tiled 4x4": partial(tiled, threads=(32, 4), pixels=(4, 4)),
        "sliding 2x16": partial(sliding, threads=(64, 2), pixels=(2, 16)),
    },
}
