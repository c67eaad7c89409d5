"""The neighbourhood filters."""

from collections.abc import Callable

import cv2
import numpy as np

from luxpeers.opencv import Calls, Case, aligned, case
from luxpeers.peer import Image

EDGE = cv2.BORDER_REPLICATE
SHARPEN = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)
ROW, COLUMN = np.array([2, 4, 6, 3, 1], np.float32) / 16, np.array([4, 3, 1], np.float32) / 8
TILTED = (np.arange(1, 26).reshape(5, 5) / 325).astype(np.float32)


def each_type(name: str) -> Callable[[Case], Case]:
    return case(*(f"{name}_{suffix}" for suffix in ("u8", "u8c3", "u16", "f32c3")))


def white(src: Image) -> float:
    return 1 if src.dtype == np.float32 else int(np.iinfo(src.dtype).max)


def signed(src: Image) -> int:
    return cv2.CV_16S if src.dtype == np.uint8 else cv2.CV_32F


def element(shape: int, side: int) -> Image:
    return np.asarray(cv2.getStructuringElement(shape, (side, side)))


def gaussian(call: Calls, src: Image, side: int, sigma: float, border: int = EDGE) -> Image:
    """The hint lets OpenCV give up results that are the same on every processor, for speed."""
    return call(cv2.GaussianBlur, src, (side, side), sigma, borderType=border, hint=cv2.ALGO_HINT_APPROX)


def box(call: Calls, src: Image, side: int) -> Image:
    return call(cv2.blur, src, (side, side), borderType=EDGE)


def bilateral(call: Calls, src: Image) -> Image:
    return call(cv2.bilateralFilter, src, 5, white(src) / 10, 2, borderType=EDGE)


def sharpen(call: Calls, src: Image) -> Image:
    return call(cv2.filter2D, src, -1, SHARPEN, borderType=EDGE)


def adaptive(call: Calls, src: Image) -> Image:
    return call(cv2.adaptiveThreshold, src, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 15, 5)


SIMPLE: dict[str, Case] = {
    "gaussian5": lambda call, src: gaussian(call, src, 5, 1.2),
    "gaussian19": lambda call, src: gaussian(call, src, 19, 3),
    "box3": lambda call, src: box(call, src, 3),
    "box31": lambda call, src: box(call, src, 31),
    "median3": lambda call, src: call(cv2.medianBlur, src, 3),
    "median5": lambda call, src: call(cv2.medianBlur, src, 5),
    "bilateral5": bilateral,
    "sharpen3": sharpen,
    "convolve5": lambda call, src: call(cv2.filter2D, src, -1, TILTED, borderType=EDGE),
    "separable5x3": lambda call, src: call(cv2.sepFilter2D, src, -1, ROW, COLUMN, borderType=EDGE),
    "sobel": lambda call, src: call(cv2.Sobel, src, signed(src), 1, 0, borderType=EDGE),
    "laplacian": lambda call, src: call(cv2.Laplacian, src, signed(src), borderType=EDGE),
    "erode3": lambda call, src: call(cv2.erode, src, element(cv2.MORPH_RECT, 3)),
    "dilate15": lambda call, src: call(cv2.dilate, src, element(cv2.MORPH_RECT, 15)),
    "open_ellipse7": lambda call, src: call(
        cv2.morphologyEx, src, cv2.MORPH_OPEN, element(cv2.MORPH_ELLIPSE, 7)
    ),
    "gradient_cross5": lambda call, src: call(
        cv2.morphologyEx, src, cv2.MORPH_GRADIENT, element(cv2.MORPH_CROSS, 5)
    ),
    "pyramid_down": lambda call, src: call(cv2.pyrDown, src, borderType=EDGE),
    "pyramid_up": lambda call, src: call(cv2.pyrUp, src),
    "threshold": lambda call, src: call(cv2.threshold, src, white(src) / 2, white(src), cv2.THRESH_BINARY),
}
for name, function in SIMPLE.items():
    each_type(name)(function)

case("median15_u8")(lambda call, src: call(cv2.medianBlur, src, 15))
case("otsu_u8")(lambda call, src: call(cv2.threshold, src, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU))
case("adaptive15_u8")(adaptive)
case("integral_u8")(lambda call, src: call(cv2.integral, src, sdepth=cv2.CV_32S, out="sum"))
case("gaussian5_mirror_u8c3")(lambda call, src: gaussian(call, src, 5, 1.2, cv2.BORDER_REFLECT))
case("gaussian5_mirror_interior_u8c3")(lambda call, src: gaussian(call, src, 5, 1.2, cv2.BORDER_REFLECT_101))


@case("gaussian5_wrap_u8c3")
def gaussian_wrapped(call: Calls, src: Image) -> Image:
    padded = aligned(cv2.copyMakeBorder(src, 2, 2, 2, 2, cv2.BORDER_WRAP))
    return gaussian(call, padded, 5, 1.2)[2:-2, 2:-2]


@case("guided17_f32")
def guided(call: Calls, src: Image) -> Image:
    """OpenCV's own guided filter is not among its main modules."""
    mean = box(call, src, 17)
    square = call(cv2.sqrBoxFilter, src, cv2.CV_32F, (17, 17), borderType=EDGE)
    variance = call(cv2.subtract, square, call(cv2.multiply, mean, mean))
    a = call(cv2.divide, variance, call(cv2.add, variance, 0.01))
    b = call(cv2.subtract, mean, call(cv2.multiply, a, mean))
    return call(cv2.add, call(cv2.multiply, box(call, a, 17), src), box(call, b, 17))
