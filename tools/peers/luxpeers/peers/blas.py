"""NumPy's BLAS, on the workloads that are products of matrices."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from luxpeers.peer import Image, Request, Runner, UnavailableError, clocked

BAND_ROWS = (2, 8, 80)  # of a convolution's output, for one product


class Blas(Runner):
    name, version = "blas", f"NumPy {np.__version__}"

    def __init__(self, output: Image, ways: dict[str, Callable[[], object]]) -> None:
        self.output, self.ways = output, ways
        self.variants = dict.fromkeys(ways, 0.0)
        self.contenders = list(ways)
        self.passed_over: dict[str, str] = {}

    def time(self, variant: str, runs: int) -> list[float]:
        return clocked(self.ways[variant], runs)

    def result(self, variant: str) -> Image:
        self.ways[variant]()
        return self.output


def matmul(a: Image, b: Image) -> Runner:
    out = np.empty((a.shape[0], b.shape[1]), a.dtype)
    return Blas(out, {"sgemm": partial(np.matmul, a, b, out=out)})


def conv_layer(image: Image, weights: Image, bias: Image) -> Runner:
    """Copies each pixel's window into a row of a matrix, a band of the image at a time."""
    windows = sliding_window_view(image, (3, 3), axis=(1, 2)).transpose(0, 1, 2, 4, 5, 3)
    count, height, width = windows.shape[:3]
    out = np.empty((count, height, width, bias.size), image.dtype)
    scratch = np.empty(windows.shape[1:], image.dtype)

    def run(rows: int) -> None:
        matrix = weights.transpose(1, 2, 0, 3).reshape(-1, bias.size)
        for n, y in product(range(count), range(0, height, rows)):
            band = out[n, y : y + rows]
            patches, sums = scratch[: len(band)], band.reshape(-1, bias.size)
            np.copyto(patches, windows[n, y : y + rows])
            np.matmul(patches.reshape(len(sums), -1), matrix, out=sums)
            np.maximum(np.add(sums, bias, out=sums), 0, out=sums)

    return Blas(out, {f"im2col-{rows}": partial(run, rows) for rows in BAND_ROWS})


def load(request: Request, inputs: list[Image]) -> Runner:
    if request.workload == "matmul":
        return matmul(*inputs)
    if request.workload == "conv_layer":
        return conv_layer(*inputs)
    raise UnavailableError(f"{request.workload} is no product of matrices")
