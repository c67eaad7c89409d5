"""Halide's time to a first result: its own compile, plus a first run in which the driver compiles."""

import importlib
import importlib.util
from functools import partial
from pathlib import Path

from luxpeers import isolated
from luxpeers.aot import cache
from luxpeers.aot.runner import Halide
from luxpeers.peer import Compiling, Image, Request

FIRST_RUN = "ms.txt"
LIMIT_SECONDS = 2 * cache.SEARCH_SECONDS  # what once ended within that may not on a busier day


def compiling(request: Request, library: cache.Library, variant: str, inputs: list[Image]) -> Compiling:
    if not importlib.util.find_spec("halide"):  # so another machine built the library
        return Compiling()
    run = partial(first_run, request, library, variant, inputs)
    cold_run = partial(isolated.call, run, LIMIT_SECONDS, request.cold_environment)
    if request.recompile:
        return Compiling(isolated.call(partial(recompile, request, variant), LIMIT_SECONDS) + cold_run())

    def fill(unfinished: Path) -> None:
        (unfinished / FIRST_RUN).write_text(str(cold_run()))

    folder = cache.finding("first", request, [library], inputs, variant)
    if not folder.exists():
        cache.create(folder, fill)
    return Compiling(library.compile_ms[variant] + float((folder / FIRST_RUN).read_text()), True)


def first_run(request: Request, library: cache.Library, variant: str, inputs: list[Image]) -> float:
    return Halide(request, library, inputs).time(variant, 1)[0]


def recompile(request: Request, variant: str) -> float:
    return float(importlib.import_module("luxpeers.aot.recompiler").compile_ms(request, variant))
