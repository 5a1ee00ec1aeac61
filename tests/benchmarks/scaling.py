"""How cost moves with topics, threads, disk, vocabulary, instruction set and the length of the stream.

    python tests/benchmarks/scaling.py [topics threads disk latency instructions memory endurance] [--corpus news.mm]

The default corpus is the State of the Union. `latency` and `endurance` make their own documents.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import best_seconds, readable, state_of_the_union, synthetic  # isort: skip

import numpy as np
from gensim.corpora import MmCorpus
from gensim.utils import FakeDict

from gensim_stlda import StreamingLdaModel
from gensim_stlda._core.engine.cpu import instruction_sets
from gensim_stlda.evaluation import perplexity


def train(corpus, path, num_topics=80, **options):
    return StreamingLdaModel(
        corpus, num_topics, FakeDict(MmCorpus(path).num_terms), random_state=1, **{"passes": 1} | options
    )


def seconds_to_train(corpus, path, **options):
    return best_seconds(lambda: train(corpus, path, **options), at_least=3)


def megabytes(field):
    """This process's memory, now (VmRSS) or at its peak (VmHWM). It needs Linux."""
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


def topics(path):
    corpus = list(MmCorpus(path))
    tokens = sum(count for bow in corpus for _, count in bow)
    for num_topics in 10, 80, 300, 1000:
        one, three = (seconds_to_train(corpus, path, num_topics=num_topics, passes=n) / n / tokens for n in (1, 3))
        print(f"{num_topics} topics: {one * 1e9:.0f} ns a token in one pass, {three * 1e9:.0f} in each of three")


def threads(path):
    corpus = list(MmCorpus(path))
    learned, held_out = [bow for i, bow in enumerate(corpus) if i % 10], corpus[::10]
    figures = []
    for workers in 1, 2:
        model = train(learned, path, passes=3, workers=workers)
        training = [seconds_to_train(learned, path, passes=passes, workers=workers) for passes in (1, 3)]
        figures.append([*training, best_seconds(lambda: model.inference(corpus), at_least=3)])  # noqa: B023
        print(f"workers={workers}: perplexity {perplexity(model, held_out):,.0f} after three passes")
    print(
        "Two threads are faster by {:.2f} (one pass), {:.2f} (three), {:.2f} (inference)".format(*np.divide(*figures))
    )


def disk(path):
    reading = best_seconds(lambda: sum(1 for _ in MmCorpus(path)), at_least=3)
    for passes in 1, 3:
        in_memory, on_disk = (seconds_to_train(c, path, passes=passes) for c in (list(MmCorpus(path)), MmCorpus(path)))
        print(f"passes={passes}: from disk, {on_disk / (reading + in_memory):.2f} times a read plus training in memory")


def latency(_):
    for num_terms in 10_000, 500_000:
        corpus, id2word = synthetic("tweets", num_terms, tokens=8 * 150_000)
        model, times = StreamingLdaModel(corpus[:50_000], 80, id2word, passes=1, random_state=1), []
        for bow in corpus[50_000:]:
            start = time.perf_counter()
            model.update(bow)
            times.append(time.perf_counter() - start)
        median, tail = np.percentile(times, [50, 99.9])
        print(
            f"{num_terms:,} words: median {readable(median)}, mean {readable(np.mean(times))}, 99.9% {readable(tail)}"
        )


def in_a_new_process(check, path, **environment):
    subprocess.run([sys.executable, __file__, check, "--corpus", path], env=os.environ | environment, check=True)


def instructions(path):
    for name in instruction_sets():
        print(f"{name}: ", end="", flush=True)
        in_a_new_process("three-passes", path, GENSIM_STLDA_INSTRUCTIONS=name)


def three_passes(path):
    print(readable(seconds_to_train(list(MmCorpus(path)), path, passes=3)))


def memory(path):
    in_a_new_process("peak-memory", path)


def peak_memory(path):
    baseline, corpus = megabytes("VmRSS"), MmCorpus(path)
    print(f"The two tables: {2 * 80 * corpus.num_terms * 4 / 2**20:.0f} MB")
    for repeats, passes in (1, 1), (10, 1), (10, 2):
        train(itertools.chain.from_iterable([corpus] * repeats), path, passes=passes)
        print(f"The corpus × {repeats}, passes={passes}: at most {megabytes('VmHWM') - baseline:.0f} MB in all")


def endurance(_):
    """Twenty million updates with ever-new keys, then a theme of words never seen before."""
    corpus, _ = synthetic("tweets", 10_000, tokens=8 * 100_000)
    model = StreamingLdaModel(num_topics=80, id2word=FakeDict(10_020), passes=1, random_state=1)
    for lap in range(200):
        start = time.perf_counter()
        for key, bow in enumerate(corpus, lap * len(corpus)):
            model.update(bow, keys=[key])
        if lap % 40 == 0 or lap == 199:
            each = readable((time.perf_counter() - start) / len(corpus))
            print(f"{model.num_updates:,} updates: {each} each, {megabytes('VmRSS'):.0f} MB", flush=True)
    random = np.random.default_rng(0)
    theme = [[(10_000 + word, 1) for word in random.choice(20, 6, replace=False).tolist()] for _ in range(100)]
    model.update([bow for i in range(100) for bow in (*corpus[4 * i : 4 * i + 4], theme[i])])
    topic = int(model.inference(theme)[0].sum(axis=0).argmax())
    own = sum(word >= 10_000 for word, _ in model.get_topic_terms(topic))
    print(f"Finite: {np.isfinite(model.get_topics()).all()}. 500 documents on, the theme has {own} of a topic's top 10")


CHECKS = {check.__name__: check for check in (topics, threads, disk, latency, instructions, memory, endurance)}
SUBPROCESSES = {"three-passes": three_passes, "peak-memory": peak_memory}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checks", nargs="*", default=list(CHECKS))
    parser.add_argument("--corpus", help="a Matrix Market file, in stream order")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = args.corpus or f"{folder}/sotu.mm"
        if not args.corpus:
            MmCorpus.serialize(path, state_of_the_union()[0])
        for name in args.checks:
            (CHECKS | SUBPROCESSES)[name](path)


if __name__ == "__main__":
    main()
