"""Memory for the engine, which reads rows fastest when they start on cache lines."""

import numpy as np

CACHE_LINE = 64


def aligned_bytes(size: int) -> np.ndarray:
    """Zeros that start on a cache line. They take no memory until they are written."""
    block = np.zeros(size + CACHE_LINE, np.uint8)
    return block[-block.ctypes.data % CACHE_LINE :][:size]
