"""Halide, with hand schedules or with those of its autoschedulers."""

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


def hand_scheduled(request: Request) -> cache.Library:
    return cache.library(request.workload, targets.find(request.backend, request.software))
