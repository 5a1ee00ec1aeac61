"""The story tracker against labelled stories, and its cost over a long stream.

    python tests/benchmarks/stories.py labels FILE.jsonl.gz
    python tests/benchmarks/stories.py endurance

Each line of the file has a `text` and, in `labels`, a list of its one story.
"""

import sys
import time

from common import labelled, readable, timed  # isort: skip

import numpy as np
from scaling import megabytes
from scipy import sparse
from sklearn.metrics import normalized_mutual_info_score, roc_auc_score

from gensim_stlda import StoryTracker, StreamingLdaModel, TmLdaModel

TOPICS = 80


def b_cubed(truth, stories):
    table = sparse.csr_array((np.ones(len(truth)), (truth, stories)))
    precision, recall = (np.nansum(table.power(2).sum(axis) / table.sum(axis).clip(1)) / len(truth) for axis in (0, 1))
    return 2 * precision * recall / (precision + recall)


def labels(path):
    corpus, dictionary, truth = labelled(path)
    trace, seconds = timed(lambda: StoryTracker(dictionary).trace(corpus))
    is_first = np.isin(np.arange(len(truth)), np.unique(truth, return_index=True)[1])
    closest = trace.earlier[:, 0]
    print(f"{len(corpus):,} documents of {truth.max() + 1} stories, {readable(seconds / len(corpus))} each")
    print(f"B-cubed F1 {b_cubed(truth, trace.story):.3f}, and {b_cubed(truth, trace.merged_story):.3f} after merges")
    print(f"{np.count_nonzero(np.bincount(trace.story) > 1)} stories of more than one document")
    print(f"closest earlier document is of the same story: {np.mean((truth[closest] == truth)[closest >= 0]):.1%}")
    print(f"first-story AUC {roc_auc_score(is_first, trace.novelty):.3f}")
    bands = np.digitize(trace.novelty, [0.01, 0.1, 0.3, 0.6])
    for band in np.unique(bands):
        print(f"  novelty {trace.novelty[bands == band].mean():.3f}: {is_first[bands == band].mean():.3f} are first")

    # The keys come from one half of each document's words and the scores from the other, so nothing leaks.
    random = np.random.default_rng(0)
    shown = [[(word, random.binomial(count, 0.5)) for word, count in bow] for bow in corpus]
    hidden = [[(w, n - m) for (w, n), (_, m) in zip(*pair, strict=True)] for pair in zip(corpus, shown, strict=True)]
    lda = StreamingLdaModel(corpus, TOPICS, dictionary, passes=2, random_state=1)
    for name, keys, half_keys in ("no keys", None, None), ("stories", trace.story, StoryTracker().trace(shown).story):
        topics = StreamingLdaModel(None, TOPICS, dictionary, random_state=1).trace(corpus, keys).topics.argmax(axis=1)
        scored = StreamingLdaModel(None, TOPICS, dictionary, random_state=1).trace(hidden, half_keys)
        forecast, used = TmLdaModel(lda).trace(hidden, half_keys), scored.tokens > 0
        hits = np.mean((forecast.topics.argmax(axis=1) == forecast.forecast.argmax(axis=1))[used])
        print(
            f"{name}: NMI {normalized_mutual_info_score(truth, topics):.3f}, "
            f"surprise {scored.surprise[used].mean():.2f}, main topic forecast {hits:.1%}"
        )


def tweets(start, size, terms=2**18):
    """Eight words each: three from a Zipf law, and five of a story. Stories come and go, and a few are large."""
    random = np.random.default_rng(start)
    story = (start + np.arange(size)) // 100 + random.zipf(1.3, size) % 300
    own = (story[:, None] * 7919 + random.integers(12, size=(size, 5)) * 104_729) % terms
    ids = np.c_[own, (terms ** random.random((size, 3))).astype(int) - 1]
    return sparse.csr_array((np.ones(ids.size), ids.ravel(), 8 * np.arange(size + 1)), (size, terms))


def endurance(million=10**6, batch=10**5):
    tracker = StoryTracker()
    for start in range(0, 10 * million, million):
        seconds = 0
        for first in range(start, start + million, batch):
            matrix, began = tweets(first, batch), time.process_time()
            tracker.update(matrix)
            seconds += time.process_time() - began
        print(f"{tracker.num_documents:,}: {readable(seconds / million)} a document, {megabytes('VmRSS'):.0f} MB")


if __name__ == "__main__":
    {"labels": labels, "endurance": endurance}[sys.argv[1]](*sys.argv[2:])
