"""Compiles a program's schedules and links them with Halide's runtime and the harness."""

import importlib
import os
import subprocess
import tempfile
import time
from pathlib import Path

import halide as hl

from luxpeers.aot.targets import Target
from luxpeers.peer import UnavailableError
from luxpeers.programs import Program

HERE = Path(__file__).parent


def compile_library(workload: str, target: Target, library: Path) -> dict[str, float]:
    """Writes the library, and returns the milliseconds that Halide took over each schedule."""
    module = importlib.import_module(f"luxpeers.programs.{workload}")
    halide_target = hl.Target(target.halide)
    compile_ms = {}
    with tempfile.TemporaryDirectory() as scratch:
        objects = Path(scratch)
        for index, (name, schedule) in enumerate(module.SCHEDULES[target.schedules].items()):
            start = time.perf_counter()
            try:
                program = module.Algorithm(halide_target)
                schedule(program)
                compile_object(program, objects / f"schedule{index}.o")
            except hl.HalideError as error:
                raise UnavailableError(f"Halide cannot compile {workload} ({name}): {error}") from error
            compile_ms[name] = (time.perf_counter() - start) * 1e3
        hl.compile_standalone_runtime(str(objects / "runtime.o"), halide_target)
        link(sorted(objects.iterdir()), target.backend, library)
    return compile_ms


def compile_object(program: Program, path: Path) -> None:
    program.promise_layout()
    target = program.target.with_feature(hl.TargetFeature.NoRuntime)
    program.output.compile_to_object(str(path), [*program.inputs, *program.parameters], path.stem, target)


def link(objects: list[Path], backend: str, library: Path) -> None:
    command = [os.environ.get("CC", "cc"), "-O2", "-shared", "-fPIC", "-s", f"-I{hl.install_dir()}/include"]
    if backend != "cpu":
        command.append(f"-DDEVICE_INTERFACE=halide_{backend}_device_interface")
    command += map(str, [*sorted(HERE.glob("*.c")), *objects, "-o", library, "-ldl", "-lpthread", "-lm"])
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise OSError(f"linking the peer failed: {done.stderr.strip()}")
