"""Training on Dask, on two worker processes on loopback."""

import copy
import os
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest
from gensim.corpora import Dictionary, MmCorpus
from gensim.matutils import corpus2csc
from gensim.models.callbacks import PerplexityMetric
from scipy import sparse
from streams import assert_same_model, planted_stream

from gensim_stlda import DocumentError, StreamingLdaModel, evaluation
from gensim_stlda.state import sums
from gensim_stlda.state.passes import Pass
from gensim_stlda.training import cluster
from gensim_stlda.training.cluster import rounds
from gensim_stlda.training.cluster.shards import pack_shard

dask = pytest.importorskip("dask")
bag = pytest.importorskip("dask.bag")
distributed = pytest.importorskip("distributed")

pytestmark = pytest.mark.filterwarnings("ignore:Sending large graph")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path_factory.mktemp("dask")}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as workers,
        distributed.Client(workers, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def stream():
    return planted_stream(6500, length=30)


@pytest.fixture(scope="module")
def corpus(stream):
    return stream.corpus[:6000]


@pytest.fixture
def train(client, stream):
    def train(corpus, model_class=StreamingLdaModel, **options):
        defaults = {"num_topics": 8, "id2word": stream.id2word, "distributed": client, "random_state": 0}
        return model_class(corpus, **defaults | options)

    return train


def cut(items, size=1500):
    return [items[start : start + size] for start in range(0, len(items), size)]


def true_counts(corpus, half_life=np.inf):
    return corpus2csc(corpus, 400) @ 0.5 ** (np.arange(len(corpus), 0, -1) / half_life)


# Which corpora are sharded

BOW = [(0, 1), (2, 3.0)]


@pytest.mark.parametrize(
    "corpus",
    [[], [[]], BOW, [BOW], [[], BOW], [[[0, 1]]], [np.array(BOW)], [dict(BOW).items()], ["a"], [["a"]], sparse.eye(2)],
)
def test_plain_corpora_are_not_sharded(corpus):
    assert not cluster.is_sharded(corpus)


@pytest.mark.parametrize("corpus", [[[BOW]], [[], [BOW]], [[[], BOW]], ([BOW, BOW],), [sparse.eye(2)]])
def test_lists_of_corpora_are_sharded(corpus):
    assert cluster.is_sharded(corpus)


def test_a_plain_corpus_trains_locally_without_importing_dask():
    script = """
import sys, gensim_stlda
model = gensim_stlda.StreamingLdaModel([[(0, 1)], iter([(1, 1)])], 2, distributed=True)
model.update(bow for bow in [[(0, 1)]])
assert model.num_updates == 3 and "dask" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_missing_client_is_named(train, corpus):
    with pytest.raises(ValueError, match="needs a Dask client"):
        train([corpus[:5]], distributed=True)
    with pytest.raises(TypeError, match="True or a dask"):
        train([corpus[:5]], distributed="a scheduler")


# The sum of the workers


@pytest.mark.parametrize("half_life", [None, 400])
@pytest.mark.parametrize("workers", [1, 3, 9])
def test_workers_add_up_to_the_true_counts_in_any_grouping(corpus, workers, half_life):
    model = StreamingLdaModel([bow[:5] for bow in corpus[:900]], 8, passes=1, half_life=half_life)
    shared, blocks = sums.long_run_of(model.alignment.state), pack_shard(corpus[900:1476], None, 0, 8, None)
    terms = [
        rounds.learn_share(
            shared, rounds.Share(number, [576 // workers] * workers, Pass(True, True, False)), order, blocks
        )
        for number, order in enumerate(np.split(np.arange(18), workers))
    ]
    total = sums.add_terms(*terms)
    expected = true_counts([bow[:5] for bow in corpus[:900]] + corpus[900:1476], half_life or np.inf)
    np.testing.assert_allclose(total.word_counts, expected[: total.terms], rtol=1e-5)
    np.testing.assert_allclose(total.counts().sum(axis=0), total.word_counts, rtol=1e-4)
    np.testing.assert_allclose(total.counts().sum(axis=1), total.topic_tokens, rtol=1e-4)
    assert total.clock[["documents", "counted", "visits"]].item() == (1476,) * 3
    grouped = sums.add_terms(*(sums.add_terms(*group) for group in cut(terms, 2)))
    np.testing.assert_allclose(grouped.counts(), total.counts(), rtol=1e-4, atol=1e-6)


def test_rounds_start_on_one_lane_and_visit_each_block_once_a_pass():
    sizes = np.random.default_rng(0).integers([1, 0], [33, 4000], (50_000, 2))
    homes = np.arange(len(sizes)) // 250 % 100
    plan = list(rounds.plan_rounds(sizes, homes, 49_900, 2, 100, StreamingLdaModel(num_topics=20).alignment.state))
    widths = [len(step.shares) for step in plan[0]]
    assert widths[0] == 1 and max(widths) == 100 and widths[:-1] == sorted(widths[:-1]) and len(widths) < 25
    counted = [step for step in plan[0] if step.shares[0].kind.first]
    for steps, blocks in (counted, 50_000), (plan[1], 49_900):
        assert sorted(np.concatenate([lane for step in steps for lane in step.blocks])) == list(range(blocks))
    work = [sizes[lane, 1].sum() for lane in plan[1][0].blocks]
    assert max(work) < 1.05 * np.mean(work)
    at_home = np.concatenate([homes[lane] == number for step in plan[1] for number, lane in enumerate(step.blocks)])
    assert at_home.mean() > 0.9


# On the cluster


@pytest.mark.parametrize("passes", [1, 3])
def test_two_workers_learn_as_well_as_one_process(train, model_class, stream, corpus, passes):
    shared = train(cut(corpus), model_class, passes=passes, num_topics=16)
    alone = train(corpus, model_class, passes=passes, num_topics=16)
    held_out = stream.corpus[6000:]
    assert evaluation.perplexity(shared, held_out) < 1.02 * evaluation.perplexity(alone, held_out)
    assert shared.num_updates == len(corpus)
    np.testing.assert_allclose(shared.alignment.current().word_counts, true_counts(corpus))


def test_every_form_of_the_same_shards_gives_the_same_model(train, client, corpus, tmp_path):
    shards, keys = cut(corpus), [number // 10 % 4 for number in range(len(corpus))]
    paths = [str(tmp_path / f"{number}.mm") for number in range(len(shards))]
    for path, shard in zip(paths, shards, strict=True):
        MmCorpus.serialize(path, shard)
    expected = train(shards, keys=keys)
    assert_same_model(train([corpus2csc(shard).T for shard in shards], keys=cut(np.array(keys).tolist())), expected)
    assert_same_model(train([*map(MmCorpus, paths), []], keys=keys), expected)
    with client.as_current():
        documents = bag.from_sequence(paths).map(MmCorpus).flatten()
        assert_same_model(train(documents, keys=bag.from_sequence(keys, 1500), distributed=True), expected)


def test_the_result_is_an_ordinary_model(train, model_class, stream, corpus, tmp_path):
    ending = [[(7, 30)]] * 20
    keys = ["reader"] * len(corpus) + ["writer"] * len(ending)
    model = train([*cut(corpus), ending], model_class, keys=keys, half_life=10**6)
    assert (
        model.half_life == 10**6
        and model.alignment.current().settings == train(None, model_class, half_life=10**6).alignment.current().settings
    )
    topic = model.get_topics()[:, 7].argmax()
    assert model.predict_topics(key="writer").argmax() == topic
    assert model.predict_topics(key="writer")[topic] > 1.5 * model.predict_topics(key="stranger")[topic]
    assert model.get_topics(current=True)[topic, 7] > model.get_topics()[topic, 7]

    model.save(tmp_path / "a")
    loaded = model_class.load(tmp_path / "a")
    for each in model, loaded:
        links = each.trace(stream.corpus[6000:]).link
    assert_same_model(loaded, model)
    linked = stream.strengths[6000:] > 0
    assert links[linked].mean() > links[~linked].mean()


def test_a_trained_model_goes_on_with_a_grown_and_pruned_dictionary(train, corpus):
    dictionary = Dictionary()
    texts = [[f"w{word}" for word, count in bow for _ in range(count)] for bow in corpus]
    model = train([dictionary.doc2bow(text, allow_update=True) for text in texts[:1500]], id2word=dictionary)
    dictionary.filter_tokens([0, 1, 2])
    before = model.get_topics()
    bows = [dictionary.doc2bow(text, allow_update=True) for text in texts[1500:]]
    model.update(cut(bows))
    after = model.get_topics()[:, : before.shape[1]]
    assert list((np.sqrt(after) @ np.sqrt(before).T).argmax(axis=1)) == list(range(8))
    assert model.alignment.current().word_counts[3:300] == pytest.approx([dictionary.cfs[i] for i in range(3, 300)])


def test_forgetting_follows_the_streams_order(train, corpus):
    model = train(cut(corpus), half_life=1500, passes=2, id2word=None)
    np.testing.assert_allclose(
        model.alignment.current().word_counts, true_counts(corpus, 1500)[: model.num_terms], rtol=1e-5
    )


def test_a_small_corpus_is_one_ordinary_pass(train, corpus):
    model, expected = (train(corpus[:100], keys=range(100)) for _ in range(2))
    model.update([corpus[100:150], [[]], corpus[150:300]])
    model.update([[[], []]])
    expected.update(corpus[100:300])
    assert_same_model(model, expected)


def test_callbacks_and_progress_follow_the_passes(train, corpus, capsys):
    metric = PerplexityMetric(corpus[:50], title="perplexity")
    model = train(cut(corpus[:2500]), passes=2, callbacks=[metric], progress=True)
    assert len(model.metrics["perplexity"]) == 2
    assert "pass 2 of 2" in capsys.readouterr().err
    assert_same_model(model, train(cut(corpus[:2500]), passes=2))


class OnlyOnWorkers:
    """A shard that makes its documents as it is read, and that the client must not read."""

    def __init__(self, seed):
        self.seed, self.client = seed, os.getpid()

    def __iter__(self):
        assert os.getpid() != self.client
        return iter(planted_stream(1500, seed=self.seed).corpus)


def assert_workers_are_freed(client):
    for _ in range(600):
        if not any(client.has_what().values()):
            return
        time.sleep(0.1)
    pytest.fail("the workers still hold the corpus")


def test_the_client_never_holds_the_corpus(train, client, monkeypatch):
    def refuse(*args):
        raise AssertionError("documents reached the client")

    monkeypatch.setattr(cluster.Blocks, "__setstate__", refuse, raising=False)
    assert train([OnlyOnWorkers(seed) for seed in range(3)]).num_updates == 4500
    assert_workers_are_freed(client)


def test_errors_name_their_place_and_leave_the_model_as_it_was(train, client, corpus, monkeypatch):
    model = train(corpus[:100])
    before = copy.deepcopy(model)
    with pytest.raises(DocumentError, match=r"shard 1, document 2: the word id 400 .* 0 documents"):
        model.update([corpus[:5], [BOW, BOW, [(400, 1)]]])
    with pytest.raises(DocumentError, match="3 keys for 10 documents"):
        model.update(cut(corpus[:10], 5), keys=[1, 2, 3])
    with pytest.raises(DocumentError, match="keys for 1 shards"):
        model.update(cut(corpus[:10], 5), keys=[[1, 2, 3]])
    with pytest.raises(TypeError, match="shard the keys alike"):
        model.update([OnlyOnWorkers(0)], keys=range(1500))
    monkeypatch.setattr(cluster._Job, "finish", lambda *args: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt) as caught:  # Its traceback keeps the job alive.
        model.update(cut(corpus[:3000]))
    assert "0 documents" in caught.value.__notes__[0]
    assert_same_model(model, before)
    assert_workers_are_freed(client)


def learn_share_or_die(marker, shared, lane, *args):
    """The first worker to begin a second lane late in the stream is killed."""
    if lane.number == 1 and shared.numdocs > 2000 and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return rounds.learn_share(shared, lane, *args)


def test_a_killed_worker_costs_only_time(train, client, corpus, tmp_path, monkeypatch):
    expected = train(cut(corpus))
    monkeypatch.setattr(cluster, "learn_share", partial(learn_share_or_die, tmp_path / "killed"))
    assert_same_model(train(cut(corpus)), expected)
    assert (tmp_path / "killed").exists()
    client.wait_for_workers(2)


def test_a_sharded_corpus_gets_the_search_and_the_choice_of_topics(train, corpus, stream):
    model = train(cut(corpus), num_topics="auto")
    assert 8 <= model.num_topics <= 12 and np.median(model.stability) > 0.7
    assert np.minimum(model.get_topics()[:, None], stream.topics).sum(axis=2).max(axis=0).min() > 0.85
    np.testing.assert_allclose(model.state.sstats.sum(axis=0), true_counts(corpus), rtol=1e-4)


def test_scattered_shards_and_keys_give_the_same_model(train, client, corpus):
    keys = [number % 7 for number in range(len(corpus))]
    shards, shard_keys = (client.scatter(cut(items), hash=False) for items in (corpus, keys))
    assert_same_model(train(shards, keys=shard_keys, passes=1), train(cut(corpus), keys=keys, passes=1))


def test_dask_knows_a_states_size():
    from dask.sizeof import sizeof

    state = StreamingLdaModel(num_topics=64, id2word={i: str(i) for i in range(10_000)}).alignment.state
    assert sizeof(state) == pytest.approx(2 * 4 * 64 * 10_000, rel=0.2)


@pytest.mark.parametrize("passes", ["auto", 1])
def test_seed_words_steer_the_workers(train, corpus, stream, passes):
    theme = stream.topics[5]
    seeds = [stream.id2word[i] for i in np.argsort(-(theme**2) / stream.topics.sum(axis=0))[:3]]
    model = train(cut(corpus), passes=passes, seed_words={"five": seeds})
    assert np.minimum(model.get_topics()[0], theme).sum() > 0.75
    assert model.topic_names == {0: "five"}
