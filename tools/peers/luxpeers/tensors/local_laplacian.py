"""The local Laplacian filter. Its pyramids reach past the image, so each layer has its coordinates."""

from dataclasses import dataclass

import torch
from torch import Tensor

from luxpeers.tensors import X, Y, count, edge, luma, total, unsigned

LAYERS = 8


@dataclass(frozen=True)
class Span:
    """Along one dimension of a layer: what the output needs of it, and what the next layer does."""

    needed: range
    held: range


def spans(length: int) -> list[Span]:
    needed = [range(length)]
    for _ in range(LAYERS - 1):
        needed.append(range((needed[-1].start - 1) // 2, needed[-1].stop // 2 + 1))
    held = [needed[-1]]
    for _ in range(LAYERS - 1):
        held.insert(0, range(2 * held[0].start - 1, 2 * held[0].stop + 1))
    return [Span(n, h) for n, h in zip(needed, held, strict=True)]


def down(layer: Tensor) -> Tensor:
    for dim in Y, X:
        taps = layer.unfold(dim, 4, 2)
        layer = total([weight / 8 * taps[..., i] for i, weight in enumerate((1, 3, 3, 1))])
    return layer


def pyramid(base: Tensor) -> list[Tensor]:
    layers = [base]
    for _ in range(LAYERS - 1):
        layers.append(down(layers[-1]))
    return layers


def up(layer: Tensor, origin: tuple[int, int], xs: range, ys: range) -> Tensor:
    for dim, start, wanted in (X, origin[0], xs), (Y, origin[1], ys):
        at = count(layer, wanted.start, wanted.stop)
        after, before = (layer.index_select(dim, (at + step) // 2 - start) for step in (1, -1))
        share = (2 * (at % 2) + 1) / 4
        layer = torch.lerp(after, before, share if dim == X else share[:, None])
    return layer


def needed(layer: Tensor, x: Span, y: Span) -> Tensor:
    for dim, span in (X, x), (Y, y):
        layer = layer.narrow(dim, span.needed.start - span.held.start, len(span.needed))
    return layer


def remapped(grey: Tensor, levels: int, alpha: float, beta: float) -> Tensor:
    k, top = count(grey, 0, levels).view(-1, 1, 1), levels - 1
    f = ((grey * (top * 256)).int().clamp(0, top * 256) - 256 * k) / 256
    return beta * (grey - k / top) + k / top + alpha * f * torch.exp(-f * f / 2)


def between_levels(detail: Tensor, grey: Tensor) -> Tensor:
    top = detail.shape[0] - 1
    place = grey[None] * top
    lower = place.long().clamp(0, top - 1)
    return torch.lerp(detail.gather(0, lower), detail.gather(0, lower + 1), place - lower)[0]


def local_laplacian(image: Tensor, levels: int = 8, alpha: float = 1 / 7, beta: float = 1) -> Tensor:
    rgb, xs, ys = unsigned(image).float(), spans(image.shape[X]), spans(image.shape[Y])
    grey = luma(rgb / 65535)
    wide = edge(grey, xs[0].held, ys[0].held)
    greys, tones = pyramid(wide), pyramid(remapped(wide, levels, alpha, beta))
    out = between_levels(tones[-1], greys[-1])
    for j in range(LAYERS - 2, -1, -1):
        x, y, next_x, next_y = xs[j], ys[j], xs[j + 1], ys[j + 1]
        smooth = up(tones[j + 1], (next_x.held.start, next_y.held.start), x.needed, y.needed)
        detail = between_levels(needed(tones[j], x, y) - smooth, needed(greys[j], x, y))
        out = up(out, (next_x.needed.start, next_y.needed.start), x.needed, y.needed) + detail
    return (rgb * ((out + 0.01) / (grey + 0.01))).clamp(0, 65535).int().short()
