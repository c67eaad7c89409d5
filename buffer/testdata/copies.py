"""Times NumPy on the copies of BenchmarkCopy, and prints the best of five rounds."""

import timeit
from functools import partial

import numpy as np


def measure(name: str, dst: np.ndarray, src: np.ndarray) -> None:
    """Prints the time of one copy from src to dst."""
    calls = max(3, 20_000_000 // dst.size)
    best = min(timeit.repeat(partial(np.copyto, dst, src), number=calls, repeat=5))
    print(f"{name:32} {best / calls * 1e9:12.0f} ns/op")


def main() -> None:
    """Runs every case."""
    for w, h in (3840, 2160), (64, 64):
        for dtype in "uint8", "uint16", "float32":
            name = f"{w}x{h}/{dtype}"
            measure(f"{name}/transpose", np.ones((h, w), dtype), np.ones((w, h), dtype).T)
            for c in 3, 4:
                planar = np.ones((c, h, w), dtype)
                interleaved = np.ones((h, w, c), dtype).transpose(2, 0, 1)
                measure(f"{name}/planar{c}", planar, interleaved)
                measure(f"{name}/interleave{c}", interleaved, planar)


if __name__ == "__main__":
    main()
