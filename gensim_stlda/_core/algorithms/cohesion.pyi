import numpy as np

def best_starts(
    ends: np.ndarray, words: np.ndarray, rarities: np.ndarray, costs: np.ndarray, prior_words: float
) -> np.ndarray: ...
