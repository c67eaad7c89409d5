"""The workloads in Halide, one module each, and what they share.

A module has `Algorithm`, a Program, and `SCHEDULES`: for each of "cpu", "gpu" (CUDA, and Vulkan
on hardware) and "software" (Vulkan on lavapipe), named functions that schedule an Algorithm.
"""

import math
from collections.abc import Callable, Iterable, Mapping

import halide as hl

from luxpeers.aot.targets import ALIGNMENT

Size = tuple[int, int]
Schedules = Mapping[str, Mapping[str, Callable[..., None]]]

x, y, c = hl.Var("x"), hl.Var("y"), hl.Var("c")
xo, yo = hl.Var("xo"), hl.Var("yo")  # tiles, strips or GPU blocks
xt, yt = hl.Var("xt"), hl.Var("yt")  # GPU threads
xi, yi = hl.Var("xi"), hl.Var("yi")  # innermost
row = hl.Var("row")  # a thread's serial loop
run, step = hl.RVar("run"), hl.RVar("step")  # a reduction, cut into runs of steps

GUARD = hl.TailStrategy.GuardWithIf
ROUND_UP = hl.TailStrategy.RoundUp
SHIFT = hl.TailStrategy.ShiftInwards


class Program:
    """An algorithm with one output. Sizes are unknown until it runs, unless it fixes them."""

    def __init__(self, target: hl.Target, element: hl.Type, rank: int) -> None:
        self.target = target
        self.input = hl.ImageParam(element, rank, "input")
        self.inputs = [self.input]
        self.output = hl.Func("output")
        self.parameters: list[hl.Param] = []

    def parameter(self, name: str, element: hl.Type, default: float) -> hl.Param:
        """Declares a run-time scalar. The harness passes it its estimate."""
        parameter = hl.Param(element, name)
        parameter.set_estimate(default)
        self.parameters.append(parameter)
        return parameter

    def another_input(self, name: str, rank: int) -> hl.ImageParam:
        self.inputs.append(hl.ImageParam(self.input.type(), rank, name))
        return self.inputs[-1]

    def fix_shapes(self, *shapes: tuple[int, ...]) -> None:
        """Tells Halide the extents and strides of the inputs and the output, which are dense."""
        for image, extents in zip(self.buffers(), shapes, strict=True):
            for d, extent in enumerate(extents):
                image.dim(d).set_bounds(0, extent).set_stride(math.prod(extents[:d]))

    def buffers(self) -> list[hl.OutputImageParam]:
        return [*self.inputs, self.output.output_buffer()]

    def lanes(self, element: hl.Type) -> int:
        return int(self.target.natural_vector_size(element))

    def promise_layout(self) -> None:
        """Tells Halide what the harness provides: coordinates from 0, aligned rows, three channels."""
        for image in self.buffers():
            multiple = ALIGNMENT // image.type().bytes()
            image.set_host_alignment(ALIGNMENT)
            image.dim(0).set_min(0)
            for d in range(1, image.dimensions()):
                image.dim(d).set_min(0).set_stride(image.dim(d).stride() // multiple * multiple)
            if image.dimensions() == 3:
                image.dim(2).set_extent(3)


def define(name: str, value: hl.Expr, *coordinates: hl.Var) -> hl.Func:
    func = hl.Func(name)
    func[coordinates or (x, y)] = value
    return func


def luma(rgb: hl.Func) -> hl.Func:
    red, green, blue = (rgb[x, y, channel] for channel in range(3))
    return define("luma", hl.f32(0.299) * red + hl.f32(0.587) * green + hl.f32(0.114) * blue)


def channels_innermost(func: hl.Func) -> hl.Func:
    return func.bound(c, 0, 3).reorder(c, x, y).unroll(c)


def strips(func: hl.Func, rows: int) -> hl.Func:
    """Shares func among the CPU's threads in strips yo."""
    return func.split(y, yo, y, rows).parallel(yo)


def on_threads(func: hl.Func, pixels: Size) -> None:
    """Gives each thread (xt, yt) an unrolled tile of pixels."""
    func.tile(x, y, xt, yt, xi, yi, *pixels, SHIFT).unroll(xi).unroll(yi).gpu_threads(xt, yt)
    func.never_partition_all()  # copies of an unrolled body cost more than the clamps they save


def kernel(func: hl.Func, threads: Size, pixels: Size) -> None:
    """Launches a grid of blocks (xo, yo). All are whole, so that shared memory has a constant size."""
    block = threads[0] * pixels[0], threads[1] * pixels[1]
    on_threads(func.compute_root().tile(x, y, xo, yo, x, y, *block, SHIFT).gpu_blocks(xo, yo), pixels)


def unrolled(func: hl.Func, pixels: Size) -> hl.Func:
    """Makes x and y count unrolled tiles, the last of which may reach beyond what is needed."""
    return func.tile(x, y, xi, yi, *pixels, ROUND_UP).unroll(xi).unroll(yi)


def grid(stage: hl.Func | hl.Stage, threads: Size) -> None:
    """Launches a thread for each (x, y), of which there may be fewer than a block holds."""
    stage.gpu_tile(x, y, xo, yo, xt, yt, *threads, GUARD).never_partition_all()


def in_shared(stage: hl.Func, consumer: hl.Func, pixels: Size) -> None:
    """Computes a stage once per block of the consumer's kernel."""
    on_threads(stage.compute_at(consumer, xo), pixels)


def in_registers(stages: Iterable[hl.Func], consumer: hl.Func, level: hl.Var | hl.RVar = xt) -> None:
    """Computes stages, unrolled, in the consumer's threads: by default, once in each."""
    for stage in stages:
        stage.compute_at(consumer, level).store_in(hl.MemoryType.Register).never_partition_all()
        for coordinate in stage.args():
            stage.unroll(coordinate)


def in_vectors(stage: hl.Func, consumer: hl.Func, level: hl.RVar, lanes: int) -> None:
    """Like in_registers, but loads that many neighbours along the first coordinate at once."""
    in_registers([stage.vectorize(stage.args()[0], lanes)], consumer, level)


def sliding_kernel(func: hl.Func, stages: list[hl.Func], threads: Size, pixels: Size, rows: int = 1) -> None:
    """Each thread walks down its pixels, some rows at a time, as the stages slide through registers.

    To warm the registers up, Halide reads rows above those needed, so the input must clamp y from below.
    """
    func.compute_root().tile(x, y, xi, row, *pixels, SHIFT).split(row, row, yi, rows).unroll(xi).unroll(yi)
    func.gpu_tile(x, y, xo, yo, xt, yt, *threads, GUARD).never_partition_all()
    in_registers([stage.store_at(func, xt) for stage in stages], func, row)
