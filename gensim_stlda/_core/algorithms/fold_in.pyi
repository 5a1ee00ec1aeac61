import numpy as np

def fold_in(
    ends: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    by_word: np.ndarray,
    alpha: np.ndarray,
    tolerance: float,
    most_sweeps: int,
) -> np.ndarray: ...
