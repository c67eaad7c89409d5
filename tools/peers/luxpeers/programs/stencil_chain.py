"""Thirty-two 5x5 stencils in uint16, each with all 25 terms written out, as in lux's sample."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import halide as hl

from luxpeers.programs import (
    Program,
    Schedules,
    Size,
    define,
    in_registers,
    in_shared,
    kernel,
    sliding_kernel,
    strips,
    x,
    xi,
    xo,
    y,
    yi,
    yo,
)

STAGES = 32


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.UInt(16), 2)
        self.edge = last = define("edge", hl.BoundaryConditions.repeat_edge(self.input)[x, y])
        self.stages: list[hl.Func] = []
        self.windows: list[hl.Func] = []  # what each stage reads, so that it can be staged in registers
        for n in range(STAGES):
            window = define(f"window{n}", last[x, y])
            terms = ((i + 3) * (j + 3) * window[x + i, y + j] for j, i in product(range(-2, 3), repeat=2))
            last = define(f"stage{n}", sum(terms, hl.u16(0)))
            self.windows.append(window)
            self.stages.append(last)
        self.output = last

    def groups(self, size: int) -> Iterator[tuple[int, list[hl.Func], hl.Func]]:
        """Cuts the chain into runs to fuse: each one's first index, inner stages and last stage."""
        for first in range(0, STAGES, size):
            *inner, last = self.stages[first : first + size]
            yield first, inner, last


def tile_size(extent: hl.Expr, tiles: int, multiple: int) -> hl.Expr:
    return (extent + tiles * multiple - 1) // (tiles * multiple) * multiple


def cpu(a: Algorithm, across: int) -> None:
    """Fused stages slide down eight rows of tiles, which are large so that little is computed twice."""
    lanes, rows = a.lanes(hl.UInt(16)), 2
    for first, inner, last in a.groups(8):
        halo = 4 * (STAGES - 1 - first - len(inner))
        strips(last.compute_root(), tile_size(a.input.height() + halo, 8, rows))
        if across > 1:
            last.split(x, xo, x, tile_size(a.input.width() + halo, across, lanes))
            last.reorder(x, y, xo, yo).fuse(xo, yo, yo).parallel(yo)
        fused = inner if first else [a.edge, *inner]
        for stage in fused:
            stage.store_at(last, yo).compute_at(last, y)
        for stage in *fused, last:
            stage.tile(x, y, xi, yi, lanes, rows).vectorize(xi).unroll(yi)


def shared(a: Algorithm, group: int, threads: Size, pixels: Size) -> None:
    for _, inner, last in a.groups(group):
        kernel(last, threads, pixels)
        for stage in inner:
            in_shared(stage, last, pixels)
    for stage, window in zip(a.stages, a.windows, strict=True):
        in_registers([window], stage)


def sliding(a: Algorithm, group: int, threads: Size, pixels: Size) -> None:
    for first, inner, last in a.groups(group):
        sliding_kernel(last, [a.windows[first], *inner], threads, pixels)


SCHEDULES: Schedules = {
    "cpu": {"8 strips": partial(cpu, across=1), "32 tiles": partial(cpu, across=4)},
    "software": {"sliding 24x128 by 4": partial(sliding, group=4, threads=(8, 2), pixels=(24, 128))},
    "gpu": {
        "tiled 2x4": partial(shared, group=1, threads=(32, 4), pixels=(2, 4)),
        "shared 60x32 by 2": partial(shared, group=2, threads=(30, 8), pixels=(2, 4)),
        "shared 52x52 by 4": partial(shared, group=4, threads=(26, 13), pixels=(2, 4)),
        "shared 100x36 by 8": partial(shared, group=8, threads=(25, 9), pixels=(4, 4)),
        "sliding 4x32 by 2": partial(sliding, group=2, threads=(32, 2), pixels=(4, 32)),
    },
}
