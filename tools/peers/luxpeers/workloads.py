"""What is true of each workload whichever peer computes it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from luxpeers.peer import Image, UnavailableError


@dataclass(frozen=True)
class Workload:
    sample: str  # the reference input, whose rank and type every input has
    rank: int
    input_type: str
    output_type: str
    output_shape: Callable[[int, int], tuple[int, ...]]  # from the input's height and width
    tolerance: float = 0  # the largest error allowed
    exact_share: float = 0  # the share of values that must have no error

    def check_input(self, image: Image) -> None:
        has_channels = self.rank == 2 or image.shape[:1] == (3,)
        if image.ndim != self.rank or image.dtype != self.input_type or not has_channels:
            axes = "(y, x)" if self.rank == 2 else "(3, y, x)"
            raise ValueError(f"the input is {image.dtype} {image.shape}, not {self.input_type} {axes}")
        if min(self.output_shape(*image.shape[-2:])) < 1:
            raise ValueError(f"an input of shape {image.shape} leaves no output")

    def disagreement(self, actual: Image, expected: Image) -> str:
        """Says how an output differs from the expected one; empty if they agree."""
        if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
            return f"{actual.dtype} {actual.shape}, not {expected.dtype} {expected.shape}"
        error = np.abs(actual.astype(np.float64) - expected)
        largest, exact = error.max(), np.mean(error == 0)
        if largest <= self.tolerance and exact >= self.exact_share:
            return ""
        return f"largest error {largest:.3g}, {exact:.2%} exact"


def isp_shape(height: int, width: int) -> tuple[int, ...]:
    return 3, (height - 24) // 32 * 32, (width - 32) // 64 * 64


WORKLOADS = {
    "blur": Workload("gray_u16", 2, "uint16", "uint16", lambda h, w: (h - 2, w - 2)),
    "unsharp": Workload("rgb_f32", 3, "float32", "float32", lambda h, w: (3, h, w), tolerance=1e-5),
    "harris": Workload("rgb_f32", 3, "float32", "float32", lambda h, w: (h - 4, w - 4), tolerance=1e-7),
    "isp": Workload("bayer_u16", 2, "uint16", "uint8", isp_shape, tolerance=3, exact_share=0.995),
    "stencil_chain": Workload("gray_u16", 2, "uint16", "uint16", lambda h, w: (h, w)),
}


def find(name: str) -> Workload:
    if name not in WORKLOADS:
        raise UnavailableError(f"no peer program for {name}")
    return WORKLOADS[name]
