"""Non-local means: each pixel is averaged with the neighbours whose surroundings look like its own."""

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
    grid,
    kernel,
    x,
    xi,
    xo,
    xt,
    y,
    yi,
    yo,
)

dx, dy = hl.Var("dx"), hl.Var("dy")


def total(name: str, term: hl.Expr) -> hl.Func:
    func = define(name, hl.f32(0), x, y, dx, dy)
    func[x, y, dx, dy] += term
    return func


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.Float(32), 3)
        patch = self.parameter("patch", hl.Int(32), 7)
        search = self.parameter("search", hl.Int(32), 7)
        spread = self.parameter("sigma", hl.Float(32), 0.12) * patch
        self.edge = e = define("edge", hl.BoundaryConditions.repeat_edge(self.input)[x, y, c], x, y, c)
        red, green, blue = (e[x, y, channel] - e[x + dx, y + dy, channel] for channel in range(3))
        self.squares = define("squares", red * red + green * green + blue * blue, x, y, dx, dy)
        self.tap = tap = hl.RDom([(-(patch // 2), patch)]).x
        self.columns = total("columns", self.squares[x, y + tap, dx, dy])
        self.distance = total("distance", self.columns[x + tap, y, dx, dy])
        self.offset = offset = hl.RDom([(-(search // 2), search)] * 2)
        self.weight = define(
            "weight", hl.fast_exp(self.distance[x, y, dx, dy] * (-1 / (spread * spread))), x, y, dx, dy
        )
        self.sums = sums = define("sums", hl.f32(0), x, y, c)  # the fourth channel sums the weights
        neighbour = [e[x + offset.x, y + offset.y, channel] for channel in range(3)]
        sums[x, y, c] += self.weight[x, y, offset.x, offset.y] * hl.mux(c, [*neighbour, hl.f32(1)])
        self.output[x, y, c] = hl.clamp(sums[x, y, c] / sums[x, y, 3], 0, 1)


def cpu(a: Algorithm, tile: Size = (64, 32)) -> None:
    """Sums over the patch stay in registers, several at once so that their additions overlap."""
    lanes, out = a.lanes(hl.Float(32)), a.output
    channels_innermost(out).tile(x, y, xo, yo, x, y, *tile).parallel(yo).vectorize(x, lanes)
    a.edge.compute_at(out, xo).vectorize(x, lanes)
    a.sums.compute_at(out, xo).vectorize(x, lanes)
    update = a.sums.update().reorder(c, x, y, a.offset.x, a.offset.y).unroll(c)
    update.split(x, xo, x, 8 * lanes).vectorize(x, lanes)
    columns = a.columns.in_()
    for stage in a.squares, columns:
        stage.compute_at(a.sums, a.offset.x).hoist_storage(out, yo)
    a.squares.vectorize(x, lanes, ROUND_UP)
    columns.tile(x, y, xi, yi, lanes, 8, ROUND_UP).vectorize(xi).unroll(yi)
    a.columns.compute_at(columns, x).vectorize(x).unroll(y).update().reorder(x, y, a.tap).vectorize(x).unroll(
        y
    )
    a.distance.compute_at(a.sums, xo).vectorize(x, lanes).unroll(x)
    a.distance.update().reorder(x, a.tap).vectorize(x, lanes).unroll(x)
    a.weight.compute_at(a.sums, xo).vectorize(x, lanes).unroll(x)


def passes(a: Algorithm, threads: Size) -> None:
    """Three kernels for each offset."""
    kernel(channels_innermost(a.output), threads, (1, 1))
    grid(a.sums.compute_root().reorder(c, x, y).unroll(c), threads)
    grid(a.sums.update().reorder(c, x, y, a.offset.x, a.offset.y).unroll(c), threads)
    a.weight.compute_at(a.sums, xt)
    for stage in a.squares, a.columns.in_():
        grid(stage.compute_at(a.sums, a.offset.x), threads)


SCHEDULES: Schedules = {
    "cpu": {"tiles": cpu},
    "software": {"passes": partial(passes, threads=(64, 2))},
    "gpu": {"passes": partial(passes, threads=(32, 8))},
}
