"""Contrast-limited adaptive histogram equalisation."""

import halide as hl

from luxpeers.programs import define, x, y
from luxpeers.unscheduled import Unscheduled, edge

TILES = 8
BINS = 256

b, tx, ty = hl.Var("b"), hl.Var("tx"), hl.Var("ty")


def between(pixel: hl.Var, side: hl.Expr) -> tuple[hl.Expr, hl.Expr, hl.Expr]:
    """Returns the tiles whose centres are on either side of a pixel, and the share of the second."""
    place = (hl.f32(pixel) + hl.f32(0.5)) / hl.f32(side) - hl.f32(0.5)
    tile = hl.i32(hl.floor(place))
    return hl.clamp(tile, 0, TILES - 1), hl.clamp(tile + 1, 0, TILES - 1), place - hl.floor(place)


class Algorithm(Unscheduled):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.UInt(8))
        limit = self.ranged("limit", hl.Float(32), 3, 1, BINS)
        width, height = ((side + TILES - 1) / TILES for side in (self.input.width(), self.input.height()))
        r, area = hl.RDom([(0, width), (0, height)]), hl.f32(width) * hl.f32(height)
        self.histogram = histogram = self.stage("histogram", hl.i32(0), b, tx, ty)
        histogram[hl.i32(edge(self.input)[tx * width + r.x, ty * height + r.y]), tx, ty] += 1

        clipped = define("clipped", hl.min(hl.f32(histogram[b, tx, ty]), limit * area / BINS), b, tx, ty)
        along = hl.RDom([(0, BINS)]).x
        self.cdf = cdf = self.stage("cdf", hl.f32(0), b, tx, ty)
        cdf[along, tx, ty] = cdf[along - 1, tx, ty] + clipped[along, tx, ty]
        excess = area - cdf[BINS - 1, tx, ty]
        curve = self.stage("curve", (cdf[b, tx, ty] + excess * hl.f32(b + 1) / BINS) / area, b, tx, ty)

        (left, right, across), (top, bottom, down) = between(x, width), between(y, height)
        level = hl.i32(self.input[x, y])
        rows = (hl.lerp(curve[level, left, row], curve[level, right, row], across) for row in (top, bottom))
        self.output[x, y] = hl.u8(hl.i32(hl.clamp(hl.lerp(*rows, down), 0, 1) * 255 + hl.f32(0.5)))

    def tile(self) -> None:
        super().tile()
        for func in self.histogram, self.cdf:
            func.update().gpu_blocks(ty).gpu_threads(tx)
