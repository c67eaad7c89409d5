"""The benchmark's own workloads, where OpenCV has the operation. Images have lux's axes, (c, y, x)."""

import cv2
import numpy as np

from luxpeers.opencv import Calls, aligned, case
from luxpeers.opencv.stencils import EDGE, guided
from luxpeers.peer import Image


def luma(call: Calls, planes: Image) -> Image:
    red, green, blue = planes
    return call(cv2.scaleAdd, blue, 0.114, call(cv2.addWeighted, red, 0.299, green, 0.587, 0))


@case("unsharp")
def unsharp(call: Calls, planes: Image) -> Image:
    sigma, grey, out = 1.5, luma(call, planes), aligned(planes)
    weights = np.exp(-(np.arange(-3, 4) ** 2) / (2 * sigma**2)) / (sigma * np.sqrt(2 * np.pi))
    blurred = call(cv2.sepFilter2D, grey, -1, weights, weights, borderType=EDGE)
    ratio = call(cv2.divide, call(cv2.addWeighted, grey, 2, blurred, -1, 0), grey)
    for plane, sharpened in zip(planes, out, strict=True):
        call.plain(cv2.multiply, plane, ratio, dst=sharpened)
    return out


@case("harris")
def harris(call: Calls, planes: Image) -> Image:
    return call(cv2.cornerHarris, luma(call, planes), 3, 3, 0.04)[2:-2, 2:-2]


@case("guided_filter")
def guided_filter(call: Calls, src: Image) -> Image:
    """The margin is for the coefficients past the edges, which come from the repeated input."""
    return guided(call, call(cv2.copyMakeBorder, src, 8, 8, 8, 8, EDGE))[8:-8, 8:-8]


@case("matmul")
def matmul(call: Calls, a: Image, b: Image) -> Image:
    return call(cv2.gemm, a, b, 1, None, 0)
