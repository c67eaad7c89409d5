"""The image workloads that are short."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from luxpeers.tensors import X, Y, convolved, count, edge, luma, padded, total, trimmed, unsigned
from luxpeers.tensors.isp import isp
from luxpeers.tensors.local_laplacian import local_laplacian

SCAN_BLOCK = 32


def blur(image: Tensor) -> Tensor:
    values = unsigned(image)
    for dim in X, Y:
        values = (convolved(values, (1, 1, 1), dim) & 0xFFFF).div(3, rounding_mode="trunc")
    return values.short()


def unsharp(image: Tensor, sigma: float = 1.5) -> Tensor:
    weights = [math.exp(-i * i / (2 * sigma**2)) / (sigma * math.sqrt(2 * math.pi)) for i in range(-3, 4)]
    grey = luma(image)
    return image * ((2 * grey - convolved(padded(grey, 3), weights, Y, X)) / grey)


def harris(image: Tensor) -> Tensor:
    grey = luma(image)
    ix, iy = (convolved(convolved(grey, (-1, 0, 1), d), (1, 2, 1), X + Y - d) / 12 for d in (X, Y))
    a, b, c = (convolved(product, (1, 1, 1), X, Y) for product in (ix * ix, iy * iy, ix * iy))
    return a * b - c * c - 0.04 * (a + b) ** 2


def stencil_chain(image: Tensor) -> Tensor:
    """int16 wraps as uint16 does."""
    values, taps = padded(image, 64), [(i, j) for j in range(-2, 3) for i in range(-2, 3)]
    for _ in range(32):
        values = total([(i + 3) * (j + 3) * trimmed(values, 2, i, j) for i, j in taps])
    return values


def hist(image: Tensor) -> Tensor:
    """Each row is counted apart, so that few atomic additions meet."""
    rgb = image.float()
    grey = luma(rgb)
    bins = grey.clamp(0, 255).long()
    ones = torch.ones_like(bins, dtype=torch.int32)
    cdf = ones.new_zeros(bins.shape[Y], 256).scatter_add(1, bins, ones).sum(0).cumsum(0)
    e = (cdf.float() * (255 / grey.numel())).clamp(0, 255)[bins]
    cr, cb = 0.713 * (rgb[0] - grey), 0.564 * (rgb[2] - grey)
    return torch.stack([e + 1.4 * cr, e - 0.343 * cb - 0.711 * cr, e + 1.765 * cb]).clamp(0, 255).byte()


def decays(like: Tensor, rate: float, side: int, lag: int = 0) -> Tensor:
    """The weight that a recursion's step (the row) gives to an earlier one (the column)."""
    ages = count(like, -lag, side - lag)[:, None] - count(like, 0, side)
    return torch.where(ages >= 0, rate ** ages.clamp(min=0).float(), 0)


def downwards(image: Tensor, alpha: float) -> Tensor:
    """PyTorch has no recursion, so matrices multiply within blocks of rows, and then between them."""
    height, keep = image.shape[Y], 1 - alpha
    terms = torch.where(count(image, 0, height)[:, None] == 0, image, alpha * image)
    blocks = torch.nn.functional.pad(terms, (0, 0, 0, -height % SCAN_BLOCK)).unflatten(Y, (-1, SCAN_BLOCK))
    within = decays(image, keep, SCAN_BLOCK) @ blocks
    carried = decays(image, keep**SCAN_BLOCK, blocks.shape[1], lag=1) @ within[:, :, -1]
    fading = keep ** count(image, 1, SCAN_BLOCK + 1).float()
    return (within + fading[:, None] * carried[:, :, None]).flatten(1, 2)[:, :height]


def iir_blur(image: Tensor, alpha: float = 0.1) -> Tensor:
    for _ in range(2):
        image = downwards(downwards(image, alpha).flip(Y), alpha).flip(Y).transpose(X, Y)
    return image.contiguous()


def bilateral_grid(image: Tensor, r_sigma: float = 0.1) -> Tensor:
    height, width = image.shape
    xs, ys = (range(-20, ((length - 1) // 8 + 4) * 8 - 4) for length in (width, height))
    cells = edge(image, xs, ys).clamp(0, 1).unflatten(X, (-1, 8)).unflatten(0, (-1, 8))
    hits = (cells * (1 / r_sigma) + 0.5).int() == count(image, -2, int(1 / r_sigma) + 4).view(-1, 1, 1, 1, 1)
    sums = torch.stack([(hits * cells).sum((2, 4)), hits.float().sum((2, 4))])
    grid = convolved(sums, (1, 4, 6, 4, 1), 1, X, Y)
    place = (
        image.clamp(0, 1) * (1 / r_sigma),
        count(image, 0, height)[:, None] / 8,
        count(image, 0, width) / 8,
    )
    (z, y, x), (tz, ty, tx) = (p.int() for p in place), (p - p.floor() for p in place)

    def plane(k: int) -> Tensor:
        rows = [torch.lerp(grid[:, z + k, y + j, x], grid[:, z + k, y + j, x + 1], tx) for j in (0, 1)]
        return torch.lerp(rows[0], rows[1], ty)

    pair = torch.lerp(plane(0), plane(1), tz)
    return pair[0] / pair[1]


def nl_means(image: Tensor, patch: int = 7, search: int = 7, sigma: float = 0.12) -> Tensor:
    """The offsets are two more axes, after the channel."""
    wide = padded(image, patch // 2 + search // 2)
    here = trimmed(wide, search // 2)
    others = wide.unfold(1, here.shape[Y], 1).unfold(2, here.shape[X], 1)
    distances = convolved(((others - here[:, None, None]) ** 2).sum(0), (1,) * patch, Y, X)
    weights = torch.exp(distances * (-1 / (sigma * patch) ** 2))
    return ((weights * trimmed(others, patch // 2)).sum((1, 2)) / weights.sum((0, 1))).clamp(0, 1)


FORMULAS: dict[str, Callable[[Tensor], Tensor]] = {
    f.__name__: f
    for f in (
        blur,
        unsharp,
        harris,
        isp,
        stencil_chain,
        hist,
        iir_blur,
        bilateral_grid,
        local_laplacian,
        nl_means,
    )
}
