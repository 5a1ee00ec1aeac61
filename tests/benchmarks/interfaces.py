"""Times each way from texts to answers on a file of your own, beside the fastest peer that does the same job.

    python tests/benchmarks/interfaces.py FILE [--rows 1000 1000000] [--topics 80]

The file is any that `analyze` reads. With more rows than it has, its texts are repeated with a word or two left out.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from common import best_seconds, readable, timed  # isort: skip

import numpy as np
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaModel
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

from gensim_stlda import StoryTracker, StreamingLdaModel, Vectorizer, analyze
from gensim_stlda.sklearn_api import TopicTransformer
from gensim_stlda.text.tables import read_table

PEER_DOCUMENTS = 10_000  # The slow peers learn at most this many, and their time is scaled to the whole.


def resized(texts, rows):
    random, more = np.random.default_rng(0), []
    for place in range(rows - len(texts)):
        words = (texts[place % len(texts)] or "").split()
        start = random.integers(len(words) + 1)
        more.append(" ".join(words[:start] + words[start + 2 :]))
    return texts[:rows] + more


def command(*arguments, given=b""):
    subprocess.run([sys.executable, "-m", "gensim_stlda", *arguments], input=given, check=True, capture_output=True)


def calls(texts, size, folder):
    """Each call's name and itself, and perhaps a peer's name and seconds."""
    vectorizer = Vectorizer()
    counts, words = vectorizer.fit_transform(texts), vectorizer.dictionary
    counting = "CountVectorizer", best_seconds(lambda: CountVectorizer(stop_words="english").fit_transform(texts))
    yield "Vectorizer", lambda: Vectorizer().fit_transform(texts), counting
    yield "Vectorizer, no phrases", lambda: Vectorizer(phrases=False).fit_transform(texts), counting

    few, scale = counts[:PEER_DOCUMENTS], max(len(texts) / PEER_DOCUMENTS, 1)
    bows = list(Sparse2Corpus(few, documents_columns=False))
    gensim = "LdaModel, one pass", scale * timed(lambda: LdaModel(bows, size, words))[1]
    online = LatentDirichletAllocation(size, learning_method="online", max_iter=1, batch_size=2000)
    yield "one pass", lambda: StreamingLdaModel(counts, size, words, passes=1), gensim
    yield "the search", lambda: StreamingLdaModel(counts, size, words), gensim
    yield 'num_topics="auto"', lambda: StreamingLdaModel(counts, "auto", words), gensim
    scikit = "scikit-learn's LDA, one pass", scale * timed(lambda: online.fit_transform(few))[1]
    yield "TopicTransformer", lambda: TopicTransformer(size).fit_transform(counts), scikit

    model, stories = StreamingLdaModel(counts, size, words), StoryTracker(words).trace(counts)
    trace, groups = model.trace(counts, np.arange(len(texts)) % 100, learn=False), np.arange(len(texts)) % 100 < 50
    yield "StoryTracker.trace", lambda: StoryTracker(words).trace(counts), None
    yield "events", stories.events, None
    yield "merge_topics", lambda: model.merge_topics([0, 1]), None
    yield "split_topic", lambda: model.split_topic(0, counts), None
    yield "suggest_merges", model.suggest_merges, None
    yield "typical_documents", lambda: trace.typical_documents(0), None
    yield "effects", lambda: trace.effects({"group": groups}), None
    yield "group_words", lambda: trace.group_words(model, counts, groups, 0), None

    result, seconds = timed(lambda: analyze(texts))
    yield "analyze", seconds, gensim
    yield "save_html", lambda: result.save_html(folder / "page.html"), None
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts).encode()
    (folder / "texts.jsonl").write_bytes(lines)
    yield "report", lambda: command("report", folder / "texts.jsonl", "-o", folder / "page.html"), None
    yield "follow", lambda: command("follow", given=lines), None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("--rows", type=int, nargs="+")
    parser.add_argument("--topics", type=int, default=80)
    args = parser.parse_args()
    texts = read_table(args.file, time=False, key=False).texts
    for rows in args.rows or [len(texts)]:
        print(f"\n| {rows:,} texts | Time | Peer |\n| --- | --- | --- |")
        with tempfile.TemporaryDirectory() as folder:
            for name, call, peer in calls(resized(texts, rows), args.topics, Path(folder)):
                beside = f"{peer[0]}: {readable(peer[1])}" if peer else ""
                print(f"| {name} | {readable(best_seconds(call) if callable(call) else call)} | {beside} |", flush=True)


if __name__ == "__main__":
    main()
