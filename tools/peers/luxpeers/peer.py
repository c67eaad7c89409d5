"""What every peer offers."""

import importlib
import math
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

Image = NDArray[Any]

TRIAL_ROUNDS = 4
TRIAL_RUNS = 5
TRIAL_SECONDS = 0.5  # a variant's turn ends early once it has taken this long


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
    threads: int = 1  # for a peer that does not find the number for itself
    recompile: bool = False  # whether to measure the time to a first result even if it is known
    cold_environment: Sequence[str] = ()  # each NAME=value that turns a driver's cache off


@dataclass(frozen=True)
class Compiling:
    """The time from the definition to a first result, with every cache cold, or 0."""

    compile_ms: float = 0
    compile_recalled: bool = False  # whether an earlier benchmark measured it


class Runner(Protocol):
    """A loaded program whose inputs are resident."""

    name: str
    version: str  # of the library
    variants: dict[str, float]  # the ways it can run, such as schedules, and the compile ms of each
    contenders: list[str]  # the variants of which the fastest is used
    passed_over: dict[str, str]  # why other ways are not among the variants

    def time(self, variant: str, runs: int) -> list[float]:
        """Returns the milliseconds of each run, the wait for the device included."""

    def result(self, variant: str) -> Image:
        """Runs once and fetches the output."""

    def compiling(self, variant: str) -> Compiling:
        return Compiling()


def load(request: Request, inputs: list[Image]) -> Runner:
    try:
        module = importlib.import_module(f"luxpeers.peers.{request.peer}")
    except ImportError as missing:
        raise UnavailableError(f"{sys.executable}: {missing}") from None
    runner: Runner = module.load(request, inputs)
    return runner


def fastest(runner: Runner, seconds: float = TRIAL_SECONDS) -> str:
    """Lets the device choose among the variants. They take turns, so that noise hits all alike."""
    best = dict.fromkeys(runner.contenders, math.inf)
    for _ in range(TRIAL_ROUNDS if len(best) > 1 else 0):
        for variant in best:
            with suppress(UnavailableError):  # such as an image smaller than this variant's tile
                best[variant] = min(best[variant], *timings(runner, variant, seconds, TRIAL_RUNS))
    return min(best, key=best.__getitem__)


def clocked(work: Callable[[], object], runs: int) -> list[float]:
    """The milliseconds of each of some calls."""
    ms = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        ms.append((time.perf_counter() - start) * 1000)
    return ms


def timings(runner: Runner, variant: str, seconds: float, most: float = math.inf) -> list[float]:
    """Times at least one run, and starts no more once the seconds are spent."""
    deadline = time.monotonic() + seconds
    ms = runner.time(variant, 1)
    while len(ms) < most and time.monotonic() < deadline:
        ms += runner.time(variant, 1)
    return ms
