"""The ways to schedule an unscheduled workload for each target. Halide is not imported."""

import os
from dataclasses import dataclass, field

from luxpeers.aot.targets import Target

TILED = "tiled"
GREEDY = {"beam_size": 1}  # a search that ends in time where the default one may not

# A hardware GPU's libraries are built without it, so they assume an H100's or an H200's.
MULTIPROCESSORS = 132


@dataclass(frozen=True)
class Scheduler:
    name: str  # an autoscheduler, or TILED
    settings: dict[str, int] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.name}-greedy" if GREEDY.items() <= self.settings.items() else self.name


def searches(name: str, settings: dict[str, int]) -> list[Scheduler]:
    return [Scheduler(name, settings), Scheduler(name, settings | GREEDY)]


def find(target: Target) -> list[Scheduler]:
    workers = {"parallelism": MULTIPROCESSORS if target.schedules == "gpu" else len(os.sched_getaffinity(0))}
    if target.backend == "cpu":
        return [
            *searches("Adams2019", workers),
            Scheduler("Li2018", workers),
            Scheduler("Mullapudi2016", workers),
        ]
    shared_kib = 32 if target.schedules == "software" else 48
    return [
        *searches("Anderson2021", workers | {"shared_memory_limit_kb": shared_kib}),
        Scheduler("Li2018", workers),
        Scheduler(
            "Mullapudi2016",
            workers | {"experimental_gpu_schedule": 1, "last_level_cache_size": shared_kib * 1024},
        ),
        Scheduler(TILED),
    ]
