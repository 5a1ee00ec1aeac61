"""The documents that best show what a topic is about."""

import numpy as np

from .. import tuning


def typical_documents(shares: np.ndarray, tokens: np.ndarray, keywords: np.ndarray, topn: int) -> list[int]:
    """Positions, the most typical first, without near-copies of an earlier one.

    :param shares: The topic's share of each document.
    :param keywords: A row of word numbers for each document, padded with -1.
    """
    shares = np.where(tokens > 0, shares, 0)
    candidates = np.flatnonzero(shares > tuning.LEAST_TYPICAL_SHARE * shares.max(initial=0))
    if not len(candidates):
        return []
    shares, tokens, keywords = shares[candidates], tokens[candidates], keywords[candidates]
    used = keywords >= 0
    sizes = used.sum(axis=1)
    # A pure document may still be an oddity, whose words the topic's other documents lack.
    holders = np.bincount(keywords[used], np.repeat(shares, sizes))
    familiarity = (used * np.log1p(holders)[keywords]).sum(axis=1) / sizes
    # Purity is easy with few words.
    scores = shares * familiarity * tokens / (tokens + tuning.TYPICAL_LENGTH_SHARE * np.median(tokens))
    chosen: list[int] = []
    while len(chosen) < topn and scores.max() > 0:
        best = scores.argmax()
        chosen.append(int(candidates[best]))
        common = np.isin(keywords, keywords[best, used[best]]).sum(axis=1)
        scores[common >= tuning.NEAR_COPY_KEYWORDS * np.maximum(sizes, sizes[best])] = 0
    return chosen
