"""`model[corpus]`."""

from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any

from gensim.interfaces import TransformedCorpus
from scipy import sparse


class TopicCorpus(TransformedCorpus):
    """A corpus's topics, inferred a chunk at a time as it is read. It keeps its own call's options."""

    def __init__(self, model: Any, corpus: Any, transform: Callable[[Any], Iterator]) -> None:
        super().__init__(model, corpus.tocsr() if sparse.issparse(corpus) else corpus)
        self._transform = transform

    def __len__(self) -> int:
        return self.corpus.shape[0] if sparse.issparse(self.corpus) else len(self.corpus)

    def __iter__(self) -> Iterator:
        return self._transform(self.corpus)

    def __getitem__(self, index: Any) -> Any:
        if not hasattr(self.corpus, "__getitem__"):
            raise RuntimeError(f"a {type(self.corpus).__name__} cannot be indexed. Iterate over the result instead")
        if not isinstance(index, Integral):
            return TopicCorpus(self.obj, self.corpus[index], self._transform)
        return next(self._transform(self.corpus[[index]] if sparse.issparse(self.corpus) else [self.corpus[index]]))
