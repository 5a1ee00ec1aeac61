"""ST-LDA-D."""

from .base import StreamModel


class StreamingLdaModel(StreamModel):
    """LDA for streams, in which a document's mixture leans on the previous one's: θ ~ Dirichlet(α + λ θ_previous).

    It takes the place of gensim's `LdaModel`, and :class:`~gensim_stlda.base.StreamModel` lists its arguments.

    >>> from gensim.test.utils import common_corpus, common_dictionary
    >>> model = StreamingLdaModel(common_corpus, num_topics=2, id2word=common_dictionary, random_state=0)
    >>> step = model.observe(common_dictionary.doc2bow(["graph", "trees"]))
    >>> step.topics.shape
    (2,)
    """

    _link = "dirichlet"
