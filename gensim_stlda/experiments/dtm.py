"""The dynamic topic model, as gensim's `LdaSeqModel` implements it."""

from dataclasses import dataclass

import numpy as np
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaSeqModel

from ..base import StreamModel
from .stream import Stream

SLICES = 4
EM_ITERATIONS = 3


@dataclass
class LastSlice:
    """The newest topics of a DTM, which has no way to learn a further document."""

    topics: np.ndarray
    alpha: np.ndarray

    def get_topics(self) -> np.ndarray:
        return self.topics


def fit_dtm(past: Stream, lda: StreamModel) -> LastSlice:
    """It starts from `lda`'s topics and has its α, so that the two differ by the dynamics alone."""
    with np.errstate(divide="ignore"):  # gensim divides by its first bound, which is 0.
        dtm = LdaSeqModel(
            list(Sparse2Corpus(past.counts, documents_columns=False)),
            time_slice=[len(part) for part in np.array_split(range(len(past)), SLICES)],
            id2word=past.id2word,
            alphas=lda.alpha.astype(float),
            num_topics=lda.num_topics,
            initialize="own",
            sstats=lda.state.get_lambda().T.astype(float),
            em_min_iter=EM_ITERATIONS,
            em_max_iter=EM_ITERATIONS - 1,
        )
    return LastSlice(np.exp([chain.e_log_prob[:, -1] for chain in dtm.topic_chains]), lda.alpha)
