"""The workloads in PyTorch, with their parameters' defaults, and what they share.

An image has the axes (c, y, x). Nothing is copied from the host in a run, so that one can be a CUDA graph.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

Way = Callable[[], Tensor]

X, Y = -1, -2  # as dimensions


def unsigned(bits: Tensor) -> Tensor:
    """The int32 value of a uint16."""
    return bits.int() & 0xFFFF


def luma(rgb: Tensor) -> Tensor:
    return 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]


def edge(image: Tensor, xs: range, ys: range) -> Tensor:
    """Covers coordinates that include the whole image, by repeating its edge."""
    margins = -xs.start, xs.stop - image.shape[X], -ys.start, ys.stop - image.shape[Y]
    return torch.nn.functional.pad(image[None], margins, "replicate")[0]


def padded(image: Tensor, margin: int) -> Tensor:
    return edge(image, range(-margin, image.shape[X] + margin), range(-margin, image.shape[Y] + margin))


def trimmed(image: Tensor, margin: int, dx: int = 0, dy: int = 0) -> Tensor:
    height, width = image.shape[Y:]
    return image[..., margin + dy : height - margin + dy, margin + dx : width - margin + dx]


def total(terms: Sequence[Tensor]) -> Tensor:
    return sum(terms[1:], terms[0])


def convolved(image: Tensor, weights: Sequence[float], *dims: int) -> Tensor:
    """Along each dimension in turn. It covers only the points whose whole window is in the image."""
    for dim in dims:
        length = image.shape[dim] - len(weights) + 1
        image = total([w * image.narrow(dim, i, length) for i, w in enumerate(weights) if w])
    return image


def count(like: Tensor, start: int, stop: int) -> Tensor:
    return torch.arange(start, stop, device=like.device, dtype=torch.int32)
