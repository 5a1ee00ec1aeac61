"""What follows each pass: a line in the log, and gensim's metrics."""

import logging
from collections import defaultdict
from copy import deepcopy

from gensim.models import LdaModel
from gensim.models.callbacks import Callback

logger = logging.getLogger(__name__)


class PassReporter:
    """Runs a model's `callbacks`, and keeps their values in its `metrics`."""

    def __init__(self, model: LdaModel) -> None:
        self._model = model
        self._callback = Callback(model.callbacks) if model.callbacks else None
        if self._callback is not None:
            self._callback.set_model(model)
            model.metrics = defaultdict(list)

    @property
    def reads_model(self) -> bool:
        return self._callback is not None

    def __call__(self, number: int, documents: int) -> None:
        if documents > 1:
            logger.info("PROGRESS: pass %i, at document #%i/%i", number, documents, documents)
        if self._callback is None:
            return
        if (self._callback.previous or self._model).num_topics != self._model.num_topics:
            self._callback.previous = deepcopy(self._model)  # The number has just been chosen.
        for name, value in self._callback.on_epoch_end(number).items():
            self._model.metrics[name].append(value)
        # gensim leaves the last pass's copy of the model on each metric, so every copy would hold the one before.
        for model in self._model, self._callback.previous or self._model:
            for metric in model.callbacks:
                vars(metric).pop("other_model", None)
