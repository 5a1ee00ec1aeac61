"""How well default topics agree with people's labels, and with each other, beside the peers.

    python tests/benchmarks/labels.py FILE.jsonl.gz [--topics 40] [--peers gensim tomotopy gsdmm]

Each line of the file has a `text` and a list of `labels`. Every document is learned. Those with one label give the
normalised mutual information (NMI) of main topics and labels. There are as many topics as labels.
"""

import argparse

from common import as_tokens, labelled, timed  # isort: skip

import numpy as np
from gensim.models import LdaModel
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score

from gensim_stlda import StreamingLdaModel


def like_gensim(cls, **options):
    def run(corpus, dictionary, size, seed):
        settings = {"num_topics": size, "id2word": dictionary, "random_state": seed} | options
        model, seconds = timed(lambda: cls(corpus, **settings))
        return model.inference(corpus)[0].argmax(axis=1), model.get_topics(), seconds

    return run


def tomotopy_lda(corpus, dictionary, size, seed):
    import tomotopy

    model = tomotopy.LDAModel(k=size, eta=0.01, seed=seed)
    for bow in corpus:
        model.add_doc(as_tokens(bow))
    _, seconds = timed(lambda: model.train(1000, workers=1))
    return np.array([document.get_topic_dist().argmax() for document in model.docs]), None, seconds


def gsdmm(corpus, dictionary, size, seed):
    import topica

    model, documents = topica.GSDMM(size, seed=seed), [as_tokens(bow) for bow in corpus]
    _, seconds = timed(lambda: model.fit(documents, iters=30))
    return np.asarray(model.doc_cluster), None, seconds


def shared_words(first, second):
    """The share of their top ten words that matched topics have in common, weighted by the first's documents."""
    ours, theirs = ([set(top) for top in np.argsort(-run[1], axis=1)[:, :10]] for run in (first, second))
    overlaps = np.array([[len(a & b) / 10 for b in theirs] for a in ours])
    rows, columns = linear_sum_assignment(-overlaps)
    return np.average(overlaps[rows, columns], weights=np.bincount(first[0], minlength=len(ours))[rows])


PEERS = {"gensim": like_gensim(LdaModel), "tomotopy": tomotopy_lda, "gsdmm": gsdmm}
OURS = {
    "default": like_gensim(StreamingLdaModel),
    "workers=2": like_gensim(StreamingLdaModel, workers=2),
    'num_topics="auto"': like_gensim(StreamingLdaModel, num_topics="auto"),
    "passes=1": like_gensim(StreamingLdaModel, passes=1),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("--topics", type=int)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=["gensim"])
    args = parser.parse_args()
    corpus, dictionary, labels = labelled(args.file)
    scored = np.flatnonzero(labels >= 0)

    print("| Model | NMI | Top words shared | Topics | Seconds |\n| --- | --- | --- | --- | --- |")
    for name, run in (OURS | {name: PEERS[name] for name in args.peers}).items():
        seeds = (1, 2, 3) if name in OURS else (1,)
        runs = [run(corpus, dictionary, args.topics or labels.max() + 1, seed) for seed in seeds]
        nmi = np.mean([normalized_mutual_info_score(labels[scored], main[scored]) for main, _, _ in runs])
        shared = f"{np.mean(list(map(shared_words, runs, runs[1:] + runs[:1]))):.0%}" if len(runs) > 1 else ""
        sizes = ", ".join(dict.fromkeys(str(len(topics)) for _, topics, _ in runs if topics is not None))
        print(f"| {name} | {nmi:.3f} | {shared} | {sizes} | {np.median([run[2] for run in runs]):.2f} |", flush=True)


if __name__ == "__main__":
    main()
