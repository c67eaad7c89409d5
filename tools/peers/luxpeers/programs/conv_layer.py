"""A 3x3 convolution layer with a bias and a rectifier."""

from functools import partial

import halide as hl

from luxpeers.programs import (
    Program,
    Schedules,
    Size,
    c,
    define,
    in_registers,
    in_vectors,
    run,
    step,
    x,
    xi,
    xo,
    xt,
    y,
    yi,
    yo,
    yt,
)

CHANNELS, WIDTH, HEIGHT, BATCH = 128, 100, 80, 5

n, co, ci = hl.Var("n"), hl.Var("co"), hl.Var("ci")


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.Float(32), 4)
        self.filter, bias = self.another_input("filter", 4), self.another_input("bias", 1)
        self.tap = tap = hl.RDom([(0, CHANNELS), (0, 3), (0, 3)])
        self.sums = define("sums", bias[c], c, x, y, n)
        self.sums[c, x, y, n] += (
            self.filter[c, tap.y, tap.z, tap.x] * self.input[tap.x, x + tap.y, y + tap.z, n]
        )
        self.output[c, x, y, n] = hl.max(0, self.sums[c, x, y, n])
        self.fix_shapes(
            (CHANNELS, WIDTH + 2, HEIGHT + 2, BATCH),
            (CHANNELS, 3, 3, CHANNELS),
            (CHANNELS,),
            (CHANNELS, WIDTH, HEIGHT, BATCH),
        )


def cpu(a: Algorithm) -> None:
    """Tiles of sums fill the registers, under a packed slice of the filter."""
    lanes, out = a.lanes(hl.Float(32)), a.output
    vectors = 2 if lanes == 8 else 4  # only AVX2 has as few as 16 registers
    out.tile(c, x, co, x, c, xi, vectors * lanes, 5).split(y, yo, y, 20).reorder(c, xi, x, y, co, yo, n)
    out.fuse(co, yo, yo).fuse(yo, n, yo).parallel(yo).vectorize(c, lanes).unroll(c).unroll(xi)
    a.sums.compute_at(out, x).update().reorder(c, x, a.tap.x, a.tap.y, a.tap.z).unroll(a.tap.x, 4)
    for stage in a.sums, a.sums.update():
        stage.vectorize(c, lanes).unroll(c).unroll(x)
    packed = a.filter.in_().compute_at(out, yo)
    channel, i, j, source = packed.args()
    packed.reorder_storage(channel, source, i, j).vectorize(channel, lanes).unroll(channel)


def gpu(a: Algorithm, threads: Size, sums: Size, rows: int, depth: int) -> None:
    """A thread keeps the sums of some channels by some pixels in registers."""
    out = a.output
    out.tile(c, x, c, x, ci, xi, *sums).split(y, y, yi, rows).reorder(ci, xi, yi, c, x, y, n)
    out.fuse(x, y, x).gpu_tile(c, x, co, xo, xt, yt, *threads).gpu_blocks(n).unroll(ci).unroll(xi).unroll(yi)
    in_registers([a.sums], out)
    update = a.sums.update().split(a.tap.x, run, step, depth).reorder(c, x, y, step, a.tap.y, run, a.tap.z)
    update.unroll(c).unroll(x).unroll(y).unroll(step).unroll(a.tap.y)
    in_vectors(a.input.in_(), a.sums, run, min(depth, 4))
    in_vectors(a.filter.in_(), a.sums, a.tap.y, min(sums[0], 4))


SCHEDULES: Schedules = {
    "cpu": {"tiles": cpu},
    "software": {"tiles 16x20x2": partial(gpu, threads=(8, 1), sums=(16, 20), rows=2, depth=1)},
    "gpu": {
        "tiles 4x5x2": partial(gpu, threads=(32, 4), sums=(4, 5), rows=2, depth=4),
        "tiles 4x10": partial(gpu, threads=(32, 4), sums=(4, 10), rows=1, depth=4),
        "tiles 8x5": partial(gpu, threads=(16, 8), sums=(8, 5), rows=1, depth=4),
        "tiles 4x5": partial(gpu, threads=(32, 8), sums=(4, 5), rows=1, depth=4),
    },
}
