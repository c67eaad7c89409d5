"""A first-order recursive blur: down and up the columns, then right and left along the rows."""

from dataclasses import dataclass
from functools import partial

import halide as hl

from luxpeers.programs import (
    GUARD,
    Program,
    Schedules,
    c,
    define,
    in_registers,
    run,
    step,
    strips,
    x,
    xi,
    xo,
    xt,
    y,
    yi,
    yo,
)


@dataclass(frozen=True)
class Scan:
    source: hl.Func  # what the walk reads, so that it can be staged
    func: hl.Func  # its first update copies one line, and its second walks over the others
    walk: hl.RVar
    along: hl.Var
    across: hl.Var

    def stages(self) -> list[hl.Stage]:
        return [self.func.update(0), self.func.update(1)]


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.Float(32), 3)
        self.alpha = self.parameter("alpha", hl.Float(32), 0.1)
        self.down = self.scan("down", define("pixels", self.input[x, y, c], x, y, c), 1, 1)
        self.up = self.scan("up", self.down.func, 1, -1)
        self.right = self.scan("right", self.up.func, 0, 1)
        self.left = self.scan("left", self.right.func, 0, -1)
        self.output[x, y, c] = self.left.func[x, y, c]

    def scan(self, name: str, source: hl.Func, axis: int, direction: int) -> Scan:
        def at(position: hl.Expr) -> tuple[hl.Expr, ...]:
            return (x, position, c) if axis else (position, y, c)

        last = self.input.dim(axis).extent() - 1
        first = hl.i32(0) if direction > 0 else last
        walk = hl.RDom([(1, last)]).x
        here = first + direction * walk
        func = define(name, hl.undef(hl.Float(32)), x, y, c)
        func[at(first)] = source[at(first)]
        staged = define(f"{name}_source", source[at(hl.clamp((x, y)[axis], 0, last))], x, y, c)
        func[at(here)] = (1 - self.alpha) * func[at(here - direction)] + self.alpha * staged[at(here)]
        return Scan(staged, func, walk, *((y, x) if axis else (x, y)))


def transpose(block: hl.Func, func: hl.Func, size: int, read: hl.Var, written: hl.Var) -> None:
    """Has func copy squares of block, loading vectors along one coordinate and storing along the other."""
    func.tile(x, y, xi, yi, size, size).vectorize(xi if written.name() == x.name() else yi)
    func.unroll(yi if written.name() == x.name() else xi)
    block.compute_at(func, x).reorder_storage(read, written).vectorize(read).unroll(written)
    turned = block.in_().compute_at(func, x).reorder_storage(written, read)
    turned.vectorize(read).unroll(written)


def cpu(a: Algorithm, columns: int = 256, rows: int = 32) -> None:
    """One channel at a time, so that the blurred columns are still in the cache for the rows."""
    lanes, out = a.lanes(hl.Float(32)), a.output
    strips(out, rows)
    a.up.func.compute_at(out, c)
    for stage in a.up.stages():
        stage.split(x, xo, x, columns, GUARD).parallel(xo)
    a.up.func.update(1).reorder(x, a.up.walk, xo)
    a.down.func.compute_at(a.up.func, xo).update(1).reorder(x, a.down.walk)
    for stage in *a.down.stages(), *a.up.stages():
        stage.vectorize(x, lanes, GUARD)
    block = a.up.func.in_()
    turned = block.in_().in_()
    for func in turned, a.right.func, a.left.func:
        func.compute_at(out, yo).reorder_storage(y, x)
    for scan in a.right, a.left:
        scan.func.update(1).reorder(y, scan.walk)
        for stage in scan.stages():
            stage.vectorize(y, lanes).unroll(y)
    transpose(block, turned, 8, x, y)
    transpose(a.left.func.in_(), out, 8, y, x)


def on_lines(scan: Scan, threads: int, lines: int) -> hl.Stage:
    """Gives each thread some lines, and returns their walk."""
    scan.func.compute_root()
    for stage in scan.stages():
        stage.split(scan.across, xo, xt, threads * lines, GUARD).split(xt, xi, xt, threads)
    scan.func.update(1).reorder(xi, scan.walk, xt)
    scan.func.update(0).reorder(xi, xt)
    for stage in scan.stages():
        stage.gpu_blocks(xo, c).gpu_threads(xt)
    return scan.func.update(1)


def gpu(a: Algorithm, threads: int, ahead: int) -> None:
    """A thread loads some values ahead, so that their latencies overlap."""
    a.output = a.left.func
    a.right.func.reorder_storage(y, x)
    for scan in a.down, a.up, a.right, a.left:
        on_lines(scan, threads, 1).split(scan.walk, run, step, ahead, GUARD).unroll(step)
        scan.source.bound_extent(scan.along, ahead).bound_extent(scan.across, 1)
        in_registers([scan.source], scan.func, run)


def software(a: Algorithm, columns: int) -> None:
    """A thread takes several columns, so that memory is read in whole cache lines."""
    a.output = a.left.func
    for scan, lines in (a.down, columns), (a.up, columns), (a.right, 1), (a.left, 1):
        on_lines(scan, 8, lines).never_partition_all()


SCHEDULES: Schedules = {
    "cpu": {"strips": cpu},
    "software": {"lines": partial(software, columns=8)},
    "gpu": {f"{ahead} ahead": partial(gpu, threads=32, ahead=ahead) for ahead in (8, 16, 32)},
}
