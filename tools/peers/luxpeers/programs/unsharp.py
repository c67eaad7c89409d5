"""Unsharp masking with a seven-tap Gaussian."""

import math
from collections.abc import Callable
from functools import partial

import halide as hl

from luxpeers.programs import (
    ROUND_UP,
    Program,
    Schedules,
    Size,
    c,
    channels_innermost,
    define,
    in_registers,
    in_shared,
    kernel,
    luma,
    row,
    sliding_kernel,
    strips,
    x,
    y,
    yo,
)

SIGMA = 1.5


def gaussian(sample: Callable[[int], hl.Expr]) -> hl.Expr:
    def weight(i: int) -> hl.Expr:
        return hl.f32(math.exp(-(i**2) / (2 * SIGMA**2)) / (SIGMA * math.sqrt(2 * math.pi)))

    return sum((weight(i) * (sample(-i) + sample(i)) for i in (1, 2, 3)), weight(0) * sample(0))


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.Float(32), 3)
        self.gray = gray = luma(hl.BoundaryConditions.repeat_edge(self.input))
        self.columns = columns = define("columns", gaussian(lambda i: gray[x, y + i]))
        blurred = gaussian(lambda i: columns[x + i, y])
        self.gain = define("gain", (2 * gray[x, y] - blurred) / gray[x, y])
        self.output[x, y, c] = self.input[x, y, c] * self.gain[x, y]


def cpu(a: Algorithm) -> None:
    lanes = 2 * a.lanes(hl.Float(32))
    strips(channels_innermost(a.output), 64).vectorize(x, lanes)
    a.gain.compute_at(a.output, x).vectorize(x)
    a.gray.store_at(a.output, yo).compute_at(a.output, y).fold_storage(y, 8).vectorize(x, lanes, ROUND_UP)
    a.columns.hoist_storage(a.output, yo).compute_at(a.output, y).vectorize(x, lanes, ROUND_UP)


def tiled(a: Algorithm, threads: Size, pixels: Size) -> None:
    kernel(channels_innermost(a.output), threads, pixels)
    in_registers([a.gray, a.columns, a.gain], a.output)


def shared(a: Algorithm, threads: Size, rows: int) -> None:
    """Threads take columns of gray into registers, and share them once blurred along y."""
    kernel(channels_innermost(a.output), threads, (1, rows))
    in_shared(a.columns, a.output, (1, rows))
    in_registers([a.gray.clone_in(a.columns)], a.columns)
    in_registers([a.gain], a.output)


def shared_gray(a: Algorithm, threads: Size, rows: int) -> None:
    """Like shared, but a block reads each pixel of its halo only once."""
    kernel(channels_innermost(a.output), threads, (1, rows))
    in_shared(a.gray, a.output, (1, rows + math.ceil(6 / threads[1])))
    in_shared(a.columns, a.output, (1, rows))
    in_registers([a.gain], a.output)


def sliding(a: Algorithm, threads: Size, pixels: Size) -> None:
    sliding_kernel(channels_innermost(a.output), [a.gray], threads, pixels)
    in_registers([a.columns, a.gain], a.output, row)


SCHEDULES: Schedules = {
    "cpu": {"strips": cpu},
    "software": {"sliding 32x128": partial(sliding, threads=(8, 2), pixels=(32, 128))},
    "gpu": {
        "tiled 2x4": partial(tiled, threads=(32, 4), pixels=(2, 4)),
        "shared 58x32": partial(shared, threads=(58, 4), rows=8),
        "shared 122x16": partial(shared, threads=(122, 2), rows=8),
        "shared gray 58x16": partial(shared_gray, threads=(58, 4), rows=4),
        "shared gray 32x32": partial(shared_gray, threads=(32, 8), rows=4),
        "sliding 2x16": partial(sliding, threads=(64, 2), pixels=(2, 16)),
    },
}
