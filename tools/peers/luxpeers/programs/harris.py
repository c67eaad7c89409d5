"""The Harris corner response."""

import math
from functools import partial

import halide as hl

from luxpeers.programs import (
    Program,
    Schedules,
    Size,
    c,
    define,
    in_registers,
    in_shared,
    kernel,
    luma,
    sliding_kernel,
    strips,
    x,
    xi,
    y,
    yi,
    yo,
)


def box(f: hl.Func) -> hl.Expr:
    """The 3x3 sum around (x + 2, y + 2), by columns, which neighbouring pixels have in common."""
    left, middle, right = (f[x + i, y + 1] + f[x + i, y + 2] + f[x + i, y + 3] for i in (1, 2, 3))
    return left + middle + right


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.Float(32), 3)
        self.gray = g = luma(define("rgb", self.input[x, hl.max(y, 0), c], x, y, c))
        across = [g[x + 1, y + j] - g[x - 1, y + j] for j in (-1, 0, 1)]
        down = [g[x + i, y + 1] - g[x + i, y - 1] for i in (-1, 0, 1)]
        self.dx = dx = define("dx", (across[0] + 2 * across[1] + across[2]) / 12)
        self.dy = dy = define("dy", (down[0] + 2 * down[1] + down[2]) / 12)
        xx = box(define("xx", dx[x, y] * dx[x, y]))
        yy = box(define("yy", dy[x, y] * dy[x, y]))
        xy = box(define("xy", dx[x, y] * dy[x, y]))
        self.output[x, y] = xx * yy - xy * xy - hl.f32(0.04) * (xx + yy) * (xx + yy)


def cpu(a: Algorithm) -> None:
    lanes = a.lanes(hl.Float(32))
    strips(a.output, 128).tile(x, y, xi, yi, lanes, 4).vectorize(xi).unroll(yi)
    for stage in a.gray, a.dx, a.dy:
        stage.store_at(a.output, yo).compute_at(a.output, y).fold_storage(y, 8).vectorize(x, lanes)
    a.dy.compute_with(a.dx, x)


def tiled(a: Algorithm, threads: Size, pixels: Size) -> None:
    kernel(a.output, threads, pixels)
    in_registers([a.gray, a.dx, a.dy], a.output)


def shared(a: Algorithm, threads: Size, pixels: Size) -> None:
    kernel(a.output, threads, pixels)
    in_shared(a.gray, a.output, (pixels[0], pixels[1] + math.ceil(4 / threads[1])))
    in_registers([a.gray.in_(), a.dx, a.dy], a.output)


def sliding(a: Algorithm, threads: Size, pixels: Size) -> None:
    sliding_kernel(a.output, [a.gray, a.dx, a.dy], threads, pixels)


SCHEDULES: Schedules = {
    "cpu": {"strips": cpu},
    "software": {"sliding 32x128": partial(sliding, threads=(8, 2), pixels=(32, 128))},
    "gpu": {
        "tiled 2x4": partial(tiled, threads=(32, 4), pixels=(2, 4)),
        "shared 60x16": partial(shared, threads=(60, 4), pixels=(1, 4)),
        "shared 60x32": partial(shared, threads=(60, 4), pixels=(1, 8)),
        "shared 60x32 in pairs": partial(shared, threads=(30, 8), pixels=(2, 4)),
        "sliding 2x16": partial(sliding, threads=(64, 2), pixels=(2, 16)),
        "sliding 4x16": partial(sliding, threads=(32, 2), pixels=(4, 16)),
    },
}
