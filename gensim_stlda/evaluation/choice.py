"""The evidence for a number of topics."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import tuning
from ..data.corpus import Corpus, as_corpus, chunk_entries, read_chunks
from ..data.spool import Spool
from ..data.vocabulary import Vocabulary
from ..extras import require
from ..limits import MAX_TOPICS, check_whole
from ..streaming import StreamingLdaModel
from ..training.search import Agreements, Crew, Sample
from .coherence import diversity, npmi
from .completion import perplexity

if TYPE_CHECKING:
    import pandas as pd


def compare_num_topics(
    corpus: Corpus,
    num_topics: Iterable[int] | None = None,
    *,
    random_state: int = 0,
    workers: int = 1,
    progress: bool = False,
) -> "pd.DataFrame":
    """A pandas frame with a row for each number of topics. `num_topics="auto"` takes the one of highest `score`.

    :doc:`/evaluation` explains the columns. A large corpus is sampled, as in the search.

    :param num_topics: The numbers to compare. By default they are those that `"auto"` would try.
    """
    pandas = require("pandas", "compare_num_topics")
    sizes = None if num_topics is None else [check_whole("num_topics", size, 2, MAX_TOPICS) for size in num_topics]
    with Crew(np.random.default_rng(random_state), workers, progress) as crew:
        sample = _sample_of(corpus, crew.random)
        agreements = Agreements(sample, max(sizes or [tuning.CHOICE_MAX_TOPICS]), crew)
        if agreements.most < 2:
            raise ValueError(f"{len(sample):,} documents with words are too few to compare numbers of topics")
        sizes = sorted({*(sizes or [agreements.best(), *agreements])})
        held, rest = sample.counts[: len(sample) // 10], sample.counts[len(sample) // 10 :]

        def scores(size: int, random: np.random.Generator) -> dict[str, Any]:
            model = StreamingLdaModel(None, size, Vocabulary.of_ids(rest.shape[1]).id2word, random_state=random)
            model.update(rest)
            return {
                "stability": np.nan if model.stability is None else model.stability.mean(),
                "coherence": npmi(model, sample.counts).mean(),
                "diversity": diversity(model),
                "perplexity": perplexity(model, held),
            }

        rows = [agreements[size]._asdict() for size in sizes]
        rows = [row | more for row, more in zip(rows, crew.run(scores, sizes), strict=True)]
    return pandas.DataFrame(rows, pandas.Index(sizes, name="num_topics"))


def _sample_of(corpus: Corpus, random: np.random.Generator) -> Sample:
    spool = Spool(None)
    try:
        for chunk in read_chunks(as_corpus(corpus), None, Vocabulary(None), 1):
            spool.add(chunk)
        return Sample.draw(spool.shuffled(random, chunk_entries(1)), spool.documents, random)
    finally:
        spool.close()
