"""Geometry, colour and statistics."""

import cv2

from luxpeers.opencv import Calls, case
from luxpeers.peer import Image


@case("invert_u8c3", "invert_f32c3")
def invert(call: Calls, src: Image) -> Image:
    return call(cv2.subtract, (255, 255, 255, 255), src)
