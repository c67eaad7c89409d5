"""The Halide target behind each back end. Halide is not imported."""

import os
import platform
from dataclasses import dataclass
from pathlib import Path

from luxpeers.peer import UnavailableError

ALIGNMENT = 64  # bytes: every row of a buffer starts on such a boundary, and programs count on it

# GPU builds ask nothing of the host processor, so they can be carried to another machine.
FEATURES = {
    "cuda": "cuda-cuda_capability_80",
    "vulkan": "vulkan-vk_int8-vk_int16-vk_int64-vk_v13",
}
ARCHITECTURES = {"x86_64": "x86-64", "aarch64": "arm-64"}


@dataclass(frozen=True)
class Target:
    backend: str
    schedules: str  # a key of a program's SCHEDULES
    halide: str
    processor: str = ""  # what "host" means here, to keep other machines' builds apart


def find(backend: str, software: bool) -> Target:
    if platform.system() != "Linux" or platform.machine() not in ARCHITECTURES:
        raise UnavailableError("the Halide peer runs on Linux, on x86-64 and arm64")
    if backend == "cpu":
        named = os.environ.get("LUX_PEERS_CPU")
        return Target(backend, "cpu", named or "host", "" if named else processor())
    if backend not in FEATURES:
        raise UnavailableError(f"Halide has no back end named {backend!r}")
    schedules = "software" if software and backend == "vulkan" else "gpu"
    return Target(backend, schedules, f"{ARCHITECTURES[platform.machine()]}-linux-{FEATURES[backend]}")


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return "\n".join(sorted({line for line in lines if line.startswith(("model", "flags", "Features"))}))
