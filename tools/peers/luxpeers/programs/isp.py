"""A fixed-point camera pipeline for 10-bit GRBG data."""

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
    sliding_kernel,
    strips,
    x,
    xi,
    xo,
    xt,
    y,
    yi,
    yo,
    yt,
)

Offset = tuple[int, int]

WARM = [
    (1.6697, -0.2693, -0.4004, -42.4346),
    (-0.3576, 1.0615, 1.5949, -37.1158),
    (-0.2175, -1.8751, 6.9640, -26.6970),
]
COOL = [
    (2.2997, -0.4478, 0.1706, -39.0923),
    (-0.3826, 1.5906, -0.2080, -25.4311),
    (-0.0888, -0.7344, 2.2832, -20.0826),
]
HERE = (0, 0)

site = hl.Var("site")  # within a Bayer quad: Gr, R, B, Gb

avg = hl.rounding_halving_add


def at(plane: hl.Func, offset: Offset) -> hl.Expr:
    return plane[x + offset[0], y + offset[1]]


def suppress_hot_pixels(s: hl.Func) -> hl.Func:
    neighbours = hl.max(s[x - 2, y], s[x + 2, y], s[x, y - 2], s[x, y + 2])
    return define("denoised", hl.min(s[x, y], neighbours))


def green_between(across: tuple[hl.Expr, hl.Expr], down: tuple[hl.Expr, hl.Expr]) -> hl.Expr:
    return hl.select(hl.absd(*across) < hl.absd(*down), avg(*across), avg(*down))


def fill(green: hl.Func, plane: hl.Func, its_green: hl.Func, p: Offset, q: Offset) -> hl.Expr:
    return green[x, y] - avg(at(its_green, p), at(its_green, q)) + avg(at(plane, p), at(plane, q))


def fill_diagonal(green: hl.Func, plane: hl.Func, its_green: hl.Func, i: int, j: int) -> hl.Expr:
    """Fills from the closer diagonal of the square with corners (0, 0) and (i, j)."""
    pairs = (HERE, (i, j)), ((i, 0), (0, j))
    first, second = (hl.absd(at(plane, p), at(plane, q)) for p, q in pairs)
    return hl.select(first < second, *(fill(green, plane, its_green, p, q) for p, q in pairs))


def by_site(gr: hl.Expr, r: hl.Expr, b: hl.Expr, gb: hl.Expr) -> hl.Expr:
    return hl.i16(hl.mux(site, [gr, r, b, gb]))


def colour_matrix(temperature: hl.Param) -> hl.Func:
    t = (1 / temperature - hl.f32(1 / 3200)) / hl.f32(1 / 7000 - 1 / 3200)
    warm, cool = (hl.mux(y, [hl.mux(x, list(map(hl.f32, row))) for row in m]) for m in (WARM, COOL))
    return define("matrix", hl.i16(256 * (t * warm + (1 - t) * cool)))


def tone_curve(gamma: hl.Param, contrast: hl.Param, black: hl.Param, white: hl.Param) -> hl.Func:
    u = hl.pow(hl.clamp(hl.f32(x - black) / hl.f32(white - black), 0, 1), 1 / gamma)
    q = 2 - hl.pow(2, contrast / 100)

    def f(w: hl.Expr) -> hl.Expr:
        return (2 - 2 * q) * w * w + q * w

    z = hl.select(u > 0.5, 1 - f(1 - u), f(u))
    level = hl.u8(hl.clamp(255 * z + 0.5, 0, 255))
    return define("curve", hl.select(x <= black, 0, x > white, 255, level), x)


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.UInt(16), 2)
        real, whole = hl.Float(32), hl.Int(32)
        self.matrix = colour_matrix(self.parameter("color_temp", real, 3700.0))
        self.curve = tone_curve(
            self.parameter("gamma", real, 2.0),
            self.parameter("contrast", real, 50.0),
            self.parameter("black", whole, 25),
            self.parameter("white", whole, 1023),
        )
        self.raw = define("raw", self.input[x + 16, hl.max(y + 12, 0)])
        self.denoised = suppress_hot_pixels(self.raw)
        self.correct(self.demosaic())
        self.sharpen(self.parameter("sharpen", real, 1.0))
        # The output's size is a multiple of these by definition.
        self.output.align_bounds(x, 64).align_bounds(y, 32)

    def demosaic(self) -> list[hl.Expr]:
        sites = [self.denoised[2 * x + i, 2 * y + j] for j in (0, 1) for i in (0, 1)]
        self.planes = define("planes", hl.mux(site, sites), x, y, site)
        gr, r, b, gb = (define("plane", self.planes[x, y, n]) for n in range(4))
        g_r = define("green_at_red", green_between((gr[x + 1, y], gr[x, y]), (gb[x, y - 1], gb[x, y])))
        g_b = define("green_at_blue", green_between((gb[x - 1, y], gb[x, y]), (gr[x, y + 1], gr[x, y])))
        self.greens = [g_r, g_b]
        red = by_site(
            fill(gr, r, g_r, HERE, (-1, 0)),
            r[x, y],
            fill_diagonal(g_b, r, g_r, -1, 1),
            fill(gb, r, g_r, HERE, (0, 1)),
        )
        blue = by_site(
            fill(gr, b, g_b, HERE, (0, -1)),
            fill_diagonal(g_r, b, g_b, 1, -1),
            b[x, y],
            fill(gb, b, g_b, HERE, (1, 0)),
        )
        return [red, by_site(gr[x, y], g_r[x, y], g_b[x, y], gb[x, y]), blue]

    def correct(self, rgb: list[hl.Expr]) -> None:
        self.weights = define("weights", self.matrix[x, y])  # the copy that a GPU thread holds
        terms = (hl.i32(self.weights[i, c]) * hl.i32(value) for i, value in enumerate(rgb))
        mixed = hl.i16(sum(terms, hl.i32(self.weights[3, c])) // 256)
        self.levels = define("levels", hl.u16(hl.clamp(mixed, 0, 1023)), x, y, c, site)
        level = self.levels[x // 2, y // 2, c, x % 2 + 2 * (y % 2)]
        self.toned = define("toned", self.curve[level], x, y, c)

    def sharpen(self, amount: hl.Param) -> None:
        p = self.toned
        self.columns = m = define("columns", avg(avg(p[x, y - 1, c], p[x, y + 1, c]), p[x, y, c]), x, y, c)
        detail = hl.i16(p[x, y, c]) - hl.i16(avg(avg(m[x - 1, y, c], m[x + 1, y, c]), m[x, y, c]))
        strength = hl.i16(hl.u8(hl.clamp(32 * amount, 0, 255)))
        self.output[x, y, c] = hl.u8_sat(hl.i16(p[x, y, c]) + detail * strength // 32)


def whole_quads(stage: hl.Func) -> hl.Func:
    """Starts a stage on a Bayer quad, so that each unrolled pixel knows its site."""
    return stage.align_bounds(x, 2).align_bounds(y, 2)


def cpu(a: Algorithm) -> None:
    lanes, out = a.lanes(hl.UInt(16)), a.output
    a.matrix.compute_root()
    a.curve.compute_root().vectorize(x, a.lanes(hl.Float(32)))
    strips(out.bound(c, 0, 3).reorder(x, c, y), 64).split(y, y, yi, 2).vectorize(x, 4 * lanes)
    for stage in a.denoised, a.planes, *a.greens, a.toned:
        stage.store_at(out, yo).compute_at(out, y)
    a.denoised.fold_storage(y, 4).vectorize(x, lanes)
    a.planes.fold_storage(y, 4).reorder(site, x, y).unroll(site).vectorize(x, lanes)
    for green in a.greens:
        green.fold_storage(y, 4).vectorize(x, lanes)
    a.greens[1].compute_with(a.greens[0], x)
    a.levels.compute_at(a.toned, x).reorder(c, site, x, y).unroll(c).unroll(site).vectorize(x, lanes)
    # The look-ups stay scalar, which also interleaves the sites at no cost.
    whole_quads(a.toned).fold_storage(y, 8).tile(x, y, xi, yi, 2 * lanes, 2, ROUND_UP)
    a.toned.reorder(xi, yi, c, x, y).unroll(xi).unroll(yi)


def tables_in_kernels(a: Algorithm) -> None:
    a.matrix.compute_root().gpu_single_thread().unroll(x).unroll(y)
    a.curve.compute_root().gpu_tile(x, xo, xt, 64)


def tables_in_blocks(a: Algorithm, threads: Size) -> None:
    """Saves two launches, each of which Halide waits for on Vulkan. The matrix is left inline."""
    a.curve.compute_at(a.output, xo).split(x, x, xt, threads[0]).split(x, x, yt, threads[1])
    a.curve.reorder(x, xt, yt).gpu_threads(xt, yt)


def tiled(a: Algorithm, threads: Size, pixels: Size) -> None:
    kernel(a.output, threads, pixels)
    in_registers([a.raw, a.planes, *a.greens, a.weights, a.toned], a.output)


def shared(a: Algorithm, threads: Size, pixels: Size) -> None:
    kernel(a.output, threads, pixels)
    in_shared(a.planes.reorder(site, x, y).unroll(site), a.output, (1, pixels[1] // 2))
    in_shared(a.toned, a.output, pixels)
    in_registers([a.planes.in_(), *a.greens, a.weights, a.levels], a.toned)
    in_registers([a.toned.in_(), a.columns], a.output)


def sliding(a: Algorithm, threads: Size, pixels: Size) -> None:
    sliding_kernel(a.output, [a.raw, a.planes, *a.greens, a.toned], threads, pixels, rows=2)
    in_registers([a.weights], a.output)


def gpu(a: Algorithm, stages: Callable[..., None], threads: Size, pixels: Size, launches: int = 1) -> None:
    """Computes the image in one launch, and the two tables in the same or in one more each."""
    channels_innermost(a.output)
    whole_quads(a.toned).reorder(c, x, y).unroll(c)
    stages(a, threads, pixels)
    if launches == 1:
        tables_in_blocks(a, threads)
    else:
        tables_in_kernels(a)


SCHEDULES: Schedules = {
    "cpu": {"strips": cpu},
    "software": {
        "sliding 16x128": partial(gpu, stages=sliding, threads=(8, 2), pixels=(16, 128), launches=3)
    },
    "gpu": {
        "tiled 2x4": partial(gpu, stages=tiled, threads=(32, 8), pixels=(2, 4)),
        "shared 56x24": partial(gpu, stages=shared, threads=(28, 12), pixels=(2, 2)),
        "shared 56x32": partial(gpu, stages=shared, threads=(28, 8), pixels=(2, 4)),
        "shared 56x32, 3 launches": partial(gpu, stages=shared, threads=(28, 8), pixels=(2, 4), launches=3),
        "sliding 2x16": partial(gpu, stages=sliding, threads=(64, 2), pixels=(2, 16)),
    },
}
