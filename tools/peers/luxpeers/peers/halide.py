"""Halide, with hand schedules or with those of its autoschedulers."""

import importlib.metadata
from dataclasses import replace
from itertools import product

from luxpeers import workloads
from luxpeers.aot import cache, cold, contest, targets
from luxpeers.aot.runner import Halide
from luxpeers.peer import Compiling, Image, Request, Runner


class HandScheduled(Halide):
    def compiling(self, variant: str) -> Compiling:
        return cold.compiling(self.request, self.library, variant, self.inputs)


def load(request: Request, inputs: list[Image]) -> Runner:
    workloads.find(request.workload).check_inputs(inputs)
    if request.workload in workloads.UNSCHEDULED:
        return contest.Contest(request, inputs)
    return HandScheduled(request, hand_scheduled(request), inputs)


def build(request: Request) -> list[str]:
    """Compiles what the cache lacks, and returns a line about each library."""
    if request.workload not in workloads.UNSCHEDULED:
        return [str(hand_scheduled(request).path)]
    libraries, failures = contest.build(request)
    paths = [str(library.path) for library in libraries.values()]
    return paths + [f"{name} {why}" for name, why in failures.items()]


def portable(backends: list[Request]) -> dict[str, str]:
    """Builds the hand-scheduled workloads, and returns each file's path by its name under LUX_PEERS."""
    carried = importlib.metadata.distribution("halide").files or []
    paths = {f"Halide.{f.name}": str(f.locate()) for f in carried if f.match("licenses/*")}
    for backend, workload in product(backends, workloads.WORKLOADS.keys() - workloads.UNSCHEDULED.keys()):
        for path in hand_scheduled(replace(backend, workload=workload)).path.parent.iterdir():
            paths[str(path.relative_to(cache.root().parent))] = str(path)
    return paths


def hand_scheduled(request: Request) -> cache.Library:
    return cache.library(request.workload, targets.find(request.backend, request.software))
