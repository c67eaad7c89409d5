"""Local Laplacian filtering: a pyramid for each of several tone curves, blended by intensity."""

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
    in_registers,
    kernel,
    luma,
    strips,
    unrolled,
    x,
    xi,
    xo,
    xt,
    y,
    yi,
)

LAYERS = 8
STEPS = 256  # entries of the curve from one level to the next

k = hl.Var("k")


class Pyramid:
    """Layer j + 1 is halves[j], which has half the rows of layer j, with half the columns."""

    def __init__(self, base: hl.Func) -> None:
        self.layers = [base]
        self.windows: list[hl.Func] = []  # what each half reads, so that it can be staged
        self.halves: list[hl.Func] = []
        for j in range(1, LAYERS):
            self.windows.append(define("window", self.layers[-1][tuple(base.args())], *base.args()))
            self.halves.append(halve(f"{base.name()}_half{j}", self.windows[-1], 1))
            self.layers.append(halve(f"{base.name()}{j}", self.halves[-1], 0))


def moved(func: hl.Func, axis: int, position: hl.Expr) -> hl.Expr:
    coordinates = func.args()
    coordinates[axis] = position
    return func[tuple(coordinates)]


def halve(name: str, func: hl.Func, axis: int) -> hl.Func:
    p, q, r, s = (moved(func, axis, 2 * func.args()[axis] + i) for i in (-1, 0, 1, 2))
    return define(name, (p + s + 3 * (q + r)) / 8, *func.args())


def up(func: hl.Func) -> hl.Func:
    for axis, at in enumerate((x, y)):
        ends = (moved(func, axis, (at + i) // 2) for i in (1, -1))
        func = define("doubled", hl.lerp(*ends, hl.f32(2 * (at % 2) + 1) / 4), *func.args())
    return func


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.UInt(16), 3)
        self.top = top = self.parameter("levels", hl.Int(32), 8) - 1
        alpha = self.parameter("alpha", hl.Float(32), 1 / 7)
        beta = self.parameter("beta", hl.Float(32), 1)
        edge = hl.BoundaryConditions.repeat_edge(self.input)
        self.gray = g = luma(define("rgb", hl.f32(edge[x, y, c]) / 65535, x, y, c))
        f = hl.f32(x - STEPS * k) / STEPS
        # Level k of a pixel is beta times its gray, plus its entry here.
        self.curve = define("curve", (1 - beta) * k / top + alpha * f * hl.exp(-f * f / 2), x, k)
        self.near = near = define("near", g[x, y])  # the gray of a GPU thread's tile
        self.entry = define("entry", self.find(near))
        entry = hl.unsafe_promise_clamped(self.entry[x, y], 0, top * STEPS)
        self.toned = Pyramid(define("toned", beta * near[x, y] + self.curve[entry, k], x, y, k))
        # The output looks up only two levels, so it works the entry out again.
        self.toned.layers[0] = define("finest", beta * g[x, y] + self.curve[self.find(g), k], x, y, k)
        self.guide = Pyramid(g)
        self.collapse()

    def collapse(self) -> None:
        self.collapsed = [define("collapsed", self.blend(LAYERS - 1))]
        for j in reversed(range(LAYERS - 1)):
            self.collapsed.insert(0, define(f"collapsed{j}", up(self.collapsed[0])[x, y] + self.blend(j)))
        self.gain = define(
            "gain", (self.collapsed[0][x, y] + hl.f32(0.01)) / (self.gray[x, y] + hl.f32(0.01))
        )
        self.output[x, y, c] = hl.u16(hl.i32(hl.clamp(self.input[x, y, c] * self.gain[x, y], 0, 65535)))

    def find(self, gray: hl.Func) -> hl.Expr:
        return hl.clamp(hl.i32(gray[x, y] * self.top * STEPS), 0, self.top * STEPS)

    def blend(self, j: int) -> hl.Expr:
        """The detail of layer j, from the two levels on either side of the guide."""
        detail = self.toned.layers[j]
        if j < LAYERS - 1:
            detail = define("detail", detail[x, y, k] - up(self.toned.layers[j + 1])[x, y, k], x, y, k)
        s = self.guide.layers[j][x, y] * self.top
        n = hl.clamp(hl.i32(s), 0, self.top - 1)
        return hl.lerp(detail[x, y, n], detail[x, y, n + 1], s - n)


def cpu(a: Algorithm) -> None:
    """Vectors run across the levels, which makes each look-up in the curve one dense load."""
    lanes = a.lanes(hl.Float(32))
    a.curve.compute_root().reorder_storage(k, x).vectorize(k, 8, ROUND_UP)
    strips(a.gray.compute_root(), 32).vectorize(x, lanes)
    for j in range(1, LAYERS):
        toned, guide, collapsed = a.toned.layers[j], a.guide.layers[j], a.collapsed[j]
        for stage in toned, a.toned.halves[j - 1].compute_at(toned, y):
            stage.reorder_storage(k, x, y).split(k, k, xi, 8, ROUND_UP).reorder(xi, x, k, y).vectorize(xi)
        for stage in guide, a.guide.halves[j - 1].compute_at(guide, y), collapsed:
            stage.vectorize(x, lanes, ROUND_UP)
        for layer in toned, guide, collapsed:
            layer.compute_root()
            if j < 5:  # the coarser layers are too small to share out
                strips(layer, 8)
    a.entry.compute_at(a.toned.layers[1], y).vectorize(x, lanes, ROUND_UP)
    strips(channels_innermost(a.output), 32).vectorize(x, 2 * lanes)
    a.gain.compute_at(a.output, y).vectorize(x, lanes, ROUND_UP)


def shrink(pyramid: Pyramid, j: int, threads: Size, pixels: Size) -> None:
    """A thread computes a tile of layer j, for each level in turn if there are levels."""
    layer = unrolled(pyramid.layers[j].compute_root(), pixels)
    levels = layer.args()[2:]
    grid(layer.reorder(xi, yi, *levels, x, y), threads)
    in_registers([pyramid.windows[j - 1], pyramid.halves[j - 1]], layer, k if levels else xt)


def gpu(a: Algorithm, threads: Size, coarse: Size, pixels: Size) -> None:
    a.curve.compute_root().gpu_tile(x, xo, xt, 64).gpu_blocks(k)
    grid(a.gray.compute_root(), threads)
    for j in range(1, LAYERS):
        for pyramid in a.toned, a.guide:
            shrink(pyramid, j, threads, coarse if j < 3 else (1, 1))
        grid(a.collapsed[j].compute_root(), threads)
    in_registers([a.near], a.toned.layers[1])
    kernel(channels_innermost(a.output), threads, pixels)
    in_registers([a.gain], a.output)


SCHEDULES: Schedules = {
    "cpu": {"strips": cpu},
    "software": {"layers 4x4": partial(gpu, threads=(8, 2), coarse=(4, 4), pixels=(1, 1))},
    "gpu": {
        "layers 1x1": partial(gpu, threads=(32, 4), coarse=(1, 1), pixels=(1, 1)),
        "layers 1x4": partial(gpu, threads=(32, 4), coarse=(1, 4), pixels=(1, 2)),
        "layers 2x2": partial(gpu, threads=(16, 8), coarse=(2, 2), pixels=(2, 2)),
    },
}
