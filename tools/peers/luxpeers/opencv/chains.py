"""Chains of filters."""

import cv2
import numpy as np

from luxpeers.opencv import Calls, case
from luxpeers.opencv.pixels import vivid
from luxpeers.opencv.stencils import EDGE, adaptive, bilateral, element, gaussian, sharpen
from luxpeers.peer import Image


def grey(call: Calls, src: Image) -> Image:
    return call(cv2.cvtColor, src, cv2.COLOR_RGB2GRAY)


def blend(call: Calls, a: Image, b: Image, amount: float) -> Image:
    return call(cv2.addWeighted, a, 1 - amount, b, amount, 0)


@case("edges_u8c3")
def edges(call: Calls, src: Image) -> Image:
    smooth = gaussian(call, grey(call, src), 5, 1.2)
    dx = call(cv2.Sobel, smooth, cv2.CV_32F, 1, 0, borderType=EDGE)
    dy = call(cv2.Sobel, smooth, cv2.CV_32F, 0, 1, borderType=EDGE)
    return call(cv2.convertScaleAbs, call(cv2.magnitude, dx, dy, out="magnitude"))


@case("unsharp_u8c3")
def unsharp(call: Calls, src: Image) -> Image:
    gamma = np.round(255 * np.linspace(0, 1, 256) ** 0.8).astype(np.uint8)
    return call(cv2.LUT, blend(call, gaussian(call, src, 7, 1), src, 1.8), gamma)


@case("document_u8c3")
def document(call: Calls, src: Image) -> Image:
    ink = adaptive(call, call(cv2.medianBlur, grey(call, src), 3))
    return call(cv2.morphologyEx, ink, cv2.MORPH_CLOSE, element(cv2.MORPH_RECT, 3))


@case("motion_u8")
def motion(call: Calls, first: Image, second: Image) -> Image:
    change = gaussian(call, call(cv2.absdiff, first, second), 5, 1.2)
    return call(
        cv2.dilate, call(cv2.threshold, change, 20, 255, cv2.THRESH_BINARY), element(cv2.MORPH_ELLIPSE, 5)
    )


@case("thumbnail_u8c3")
def thumbnail(call: Calls, src: Image) -> Image:
    half = call(cv2.pyrDown, src, borderType=EDGE)
    height, width = half.shape[:2]
    return sharpen(
        call, call(cv2.resize, half, (width * 7 // 10, height * 7 // 10), interpolation=cv2.INTER_LINEAR)
    )


@case("denoise_u8c3")
def denoise(call: Calls, src: Image) -> Image:
    return sharpen(call, bilateral(call, call(cv2.medianBlur, src, 3)))


@case("corners_f32")
def corners(call: Calls, src: Image) -> Image:
    response = call(cv2.cornerHarris, gaussian(call, src, 5, 1.2), 3, 3, 0.04, borderType=EDGE)
    return call(cv2.dilate, response, element(cv2.MORPH_RECT, 3))


@case("clarity_f32c3")
def clarity(call: Calls, src: Image) -> Image:
    return vivid(call, blend(call, gaussian(call, src, 13, 2), src, 1.5))
