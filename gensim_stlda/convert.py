"""From gensim's `LdaModel` to ours."""

import os
from typing import Any

import numpy as np
from gensim.models import LdaModel
from gensim.utils import FakeDict

from .errors import ModelFileError
from .storage import Location

CARRIED_OVER = (
    *("chunksize", "passes", "update_every", "decay", "offset", "eval_every", "iterations", "gamma_threshold"),
    *("minimum_probability", "minimum_phi_value", "per_word_topics", "dtype"),
)


def from_lda(cls: Any, lda: LdaModel, options: dict[str, Any]) -> Any:
    if not isinstance(lda, LdaModel) or getattr(lda, "state", None) is None:
        raise TypeError("from_lda needs a trained gensim LdaModel with its state. Was its .state file left behind?")
    counts = lda.state.sstats
    num_topics, terms = counts.shape
    settings = {name: getattr(lda, name) for name in CARRIED_OVER if getattr(lda, name, None) is not None}
    eta = np.asarray(lda.state.eta)
    if eta.ndim == 2:
        eta = np.broadcast_to(eta, counts.shape)  # Early releases of gensim kept one value for each topic.
    settings |= {"alpha": lda.alpha, "eta": eta, "random_state": 0} | options
    id2word = settings.pop("id2word", lda.id2word)
    # The dictionary may have grown since the LdaModel was made, so it joins last.
    model = cls(num_topics=num_topics, id2word=FakeDict(terms), **settings)
    model.state.sstats = counts
    model.state.backdate(int(lda.state.numdocs))
    model.id2word = None if isinstance(id2word, FakeDict) else id2word
    return model


def load_lda(fname: Location, not_ours: ModelFileError) -> LdaModel:
    """The `LdaModel` saved under this name, or else the error that it is no model of ours either."""
    try:
        lda = LdaModel.load(os.fspath(fname))  # type: ignore[arg-type]
    except Exception as error:
        raise not_ours from error
    if not isinstance(lda, LdaModel):
        raise not_ours
    if getattr(lda, "state", None) is None:
        raise ModelFileError(f"cannot load {fname}: it is a gensim LdaModel, and its .state file is missing or damaged")
    return lda
