"""Geometry, colour and statistics."""

import cv2
import numpy as np

from luxpeers.opencv import Calls, aligned, case
from luxpeers.peer import Image


def resizing(above: int, below: int, how: int, *names: str) -> None:
    @case(*names)
    def resize(call: Calls, src: Image) -> Image:
        width, height = size_of(src)
        return call(cv2.resize, src, (width * above // below, height * above // below), interpolation=how)


def size_of(image: Image) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


resizing(4, 5, cv2.INTER_NEAREST_EXACT, "resize_nearest_u8c3")
resizing(7, 10, cv2.INTER_LINEAR, "resize_linear_u8c3", "resize_linear_f32c1")
resizing(3, 2, cv2.INTER_LINEAR, "enlarge_linear_u8c1")
resizing(7, 10, cv2.INTER_CUBIC, "resize_cubic_u8c3", "resize_cubic_u16c3")
resizing(7, 10, cv2.INTER_LANCZOS4, "resize_lanczos_u8c3")
resizing(3, 10, cv2.INTER_AREA, "resize_area_u8c3")
resizing(1, 2, cv2.INTER_AREA, "halve_area_u8c3")


def rotating(how: int, *names: str) -> None:
    @case(*names)
    def affine(call: Calls, src: Image) -> Image:
        return call(
            cv2.warpAffine, src, cv2.getRotationMatrix2D((320, 240), 10, 1.1), size_of(src), flags=how
        )


rotating(cv2.INTER_NEAREST, "affine_nearest_u8c3")
rotating(cv2.INTER_LINEAR, "affine_u8c1", "affine_u8c3", "affine_f32c3")
rotating(cv2.INTER_CUBIC, "affine_cubic_u8c3")


@case("perspective_u8c3")
def perspective(call: Calls, src: Image) -> Image:
    matrix = np.array([[1.1, 0.05, -10], [0.02, 1.15, -20], [2e-5, 3e-5, 1]])
    return call(cv2.warpPerspective, src, matrix, size_of(src))


@case("undistort_u8c3")
def undistort(call: Calls, src: Image) -> Image:
    """The maps are made once, as for a video."""
    camera, bend = (
        np.array([[4000.0, 0, 320], [0, 4000, 240], [0, 0, 1]]),
        np.array([-0.2, 0.05, 0.001, 0.002]),
    )
    xs, ys = cv2.initUndistortRectifyMap(camera, bend, np.eye(3), camera, size_of(src), cv2.CV_32FC1)
    return call(cv2.remap, src, aligned(xs), aligned(ys), cv2.INTER_LINEAR)


@case("remap_u8c3")
def remap(call: Calls, *inputs: Image) -> Image:
    (src,), (xs, ys) = ([image for image in inputs if image.ndim == rank] for rank in (3, 2))
    return call(cv2.remap, src, xs, ys, cv2.INTER_LINEAR)


def converting(code: int, *names: str) -> None:
    @case(*names)
    def convert(call: Calls, src: Image) -> Image:
        return call(cv2.cvtColor, src, code)


converting(cv2.COLOR_RGB2GRAY, "grey_u8c3", "grey_u16c3", "grey_f32c3")
converting(cv2.COLOR_RGB2HSV_FULL, "to_hsv_u8c3")
converting(cv2.COLOR_HSV2RGB, "from_hsv_f32c3")
converting(cv2.COLOR_RGB2XYZ, "to_xyz_f32c3")
converting(cv2.COLOR_XYZ2RGB, "from_xyz_f32c3")
converting(cv2.COLOR_RGB2Lab, "to_lab_u8c3")
converting(cv2.COLOR_Lab2RGB, "from_lab_u8c3")
converting(cv2.COLOR_RGBA2mRGBA, "premultiply_u8c4")
converting(cv2.COLOR_mRGBA2RGBA, "unpremultiply_u8c4")
converting(cv2.COLOR_BayerRGGB2RGB, "demosaic_u8c1")

CR_FIRST = [0, 2, 1]  # OpenCV's order of Y, Cb and Cr, which is changed outside the timing


@case("to_ycbcr_u8c3")
def to_ycbcr(call: Calls, src: Image) -> Image:
    return call(cv2.cvtColor, src, cv2.COLOR_RGB2YCrCb)[..., CR_FIRST]


@case("from_ycbcr_u8c3")
def from_ycbcr(call: Calls, src: Image) -> Image:
    return call(cv2.cvtColor, aligned(src[..., CR_FIRST]), cv2.COLOR_YCrCb2RGB)


@case("colour_matrix_u8c3")
def vivid(call: Calls, src: Image) -> Image:
    matrix = np.array([[1.2, -0.15, -0.05], [-0.1, 1.15, -0.05], [-0.1, -0.15, 1.25]], np.float32)
    return call(cv2.transform, src, matrix)


@case("lut_u8c3")
def lut(call: Calls, src: Image) -> Image:
    return call(cv2.LUT, src, (np.arange(256) ** 2 // 255).astype(np.uint8))


@case("gamma_f32c1")
def gamma(call: Calls, src: Image) -> Image:
    return call(cv2.pow, src, 0.45)


@case("blend_u8c3")
def blend(call: Calls, first: Image, second: Image) -> Image:
    return call(cv2.addWeighted, first, 0.7, second, 0.3, 0)


@case("histogram_u8c1")
def histogram(call: Calls, src: Image) -> Image:
    return call(cv2.calcHist, [src], [0], None, [256], [0, 256], out="hist").ravel().astype(np.int32)


@case("equalize_u8c1")
def equalize(call: Calls, src: Image) -> Image:
    return call(cv2.equalizeHist, src)


@case("clahe_u8c1")
def clahe(call: Calls, src: Image) -> Image:
    return call(cv2.createCLAHE(3, (8, 8)).apply, src)


@case("mean_deviation_u8c3")
def mean_deviation(call: Calls, src: Image) -> Image:
    return np.array(call.plain(cv2.meanStdDev, src), np.float32).reshape(2, -1)


@case("min_max_f32c1")
def min_max(call: Calls, src: Image) -> Image:
    """This finds their places too, but cv2.reduce, which does not, takes four times as long."""
    return np.array(call.plain(cv2.minMaxLoc, src)[:2], np.float32).reshape(2, 1)


@case("normalize_u8c1")
def normalize(call: Calls, src: Image) -> Image:
    return call.plain(cv2.normalize, src, aligned(src), 0, 255, cv2.NORM_MINMAX)  # type: ignore[no-any-return]
