"""OpenCV's side of each case in tools/peers/opencv.

A case takes a Calls and its inputs, with axes (y, x, c), and returns its output.
Only what goes through the Calls is timed.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from luxpeers.peer import Image

ALIGNMENT = 64  # that of a cv::Mat


class Calls:
    """Makes calls to OpenCV, and can repeat them into the same memory."""

    def __init__(self) -> None:
        self.made: list[Callable[[], object]] = []

    def __call__(
        self, function: Callable[..., Any], *args: object, out: str = "dst", **named: object
    ) -> Image:
        """Returns the array that the function fills, whose keyword is out."""
        result = aligned(last_array(function(*args, **named)))
        again = partial(function, *args, **named, **{out: result})
        if last_array(again()) is not result:
            raise ValueError(f"{function.__name__} does not write to the array that it is given as {out}")
        self.made.append(again)
        return result

    def plain(self, function: Callable[..., Any], *args: object, **named: object) -> Any:  # noqa: ANN401
        """For a function that returns only a few numbers, or is given its outputs."""
        self.made.append(partial(function, *args, **named))
        return self.made[-1]()

    def repeat(self) -> None:
        for call in self.made:
            call()


def last_array(returned: Image | tuple[Any, ...]) -> Image:
    result: Image = returned[-1] if isinstance(returned, tuple) else returned
    return result


def aligned(image: Image) -> Image:
    """A dense copy."""
    memory = np.empty(image.nbytes + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    copy = memory[start : start + image.nbytes].view(image.dtype).reshape(image.shape)
    copy[...] = image
    return copy


Case = Callable[..., Image]
CASES: dict[str, Case] = {}


def case(*names: str) -> Callable[[Case], Case]:
    """Registers a function as the cases of these names, which differ only in their inputs."""

    def register(function: Case) -> Case:
        CASES.update(dict.fromkeys(names, function))
        return function

    return register
