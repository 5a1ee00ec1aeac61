"""The streaming models as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from gensim.utils import FakeDict
from scipy import sparse

from .copula import CopulaLdaModel
from .evaluation import perplexity
from .extras import require
from .streaming import StreamingLdaModel

require("sklearn", "TopicTransformer", "sklearn")

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data  # noqa: E402

MODELS = {"dirichlet": StreamingLdaModel, "copula": CopulaLdaModel}


class TopicTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Turns counts, with a row for each document, into mixtures of topics.

    :param link: `"dirichlet"` for a :class:`~gensim_stlda.StreamingLdaModel`, or `"copula"` for a
        :class:`~gensim_stlda.CopulaLdaModel`.

    The other parameters are the model's. After fitting, `model_` is the model.
    """

    def __init__(
        self,
        num_topics: int | str = 100,
        *,
        link: str = "dirichlet",
        passes: int | str = "auto",
        alpha: Any = "auto",
        eta: Any = "auto",
        topic_dependency: float | str = "auto",
        word_dependency: float | str = "auto",
        half_life: float | None = None,
        workers: int | None = 1,
        random_state: Any = None,
    ) -> None:
        self.num_topics, self.link, self.passes = num_topics, link, passes
        self.alpha, self.eta = alpha, eta
        self.topic_dependency, self.word_dependency, self.half_life = topic_dependency, word_dependency, half_life
        self.workers, self.random_state = workers, random_state

    def fit(self, X: Any, y: Any = None, keys: Any = None) -> Self:
        """Learn topics afresh. `keys` has one key for each row, such as its author."""
        options = self.get_params()
        if (link := options.pop("link")) not in MODELS:
            raise ValueError(f"link must be 'dirichlet' or 'copula', not {link!r}")
        counts = self._checked(X, reset=True)
        self.model_ = MODELS[link](counts, id2word=FakeDict(counts.shape[1]), keys=keys, **options)
        return self

    def partial_fit(self, X: Any, y: Any = None, keys: Any = None) -> Self:
        """Learn these rows as the next of the stream, in one pass. The first call is `fit`."""
        if not hasattr(self, "model_"):
            return self.fit(X, keys=keys)
        self.model_.update(self._checked(X), keys=keys)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Each row's mixture, which sums to 1 and depends on no other row."""
        counts = self._checked(X)
        weights = self.model_.inference(counts)[0].astype(np.float32 if counts.dtype == np.float32 else np.float64)
        return weights / weights.sum(axis=1, keepdims=True)

    def score(self, X: Any, y: Any = None) -> float:
        """The log-likelihood of a hidden token, given the rest of its document. Higher is better.

        It is minus the log of :func:`~gensim_stlda.evaluation.perplexity`, so it compares only models with one
        vocabulary.
        """
        counts = self._checked(X)
        return -float(np.log(perplexity(self.model_, counts)))

    @property
    def components_(self) -> np.ndarray:
        """Topics by words. Each row sums to 1."""
        return self.model_.get_topics()

    @property
    def _n_features_out(self) -> int:
        return self.model_.num_topics

    def _checked(self, X: Any, reset: bool = False) -> sparse.csr_array:
        if not reset:
            check_is_fitted(self, "model_")
        counts = validate_data(self, X, reset=reset, accept_sparse="csr")
        check_non_negative(counts, "TopicTransformer")
        return sparse.csr_array(counts)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
