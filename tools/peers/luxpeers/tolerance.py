"""How closely an output must agree with the expected one."""

from dataclasses import dataclass

import numpy as np

from luxpeers.peer import Image


@dataclass(frozen=True)
class Tolerance:
    largest: float = 0  # the largest error allowed
    share: float = 0  # the share of values that must be close
    close: float = 0  # the largest error that counts as close
    relative: bool = False  # whether errors are measured against the largest expected value

    def disagreement(self, actual: Image, expected: Image) -> str:
        """Says how an output differs from the expected one; empty if they agree."""
        if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
            return f"{actual.dtype} {actual.shape}, not {expected.dtype} {expected.shape}"
        error = np.abs(actual.astype(np.float64) - expected)
        if self.relative:
            error /= np.abs(expected).max()
        largest, share = error.max(), np.mean(error <= self.close)
        if largest <= self.largest and share >= self.share:
            return ""
        return f"largest error {largest:.3g}, {share:.2%} within {self.close:g}"
