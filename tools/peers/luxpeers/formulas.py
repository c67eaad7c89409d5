"""The unscheduled workloads in NumPy, with their parameters' defaults. Floats are float64."""

import numpy as np

from luxpeers.peer import Image

RESIZE = 0.75


def padded(image: Image, margin: int, element: str) -> Image:
    return np.pad(image.astype(element), margin, "edge")


def trimmed(image: Image, margin: int, dx: int = 0, dy: int = 0) -> Image:
    height, width = image.shape
    return image[margin + dy : height - margin + dy, margin + dx : width - margin + dx]


def convolved(image: Image, across: list[int], down: list[int]) -> Image:
    """Covers only the points whose whole window is in the image."""
    for weights in across, down:
        length = image.shape[1] - len(weights) + 1
        terms = (weight * image[:, i : i + length] for i, weight in enumerate(weights))
        image = np.asarray(sum(terms)).T
    return image


def box_sum(image: Image, radius: int) -> Image:
    side = 2 * radius + 1
    for _ in range(2):
        sums = np.pad(image, ((1, 0), (0, 0))).cumsum(0, image.dtype)
        image = (sums[side:] - sums[:-side]).T
    return image


def box_mean(image: Image, radius: int) -> Image:
    return box_sum(image, radius) / (2 * radius + 1) ** 2


def guided_filter(image: Image, radius: int = 8, epsilon: float = 0.01) -> Image:
    v = padded(image, 2 * radius, "float64")
    mean = box_mean(v, radius)
    variance = box_mean(v * v, radius) - mean * mean
    a = variance / (variance + epsilon)
    return np.asarray(box_mean(a, radius) * image + box_mean(mean - a * mean, radius))


def resized(length: int) -> int:
    return max(int(length * RESIZE + 0.5), 1)


def lanczos_resize(image: Image) -> Image:
    for _ in range(2):
        length = image.shape[2]
        centres = (np.arange(resized(length)) + 0.5) / RESIZE - 0.5
        sources = np.ceil(centres - 3 / RESIZE).astype(int) + np.arange(round(6 / RESIZE))[:, None]
        distances = (sources - centres) * RESIZE
        weights = np.sinc(distances) * np.sinc(distances / 3)
        terms = (w * image.take(at, 2, mode="clip") for w, at in zip(weights, sources, strict=True))
        image = (sum(terms) / weights.sum(0)).swapaxes(1, 2)
    return image.clip(0, 1)


def canny(image: Image, low: int = 30, high: int = 80) -> Image:
    binomial, slope, spread = [1, 4, 6, 4, 1], [-1, 0, 1], [1, 2, 1]
    smooth = (convolved(padded(image, 4, "int32"), binomial, binomial) + 128) // 256
    gx, gy = convolved(smooth, slope, spread), convolved(smooth, spread, slope)
    squared = gx * gx + gy * gy
    m, gx, gy = (trimmed(plane, 1) for plane in (squared, gx, gy))
    peaks = [
        (m > trimmed(squared, 1, -i, -j)) & (m >= trimmed(squared, 1, i, j))
        for i, j in ((1, 0), (0, 1), (1, 1), (-1, 1))
    ]
    tangent = 13573 / 2**15
    headings = [abs(gy) <= abs(gx) * tangent, abs(gx) <= abs(gy) * tangent, gx * gy > 0]
    thin = m * np.select(headings, peaks[:3], peaks[3])
    return np.select([thin > high * high, thin > low * low], [255, 128])


def stereo(left: Image, right: Image, radius: int = 4, disparities: int = 32, gain: int = 8) -> Image:
    left, right = padded(left, radius, "int32"), padded(right, radius + disparities, "int32")
    costs = [box_sum(abs(left - trimmed(right, disparities, -d)), radius) for d in range(disparities)]
    return np.asarray(np.argmin(costs, 0) * gain)


def lucas_kanade(first: Image, second: Image, radius: int = 3, damping: float = 1e-5) -> Image:
    first, second = (padded(frame, radius + 1, "float64") for frame in (first, second))
    midway, it = (first + second) / 2, trimmed(second - first, 1)
    ix, iy = ((trimmed(midway, 1, i, j) - trimmed(midway, 1, -i, -j)) / 2 for i, j in ((1, 0), (0, 1)))
    xx, yy, xy, xt, yt = (box_mean(term, radius) for term in (ix * ix, iy * iy, ix * iy, ix * it, iy * it))
    xx, yy = xx + damping, yy + damping
    return np.asarray(np.stack([xy * yt - yy * xt, xy * xt - xx * yt]) / (xx * yy - xy * xy))


def nearest_tiles(length: int, side: int, tiles: int) -> list[tuple[Image, Image]]:
    """For each pixel along a side, the two tiles that it blends, with their weights."""
    place = ((np.arange(length) + 0.5) / side - 0.5).clip(0, tiles - 1)
    first = place.astype(int)
    return [(first, 1 - (place - first)), (np.minimum(first + 1, tiles - 1), place - first)]


def clahe(image: Image, tiles: int = 8, limit: float = 3) -> Image:
    height, width = (-(-length // tiles) for length in image.shape)
    whole = np.pad(image, ((0, tiles * height - image.shape[0]), (0, tiles * width - image.shape[1])), "edge")
    rows = whole.reshape(tiles, height, tiles, width).swapaxes(1, 2)
    counts = np.array([[np.bincount(tile.ravel(), minlength=256) for tile in row] for row in rows])
    shares = np.minimum(counts / (width * height), limit / 256)
    curves = (shares + (1 - shares.sum(2, keepdims=True)) / 256).cumsum(2)
    blend = sum(
        down[:, None] * across * curves[ty[:, None], tx, image]
        for ty, down in nearest_tiles(image.shape[0], height, tiles)
        for tx, across in nearest_tiles(image.shape[1], width, tiles)
    )
    return np.asarray(np.floor(blend * 255 + 0.5))
