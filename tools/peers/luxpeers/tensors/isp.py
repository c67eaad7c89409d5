"""The fixed-point camera pipeline, in int32. Each step uses up some of a margin around the output."""

import torch
from torch import Tensor

from luxpeers.tensors import X, Y, count, total, trimmed, unsigned
from luxpeers.workloads import isp_shape

Offset = tuple[int, int]
Pair = tuple[Offset, Offset]

HERE = 0, 0
# For each channel and each of red, green, blue and 1: the weights at 7000 K and at 3200 K.
WEIGHTS = [
    [(1.6697, 2.2997), (-0.2693, -0.4478), (-0.4004, 0.1706), (-42.4346, -39.0923)],
    [(-0.3576, -0.3826), (1.0615, 1.5906), (1.5949, -0.2080), (-37.1158, -25.4311)],
    [(-0.2175, -0.0888), (-1.8751, -0.7344), (6.9640, 2.2832), (-26.6970, -20.0826)],
]


def avg(a: Tensor, b: Tensor) -> Tensor:
    return (a + b + 1) >> 1


def both(plane: Tensor, margin: int, pair: Pair) -> tuple[Tensor, Tensor]:
    return trimmed(plane, margin, *pair[0]), trimmed(plane, margin, *pair[1])


def closer(first: tuple[Tensor, Tensor], second: tuple[Tensor, Tensor]) -> Tensor:
    return (first[0] - first[1]).abs() < (second[0] - second[1]).abs()


def green_between(across: tuple[Tensor, Tensor], down: tuple[Tensor, Tensor]) -> Tensor:
    return torch.where(closer(across, down), avg(*across), avg(*down))


def sites_of(plane: Tensor, its_green: Tensor, greens: list[Tensor], i: int) -> list[Tensor]:
    """Red (i = -1) or blue (i = 1): at its own site, beside it, above or below it, and diagonally."""

    def fill(green: Tensor, pair: Pair) -> Tensor:
        return green - avg(*both(its_green, 1, pair)) + avg(*both(plane, 2, pair))

    beside, over, opposite = greens
    first, second = (HERE, (i, -i)), ((i, 0), (0, -i))
    first_is_closer = closer(both(plane, 2, first), both(plane, 2, second))
    diagonal = torch.where(first_is_closer, fill(opposite, first), fill(opposite, second))
    return [trimmed(plane, 2), fill(beside, (HERE, (i, 0))), fill(over, (HERE, (0, -i))), diagonal]


def demosaic(mosaic: Tensor) -> list[Tensor]:
    gr, r, b, gb = (mosaic[j::2, i::2] for j in (0, 1) for i in (0, 1))
    green_r = green_between(both(gr, 1, ((1, 0), HERE)), both(gb, 1, ((0, -1), HERE)))
    green_b = green_between(both(gb, 1, ((-1, 0), HERE)), both(gr, 1, ((0, 1), HERE)))
    at_gr, at_r, at_b, at_gb = trimmed(gr, 2), trimmed(green_r, 1), trimmed(green_b, 1), trimmed(gb, 2)
    red, blue = sites_of(r, green_r, [at_gr, at_gb, at_b], -1), sites_of(b, green_b, [at_gb, at_gr, at_r], 1)
    quads = (red[1], red[0], red[3], red[2]), (at_gr, at_r, at_b, at_gb), (blue[2], blue[3], blue[0], blue[1])
    return [torch.pixel_shuffle(torch.stack(quad), 2)[0].short().int() for quad in quads]


def corrected(rgb: list[Tensor], temperature: float = 3700) -> Tensor:
    t, channels = (1 / temperature - 1 / 3200) / (1 / 7000 - 1 / 3200), []
    for row in WEIGHTS:
        m = [int(256 * (t * first + (1 - t) * second)) for first, second in row]
        channels.append((total([m[i] * rgb[i] for i in range(3)]) + m[3]) >> 8)
    return torch.stack(channels).short().int()


def toned(
    levels: Tensor, gamma: float = 2, contrast: float = 50, black: int = 25, white: int = 1023
) -> Tensor:
    u = ((count(levels, 0, 1024) - black) / (white - black)).clamp(0, 1) ** (1 / gamma)
    q = 2 - 2 ** (contrast / 100)
    low, high = ((2 - 2 * q) * w * w + q * w for w in (u, 1 - u))
    curve = (255 * torch.where(u > 0.5, 1 - high, low) + 0.5).clamp(0, 255).int()
    return curve[levels.clamp(0, 1023)]


def sharpened(p: Tensor, amount: float = 1) -> Tensor:
    m = p
    for dim in Y, X:
        before, centre, after = (m.narrow(dim, i, m.shape[dim] - 2) for i in range(3))
        m = avg(avg(before, after), centre)
    p = trimmed(p, 1)
    return (p + (((p - m) * int(32 * amount)) >> 5)).clamp(0, 255).byte()


def isp(image: Tensor) -> Tensor:
    _, height, width = isp_shape(*image.shape)
    s = unsigned(image[4 : height + 20, 8 : width + 24])  # with a margin of 8
    across = torch.maximum(*both(s, 2, ((-2, 0), (2, 0))))
    down = torch.maximum(*both(s, 2, ((0, -2), (0, 2))))
    denoised = torch.minimum(trimmed(s, 2), torch.maximum(across, down))
    return sharpened(toned(corrected([trimmed(plane, 1) for plane in demosaic(denoised)])))
