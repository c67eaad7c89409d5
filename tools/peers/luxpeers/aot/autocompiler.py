"""Schedules an unscheduled workload in one way, and compiles it to a library."""

import importlib
import tempfile
import time
from pathlib import Path

import halide as hl

from luxpeers.aot.compiler import compile_object, link
from luxpeers.aot.schedulers import TILED, Scheduler
from luxpeers.aot.targets import Target
from luxpeers.peer import UnavailableError
from luxpeers.unscheduled import Unscheduled


def compile_library(workload: str, target: Target, scheduler: Scheduler, library: Path) -> float:
    """Writes the library, with the schedule's source beside it, and returns Halide's processor ms."""
    module = importlib.import_module(f"luxpeers.unscheduled.{workload}")
    with tempfile.TemporaryDirectory(dir=library.parent) as scratch:
        objects = [Path(scratch) / name for name in ("schedule0.o", "runtime.o")]
        start = time.process_time()
        try:
            program = module.Algorithm(hl.Target(target.halide))
            library.with_name("schedule.txt").write_text(schedule(program, scheduler))
            compile_object(program, objects[0])
        except (hl.HalideError, RuntimeError) as error:
            raise UnavailableError(" ".join(str(error).split())[:300]) from None
        ms = (time.process_time() - start) * 1e3
        hl.compile_standalone_runtime(str(objects[1]), program.target)
        link(objects, target.backend, library)
    return ms


def schedule(program: Unscheduled, scheduler: Scheduler) -> str:
    program.promise_layout()
    if scheduler.name != "Mullapudi2016":  # which refuses a Func that has bounds
        program.bound_channels()
    if scheduler.name == TILED:
        program.tile()
        return ""
    program.estimate()
    for plugin in Path(hl.install_dir()).glob(f"lib*/libautoschedule_{scheduler.name.lower()}.so"):
        hl.load_plugin(str(plugin))
    settings = hl.AutoschedulerParams(scheduler.name, {k: str(v) for k, v in scheduler.settings.items()})
    return str(hl.Pipeline(program.output).apply_autoscheduler(program.target, settings).schedule_source)
