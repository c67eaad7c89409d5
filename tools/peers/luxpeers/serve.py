"""The child's side of the protocol: one line of JSON in, one line out."""

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, TextIO

import numpy as np

from luxpeers import peer

Message = dict[str, Any]


def serve() -> None:
    replies = take_stdout()
    for reply in answer(json.loads(line) for line in sys.stdin):
        print(json.dumps(reply), file=replies, flush=True)


def take_stdout() -> TextIO:
    """Keeps standard output for replies: what a driver or compiler prints goes to standard error."""
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    return replies


def answer(messages: Iterator[Message]) -> Iterator[Message]:
    try:
        request = next(messages, None)
        if request is None:
            return
        sources, destination = request.pop("inputs") or [], request.pop("output")
        runner = peer.load(peer.Request(**request), [np.load(source) for source in sources])
        variant = peer.fastest(runner)
        save(destination, runner.result(variant))
        compiling = asdict(runner.compiling(variant))
        yield {"name": runner.name, "version": runner.version, "schedule": variant, **compiling}
        for message in messages:
            yield {"ms": runner.time(variant, message["runs"])}
    except peer.UnavailableError as reason:
        yield {"unavailable": str(reason)}
    except (OSError, EOFError, ValueError) as error:
        yield {"error": str(error)}


def save(path: str, image: peer.Image) -> None:
    with open(path, "wb") as file:  # given a name, np.save might add to it
        np.save(file, np.ascontiguousarray(image))
