"""Finds a program's library, building it only if it is missing."""

import hashlib
import importlib
import importlib.util
import json
import os
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from luxpeers import isolated
from luxpeers.aot.schedulers import Scheduler
from luxpeers.aot.targets import Target
from luxpeers.peer import Image, Request, UnavailableError

PACKAGE = Path(__file__).parent.parent
LIBRARY = "peer.so"
MANIFEST = "compile_ms.json"
FAILURE = "failure.txt"

# Adams2019 takes minutes over some workloads, and its schedule is then much the quickest.
SEARCH_SECONDS = 600


@dataclass(frozen=True)
class Library:
    path: Path
    compile_ms: dict[str, float]  # by schedule, in the library's order


class SchedulerError(UnavailableError):
    """One scheduler gives no library. Others may."""


def library(workload: str, target: Target) -> Library:
    """Holds all of a workload's hand schedules."""

    def fill(folder: Path) -> None:
        compiler = importlib.import_module("luxpeers.aot.compiler")
        compile_ms = compiler.compile_library(workload, target, folder / LIBRARY)
        (folder / MANIFEST).write_text(json.dumps(compile_ms))

    digest = key(repr(target), f"programs/{workload}.py")
    return fetch(f"{workload}-{target.backend}-{target.schedules}-{digest}", fill)


def scheduled_library(workload: str, target: Target, scheduler: Scheduler) -> Library:
    """Holds what one scheduler makes of an unscheduled workload. A failure is cached too."""

    def fill(folder: Path) -> None:
        job = partial(autocompile, workload, target, scheduler, folder / LIBRARY)
        try:
            ms = isolated.call(job, SEARCH_SECONDS)
            (folder / MANIFEST).write_text(json.dumps({scheduler.label: ms}))
        except UnavailableError as reason:
            (folder / FAILURE).write_text(str(reason))

    sources = f"unscheduled/{workload}.py", "unscheduled/__init__.py", "aot/autocompiler.py"
    digest = key(repr((target, scheduler)), *sources)
    return fetch(f"{workload}-{target.backend}-{target.schedules}-{scheduler.label}-{digest}", fill)


def autocompile(workload: str, target: Target, scheduler: Scheduler, path: Path) -> float:
    compiler = importlib.import_module("luxpeers.aot.autocompiler")
    return float(compiler.compile_library(workload, target, scheduler, path))


def pinned_version() -> str:
    """That of the Halide that builds the libraries, which need not be installed here."""
    return (PACKAGE.parent / "requirements.txt").read_text().split("halide==")[1].split()[0]


def root() -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("LUX_PEERS") or user_cache / "lux" / "peers") / "cache"


def finding(
    kind: str, request: Request, libraries: Iterable[Library], inputs: list[Image], detail: object
) -> Path:
    """The folder for what was measured of some libraries, on one device at one size."""
    names = [library.path.parent.name for library in libraries]
    subject = repr((names, request.device_name, [image.shape for image in inputs], detail))
    return root() / f"{request.workload}-{kind}-{hashlib.sha256(subject.encode()).hexdigest()[:16]}"


def key(settings: str, *program: str) -> str:
    """Covers everything that a library is made from."""
    names = "../requirements.txt", "programs/__init__.py", *program, "aot/compiler.py", "aot/targets.py"
    sources = [*(PACKAGE / name for name in names), *sorted(PACKAGE.glob("aot/*.c"))]
    content = settings.encode() + b"".join(path.read_bytes() for path in sources)
    return hashlib.sha256(content).hexdigest()[:16]


def fetch(name: str, fill: Callable[[Path], None]) -> Library:
    folder = root() / name
    if not folder.exists():
        if not importlib.util.find_spec("halide"):
            raise UnavailableError(f"{folder} is not prebuilt, and cannot be built here without Halide")
        create(folder, fill)
    if (folder / FAILURE).exists():
        raise SchedulerError((folder / FAILURE).read_text())
    return Library(folder / LIBRARY, json.loads((folder / MANIFEST).read_text()))


def create(folder: Path, fill: Callable[[Path], None]) -> None:
    """Fills the folder in one step, so that a reader never sees half of it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        unfinished = Path(scratch) / "partial"
        unfinished.mkdir()
        fill(unfinished)
        try:
            unfinished.rename(folder)
        except OSError:
            if not folder.exists():  # otherwise another process got there first
                raise
