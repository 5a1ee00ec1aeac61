"""Times every public call, beside the peers that do the same job.

    python tests/benchmarks/survey.py [--shapes tweets papers] [--topics 10 80 300 1000] [--terms 10000 500000]

Training is one pass, or one sweep, whatever its quality: quality.py compares that. The last lines list every call
that was slower than gensim's. With 1,000 topics over 500,000 words, each of the tables takes 2 GB.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

from common import as_matrix, as_tokens, best_seconds, readable, synthetic  # isort: skip

import numpy as np
from gensim.corpora import MmCorpus
from gensim.models import LdaModel, LdaMulticore

from gensim_stlda import CopulaLdaModel, StreamingLdaModel, TmLdaModel, evaluation


def each(call, documents):
    """A call to time, and how many calls it stands for."""
    return lambda: [call(bow) for bow in documents], len(documents)


def like_gensim(cls, data):
    made = []

    def train(corpus):
        made[:] = [cls(corpus, data.topics, data.id2word, passes=1, eval_every=None, random_state=0)]

    yield "construct", lambda: cls(None, data.topics, data.id2word)
    if cls is not LdaModel:
        yield "train, sparse", lambda: train(data.matrix)
    yield "train, MmCorpus", lambda: train(data.on_disk)
    yield "train, list", lambda: train(data.corpus)
    (model,), few = made, data.corpus[:50]
    yield "inference, list", lambda: model.inference(data.corpus)
    yield "model[MmCorpus]", lambda: list(model[data.on_disk])
    yield "model[bow]", each(model.__getitem__, few)
    yield "per_word_topics", each(lambda bow: model.get_document_topics(bow, per_word_topics=True), few[:3])
    yield "get_topics", model.get_topics
    yield "show_topics", model.show_topics
    yield "show_topic", lambda: model.show_topic(1)
    yield "get_term_topics", each(model.get_term_topics, range(20))
    yield "log_perplexity", lambda: model.log_perplexity(few)
    yield from saving(model, data)
    yield "update([bow])", each(lambda bow: model.update([bow]), few[:1] if cls is LdaModel else data.corpus[:500])
    if cls is LdaModel:
        return
    yield "inference, sparse", lambda: model.inference(data.matrix)
    yield from following(model, data)
    yield "predict_words", each(model.predict_words, few[:5])
    yield "word_drift", lambda: model.word_drift(1)
    yield "topic_history", lambda: model.topic_history(1)
    yield "topic_labels", model.topic_labels
    trace, days = model.trace(data.corpus), np.datetime64("2020-01-01") + np.arange(len(data.corpus)) // 10
    yield "Trace.prevalence", lambda: trace.prevalence(days)
    yield "Trace.bursts", lambda: trace.bursts(days)
    yield "Trace.segments", trace.segments
    yield "sample_posterior", lambda: model.sample_posterior(few[0], draws=100)
    yield "evaluation.perplexity", lambda: evaluation.perplexity(model, data.corpus)
    yield "evaluation.stream_perplexity", lambda: evaluation.stream_perplexity(model, data.corpus)


def saving(model, data):
    yield "save", lambda: model.save(data.path)
    yield "load", lambda: type(model).load(data.path)


def following(model, data):
    yield "observe", each(model.observe, data.corpus[:500])
    yield "trace", lambda: model.trace(data.corpus)
    yield "predict_topics", each(lambda _: model.predict_topics(), range(50))


def tmlda(data):
    lda = StreamingLdaModel(data.corpus, data.topics, data.id2word, passes=1)
    yield "construct", lambda: TmLdaModel(lda)
    model = TmLdaModel(lda)
    for form, corpus in ("sparse", data.matrix), ("MmCorpus", data.on_disk), ("list", data.corpus):
        yield f"train, {form}", lambda corpus=corpus: model.update(corpus)
    yield "update([bow])", each(lambda bow: model.update([bow]), data.corpus[:500])
    yield from following(model, data)
    yield "update, then forecast", each(lambda bow: (model.update(bow), model.forecast(bow)), data.corpus[:50])
    yield from saving(model, data)


def multicore(data):
    yield "train, list", lambda: LdaMulticore(data.corpus, data.topics, data.id2word, eval_every=None)


def tomotopy(data):
    from tomotopy import LDAModel

    texts, made = [as_tokens(bow) for bow in data.corpus], []

    def train():
        made[:] = [LDAModel(k=data.topics)]
        for text in texts:
            made[0].add_doc(text)
        made[0].train(1, workers=1)

    yield "train, list", train
    (model,) = made
    yield "model[bow]", each(lambda text: model.infer(model.make_doc(text), workers=1), texts[:5])
    yield "show_topics", lambda: [model.get_topic_words(topic) for topic in range(10)]
    yield from saving(model, data)


def scikit_learn(data):
    from sklearn.decomposition import LatentDirichletAllocation

    model = LatentDirichletAllocation(data.topics, learning_method="online", batch_size=2000, random_state=0)
    yield "train, sparse", lambda: model.partial_fit(data.matrix)
    yield "inference, sparse", lambda: model.transform(data.matrix)
    yield "update([bow])", lambda: model.partial_fit(data.matrix[:1])


def topica(data):
    from topica import LDA

    texts, model = [as_tokens(bow) for bow in data.corpus], LDA(data.topics)
    options = {"iters": 1, "num_samples": 1, "sample_interval": 1, "keep_theta_draws": False, "progress": False}
    yield "train, list", lambda: model.fit(texts, **options)
    yield "model[bow]", each(lambda text: model.transform([text]), texts[:5])


SYSTEMS = {
    "Streaming": lambda data: like_gensim(StreamingLdaModel, data),
    "Copula": lambda data: like_gensim(CopulaLdaModel, data),
    "TmLda": tmlda,
    "LdaModel": lambda data: like_gensim(LdaModel, data),
    "LdaMulticore": multicore,
    "tomotopy": tomotopy,
    "scikit-learn": scikit_learn,
    "topica": topica,
}


def survey(data, systems):
    """Seconds, by call and by system."""
    table = {}
    for system in systems:
        for name, job in SYSTEMS[system](data):
            call, count = job if isinstance(job, tuple) else (job, 1)
            table.setdefault(name, {})[system] = best_seconds(call, budget=0.05) / count
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shapes", nargs="+", default=["tweets", "papers"])
    parser.add_argument("--topics", nargs="+", type=int, default=[10, 80, 300, 1000])
    parser.add_argument("--terms", nargs="+", type=int, default=[10_000, 500_000])
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    args = parser.parse_args()

    for module in "gensim", "gensim_stlda":
        command = [sys.executable, "-c", f"import {module}"]
        print(f"import {module}: {readable(best_seconds(lambda: subprocess.run(command), at_least=3))}")  # noqa: B023
    slower = []
    for shape, terms, topics in itertools.product(args.shapes, args.terms, args.topics):
        with tempfile.TemporaryDirectory() as folder:
            corpus, id2word = synthetic(shape, terms, tokens=16_000 if shape == "tweets" else 120_000)
            MmCorpus.serialize(f"{folder}/corpus.mm", corpus)
            data = argparse.Namespace(corpus=corpus, id2word=id2word, topics=topics, path=str(Path(folder, "model")))
            data.matrix, data.on_disk = as_matrix(corpus, terms), MmCorpus(f"{folder}/corpus.mm")
            table = survey(data, args.systems)
        title = f"{len(corpus):,} {shape}, {topics} topics, {terms:,} words"
        print(f"\n| {title} | {' | '.join(args.systems)} |\n{'| --- ' * (len(args.systems) + 1)}|")
        for name, times in table.items():
            cells = (readable(times[system]) if system in times else "" for system in args.systems)
            print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
            ratio = max(times.get("Streaming", 0), times.get("Copula", 0)) / times.get("LdaModel", float("inf"))
            slower += [f"{name} on {title}: {ratio:.1f} times gensim's"] * (ratio > 1)
    print("\nSlower than gensim:", *slower or ["nothing"], sep="\n")


if __name__ == "__main__":
    main()
