"""How soon each library reaches good topics, on one thread.

    python tests/benchmarks/quality.py [--topics 80] [--corpus news.mm] [--peers tomotopy gensim topica]

Every system is scored by the same code, from its topic matrix alone: document-completion perplexity on held-out
documents, and the mean NPMI of its topics' top ten words. The default corpus is the State of the Union.
"""

import argparse
from types import SimpleNamespace

from common import as_tokens, state_of_the_union, timed  # isort: skip

import numpy as np
from gensim.corpora import MmCorpus
from gensim.models import LdaModel
from gensim.utils import FakeDict

from gensim_stlda import CopulaLdaModel, StreamingLdaModel
from gensim_stlda.evaluation import npmi, perplexity

ETA = 0.01


def with_unseen_words(probabilities, ids, num_terms):
    """A peer's topics over the whole vocabulary. A word that it never saw is as likely as a topic's least."""
    topics = np.repeat(probabilities.min(axis=1, keepdims=True), num_terms, axis=1)
    topics[:, [int(word) for word in ids]] = probabilities
    return topics / topics.sum(axis=1, keepdims=True)


def run_tomotopy(train, num_terms, args):
    import tomotopy

    model = tomotopy.LDAModel(k=args.topics, eta=ETA, seed=1)
    for bow in train:
        model.add_doc(as_tokens(bow))
    _, seconds = timed(lambda: model.train(200, workers=1))
    probabilities = np.array([model.get_topic_word_dist(topic) for topic in range(args.topics)])
    yield "tomotopy, 200 sweeps", with_unseen_words(probabilities, model.used_vocabs, num_terms), seconds


def run_topica(train, num_terms, args):
    import topica

    corpus = topica.Corpus.from_documents([as_tokens(bow) for bow in train])
    for sampler in args.samplers:
        for sweeps in args.sweeps:
            model = topica.LDA(args.topics, alpha_sum=5, beta=ETA, sampler=sampler, optimize_interval=0)
            options = {"iters": sweeps, "num_samples": 1, "sample_interval": 1, "keep_theta_draws": False}
            _, seconds = timed(lambda: model.fit(corpus, progress=False, **options))  # noqa: B023
            topics = with_unseen_words(np.asarray(model.topic_word), model.vocabulary, num_terms)
            yield f"topica {sampler}, {sweeps} sweeps", topics, seconds


def run_like_gensim(cls, all_passes, **options):
    def run(train, num_terms, args):
        for passes in all_passes:
            make = lambda: cls(train, args.topics, FakeDict(num_terms), passes=passes, random_state=1, **options)  # noqa: B023, E731
            model, seconds = timed(make)
            yield f"{cls.__name__}, passes={passes}", model.get_topics(), seconds

    return run


PEERS = {"tomotopy": run_tomotopy, "gensim": run_like_gensim(LdaModel, (1, 5), eval_every=None), "topica": run_topica}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--topics", type=int, default=80)
    parser.add_argument("--corpus", help="a Matrix Market file, in stream order")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=["tomotopy", "gensim"])
    parser.add_argument("--samplers", nargs="+", default=["sparse", "lightlda", "warp", "cvb0"], help="topica's")
    parser.add_argument("--sweeps", nargs="+", type=int, default=[50], help="topica's")
    args = parser.parse_args()

    corpus = [bow for bow in (MmCorpus(args.corpus) if args.corpus else state_of_the_union()[0]) if bow]
    num_terms = 1 + max(word for bow in corpus for word, _ in bow)
    train, held_out = [bow for i, bow in enumerate(corpus) if i % 10], corpus[::10]
    ours = [run_like_gensim(cls, (1, 2, "auto")) for cls in (StreamingLdaModel, CopulaLdaModel)]
    print("| Model | Seconds | Perplexity | NPMI |\n| --- | --- | --- | --- |")
    for run in [*ours, *(PEERS[name] for name in args.peers)]:
        for name, topics, seconds in run(train, num_terms, args):
            score = perplexity(SimpleNamespace(get_topics=lambda topics=topics: topics), held_out)
            print(f"| {name} | {seconds:.2f} | {score:,.0f} | {npmi(topics, corpus).mean():.3f} |", flush=True)


if __name__ == "__main__":
    main()
