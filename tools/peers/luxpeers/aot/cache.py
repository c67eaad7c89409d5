"""Finds a program's library, building it only if it is missing."""

import hashlib
import importlib
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from luxpeers.aot.targets import Target
from luxpeers.peer import UnavailableError

PACKAGE = Path(__file__).parent.parent
LIBRARY = "peer.so"
MANIFEST = "compile_ms.json"


@dataclass(frozen=True)
class Library:
    path: Path
    compile_ms: dict[str, float]  # by schedule, in the library's order


def library(workload: str, target: Target) -> Library:
    folder = root() / f"{workload}-{target.backend}-{target.schedules}-{key(workload, target)}"
    if not folder.exists():
        build(workload, target, folder)
    return Library(folder / LIBRARY, json.loads((folder / MANIFEST).read_text()))


def root() -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("LUX_PEERS") or user_cache / "lux" / "peers") / "cache"


def key(workload: str, target: Target) -> str:
    """Covers everything that a library is made from."""
    sources = [
        PACKAGE.parent / "requirements.txt",
        PACKAGE / "programs" / "__init__.py",
        PACKAGE / "programs" / f"{workload}.py",
        PACKAGE / "aot" / "compiler.py",
        PACKAGE / "aot" / "targets.py",
        *sorted(PACKAGE.glob("aot/*.c")),
    ]
    content = repr(target).encode() + b"".join(path.read_bytes() for path in sources)
    return hashlib.sha256(content).hexdigest()[:16]


def build(workload: str, target: Target, folder: Path) -> None:
    """Fills the folder in one step, so that a reader never sees half a build."""
    try:
        compiler = importlib.import_module("luxpeers.aot.compiler")
    except ImportError as error:
        raise UnavailableError(f"{folder} is not prebuilt, and cannot be built here: {error}") from error
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        partial = Path(scratch) / "partial"
        partial.mkdir()
        compile_ms = compiler.compile_library(workload, target, partial / LIBRARY)
        (partial / MANIFEST).write_text(json.dumps(compile_ms))
        try:
            partial.rename(folder)
        except OSError:
            if not folder.exists():  # otherwise another process got there first
                raise
