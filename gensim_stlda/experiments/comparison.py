"""Trains each model on the stream's past, and scores it on the rest."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..base import StreamModel
from ..copula import CopulaLdaModel
from ..evaluation import Roc, StreamPerplexity, cosine_roc, labelled_pairs, link_roc, stream_perplexity
from ..streaming import StreamingLdaModel
from ..tmlda import TmLdaModel
from .dtm import fit_dtm
from .stream import MIN_DOCUMENTS, Stream

HELD_OUT_SHARE, MAX_HELD_OUT = 0.15, 10_000
MIN_PAIRS = 10  # Of each kind. With fewer, the stream's own labels cannot give an ROC curve.
RUN_LENGTH = 4
# DTM optimises each word of each topic apart, in Python, so it gets the end of the stream and few words and topics.
SUBSET_DOCUMENTS, SUBSET_WORDS, SUBSET_TOPICS = 1000, 200, 5

STREAMING = {"ST-LDA-D": StreamingLdaModel, "ST-LDA-C": CopulaLdaModel}
ABLATIONS = {
    "λ alone, Dirichlet": (StreamingLdaModel, {"word_dependency": 0}),
    "λ alone, copula": (CopulaLdaModel, {"word_dependency": 0}),
    "μ alone": (StreamingLdaModel, {"topic_dependency": 0}),
}


class Plan(NamedTuple):
    topics: list[int]  # Rising.
    seeds: int
    passes: int
    with_dtm: bool


class Trained(NamedTuple):
    model: Any
    seconds: float  # Of processor time.
    learns: bool = True


class Score(NamedTuple):
    model: str
    topics: int
    passes: int
    seed: int
    measure: str  # "perplexity", "auc" or "seconds"
    value: float


@dataclass
class Comparison:
    """One split of one stream. Its curves and models are the first seed's, by number of topics and then name."""

    past: Stream
    future: Stream
    scores: list[Score] = field(default_factory=list)
    curves: dict[int, dict[str, StreamPerplexity]] = field(default_factory=dict)
    rocs: dict[int, dict[str, Roc]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        shared = labelled_pairs(self.future.labels, self.future.authors)[2]
        self.has_labels = min(shared.sum(), (~shared).sum()) >= MIN_PAIRS
        self.labelled = self.future if self.has_labels else self.future.spliced(RUN_LENGTH)

    def train(self, model_class: type[StreamModel], topics: int, passes: int, seed: int, **options: Any) -> Trained:
        start, past = time.process_time(), self.past
        model = model_class(
            past.counts, topics, past.id2word, passes=passes, random_state=seed, keys=past.authors, **options
        )
        return Trained(model, time.process_time() - start)

    def train_all(self, topics: int, passes: int, seed: int) -> dict[str, Trained]:
        lda = self.train(StreamingLdaModel, topics, passes, seed, topic_dependency=0, word_dependency=0)
        start = time.process_time() - lda.seconds
        tm_lda = Trained(TmLdaModel(lda.model, self.past.counts, self.past.authors), time.process_time() - start)
        models = {"LDA_1": lda._replace(learns=False), "LDA_all": lda, "TM-LDA": tm_lda}
        return models | {name: self.train(cls, topics, passes, seed) for name, cls in STREAMING.items()}

    def score_perplexity(self, models: dict[str, Trained], topics: int, passes: int, seed: int) -> dict[str, Any]:
        results = {}
        for name, (model, seconds, learns) in models.items():
            results[name] = stream_perplexity(model, self.future.counts, self.future.authors, learn=learns)
            self.scores.append(Score(name, topics, passes, seed, "perplexity", results[name].perplexity))
            self.scores.append(Score(name, topics, passes, seed, "seconds", seconds))
        return results

    def trace(self, model: Any) -> Any:
        """A copy's report on the labelled documents."""
        follower = copy.copy(model) if hasattr(model, "trace") else TmLdaModel(model)
        return follower.trace(self.labelled.counts, self.labelled.authors)

    def score(self, models: dict[str, Trained], topics: int, passes: int, seed: int) -> None:
        self.curves.setdefault(topics, self.score_perplexity(models, topics, passes, seed))
        rocs, labels = {}, self.labelled.labels
        for name in (name for name in ("ST-LDA-C", "ST-LDA-D", "TM-LDA", "DTM") if name in models):
            trace = self.trace(models[name].model)
            if name in STREAMING:
                rocs[f"{name} with link"] = link_roc(trace, labels)
                rocs[f"{name} with λ"] = link_roc(trace, labels, "topic_dependency")
            rocs[f"{name} with cosine"] = cosine_roc(trace, labels)
        self.scores += [Score(name, topics, passes, seed, "auc", curve.auc) for name, curve in rocs.items()]
        self.rocs.setdefault(topics, rocs)


class Results(NamedTuple):
    plan: Plan
    whole: Comparison
    subset: Comparison | None
    example: StreamModel  # ST-LDA-C with the fewest topics, for the figures that show documents.


def run(stream: Stream, plan: Plan, say: Callable[[str], None]) -> Results:
    whole = Comparison(*stream.split(min(int(HELD_OUT_SHARE * len(stream)), MAX_HELD_OUT)))
    subset = _subset(stream) if plan.with_dtm else None
    example, most = None, plan.topics[-1]
    for seed in range(plan.seeds):
        for topics in plan.topics:
            say(f"seed {seed}: {topics} topics")
            models = whole.train_all(topics, plan.passes, seed)
            whole.score(models, topics, plan.passes, seed)
            example = example or models["ST-LDA-C"].model
        say(f"seed {seed}: each dependency alone, and other numbers of passes")
        models = {name: whole.train(cls, most, plan.passes, seed, **off) for name, (cls, off) in ABLATIONS.items()}
        whole.score_perplexity(models, most, plan.passes, seed)
        for passes in sorted({1, 2, 2 * plan.passes} - {plan.passes}):
            whole.score_perplexity(whole.train_all(most, passes, seed), most, passes, seed)
        if subset is not None:
            say(f"seed {seed}: the subset, with DTM")
            models = subset.train_all(SUBSET_TOPICS, plan.passes, seed)
            start = time.process_time() - models["LDA_1"].seconds
            models["DTM"] = Trained(fit_dtm(subset.past, models["LDA_1"].model), time.process_time() - start, False)
            subset.score(models, SUBSET_TOPICS, plan.passes, seed)
    assert example is not None
    return Results(plan, whole, subset, example)


def _subset(stream: Stream) -> Comparison | None:
    """The end of the stream, in halves, unless too few of its documents have any of its commonest words."""
    end = stream.take(range(len(stream))[-SUBSET_DOCUMENTS:]).commonest_words(SUBSET_WORDS)
    return Comparison(*end.split(len(end) // 2)) if len(end) >= MIN_DOCUMENTS // 2 else None
