import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from gensim_stlda import CopulaLdaModel, StreamingLdaModel, Vectorizer
from gensim_stlda.sklearn_api import TopicTransformer

THEMES = ["apple pear plum fig lime", "iron tin zinc gold lead", "wave tide reef cove gull"]
RANDOM = np.random.default_rng(0)
LABELS = RANDOM.integers(3, size=240)
TEXTS = [" ".join(RANDOM.choice(THEMES[label].split(), 10)) for label in LABELS]


@parametrize_with_checks([TopicTransformer(3)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("counter", [Vectorizer, CountVectorizer])
def test_a_grid_search_with_labels(counter):
    pipeline = make_pipeline(counter(), TopicTransformer(passes=5, random_state=0), LogisticRegression())
    grid = {"topictransformer__num_topics": [1, 4], f"{counter.__name__.lower()}__min_df": [1, 2]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(TEXTS, LABELS)
    assert search.best_params_["topictransformer__num_topics"] == 4
    assert search.predict(["zinc and gold", "a gull on the reef", "plum and pear"]).tolist() == [1, 2, 0]
    assert search.best_estimator_[:-1].get_feature_names_out().tolist() == [f"topictransformer{k}" for k in range(4)]


def test_the_score_is_that_of_guessing_among_the_likely_words():
    pipeline = make_pipeline(Vectorizer(phrases=False), TopicTransformer(passes=10, random_state=0))
    search = GridSearchCV(pipeline, {"topictransformer__num_topics": [1, 4]}, cv=2).fit(TEXTS)
    one_topic, four = np.exp(-search.cv_results_["mean_test_score"])
    assert one_topic == pytest.approx(15, rel=0.05)  # There are 15 words, and 5 in each theme.
    assert 5 < four < 6.5


@pytest.mark.parametrize(("link", "model_class"), [("dirichlet", StreamingLdaModel), ("copula", CopulaLdaModel)])
def test_partial_fit_follows_the_stream_as_the_model_does(link, model_class):
    vectorizer = Vectorizer()
    counts, keys = vectorizer.fit_transform(TEXTS), np.arange(len(TEXTS)) % 2
    model = model_class(counts, 3, vectorizer.dictionary, passes=1, keys=keys, random_state=0)
    transformer = TopicTransformer(3, link=link, passes=1, random_state=0)
    for start in range(0, len(TEXTS), 80):
        transformer.partial_fit(counts[start : start + 80], keys=keys[start : start + 80])
    np.testing.assert_array_equal(transformer.components_, model.get_topics())
    np.testing.assert_allclose(transformer.transform(counts).sum(axis=1), 1)


def test_an_unknown_link_is_named():
    with pytest.raises(ValueError, match="'frank'"):
        TopicTransformer(link="frank").fit([[1, 2]])
