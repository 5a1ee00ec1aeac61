"""Writes small saved models, and the answers that they give: python tests/saved_models/make.py

Once a format version is released, its files stay as they are, and a new version gets new ones. So only the files
that are missing are written.
"""

import copy
import json
import pickle
from contextlib import chdir
from datetime import date
from pathlib import Path
from unittest.mock import patch

import numpy as np
from gensim.corpora import Dictionary
from gensim.test.utils import common_texts

from gensim_stlda import CopulaLdaModel, StreamingLdaModel, TmLdaModel
from gensim_stlda.saving import storage
from gensim_stlda.stories import StoryTracker
from gensim_stlda.text.vectorizer import Vectorizer

FOLDER = Path(__file__).parent
NOTES = {"since": date(2020, 1, 31), "feeds": ("wire", "post"), "weights": {1: 0.5}, "best": np.float32(2)}


def answers(model):
    """What a model knows and what it makes of one more document. None of it depends on a random draw."""
    bow = model.id2word.doc2bow(["graph", "trees", "user"])
    return {
        "ids": model.id2word.doc2idx(["human", "graph", "survey"]),
        "topics": model.get_topics().tolist(),
        "alpha": model.alpha.tolist(),
        "predictions": [model.predict_topics(key=key).tolist() for key in ("computers", ("graphs", 1), "stranger")],
        "mixture": model.trace([bow], keys=["computers"], learn=False).topics.tolist(),
    }


def trace_answers(trace):
    return {"topics": trace.topics.tolist(), "surprise": trace.surprise.tolist(), "labels": trace.labels}


def tracker_answers(tracker):
    """It learns one more document, so call it on a copy."""
    step = tracker.observe(tracker.id2word.doc2bow(common_texts[7]))
    return {"documents": tracker.num_documents, "story": int(step.story), "novelty": round(float(step.novelty), 2)}


def vectorizer_answers(vectorizer):
    counts = vectorizer.transform(["Graph minors: the trees of a user", "Unheard of"])
    return {"words": vectorizer.dictionary.token2id, "counts": counts.toarray().tolist()}


def keep(name, write, known):
    if not Path(name).exists():
        write(Path(name))
        Path(name).with_suffix(".json").write_text(json.dumps(known) + "\n", "utf-8")


def pickled(value):
    return lambda path: path.write_bytes(pickle.dumps(value))


def main():
    np.random.seed(0)  # The models use NumPy's global generator, as they do by default.
    dictionary, version = Dictionary(common_texts), f"v{storage.VERSION}"
    corpus = [dictionary.doc2bow(text) for text in common_texts] * 20
    keys = (["computers"] * 5 + [("graphs", 1)] * 4) * 20
    models = [cls(corpus, 3, dictionary, keys=keys) for cls in (StreamingLdaModel, CopulaLdaModel)]
    for model in [*models, TmLdaModel(models[0], corpus, keys)]:
        model.notes = NOTES
        keep(f"{type(model).__name__}.default.{version}.model", model.save, answers(model))
    keep(f"StreamingLdaModel.pickled.{version}.pickle", pickled(models[0]), answers(models[0]))
    trace = models[0].trace(corpus, keys)
    keep(f"Trace.{version}.pickle", pickled(trace), trace_answers(trace))
    tracker = StoryTracker(dictionary)
    tracker.trace(corpus[:27], keys=keys[:27])
    keep(f"StoryTracker.{version}.model", tracker.save, tracker_answers(copy.deepcopy(tracker)))
    vectorizer = Vectorizer().fit([" ".join(text) for text in common_texts] * 20)
    keep(f"Vectorizer.{version}.model", vectorizer.save, vectorizer_answers(vectorizer))


if __name__ == "__main__":
    # Lifecycle events record the file's path, the platform and Python's build.
    with chdir(FOLDER), patch("platform.platform", lambda: "any"), patch("sys.version", "3"):
        main()
