"""Runs a precompiled Halide program through ctypes. Halide itself is not imported."""

import ctypes
import math
import os

import numpy as np

from luxpeers import workloads
from luxpeers.aot.cache import Library, pinned_version
from luxpeers.aot.targets import ALIGNMENT
from luxpeers.peer import Image, Request, UnavailableError

# Settings of Halide's runtime. The user's environment overrides them.
SETTINGS = {
    # The documented defaults, but for rounding sizes to 256 bytes: with 32, some allocations fail.
    "HL_VK_ALLOC_CONFIG": "0:32:0:0:256",
    # The default of 64 spills register tiles. This still lets a block have 512 threads.
    "HL_CUDA_JIT_MAX_REGISTERS": "128",
}


class Halide:
    """A library has one set of buffers, so a process loads each library once."""

    version = pinned_version()

    def __init__(self, request: Request, library: Library, inputs: list[Image]) -> None:
        workload = workloads.find(request.workload)
        self.request, self.library, self.name = request, library, peer_name(request)
        self.variants = library.compile_ms
        self.contenders = list(self.variants)
        self.passed_over: dict[str, str] = {}
        os.environ.update(SETTINGS | os.environ.copy())
        self.code = ctypes.CDLL(str(library.path))
        self.code.peer_error.restype = ctypes.c_char_p
        self.code.peer_init()
        if request.backend == "vulkan" and request.device_name:
            self.code.peer_use_device(request.device_name.encode())
        self.inputs = [aligned(image.shape, image.dtype.name) for image in inputs]
        for resident, image in zip(self.inputs, inputs, strict=True):
            resident[...] = image
            self.bind(resident)
        self.output = aligned(workload.output_shape(inputs), workload.output_type)
        self.bind(self.output)

    def time(self, variant: str, runs: int) -> list[float]:
        entry = self.code[f"schedule{list(self.variants).index(variant)}_argv"]
        ms = (ctypes.c_double * runs)()
        self.check(self.code.peer_time(entry, runs, ms))
        return list(ms)

    def result(self, variant: str) -> Image:
        self.check(self.code.peer_scribble())
        self.time(variant, 1)
        self.check(self.code.peer_fetch())
        return self.output.copy()

    def bind(self, image: Image) -> None:
        ints = ctypes.c_int32 * image.ndim
        extents = ints(*reversed(image.shape))
        strides = ints(*(stride // image.itemsize for stride in reversed(image.strides)))
        self.check(self.code.peer_bind(ctypes.c_void_p(image.ctypes.data), extents, strides))

    def check(self, status: int) -> None:
        if status:
            message = " ".join(self.code.peer_error().decode(errors="replace").split())
            raise UnavailableError(f"Halide: {message or f'error {status}'}")


def peer_name(request: Request) -> str:
    return "halide-cuda" if request.backend == "cuda" else "halide"


def aligned(shape: tuple[int, ...], dtype: str) -> Image:
    """Returns zeros whose every row starts on a cache line."""
    size = np.dtype(dtype).itemsize
    padded = (*shape[:-1], math.ceil(shape[-1] * size / ALIGNMENT) * ALIGNMENT // size)
    raw = np.zeros(math.prod(padded) * size + ALIGNMENT, np.uint8)
    start = -raw.ctypes.data % ALIGNMENT
    return raw[start : start - ALIGNMENT].view(dtype).reshape(padded)[..., : shape[-1]]
