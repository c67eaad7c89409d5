"""Compiles one schedule again, only to time it."""

import importlib
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import halide as hl

from luxpeers import workloads
from luxpeers.aot import autocompiler, schedulers, targets
from luxpeers.aot.compiler import compile_object
from luxpeers.peer import Request


def compile_ms(request: Request, variant: str) -> float:
    """From the definition to an object file."""
    target = targets.find(request.backend, request.software)
    schedule: Callable[..., object]
    if request.workload in workloads.UNSCHEDULED:
        module = importlib.import_module(f"luxpeers.unscheduled.{request.workload}")
        (scheduler,) = (each for each in schedulers.find(target) if each.label == variant)
        schedule = partial(autocompiler.schedule, scheduler=scheduler)
    else:
        module = importlib.import_module(f"luxpeers.programs.{request.workload}")
        schedule = module.SCHEDULES[target.schedules][variant]
    with tempfile.TemporaryDirectory() as scratch:
        start = time.perf_counter()
        program = module.Algorithm(hl.Target(target.halide))
        schedule(program)
        compile_object(program, Path(scratch) / "schedule0.o")
        return (time.perf_counter() - start) * 1e3
