"""OpenCV, on the filters and chains of luxpeers/opencv."""

import ctypes
import importlib
import pkgutil

import cv2

from luxpeers import opencv, peer
from luxpeers.opencv import Calls, aligned
from luxpeers.peer import Image, Request, Runner, UnavailableError

TRIAL_SECONDS = 0.005  # for each turn of a variant
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


class OpenCV(Runner):
    """Intel's IPP, which the package includes, is quicker for some calls and slower for others."""

    name, version = "opencv", cv2.__version__

    def __init__(self, case: opencv.Case, inputs: list[Image]) -> None:
        self.variants = {"ipp": 0.0, "no-ipp": 0.0}
        self.passed_over: dict[str, str] = {}
        self.calls = Calls()
        self.output = case(self.calls, *map(aligned, inputs))
        self.contenders = list(self.variants)
        self.contenders = [peer.fastest(self, TRIAL_SECONDS)]

    def time(self, variant: str, runs: int) -> list[float]:
        cv2.ipp.setUseIPP(variant == "ipp")
        return peer.clocked(self.calls.repeat, runs)

    def result(self, variant: str) -> Image:
        self.time(variant, 1)
        return self.output


def reuse_allocations() -> None:
    """Left alone, glibc returns large temporaries to the system, and each run pays for their page faults."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_MMAP_MAX, 0)
        mallopt(M_TRIM_THRESHOLD, 2**31 - 1)


def load(request: Request, inputs: list[Image]) -> Runner:
    for module in pkgutil.iter_modules(opencv.__path__):
        importlib.import_module(f"{opencv.__name__}.{module.name}")
    if request.workload not in opencv.CASES:
        raise UnavailableError(f"no OpenCV case for {request.workload}")
    reuse_allocations()
    cv2.setNumThreads(request.threads)
    cv2.ocl.setUseOpenCL(False)
    return OpenCV(opencv.CASES[request.workload], inputs)
