"""Histogram equalisation of the luma."""

from functools import partial

import halide as hl

from luxpeers.programs import (
    GUARD,
    Program,
    Schedules,
    Size,
    c,
    channels_innermost,
    define,
    in_registers,
    kernel,
    luma,
    strips,
    x,
    xo,
    xt,
    y,
    yo,
)

BINS = 256

level, lane = hl.Var("level"), hl.Var("lane")
rx, ry, rlane, strip = (hl.RVar(name) for name in ("rx", "ry", "rlane", "strip"))


def bins(rgb: hl.Func) -> hl.Func:
    return define("bins", hl.u8(hl.i32(hl.clamp(luma(rgb)[x, y], 0, BINS - 1))))


class Algorithm(Program):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.UInt(8), 3)
        width, height = self.input.width(), self.input.height()
        floats = define("floats", hl.f32(self.input[x, y, c]), x, y, c)
        self.counted = bins(floats)
        self.pixel = hl.RDom([(0, width), (0, height)])
        self.counts = define("counts", hl.i32(0), level)
        self.counts[hl.i32(self.counted[self.pixel.x, self.pixel.y])] += 1
        # Unlike a scan, this lets every bin be summed at once.
        self.below = below = hl.RDom([(0, BINS)])
        self.cdf = define("cdf", hl.i32(0), level)
        self.cdf[level] += hl.select(below.x <= level, self.counts[below.x], 0)
        scale = 255 / hl.f32(width * height)
        self.curve = define("curve", hl.clamp(self.cdf[level] * scale, 0, 255), level)
        self.recolour(define("rgb", floats[x, y, c], x, y, c))

    def recolour(self, rgb: hl.Func) -> None:
        self.rgb = rgb
        self.equalised = define("equalised", self.curve[hl.i32(bins(rgb)[x, y])])
        e, gray = self.equalised[x, y], luma(rgb)[x, y]
        cr, cb = hl.f32(0.713) * (rgb[x, y, 0] - gray), hl.f32(0.564) * (rgb[x, y, 2] - gray)
        colour = [e + hl.f32(1.4) * cr, e - hl.f32(0.343) * cb - hl.f32(0.711) * cr, e + hl.f32(1.765) * cb]
        self.output[x, y, c] = hl.u8(hl.i32(hl.clamp(hl.mux(c, colour), 0, 255)))

    def by_strip(self, rows: int) -> hl.Func:
        """Counts each strip yo apart."""
        return self.counts.update().split(self.pixel.y, strip, ry, rows, GUARD).rfactor(strip, yo)

    def by_lane(self, counts: hl.Func, lanes: int) -> hl.Func:
        """Counts apart the pixels of each lane, which takes every so many along a row."""
        return counts.update().split(self.pixel.x, rx, rlane, lanes, GUARD).rfactor(rlane, lane)


def cpu(a: Algorithm) -> None:
    lanes = a.lanes(hl.UInt(8))
    per_strip = a.by_strip(64).compute_root()
    per_lane = a.by_lane(per_strip, 4)  # so that a run of equal pixels does not wait on one counter
    per_strip.vectorize(level, lanes).update().reorder(level, rlane, yo).vectorize(level, lanes).parallel(yo)
    per_lane.compute_at(per_strip, yo).vectorize(level, lanes).update().reorder(lane, rx, ry).unroll(lane)
    a.counted.compute_at(per_lane, ry).vectorize(x, lanes, GUARD)
    for table in a.counts, a.cdf:
        table.compute_root().vectorize(level, lanes).update().vectorize(level, lanes)
    a.curve.compute_root().vectorize(level, lanes)
    strips(channels_innermost(a.output), 32).vectorize(x, lanes)


def finish(a: Algorithm, threads: Size, pixels: Size) -> None:
    """Everything after the strips' counts."""
    for total, terms in (a.counts, strip), (a.cdf, a.below.x):
        total.in_().compute_root().gpu_tile(level, xo, xt, 32)
        total.update().unroll(terms, 8, GUARD)
    kernel(channels_innermost(a.output), threads, pixels)
    in_registers([a.rgb, a.equalised], a.output)


def private(a: Algorithm, lanes: int, rows: int, threads: Size, pixels: Size) -> None:
    """Each thread has its own counters in global memory."""
    per_strip = a.by_strip(rows)
    per_lane = a.by_lane(per_strip, lanes).compute_root()
    per_lane.gpu_blocks(yo).reorder(lane, level).gpu_threads(lane)
    per_lane.reorder_storage(lane, level, yo).update().gpu_blocks(yo).gpu_threads(lane)
    per_strip.in_().compute_root().gpu_blocks(yo).gpu_threads(level)
    finish(a, threads, pixels)


def shared(a: Algorithm, rows: int, threads: Size, pixels: Size) -> None:
    """A block counts in shared memory. Halide has no atomics on Vulkan, so there threads count apart."""
    per_strip = a.by_strip(rows)
    block = per_strip.in_().compute_root().gpu_blocks(yo).gpu_threads(level)
    if a.target.has_feature(hl.TargetFeature.CUDA):
        per_strip.compute_at(block, yo).gpu_threads(level)
        per_strip.update().atomic().split(a.pixel.x, rx, rlane, BINS, GUARD).gpu_threads(rlane)
        per_strip.update().reorder(rx, ry, rlane)
    else:
        per_lane = a.by_lane(per_strip, 32).compute_at(block, yo).reorder_storage(lane, level, yo)
        per_lane.reorder(level, lane).gpu_threads(lane)
        per_lane.update().reorder(rx, ry, lane).gpu_threads(lane).unroll(rx, 4, GUARD)
    finish(a, threads, pixels)


SCHEDULES: Schedules = {
    "cpu": {"strips": cpu},
    "software": {"private 8x32": partial(private, lanes=8, rows=32, threads=(8, 2), pixels=(8, 4))},
    "gpu": {
        "private 64x8": partial(private, lanes=64, rows=8, threads=(32, 8), pixels=(4, 1)),
        "shared by 4": partial(shared, rows=4, threads=(64, 4), pixels=(1, 4)),
        "shared by 8": partial(shared, rows=8, threads=(32, 4), pixels=(4, 2)),
    },
}
