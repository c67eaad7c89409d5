"""Finds which schedulers give a right program for an unscheduled workload, and runs those."""

import json
import time
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from luxpeers import isolated, workloads
from luxpeers.aot import cache, cold, schedulers, targets
from luxpeers.aot.runner import Halide, peer_name
from luxpeers.peer import Compiling, Image, Request, UnavailableError

VERDICTS = "verdicts.json"
TRIAL_SECONDS = 120

# A program this many times slower than another is not timed again in order to choose between them.
OUTCLASSED = 4
# If all take longer than this, a race would take minutes, so the trial decides.
SLOW_SECONDS = 2


@dataclass(frozen=True)
class Verdict:
    """What one trial of a library showed."""

    fault: str = ""
    clock_seconds: float = 0
    processor_seconds: float = 0

    def outclasses(self, other: "Verdict") -> bool:
        """Both times must say so: other work stretches the first, and a GPU's wait is not in the second."""
        return (
            self.clock_seconds * OUTCLASSED < other.clock_seconds
            and self.processor_seconds * OUTCLASSED < other.processor_seconds
        )


class Contest:
    """A Runner whose variants are the schedulers that passed."""

    version = Halide.version

    def __init__(self, request: Request, inputs: list[Image]) -> None:
        self.request, self.inputs, self.name = request, inputs, peer_name(request)
        self.libraries, self.passed_over = build(request)
        verdicts = judge(request, self.libraries, inputs)
        self.passed_over |= {name: verdict.fault for name, verdict in verdicts.items() if verdict.fault}
        right = {name: verdict for name, verdict in verdicts.items() if not verdict.fault}
        if not right:
            raise UnavailableError("; ".join(f"{name}: {why}" for name, why in self.passed_over.items()))
        self.variants = {name: self.libraries[name].compile_ms[name] for name in right}
        self.contenders = contenders(right)
        self.loaded: dict[str, Halide] = {}

    def time(self, variant: str, runs: int) -> list[float]:
        return self.program(variant).time(variant, runs)

    def result(self, variant: str) -> Image:
        return self.program(variant).result(variant)

    def compiling(self, variant: str) -> Compiling:
        return cold.compiling(self.request, self.libraries[variant], variant, self.inputs)

    def program(self, variant: str) -> Halide:
        if variant not in self.loaded:
            self.loaded[variant] = Halide(self.request, self.libraries[variant], self.inputs)
        return self.loaded[variant]


def contenders(entered: dict[str, Verdict]) -> list[str]:
    """Those of the right programs that might be the quickest."""
    if all(min(v.clock_seconds, v.processor_seconds) > SLOW_SECONDS for v in entered.values()):
        return [min(entered, key=lambda name: entered[name].processor_seconds)]
    return [name for name, own in entered.items() if not any(v.outclasses(own) for v in entered.values())]


def build(request: Request) -> tuple[dict[str, cache.Library], dict[str, str]]:
    """Returns, by scheduler, the libraries and the reasons for those that are lacking."""
    target = targets.find(request.backend, request.software)
    libraries, failures = {}, {}
    for scheduler in schedulers.find(target):
        try:
            libraries[scheduler.label] = cache.scheduled_library(request.workload, target, scheduler)
        except cache.SchedulerError as reason:
            failures[scheduler.label] = f"does not compile: {reason}"
    return libraries, failures


def judge(request: Request, libraries: dict[str, cache.Library], inputs: list[Image]) -> dict[str, Verdict]:
    """Tries each library once for a device and a size."""
    workload = workloads.UNSCHEDULED[request.workload]
    folder = cache.finding("trial", request, libraries.values(), inputs, workload.tolerance)
    if folder.exists():
        known = json.loads((folder / VERDICTS).read_text())
        return {name: Verdict(**fields) for name, fields in known.items()}
    expected = workload.expected(inputs)
    verdicts = {name: trial(request, library, inputs, expected) for name, library in libraries.items()}

    def fill(unfinished: Path) -> None:
        (unfinished / VERDICTS).write_text(json.dumps({name: asdict(v) for name, v in verdicts.items()}))

    if not all(verdict.fault for verdict in verdicts.values()):  # or else the device may be at fault
        cache.create(folder, fill)
    return verdicts


def trial(request: Request, library: cache.Library, inputs: list[Image], expected: Image) -> Verdict:
    try:
        return isolated.call(partial(run_twice, request, library, inputs, expected), TRIAL_SECONDS)
    except UnavailableError as reason:
        return Verdict(f"does not run: {reason}")


def run_twice(request: Request, library: cache.Library, inputs: list[Image], expected: Image) -> Verdict:
    """Checks the first run, in which the driver compiles, and times the second."""
    program, (variant,) = Halide(request, library, inputs), library.compile_ms
    if fault := workloads.find(request.workload).tolerance.disagreement(program.result(variant), expected):
        return Verdict(f"wrong result: {fault}")
    start = time.process_time()
    (ms,) = program.time(variant, 1)
    return Verdict("", ms / 1e3, time.process_time() - start)
