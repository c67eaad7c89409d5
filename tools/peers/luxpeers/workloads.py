"""What is true of each workload whichever peer computes it. Shapes are NumPy's: the densest axis is last."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from luxpeers import formulas
from luxpeers.peer import Image, UnavailableError
from luxpeers.tolerance import Tolerance

Shape = tuple[int, ...]

# The reference inputs: the axes before (y, x), and the type.
SAMPLES: dict[str, tuple[Shape, str]] = {
    "bayer_u16": ((), "uint16"),
    "gray_u16": ((), "uint16"),
    "gray_f32": ((), "float32"),
    "rgb_u8": ((3,), "uint8"),
    "rgb_u16": ((3,), "uint16"),
    "rgb_f32": ((3,), "float32"),
}


@dataclass(frozen=True)
class ImageWorkload:
    """Takes one image of any size."""

    sample: str  # the reference input, whose rank and type every input has
    output_type: str
    tolerance: Tolerance
    resize: Callable[[int, int], Shape] | None = None  # the output's shape, from the input's height and width

    def check_inputs(self, inputs: list[Image]) -> None:
        if len(inputs) != 1:
            raise ValueError(f"there are {len(inputs)} inputs, not 1")
        image, (channels, element) = inputs[0], SAMPLES[self.sample]
        if image.ndim < 2 or image.shape[:-2] != channels or image.dtype != element:
            axes = "(3, y, x)" if channels else "(y, x)"
            raise ValueError(f"the input is {image.dtype} {image.shape}, not {element} {axes}")
        if min(self.output_shape(inputs)) < 1:
            raise ValueError(f"an input of shape {image.shape} leaves no output")

    def output_shape(self, inputs: list[Image]) -> Shape:
        return self.resize(*inputs[0].shape[-2:]) if self.resize else inputs[0].shape

    def inputs(self, width: int, height: int) -> list[Image]:
        """The sample, repeated to fill the size."""
        rows = read_data(self.sample).take(range(height), axis=-2, mode="wrap")
        return [rows.take(range(width), axis=-1, mode="wrap")]

    def example(self, name: str) -> tuple[list[Image], Image]:
        """Returns inputs, and the output that they should give."""
        return [read_data(self.sample)], read_data(f"{name}.expected")


@dataclass(frozen=True)
class ArrayWorkload:
    """Takes float32 arrays of fixed shapes."""

    shapes: list[Shape]
    result: Shape
    formula: Callable[..., Image]  # in float64
    output_type = "float32"
    tolerance = Tolerance(1e-4, relative=True)

    def check_inputs(self, inputs: list[Image]) -> None:
        if any(array.dtype != np.float32 for array in inputs):
            raise ValueError(f"the inputs are {[array.dtype.name for array in inputs]}, not float32")
        if (shapes := [array.shape for array in inputs]) != self.shapes:
            raise UnavailableError(f"the peer takes inputs of shapes {self.shapes}, not {shapes}")

    def output_shape(self, _inputs: list[Image]) -> Shape:
        return self.result

    def inputs(self, *_size: int) -> list[Image]:
        random = np.random.default_rng(1)
        return [random.uniform(-1, 1, shape).astype(np.float32) for shape in self.shapes]

    def example(self, _name: str) -> tuple[list[Image], Image]:
        inputs = self.inputs()
        return inputs, self.formula(*(array.astype(np.float64) for array in inputs)).astype(np.float32)


@dataclass(frozen=True)
class UnscheduledWorkload:
    """Takes images of any one size, and gives one of their type."""

    element: str
    formula: Callable[..., Image]
    tolerance: Tolerance
    count: int = 1  # of inputs
    channels: Shape = ()
    resize: Callable[[int, int], Shape] = lambda height, width: (height, width)

    @property
    def output_type(self) -> str:
        return self.element

    def check_inputs(self, inputs: list[Image]) -> None:
        found = [(image.dtype.name, image.shape) for image in inputs]
        size = inputs[0].shape[-2:] if inputs else ()
        if len(size) < 2 or 0 in size or found != [(self.element, self.channels + size)] * self.count:
            axes = "(3, y, x)" if self.channels else "(y, x)"
            raise ValueError(f"the inputs are {found}, not {self.count} of {self.element} {axes} of one size")

    def output_shape(self, inputs: list[Image]) -> Shape:
        return self.resize(*inputs[0].shape[-2:])

    def inputs(self, width: int, height: int) -> list[Image]:
        """Squares with noise. A second image is the first, moved one pixel to the left."""
        random, side = np.random.default_rng(1), 29
        squares = random.uniform(0.1, 0.9, (*self.channels, height // side + 1, width // side + 1))
        scene = squares.repeat(side, -1).repeat(side, -2)[..., :height, :width]
        scene = (scene + random.uniform(-0.02, 0.02, scene.shape)) * (255 if self.element == "uint8" else 1)
        return [np.roll(scene, -i, -1).astype(self.element) for i in range(self.count)]

    def expected(self, inputs: list[Image]) -> Image:
        return self.formula(*inputs).astype(self.element)

    def example(self, _name: str) -> tuple[list[Image], Image]:
        inputs = self.inputs(1536, 2560)  # an autoscheduler's tiles may need the size that it was told
        return inputs, self.expected(inputs)


def read_data(name: str) -> Image:
    folder = Path(os.environ.get("LUX_TESTDATA") or "../shared/data")
    image: Image = np.load(folder / "workloads" / f"{name}.npy")
    return image


def isp_shape(height: int, width: int) -> Shape:
    return 3, (height - 24) // 32 * 32, (width - 32) // 64 * 64


def conv_layer(image: Image, weights: Image, bias: Image) -> Image:
    height, width = image.shape[1] - 2, image.shape[2] - 2
    taps = (
        image[:, j : j + height, i : i + width] @ weights[:, j, i] for j, i in product(range(3), repeat=2)
    )
    rectified: Image = np.maximum(0, sum(taps, bias))
    return rectified


def resized_shape(height: int, width: int) -> Shape:
    return 3, formulas.resized(height), formulas.resized(width)


Workload = ImageWorkload | ArrayWorkload | UnscheduledWorkload

UNSCHEDULED = {
    "guided_filter": UnscheduledWorkload("float32", formulas.guided_filter, Tolerance(1e-4)),
    "lanczos_resize": UnscheduledWorkload(
        "float32", formulas.lanczos_resize, Tolerance(1e-3), channels=(3,), resize=resized_shape
    ),
    "canny": UnscheduledWorkload("uint8", formulas.canny, Tolerance()),
    "stereo": UnscheduledWorkload("uint8", formulas.stereo, Tolerance(), count=2),
    "lucas_kanade": UnscheduledWorkload(
        "float32", formulas.lucas_kanade, Tolerance(1e-3), count=2, resize=lambda h, w: (2, h, w)
    ),
    "clahe": UnscheduledWorkload("uint8", formulas.clahe, Tolerance(1, share=0.99)),
}

WORKLOADS: dict[str, Workload] = {
    "blur": ImageWorkload("gray_u16", "uint16", Tolerance(), lambda h, w: (h - 2, w - 2)),
    "unsharp": ImageWorkload("rgb_f32", "float32", Tolerance(1e-5)),
    "harris": ImageWorkload("rgb_f32", "float32", Tolerance(1e-7), lambda h, w: (h - 4, w - 4)),
    "isp": ImageWorkload("bayer_u16", "uint8", Tolerance(3, share=0.995), isp_shape),
    "stencil_chain": ImageWorkload("gray_u16", "uint16", Tolerance()),
    "hist": ImageWorkload("rgb_u8", "uint8", Tolerance(8, share=0.95)),
    "iir_blur": ImageWorkload("rgb_f32", "float32", Tolerance(1e-5)),
    "bilateral_grid": ImageWorkload("gray_f32", "float32", Tolerance(0.02, share=0.999, close=1e-5)),
    "local_laplacian": ImageWorkload("rgb_u16", "uint16", Tolerance(128, share=0.99, close=2)),
    "nl_means": ImageWorkload("rgb_f32", "float32", Tolerance(1e-5)),
    "conv_layer": ArrayWorkload([(5, 82, 102, 128), (128, 3, 3, 128), (128,)], (5, 80, 100, 128), conv_layer),
    "matmul": ArrayWorkload([(1024, 1024), (1024, 1024)], (1024, 1024), np.matmul),
    **UNSCHEDULED,
}


def find(name: str) -> Workload:
    if name not in WORKLOADS:
        raise UnavailableError(f"no peer program for {name}")
    return WORKLOADS[name]
