"""Calls a function in a child process, so that it may crash or take too long."""

import ctypes
import os
import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable
from typing import TypeVar

from luxpeers.peer import UnavailableError
from luxpeers.serve import take_stdout

T = TypeVar("T")

# The limit is on processor time, which a busy machine does not use up. The clock only catches a hang.
CLOCK_ALLOWANCE = 10

PR_SET_PDEATHSIG = 1
INTERRUPTIONS = signal.SIGINT, signal.SIGTERM, signal.SIGKILL, signal.SIGHUP


def call(function: Callable[[], T], seconds: int, environment: Iterable[str] = ()) -> T:
    """Returns or raises what the function does. A crash or an overrun is an UnavailableError."""
    command, timeout = [sys.executable, "-m", __name__, str(seconds)], seconds * CLOCK_ALLOWANCE
    env = os.environ | dict(setting.split("=", 1) for setting in environment)
    try:
        done = subprocess.run(
            command, input=pickle.dumps(function), env=env, capture_output=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        raise UnavailableError(f"not done in {timeout} s") from None
    if done.returncode == -signal.SIGXCPU:
        raise UnavailableError(f"not done in {seconds} s of processor time")
    if done.returncode:
        raise cause_of_death(-done.returncode, done.stderr.decode(errors="replace"))
    outcome: T | Exception = pickle.loads(done.stdout)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def cause_of_death(number: int, stderr: str) -> Exception:
    last_words = " ".join(stderr.split())[-300:]
    if number < 0 or number in INTERRUPTIONS:  # which says nothing about the function
        return OSError(f"a child process ended with status {-number}: {last_words}")
    return UnavailableError(f"crashed ({signal.strsignal(number)}) {last_words}".strip())


def answer(seconds: int) -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, resource.getrlimit(resource.RLIMIT_CPU)[1]))
    with take_stdout() as replies:
        try:
            outcome = pickle.load(sys.stdin.buffer)()
        except (UnavailableError, OSError) as error:
            outcome = error
        pickle.dump(outcome, replies.buffer)


if __name__ == "__main__":
    answer(int(sys.argv[1]))
