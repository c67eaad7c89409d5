"""PyTorch: torch.compile for the image workloads, and cuDNN and cuBLAS for the products of matrices."""

import importlib
import os
import tempfile
from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from luxpeers import workloads
from luxpeers.peer import Compiling, Image, Request, Runner, UnavailableError, clocked
from luxpeers.tensors import Way, products
from luxpeers.tensors.images import FORMULAS

COMPILED = "compiled"
GRAPH = "+graph"
WARM_UPS = 3  # so that a capture meets no compiling, tuning or new allocation


class Torch(Runner):
    """On CUDA, each way is also a variant that replays it as a graph, which leaves Python out."""

    version = f"PyTorch {torch.__version__}"

    def __init__(self, name: str, ways: dict[str, Way], device: torch.device, output_type: str) -> None:
        self.name, self.ways, self.output_type = name, ways, output_type
        on_cuda = device.type == "cuda"
        self.wait: Callable[[], object] = torch.cuda.current_stream().synchronize if on_cuda else lambda: None
        self.contenders = [*ways, *(way + GRAPH for way in ways if on_cuda)]
        self.variants = dict.fromkeys(self.contenders, 0.0)
        self.passed_over: dict[str, str] = {}
        self.failures: dict[str, str] = {}
        self.ready: dict[str, Way] = {}
        self.first_ms: dict[str, float] = {}

    def time(self, variant: str, runs: int) -> list[float]:
        return clocked(partial(self.finish, self.prepare(variant)), runs)

    def result(self, variant: str) -> Image:
        output: Image = self.prepare(variant)().contiguous().cpu().numpy().view(self.output_type)
        return output

    def compiling(self, variant: str) -> Compiling:
        """That of the default mode, which is the first to compile and so finds the caches empty."""
        return Compiling(self.first_ms.get(COMPILED, 0))

    def finish(self, way: Way) -> None:
        way()
        self.wait()

    def prepare(self, variant: str) -> Way:
        if variant not in self.ready and variant not in self.failures:
            try:
                way = self.ways.get(variant) or captured(self.prepare(variant.removesuffix(GRAPH)))
                (self.first_ms[variant],) = clocked(partial(self.finish, way), 1)
                self.ready[variant] = way
            except RuntimeError as error:  # the compiler's are among these, as is a lack of memory
                self.failures[variant] = " ".join(str(error).split())[:300]
        if variant in self.failures:
            raise UnavailableError(f"PyTorch: {self.failures[variant]}")
        return self.ready[variant]


def captured(way: Way) -> Way:
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(WARM_UPS):
            way()
    with torch.cuda.graph(graph, stream=stream):
        output = way()

    def replay() -> torch.Tensor:
        graph.replay()
        return output

    return replay


def open_device(request: Request) -> torch.device:
    if request.backend == "cpu":
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise UnavailableError(f"PyTorch {torch.__version__} finds no CUDA device")
    for index in range(torch.cuda.device_count()):
        if request.device_name in torch.cuda.get_device_name(index):
            torch.cuda.set_device(index)
            return torch.device("cuda", index)
    raise UnavailableError(f"no CUDA device is named {request.device_name!r}")


# It lasts as long as the process, so that each row compiles from nothing.
CACHE = tempfile.TemporaryDirectory(prefix="lux-torch-", ignore_cleanup_errors=True)


def image_ways(workload: str, image: torch.Tensor) -> dict[str, Way]:
    os.environ.update(TORCHINDUCTOR_CACHE_DIR=CACHE.name, TRITON_CACHE_DIR=f"{CACHE.name}/triton")
    importlib.import_module("torch._inductor.compile_fx")  # loading a compiler is not compiling
    formula = FORMULAS[workload]
    build = partial(torch.compile, formula, fullgraph=True, dynamic=False)
    return {
        COMPILED: partial(build(), image),
        "autotuned": partial(build(mode="max-autotune-no-cudagraphs"), image),
        "eager": partial(formula, image),
    }


def load(request: Request, inputs: list[Image]) -> Runner:
    workload = workloads.find(request.workload)
    if request.workload in workloads.UNSCHEDULED:
        raise UnavailableError(f"no PyTorch program for {request.workload}")
    workload.check_inputs(inputs)
    device = open_device(request)
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    # PyTorch has little arithmetic for uint16, so its bits travel as int16.
    tensors = [torch.from_numpy(a.view(np.int16) if a.dtype == np.uint16 else a).to(device) for a in inputs]
    if request.workload == "conv_layer":
        name, ways = "cudnn", products.conv_layer(*tensors)
    elif request.workload == "matmul":
        name, ways = "cublas", products.matmul(*tensors)
    else:
        name, ways = "torch", image_ways(request.workload, *tensors)
    return Torch(name, ways, device, workload.output_type)
