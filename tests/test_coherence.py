import numpy as np
import pytest
from gensim.models import CoherenceModel, LdaModel

from gensim_stlda.evaluation import diversity, npmi


def test_npmi_is_gensims_with_whole_documents_as_windows(lee):
    dictionary, corpus, texts = lee
    model = LdaModel(corpus, 3, dictionary, random_state=0)
    theirs = CoherenceModel(model, texts=texts, coherence="c_npmi", window_size=10**4, topn=3, processes=1)
    np.testing.assert_allclose(npmi(model, iter(corpus), topn=3), theirs.get_coherence_per_topic(), atol=1e-6)


@pytest.mark.parametrize(
    ("documents", "score"),
    [([[0, 1], [0], [1], [2]], 0), ([[0], [1]], -1), ([[2]], -1), ([[0, 1], [2]], 1), ([[0, 1], []], 1)],
)
def test_npmi_at_its_landmarks(documents, score):
    corpus = [[(word, 3) for word in words] for words in documents] * 1500
    assert npmi(np.array([[5, 4, 1]]), corpus, topn=2) == pytest.approx([score])


def test_diversity_counts_distinct_top_words():
    blocks = np.kron(np.eye(3), np.ones(10))
    assert diversity(blocks) == 1
    assert diversity(blocks[[0, 0, 1, 2]]) == 0.75
    assert diversity(blocks, topn=99) == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("topics", "corpus", "message"),
    [(np.eye(2), [[]], "none with words"), ([[1]], [[(0, 1)]], "only one word"), (np.eye(2), [[(2, 1)]], "range")],
)
def test_bad_input_is_named(topics, corpus, message):
    with pytest.raises(ValueError, match=message):
        npmi(topics, corpus)
