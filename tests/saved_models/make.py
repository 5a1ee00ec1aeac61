"""Writes a small saved model of each class, and the answers that it gives: python tests/saved_models/make.py

Once a format version is released, its files stay as they are, and a new version gets new ones.
"""

import json
from pathlib import Path

from gensim.corpora import Dictionary
from gensim.test.utils import common_texts

from gensim_stlda import CopulaLdaModel, StreamingLdaModel, TmLdaModel
from gensim_stlda.saving import storage

FOLDER = Path(__file__).parent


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


def main():
    dictionary = Dictionary(common_texts)
    corpus = [dictionary.doc2bow(text) for text in common_texts] * 20
    keys = (["computers"] * 5 + [("graphs", 1)] * 4) * 20
    models = [cls(corpus, 3, dictionary, keys=keys, random_state=0) for cls in (StreamingLdaModel, CopulaLdaModel)]
    for model in [*models, TmLdaModel(models[0], corpus, keys, window=50)]:
        path = FOLDER / f"{type(model).__name__}.v{storage.VERSION}.model"
        model.lifecycle_events = None  # They would name this machine.
        model.save(path, ignore="random_state")  # NumPy cannot unpickle a later release's generator.
        path.with_suffix(".json").write_text(json.dumps(answers(model)) + "\n", "utf-8")


if __name__ == "__main__":
    main()
