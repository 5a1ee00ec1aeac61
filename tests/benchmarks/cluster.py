"""One process against Dask workers on this machine, on a synthetic corpus.

The workers read their shards from disk, and the one process is given the whole corpus in memory.

python tests/benchmarks/cluster.py [--tokens 100000000] [--workers 2] [--passes 1] [--topics 80]
"""

from common import SHAPES, timed  # isort: skip

import argparse
import resource
import sys
import tempfile
from dataclasses import dataclass

import numpy as np
from dask import delayed
from distributed import Client, LocalCluster
from gensim.utils import pickle, unpickle
from scipy import sparse

import gensim_stlda
from gensim_stlda import evaluation

SHARD_TOKENS = 2_000_000


@dataclass
class Shard:
    """Documents on up to four of `themes` themes, with a Zipf law of words."""

    seed: int
    tokens: int
    length: int
    num_terms: int
    themes: int

    def matrix(self):
        random, documents = np.random.default_rng(self.seed), self.tokens // self.length
        shape = documents, self.length
        ranks = (self.num_terms ** random.random(shape, np.float32)).astype(np.int32) - 1
        own = random.integers(self.themes, size=(documents, 4))
        theme = np.take_along_axis(own, random.geometric(0.6, shape) % 4, 1) * (random.random(shape) > 1 / 3)
        words = np.sort((ranks + theme * (self.num_terms // self.themes)) % self.num_terms)
        ends = np.arange(documents + 1) * self.length
        matrix = sparse.csr_array((np.ones(words.size, np.float32), words.ravel(), ends), (documents, self.num_terms))
        matrix.sum_duplicates()
        return matrix

    def save(self, path):
        pickle(self.matrix(), path)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in {"tokens": 10**8, "workers": 2, "passes": 1, "topics": 80, "words": 50_000, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--shape", choices=SHAPES, default="news")
    parser.add_argument("--model", choices=["StreamingLdaModel", "CopulaLdaModel"], default="StreamingLdaModel")
    args = parser.parse_args()

    def shard(seed, tokens):
        return Shard(seed, tokens, SHAPES[args.shape], args.words, args.topics)

    count = args.workers * max(round(args.tokens / SHARD_TOKENS / args.workers), 1)
    shards, held_out = [shard(seed, args.tokens // count) for seed in range(count)], shard(count, 300_000).matrix()
    model_class = getattr(gensim_stlda, args.model)
    options = {"num_topics": args.topics, "passes": args.passes, "random_state": args.seed}
    options["id2word"] = {i: f"w{i}" for i in range(args.words)}

    workers = LocalCluster(n_workers=args.workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with workers, Client(workers) as client, tempfile.TemporaryDirectory() as folder:
        client.run(lambda: gensim_stlda.__version__)  # Neither side is timed importing.
        paths = [f"{folder}/{each.seed}.pickle" for each in shards]
        client.gather(client.map(Shard.save, shards, paths))
        on_disk = [delayed(unpickle)(path) for path in paths]
        shared, shared_seconds = timed(lambda: model_class(on_disk, distributed=client, **options))
    client_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    corpus = sparse.vstack([each.matrix() for each in shards], "csr")
    alone, seconds = timed(lambda: model_class(corpus, **options))
    alone_perplexity, shared_perplexity = (evaluation.perplexity(model, held_out) for model in (alone, shared))
    print(f"{corpus.sum(dtype=float):,.0f} tokens, K = {args.topics}, passes = {args.passes}")
    print(f"one process: {seconds:.1f} s, perplexity {alone_perplexity:,.1f}")
    print(f"{args.workers} workers: {shared_seconds:.1f} s, perplexity {shared_perplexity:,.1f}")
    print(f"{seconds / shared_seconds:.2f} times faster, perplexity {shared_perplexity / alone_perplexity - 1:+.1%}")
    print(f"the client's peak memory was {client_bytes / 2**20:,.0f} MB")


if __name__ == "__main__":
    main()
