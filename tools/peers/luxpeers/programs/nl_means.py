"""Non-local means: each pixel is averaged with the neighbours whose surroundings look like its own."""

from functools import partial

import halide as hl

from luxpeers.programs import (
    GUARD,
    ROUND_UP,
    Program,
    Schedules,
    Size,
    c,
    channels_innermost,
    define,
    grid,
    in_registers,
    kernel,
    unrolled,
    x,
    xi,
    xo,
    xt,
    y,
    yi,
    yo,
    yt,
)

dx, dy = hl.Var("dx"), hl.Var("dy")


class PatchSum:
    """Sums a function over the patch along one axis.

    The patch's size is unknown, so neighbours cannot share terms in registers in the usual way.
    Instead, each aligned group of neighbours walks over all of its terms, and each member keeps its own.
    """

    def __init__(self, name: str, terms: hl.Func, axis: int, patch: hl.Expr, group: int) -> None:
        self.tap = hl.RDom([(0, patch + group - 1)]).x
        at = [x, y, dx, dy]
        place = at[axis] % group
        at[axis] = at[axis] // group * group + self.tap - patch // 2
        own = hl.u32(self.tap - place) < hl.u32(patch)
        self.func = define(name, hl.f32(0), x, y, dx, dy)
        self.func[x, y, dx, dy] += hl.select(own, terms[tuple(at)], 0) if group > 1 else terms[tuple(at)]


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.Float(32), 3)
        self.patch = self.parameter("patch", hl.Int(32), 7)
        search = self.parameter("search", hl.Int(32), 7)
        self.sigma = self.parameter("sigma", hl.Float(32), 0.12)
        self.offset = hl.RDom([(-(search // 2), search)] * 2)
        self.edge = e = define("edge", hl.BoundaryConditions.repeat_edge(self.input)[x, y, c], x, y, c)
        red, green, blue = (e[x, y, channel] - e[x + dx, y + dy, channel] for channel in range(3))
        self.squares = define("squares", red * red + green * green + blue * blue, x, y, dx, dy)

    def average(self, group: Size = (1, 1)) -> None:
        """Completes the definition. Each schedule calls it with its own size of groups."""
        self.columns = PatchSum("columns", self.squares, 1, self.patch, group[1])
        self.distance = PatchSum("distance", self.columns.func, 0, self.patch, group[0])
        spread, offset = self.sigma * self.patch, self.offset
        exponent = self.distance.func[x, y, dx, dy] * (-1 / (spread * spread))
        self.weight = define("weight", hl.fast_exp(exponent), x, y, dx, dy)
        self.sums = sums = define("sums", hl.f32(0), x, y, c)  # the fourth channel sums the weights
        neighbour = [self.edge[x + offset.x, y + offset.y, channel] for channel in range(3)]
        sums[x, y, c] += self.weight[x, y, offset.x, offset.y] * hl.mux(c, [*neighbour, hl.f32(1)])
        self.output[x, y, c] = hl.clamp(sums[x, y, c] / sums[x, y, 3], 0, 1)


def cpu(a: Algorithm) -> None:
    """Sums over the patch stay in registers, several at once so that their additions overlap."""
    a.average()
    lanes, out = a.lanes(hl.Float(32)), a.output
    channels_innermost(out).tile(x, y, xo, yo, x, y, 8 * lanes, 32).parallel(yo).vectorize(x, lanes)
    a.edge.compute_at(out, xo).vectorize(x, lanes)
    a.sums.compute_at(out, xo).vectorize(x, lanes)
    a.sums.update().reorder(c, x, y, a.offset.x, a.offset.y).unroll(c).vectorize(x, lanes)
    columns = a.columns.func.in_()
    for stage in a.squares, columns:
        stage.compute_at(a.sums, a.offset.x).hoist_storage(out, yo)
    a.squares.vectorize(x, lanes, ROUND_UP)
    columns.tile(x, y, xi, yi, lanes, 8, ROUND_UP).vectorize(xi).unroll(yi)
    for total, consumer, level in (a.columns, columns, x), (a.distance, a.sums, y):
        total.func.compute_at(consumer, level).update().reorder(x, y, total.tap)
        for stage in total.func, total.func.update():
            stage.vectorize(x, lanes).unroll(x).unroll(y)
    a.weight.compute_at(a.sums, y).vectorize(x, lanes).unroll(x)


def tiled(a: Algorithm, threads: Size, pixels: Size) -> None:
    """A thread keeps a tile's sums in registers through all the offsets."""
    a.average(pixels)
    kernel(channels_innermost(a.output), threads, (1, 1))
    grid(a.edge.compute_root().reorder(c, x, y).unroll(c), threads)
    sums = a.sums.in_().compute_root().align_bounds(x, pixels[0]).align_bounds(y, pixels[1])
    grid(unrolled(sums.reorder(c, x, y).unroll(c), pixels), threads)
    in_registers([a.sums], sums)
    a.sums.update().reorder(c, x, y, a.offset.x, a.offset.y).unroll(c).unroll(x).unroll(y)
    in_registers([a.distance.func], a.sums, a.offset.x)
    in_registers([a.weight], a.sums, x)
    for total, terms in (a.distance, a.columns.func), (a.columns, a.squares):
        total.func.update().reorder(x, y, total.tap).unroll(x).unroll(y)
        in_registers([terms], total.func, total.tap)


def shared(a: Algorithm, threads: Size, rows: int) -> None:
    """For each offset, a block shares the columns' sums. A thread sums a group of them at once."""
    a.average((1, rows))
    out, block = channels_innermost(a.output), (threads[0] - 6, threads[1] * rows)
    kernel(out, threads, (1, 1))
    grid(a.edge.compute_root().reorder(c, x, y).unroll(c), threads)
    whole = a.sums.in_().compute_root().align_bounds(y, rows).reorder(c, x, y).unroll(c)
    whole.tile(x, y, xo, yo, x, y, *block, ROUND_UP).gpu_blocks(xo, yo)
    a.sums.compute_at(whole, xo).reorder(c, x, y).unroll(c)
    a.sums.update().reorder(c, x, y, a.offset.x, a.offset.y).unroll(c)
    for stage in whole, a.sums, a.sums.update():
        stage.split(y, yt, yi, rows).reorder(yi, x).unroll(yi).gpu_threads(x, yt)
    a.weight.compute_at(a.sums, yi)
    columns = a.columns.func.in_().compute_at(a.sums, a.offset.x)
    columns.tile(x, y, xo, yt, xt, yi, threads[0], rows, GUARD).reorder(yi, xo, xt, yt).unroll(
        yi
    ).gpu_threads(xt, yt)
    in_registers([a.columns.func], columns, xo)
    a.columns.func.update().reorder(x, y, a.columns.tap).unroll(x).unroll(y)
    in_registers([a.squares], a.columns.func, a.columns.tap)


SCHEDULES: Schedules = {
    "cpu": {"tiles": cpu},
    "software": {"tiled 16x16": partial(tiled, threads=(8, 1), pixels=(16, 16))},
    "gpu": {
        "tiled 4x4": partial(tiled, threads=(16, 8), pixels=(4, 4)),
        "shared 26x32": partial(shared, threads=(32, 4), rows=8),
        "shared 58x16": partial(shared, threads=(64, 2), rows=8),
    },
}
