"""The workloads that Halide's autoschedulers schedule, one module each, and what they share.

A module has `Algorithm`, an Unscheduled with the same Funcs as lux's sample.
"""

import halide as hl

from luxpeers.programs import GUARD, Program, define, x, xo, xt, y, yo, yt

SIZE = 1536, 2560  # of the inputs, as the autoschedulers are told
THREADS = 16, 8


class Unscheduled(Program):
    def __init__(self, target: hl.Target, element: hl.Type, channels: int = 0) -> None:
        super().__init__(target, element, 3 if channels else 2)
        self.input_size = (*SIZE, channels) if channels else SIZE
        self.output_size = self.input_size
        self.reused: list[hl.Func] = []

    def ranged(self, name: str, element: hl.Type, default: float, least: float, most: float) -> hl.Param:
        parameter = self.parameter(name, element, default)
        constant = hl.f32 if element.is_float() else hl.i32
        parameter.set_range(constant(least), constant(most))
        return parameter

    def stage(self, name: str, value: hl.Expr, *coordinates: hl.Var) -> hl.Func:
        """Defines a Func whose values are each read more than once."""
        self.reused.append(define(name, value, *coordinates))
        return self.reused[-1]

    def box_mean(self, name: str, value: hl.Expr, radius: hl.Expr | int) -> hl.Expr:
        window, side = around(radius), hl.f32(2 * radius + 1)
        terms = self.stage(f"{name}_terms", value)
        rows = self.stage(f"{name}_rows", hl.sum(terms[x + window.x, y], f"{name}_across"))
        return self.stage(name, hl.sum(rows[x, y + window.x], f"{name}_down") / (side * side))[x, y]

    def promise_layout(self) -> None:
        super().promise_layout()
        for channels in self.output_size[2:]:
            self.output.output_buffer().dim(2).set_extent(channels)

    def estimate(self) -> None:
        for image in self.inputs:
            image.set_estimates([hl.Range(0, extent) for extent in self.input_size])
        self.output.set_estimates([hl.Range(0, extent) for extent in self.output_size])

    def bound_channels(self) -> None:
        for channels in self.output_size[2:]:
            self.output.bound(self.output.args()[2], 0, channels)

    def tile(self) -> None:
        """The plain schedule for a GPU: each reused stage is a kernel, with a thread for each point."""
        for func in [*self.reused, self.output]:
            spread(func.compute_root().never_partition_all())


def spread(func: hl.Func) -> None:
    coordinates = func.args()[:2]
    if len(coordinates) == 1:
        func.gpu_tile(*coordinates, xo, xt, THREADS[0] * THREADS[1], GUARD)
    else:
        func.gpu_tile(*coordinates, xo, yo, xt, yt, *THREADS, GUARD)


def around(radius: hl.Expr | int) -> hl.RDom:
    return hl.RDom([(-radius, 2 * radius + 1)])


def edge(image: hl.ImageParam) -> hl.Func:
    return hl.BoundaryConditions.repeat_edge(image)
