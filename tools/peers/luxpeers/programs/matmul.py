"""The product of two square matrices."""

from functools import partial

import halide as hl

from luxpeers.programs import (
    Program,
    Schedules,
    Size,
    define,
    in_registers,
    in_vectors,
    kernel,
    run,
    step,
    x,
    xo,
    y,
    yi,
)

SIZE = 1024


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.Float(32), 2)
        self.right = self.another_input("right", 2)
        self.k = k = hl.RDom([(0, SIZE)]).x
        self.sums = define("sums", hl.f32(0))
        self.sums[x, y] += self.input[k, y] * self.right[x, k]
        self.output[x, y] = self.sums[x, y]
        self.fix_shapes(*[(SIZE, SIZE)] * 3)


def cpu(a: Algorithm) -> None:
    """Tiles of sums fill the registers, and go down a packed panel of the right matrix."""
    lanes, out = a.lanes(hl.Float(32)), a.output
    vectors = 2 if lanes == 8 else 4  # only AVX2 has as few as 16 registers
    out.tile(x, y, xo, y, x, yi, vectors * lanes, 6).reorder(x, yi, y, xo).parallel(xo)
    out.vectorize(x, lanes).unroll(x).unroll(yi)
    a.sums.compute_at(out, y).update().reorder(x, y, a.k).unroll(a.k, 4)
    for stage in a.sums, a.sums.update():
        stage.vectorize(x, lanes).unroll(x).unroll(y)
    packed = a.right.in_().compute_at(out, xo)
    packed.vectorize(packed.args()[0])


def gpu(a: Algorithm, threads: Size, sums: Size, depth: int) -> None:
    """A thread keeps a tile of sums in registers, and loads what they need for some steps of k."""
    kernel(a.output, threads, sums)
    in_registers([a.sums], a.output)
    a.sums.update().split(a.k, run, step, depth).reorder(x, y, step, run).unroll(x).unroll(y).unroll(step)
    for matrix, width in (a.input, depth), (a.right, sums[0]):
        in_vectors(matrix.in_(), a.sums, run, min(width, 4))


SCHEDULES: Schedules = {
    "cpu": {"panels": cpu},
    "software": {"tiles 32x32": partial(gpu, threads=(8, 1), sums=(32, 32), depth=1)},
    "gpu": {
        "tiles 4x4": partial(gpu, threads=(16, 16), sums=(4, 4), depth=8),
        "tiles 4x8": partial(gpu, threads=(16, 8), sums=(4, 8), depth=4),
        "tiles 8x8": partial(gpu, threads=(8, 8), sums=(8, 8), depth=4),
    },
}
