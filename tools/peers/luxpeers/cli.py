"""The commands: build, check and time for people, and serve and portable for lux."""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import replace
from fnmatch import filter as matching

from luxpeers import peer
from luxpeers.peers import halide
from luxpeers.serve import serve
from luxpeers.workloads import UNSCHEDULED, WORKLOADS

# By a back end's name on the command line, a request that lacks its workload.
BACKENDS = {
    "cpu": peer.Request("", "cpu"),
    "vulkan": peer.Request("", "vulkan"),
    "vulkan-software": peer.Request("", "vulkan", software=True),
    "cuda": peer.Request("", "cuda"),
    "torch": peer.Request("", "cuda", peer="torch"),
    "torch-cpu": peer.Request("", "cpu", peer="torch"),
}

Command = Callable[[peer.Request, argparse.Namespace], bool]


def build(request: peer.Request, _: argparse.Namespace) -> bool:
    """Compile the Halide libraries that the cache lacks."""
    for line in halide.build(request) if request.peer == "halide" else []:
        report(request, line)
    return True


def check(request: peer.Request, options: argparse.Namespace) -> bool:
    """Compare every variant's output with the expected one."""
    workload = WORKLOADS[request.workload]
    inputs, expected = workload.example(request.workload)
    runner = peer.load(request, inputs)

    def compare(variant: str) -> tuple[bool, str]:
        fault = workload.tolerance.disagreement(runner.result(variant), expected)
        return not fault, f"WRONG: {fault}" if fault else "ok"

    return each_variant(request, runner, options.variant, compare)


def measure(request: peer.Request, options: argparse.Namespace) -> bool:
    """Print every variant's best time."""
    runner = peer.load(request, WORKLOADS[request.workload].inputs(*options.size))

    def best(variant: str) -> tuple[bool, str]:
        ms = peer.timings(runner, variant, options.seconds)
        built = f"; built in {runner.variants[variant]:.0f} ms" if runner.variants[variant] else ""
        return True, f"{min(ms):9.3f} ms, best of {len(ms)}{built}"

    return each_variant(request, runner, options.variant, best)


def each_variant(
    request: peer.Request, runner: peer.Runner, pattern: str, job: Callable[[str], tuple[bool, str]]
) -> bool:
    """Prints what a job says of each variant that fits the pattern, and returns whether all passed."""
    all_passed = True
    for variant in matching(runner.variants, pattern):
        try:
            passed, text = job(variant)
        except peer.UnavailableError as reason:
            passed, text = False, f"unavailable: {reason}"
        report(request, f"{variant:26} {text}")
        all_passed &= passed
    for variant, why in runner.passed_over.items():
        report(request, f"{variant:26} passed over: {why}")
    return all_passed


COMMANDS: dict[str, Command] = {"build": build, "check": check, "time": measure}


def report(request: peer.Request, text: str) -> None:
    print(f"{request.workload:15} {request.backend:7} {text}", flush=True)


def size(text: str) -> tuple[int, int]:
    width, height = map(int, text.split("x"))
    return width, height


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="luxpeers")
    commands = top.add_subparsers(dest="command", required=True)
    commands.add_parser("serve", help="Answer lux on standard input and output.")
    commands.add_parser("portable", help="Build the libraries for the GPU bundle, and list them as JSON.")
    for name, command in COMMANDS.items():
        sub = commands.add_parser(name, help=command.__doc__)
        sub.add_argument("backends", nargs="+", choices=BACKENDS)
        sub.add_argument("--only", action="append", choices=WORKLOADS, help="a workload; by default, all")
        sub.add_argument("--device", default="", help="part of a GPU's name")
    for name in "check", "time":
        commands.choices[name].add_argument("--variant", default="*", help="a pattern for schedules' names")
    timing = commands.choices["time"]
    timing.add_argument("--size", type=size, default="1536x2560", help="of an input image, as WxH")
    timing.add_argument("--seconds", type=float, default=2, help="how long to run each variant")
    return top


def run_row(request: peer.Request, options: argparse.Namespace) -> bool:
    try:
        return COMMANDS[options.command](request, options)
    except peer.UnavailableError as reason:
        report(request, f"unavailable: {reason}")
        return False


def main() -> int:
    options = parser().parse_args()
    if options.command == "serve":
        serve()
        return 0
    if options.command == "portable":
        print(json.dumps(halide.portable([BACKENDS[name] for name in ("vulkan", "vulkan-software", "cuda")])))
        return 0
    rows = [
        replace(BACKENDS[name], workload=workload, device_name=options.device)
        for name in dict.fromkeys(options.backends)
        for workload in dict.fromkeys(options.only or WORKLOADS)
        if options.only or BACKENDS[name].peer == "halide" or workload not in UNSCHEDULED
    ]
    try:
        passed = [run_row(request, options) for request in rows]
    except (OSError, ValueError) as error:
        print(f"luxpeers: {error}", file=sys.stderr)
        return 1
    return 0 if all(passed) else 1
