"""One topic for each document."""

import numpy as np
from scipy import sparse

from .. import tuning

BLOCK_CELLS = 2**22


def main_topics(counts: sparse.csr_array, topics: np.ndarray, mixtures: np.ndarray) -> np.ndarray:
    """Of each document's large topics, the one under which its words are likeliest. It is -1 if there are none.

    The largest alone agrees less with people's labels: in a short text, it may rest on one word.
    """
    log_probabilities = np.log(np.maximum(topics.T, np.finfo(np.float32).tiny), dtype=np.float32, order="C")
    main, step = np.empty(len(mixtures), int), max(BLOCK_CELLS // len(topics), 1)
    for first in range(0, len(main), step):
        block = slice(first, first + step)
        is_large = mixtures[block] >= tuning.MAIN_TOPIC_SHARE * mixtures[block].max(axis=1, keepdims=True)
        likelihoods = counts[block].astype(np.float32) @ log_probabilities
        main[block] = np.where(is_large, likelihoods, -np.inf).argmax(axis=1)
    return np.where(np.diff(counts.indptr) > 0, main, -1)
