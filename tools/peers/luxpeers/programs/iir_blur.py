"""A first-order recursive blur: down and up the columns, then right and left along the rows."""

from functools import partial
from itertools import product

import halide as hl

from luxpeers.programs import (
    GUARD,
    Program,
    Schedules,
    c,
    define,
    strips,
    x,
    xi,
    xo,
    xt,
    y,
    yi,
    yo,
)


class Scan:
    """One pass. Its first update copies the first value of each line, and its second walks on from there."""

    def __init__(self, source: hl.Func, axis: int, last: hl.Expr, backwards: bool) -> None:
        self.source, self.axis, self.last, self.backwards = source, axis, last, backwards
        self.across = x if axis else y
        self.func = define("scan", hl.undef(hl.Float(32)), x, y, c)
        self.func[self.at(self.place(0))] = source[self.at(self.place(0))]

    def place(self, steps: hl.Expr | int) -> hl.Expr:
        steps = hl.min(steps, self.last)
        return self.last - steps if self.backwards else steps

    def at(self, place: hl.Expr) -> tuple[hl.Expr, ...]:
        return (x, place, c) if self.axis else (place, y, c)

    def blur(self, alpha: hl.Expr, stride: int) -> None:
        """Takes several steps in one statement, as on a GPU each would reload what the last one stored."""
        self.walk = hl.RDom([(0, (self.last + stride - 1) // stride)]).x
        start = self.walk * stride
        value, places, values = self.func[self.at(self.place(start))], [], []
        for i in range(1, stride + 1):
            places.append(self.place(start + i))
            blended = (1 - alpha) * value + alpha * self.source[self.at(places[-1])]
            value = blended if i == 1 else hl.select(start + i <= self.last, blended, value)
            values.append(value)
        self.func[self.at(hl.scatter(places))] = hl.gather(values)

    def stages(self) -> list[hl.Stage]:
        return [self.func.update(0), self.func.update(1)]


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.Float(32), 3)
        self.alpha = self.parameter("alpha", hl.Float(32), 0.1)

    def scans(self, stride: int) -> list[Scan]:
        """Defines the four passes. Each schedule calls it with its own stride."""
        func, scans = define("pixels", self.input[x, y, c], x, y, c), []
        for axis, backwards in product((1, 0), (False, True)):
            scans.append(Scan(func, axis, self.input.dim(axis).extent() - 1, backwards))
            scans[-1].blur(self.alpha, stride)
            func = scans[-1].func
        self.output = func
        return scans


def transpose(block: hl.Func, func: hl.Func, read: hl.Var, written: hl.Var) -> None:
    """Has func copy squares of block, loading vectors along one axis and storing them along the other."""
    func.split(written, written, xi, 8).split(read, read, yi, 8)
    func.reorder(xi, yi, x, y).vectorize(xi).unroll(yi)
    for stage, order in (block, (read, written)), (block.in_(), (written, read)):
        stage.compute_at(func, x).reorder_storage(*order).vectorize(read).unroll(written)


def cpu(a: Algorithm, columns: int, rows: int) -> None:
    """One channel at a time, so that the blurred columns are still in the cache for the rows."""
    down, up, right, left = a.scans(1)
    a.output = define("output", left.func[x, y, c], x, y, c)
    lanes, out = a.lanes(hl.Float(32)), strips(a.output, rows)
    for stage in up.stages():
        stage.split(x, xo, x, columns, GUARD).parallel(xo)
    up.func.compute_at(out, c).update(1).reorder(x, up.walk, xo)
    down.func.compute_at(up.func, xo).update(1).reorder(x, down.walk)
    for stage in *down.stages(), *up.stages():
        stage.vectorize(x, lanes, GUARD)
    block = up.func.in_()
    turned = block.in_().in_()
    for func in turned, right.func, left.func:
        func.compute_at(out, yo).reorder_storage(y, x)
    for scan in right, left:
        scan.func.update(1).reorder(y, scan.walk)
        for stage in scan.stages():
            stage.vectorize(y, lanes).unroll(y)
    transpose(block, turned, x, y)
    transpose(left.func.in_(), out, y, x)


def lines(a: Algorithm, threads: int, stride: int, turn: bool) -> None:
    """A thread walks one line. If turned, the rows lie side by side between their two passes."""
    scans = a.scans(stride)
    for scan in scans:
        scan.func.compute_root()
        for stage in scan.stages():
            stage.gpu_tile(scan.across, xo, xt, threads, GUARD).gpu_blocks(c).never_partition_all()
    if turn:
        scans[2].func.reorder_storage(y, x)


SCHEDULES: Schedules = {
    "cpu": {
        "wide strips": partial(cpu, columns=768, rows=64),
        "narrow strips": partial(cpu, columns=96, rows=32),
    },
    "software": {"lines by 16": partial(lines, threads=16, stride=16, turn=False)},
    "gpu": {f"lines by {n}": partial(lines, threads=32, stride=n, turn=True) for n in (16, 32, 64)},
}
