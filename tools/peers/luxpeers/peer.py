"""What every peer offers."""

import importlib
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

Image = NDArray[Any]


class UnavailableError(Exception):
    """The peer cannot run this row. The message says why."""


@dataclass(frozen=True)
class Request:
    """One row of a benchmark."""

    workload: str
    backend: str
    device_name: str = ""
    software: bool = False
    peer: str = "halide"


class Runner(Protocol):
    """A loaded program whose input is resident."""

    name: str
    compile_ms: float

    def time(self, runs: int) -> list[float]:
        """Returns the milliseconds of each run, the wait for the device included."""

    def result(self) -> Image:
        """Runs once and fetches the output."""


def load(request: Request, image: Image) -> Runner:
    runner: Runner = importlib.import_module(f"luxpeers.peers.{request.peer}").load(request, image)
    return runner
