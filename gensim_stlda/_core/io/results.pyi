import numpy as np

from .chunk import Chunk

def sparse_rows(
    matrix: np.ndarray, minimum: float, dtype: np.dtype, normalise: bool
) -> list[list[tuple[int, float]]]: ...
def word_topics(
    chunk: Chunk, word_pairs: list[list[tuple[int, float]]], given_ids: list[list[int]]
) -> list[tuple[list, list]]: ...
