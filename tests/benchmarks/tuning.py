"""Vary one constant of gensim_stlda/tuning.py, and report quality and time.

    python tests/benchmarks/tuning.py NAME VALUE... [--topics 80] [--passes 1 3] [--seeds 3] [--corpus news.mm]

Every tenth document is held out. Figures are means over the seeds, and the current value comes first. The default
corpus is the State of the Union.
"""

import argparse
import ast
import importlib.util
import multiprocessing
import sys
import time
from pathlib import Path

import numpy as np
from gensim.corpora import MmCorpus


def load_tuning():
    """The module alone. Importing the package would let the engine copy its numbers."""
    package = Path(importlib.util.find_spec("gensim_stlda").origin).parent
    spec = importlib.util.spec_from_file_location("gensim_stlda.tuning", package / "tuning.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def measure(name, value, corpus, args):
    """One row of the table, in a process that has not imported the package yet."""
    assert "gensim_stlda" not in sys.modules
    sys.modules["gensim_stlda.tuning"] = tuning = load_tuning()
    setattr(tuning, name, value)
    from gensim_stlda import StreamingLdaModel, evaluation

    train, held_out = [bow for i, bow in enumerate(corpus) if i % 10], corpus[::10]

    def figures(passes, seed):
        start = time.perf_counter()
        model = StreamingLdaModel(train, args.topics, passes=passes, random_state=seed)
        seconds = time.perf_counter() - start
        return evaluation.perplexity(model, held_out), evaluation.npmi(model, train).mean(), seconds

    means = (np.mean([figures(passes, seed) for seed in range(args.seeds)], axis=0) for passes in args.passes)
    return f"| {value} | " + " | ".join("{:,.0f}; {:.3f}; {:.2f}".format(*mean) for mean in means) + " |"


def main():
    from common import state_of_the_union  # It imports the package, which the measuring processes must not do yet.

    from gensim_stlda import tuning

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=[name for name in vars(tuning) if name.isupper()], metavar="NAME")
    parser.add_argument("values", nargs="+", type=ast.literal_eval, metavar="VALUE")
    parser.add_argument("--topics", type=int, default=80)
    parser.add_argument("--passes", nargs="+", type=lambda text: text if text == "auto" else int(text), default=[1, 3])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--corpus", help="a Matrix Market file, in stream order")
    args = parser.parse_args()

    corpus = [bow for bow in (MmCorpus(args.corpus) if args.corpus else state_of_the_union()[0]) if bow]
    print(f"| {args.name} |", *(f"passes={passes}: perplexity; NPMI; seconds |" for passes in args.passes))
    print("| --- " * (1 + len(args.passes)) + "|")
    for value in getattr(tuning, args.name), *args.values:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(pool.apply(measure, (args.name, value, corpus, args)), flush=True)


if __name__ == "__main__":
    main()
