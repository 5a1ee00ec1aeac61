import numpy as np

def draw_assignments(
    counts: np.ndarray, long_run: np.ndarray, recent: np.ndarray, odds: np.ndarray, mixtures: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]: ...
