"""From gensim's `LdaModel` to ours."""

from copy import copy
from typing import Any

import numpy as np
from gensim.models import LdaModel
from gensim.utils import FakeDict

from ..data.learner import Learner
from ..state.steering import Steering, warn_of_unknown_seeds

CARRIED_OVER = (
    *("chunksize", "passes", "update_every", "decay", "offset", "eval_every", "iterations", "gamma_threshold"),
    *("minimum_probability", "minimum_phi_value", "per_word_topics", "dtype"),
    *("word_dependency", "half_life", "max_keys"),  # From one of our own.
)


def trained(lda: Any) -> LdaModel:
    if not isinstance(lda, LdaModel):
        raise TypeError(f"from_lda needs a gensim LdaModel, not {type(lda).__name__}. For a file, use load")
    if getattr(lda, "state", None) is None:
        raise TypeError("this LdaModel has no state. Was it cleared, or was its .state file left behind?")
    return lda


def from_lda(cls: Any, lda: LdaModel, options: dict[str, Any]) -> Any:
    if type(lda) is cls and not options:
        return copy(lda)
    num_topics, terms = trained(lda).state.sstats.shape
    own = {"topic_dependency": lda.topic_dependency} if type(lda) is cls else {}  # Each link has its own scale.
    settings = _settings_of(lda) | own | options
    if settings.pop("num_topics", num_topics) != num_topics:
        raise ValueError(f"the LdaModel has {num_topics} topics, and from_lda cannot change their number")
    corpus, keys, progress = settings.pop("corpus", None), settings.pop("keys", None), settings.pop("progress", False)
    id2word, seed_words = settings.pop("id2word", None), settings.pop("seed_words", None)

    # The dictionary may have grown since the LdaModel was made, so it joins last.
    model = cls(num_topics=num_topics, id2word=FakeDict(terms), **settings)
    # Only the counts are taken, or one of our own states would bring its settings along.
    model.alignment.for_editing().start_from(lda.state.sstats, int(lda.state.numdocs))
    model.id2word = None if isinstance(lda.id2word, FakeDict) else lda.id2word
    if id2word is not None:
        model.id2word = id2word
    steering = lda.alignment.state.steering if isinstance(lda, Learner) else Steering()
    if seed_words is not None:
        steering = Steering.of(seed_words, num_topics)
    model.alignment.for_editing().steer(steering.for_vocabulary(model.alignment.vocabulary))
    model.lifecycle_events = list(getattr(lda, "lifecycle_events", None) or ())
    model.add_lifecycle_event("created", msg=f"converted a {type(lda).__name__} to {model}")
    if corpus is not None:
        model.update(corpus, passes=options.get("passes"), keys=keys, progress=progress)
    warn_of_unknown_seeds(steering, model.alignment.vocabulary)
    return model


def eta_of(lda: LdaModel) -> np.ndarray:
    eta = np.asarray(lda.state.eta)
    # Early releases of gensim kept one value for each topic.
    return np.broadcast_to(eta, lda.state.sstats.shape) if eta.ndim == 2 else eta


def _settings_of(lda: LdaModel) -> dict[str, Any]:
    settings = {name: getattr(lda, name) for name in CARRIED_OVER if getattr(lda, name, None) is not None}
    # EnsembleLda's model has passes=0, which would keep ours from learning.
    return settings | {"alpha": lda.alpha, "eta": eta_of(lda), "random_state": 0, "passes": settings.get("passes") or 1}
