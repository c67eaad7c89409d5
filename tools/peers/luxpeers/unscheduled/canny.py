"""Canny's edge detector, up to the double threshold."""

from collections.abc import Callable

import halide as hl

from luxpeers.programs import define, x, y
from luxpeers.unscheduled import Unscheduled, edge

STEEPEST = 1443
ONE, TANGENT = 1 << 15, 13573  # of 22.5 degrees


def gaussian(at: Callable[[int], hl.Expr]) -> hl.Expr:
    return at(-2) + at(2) + (at(-1) + at(1)) * 4 + at(0) * 6


def sobel(slope: Callable[[int], hl.Expr]) -> hl.Expr:
    return slope(-1) + slope(1) + slope(0) * 2


def direction(gx: hl.Expr, gy: hl.Expr) -> hl.Expr:
    ax, ay = hl.i32(hl.abs(gx)), hl.i32(hl.abs(gy))
    diagonal = hl.select(gx * gy > 0, hl.u8(2), hl.u8(3))
    return hl.select(ay * ONE <= ax * TANGENT, hl.u8(0), ax * ONE <= ay * TANGENT, hl.u8(1), diagonal)


class Algorithm(Unscheduled):
    def __init__(self, target: hl.Target) -> None:
        super().__init__(target, hl.UInt(8))
        low = self.ranged("low", hl.Int(32), 30, 0, STEEPEST)
        high = self.ranged("high", hl.Int(32), 80, 0, STEEPEST)
        image = edge(self.input)
        rows = self.stage("rows", gaussian(lambda i: hl.u16(image[x + i, y])))
        smooth = self.stage("smooth", hl.u8((gaussian(lambda j: rows[x, y + j]) + 128) / 256))

        def s(i: int, j: int) -> hl.Expr:
            return hl.i16(smooth[x + i, y + j])

        gx = hl.i32(self.stage("gx", sobel(lambda j: s(1, j) - s(-1, j)))[x, y])
        gy = hl.i32(self.stage("gy", sobel(lambda i: s(i, 1) - s(i, -1)))[x, y])
        magnitude = self.stage("magnitude", gx * gx + gy * gy)
        heading, m = define("direction", direction(gx, gy))[x, y], magnitude[x, y]
        steps = (1, 0), (0, 1), (1, 1), (-1, 1)
        peaks = [(m > magnitude[x - i, y - j]) & (m >= magnitude[x + i, y + j]) for i, j in steps]
        thin = define("thin", hl.select(hl.mux(hl.i32(heading), peaks), m, 0))[x, y]
        self.output[x, y] = hl.select(thin > high * high, hl.u8(255), thin > low * low, hl.u8(128), hl.u8(0))
