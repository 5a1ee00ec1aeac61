"""ST-LDA-C."""

from .base import StreamModel


class CopulaLdaModel(StreamModel):
    """LDA for streams, in which a Frank copula binds each topic's Gamma variable to the previous document's.

    It takes the place of gensim's `LdaModel`, and :class:`~gensim_stlda.base.StreamModel` lists its arguments.

    >>> from gensim.test.utils import common_corpus, common_dictionary
    >>> model = CopulaLdaModel(common_corpus, num_topics=2, id2word=common_dictionary, topic_dependency=30)
    >>> round(model.observe(common_corpus[-1]).topic_dependency)
    30
    """

    _link = "frank"
