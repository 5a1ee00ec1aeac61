"""Saving and loading: every kind of location, resuming, copies, and files that are not what they should be."""

import copy
import gc
import gzip
import io
import logging
import os
import pickle
import stat
import sys
import threading
import types
import weakref
import zlib
from itertools import pairwise
from mmap import mmap as MemoryMap

import numpy as np
import pytest
from gensim import utils
from gensim.corpora import Dictionary, HashDictionary
from gensim.models import LdaModel
from gensim.models.callbacks import PerplexityMetric
from streams import assert_same_model, planted_stream

from gensim_stlda import CopulaLdaModel, ModelFileError, StreamingLdaModel, TmLdaModel
from gensim_stlda.saving import locations, storage

KEYS = ["alice", ("thread", 7), None, 3, "bob"]


def keys_for(documents, start=0):
    return [KEYS[i * i % 7 % 5] for i in range(start, start + len(documents))]


@pytest.fixture
def model(model_class, planted):
    corpus = planted.corpus[:200]
    return model_class(corpus, 8, planted.id2word, random_state=0, keys=keys_for(corpus))


def saved(model, **options):
    file = io.BytesIO()
    model.save(file, **options)
    return file.getvalue()


def reloaded(model, **options):
    return type(model).load(io.BytesIO(saved(model, **options)))


def mapped(model, folder):
    model.save(folder / "mapped")
    return type(model).load(folder / "mapped", mmap="r")


ROUND_TRIPS = {
    "file": lambda model, _: reloaded(model),
    "mmap": mapped,
    "pickle": lambda model, _: pickle.loads(pickle.dumps(model)),
    "deepcopy": lambda model, _: copy.deepcopy(model),
    "copy": lambda model, _: copy.copy(model),
}


@pytest.fixture(params=ROUND_TRIPS)
def round_trip(request, tmp_path):
    return lambda model: ROUND_TRIPS[request.param](model, tmp_path)


# Locations


@pytest.mark.parametrize(
    ("name", "first_bytes"),
    [
        ("a.model", storage.MAGIC),
        ("a.gz", b"\x1f\x8b"),
        ("a.bz2", b"BZh"),
        ("a.xz", b"\xfd7z"),
        ("A.GZ", b"\x1f\x8b"),
        (("話 #%" if sys.platform == "win32" else "話 #?") * 40, b"\x80"),
    ],
    ids=["plain", "gz", "bz2", "xz", "GZ", "long"],
)
@pytest.mark.parametrize("spell", [str, lambda path: path, lambda path: f"file://{path}"], ids=["str", "Path", "uri"])
def test_a_model_is_one_file(model, tmp_path, name, first_bytes, spell):
    model.save(spell(tmp_path / name))
    assert os.listdir(tmp_path) == [name]
    assert (tmp_path / name).read_bytes().startswith(first_bytes)
    assert_same_model(type(model).load(spell(tmp_path / name)), model)


def test_models_can_follow_each_other_in_an_open_file(model, model_class, tmp_path):
    untrained = model_class(num_topics=3)
    with open(tmp_path / "both", "wb") as file:
        file.write(b"abc")
        untrained.save(file)
        model.save(file)
    with open(tmp_path / "both", "rb") as file:
        file.read(3)
        assert_same_model(model_class.load(file), untrained)
        assert_same_model(model_class.load(file), model)
        assert file.read() == b""


def test_a_stream_that_trickles_is_read_whole(model):
    source = io.BytesIO(saved(model))

    class Trickle(io.RawIOBase):
        def readinto(self, buffer):
            return source.readinto(memoryview(buffer)[:5])

    assert_same_model(type(model).load(Trickle()), model)


@pytest.mark.parametrize("room", [100, 0, None])
def test_an_unbuffered_file_gets_every_byte_or_the_save_fails(model, room):
    kept = io.BytesIO()

    class Reluctant(io.RawIOBase):
        def write(self, data):
            return room and kept.write(data[:room])

    if room:
        model.save(Reluctant())
        assert_same_model(type(model).load(io.BytesIO(kept.getvalue())), model)
    else:
        with pytest.raises(BlockingIOError, match="incomplete"):
            model.save(Reluctant())


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="only root can give a file away")
def test_a_save_by_root_leaves_the_file_with_its_owner(model, tmp_path):
    model.save(path := tmp_path / "a")
    os.chown(path, 1234, 4321)
    model.save(path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 4321)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")
def test_saving_over_a_file_keeps_its_permissions_and_its_links(model, tmp_path):
    (tmp_path / "real").write_bytes(b"old")
    (tmp_path / "real").chmod(0o640)
    (tmp_path / "latest").symlink_to("real")
    model.save(tmp_path / "latest")
    assert (tmp_path / "latest").is_symlink()
    assert stat.S_IMODE((tmp_path / "real").stat().st_mode) == 0o640
    assert_same_model(type(model).load(tmp_path / "real"), model)


def test_bad_locations_are_named(model, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing[/\\]+a\.model"):
        model.save(tmp_path / "missing" / "a.model")
    with pytest.raises(FileNotFoundError, match=r"a\.model"):
        type(model).load(tmp_path / "a.model")
    with pytest.raises(PermissionError if sys.platform == "win32" else IsADirectoryError):
        model.save(tmp_path)
    for wrong in io.StringIO(), None:
        with pytest.raises(TypeError, match="binary mode"):
            model.save(wrong)
        with pytest.raises(TypeError, match="binary mode"):
            type(model).load(wrong)


@pytest.fixture
def ftp(tmp_path):
    """The URI of a local server that keeps its files in `tmp_path`."""
    servers = pytest.importorskip("pyftpdlib.servers")
    from pyftpdlib import authorizers, handlers, ioloop

    class Handler(handlers.FTPHandler):
        authorizer = authorizers.DummyAuthorizer()

    Handler.authorizer.add_user("dummy", "dummy", str(tmp_path), perm="elrw")
    server, stop = servers.FTPServer(("127.0.0.1", 0), Handler, ioloop.IOLoop()), threading.Event()

    def serve():
        while not stop.is_set():
            server.ioloop.loop(0.02, blocking=False)

    (thread := threading.Thread(target=serve)).start()
    yield f"ftp://dummy:dummy@127.0.0.1:{server.address[1]}"
    stop.set()
    thread.join()
    server.close_all()


@pytest.fixture
def failing_compressor(monkeypatch):
    def fail(*_):
        raise zlib.error("the compressor failed")

    return lambda: monkeypatch.setattr(gzip.GzipFile, "write", fail)


@pytest.mark.parametrize("name", ["news", "news.gz"])
def test_a_save_over_ftp_that_cannot_be_made_ready_leaves_the_old_model(model, ftp, name, failing_compressor):
    model.save(f"{ftp}/{name}")
    model.log = sys.stdout
    with pytest.raises(TypeError, match="Nothing was saved"):
        model.save(f"{ftp}/{name}")
    if name.endswith(".gz"):
        failing_compressor()
        with pytest.raises(zlib.error):
            model.save(f"{ftp}/{name}", ignore="log")
    assert_same_model(type(model).load(f"{ftp}/{name}"), model)


@pytest.fixture(scope="module")
def s3_endpoint():
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def s3(s3_endpoint, monkeypatch):
    """A client of a local server with one bucket. Any other client made meanwhile goes to that server too."""
    import boto3

    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": s3_endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(boto3, "DEFAULT_SESSION", None)
    client = boto3.client("s3")
    assert client.meta.endpoint_url == s3_endpoint
    client.create_bucket(Bucket="models")
    return client


@pytest.mark.parametrize("uri", ["s3://models/news", "s3://models/news.gz"])
def test_a_failed_save_to_s3_leaves_the_old_model(model, planted, s3, uri, monkeypatch):
    model.save(uri)
    old = copy.deepcopy(model)
    model.update(planted.corpus[200:210])

    def interrupted_upload(source, destination, copy_all=locations._copy):
        copy_all(source, destination)
        if "s3" in type(getattr(destination, "__wrapped__", destination)).__module__:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(locations, "_copy", interrupted_upload)
        model.save(uri)
    model.note = lambda: "cannot be pickled"
    with pytest.raises((pickle.PicklingError, AttributeError)):
        model.save(uri)
    assert_same_model(type(model).load(uri), old)
    assert not s3.list_multipart_uploads(Bucket="models").get("Uploads")

    model.save(uri, ignore="note")
    assert_same_model(type(model).load(uri), model)
    with pytest.raises(OSError, match="mmap=None"):
        type(model).load(uri, mmap="r")


def test_a_compressor_that_fails_commits_nothing_to_s3(model, s3, failing_compressor):
    model.save("s3://models/packed.gz")
    failing_compressor()
    with pytest.raises(zlib.error):
        model.save("s3://models/packed.gz")
    assert_same_model(type(model).load("s3://models/packed.gz"), model)


def test_credentials_in_a_uri_are_neither_saved_nor_logged(model, s3, caplog):
    with caplog.at_level(logging.INFO, "gensim_stlda"), caplog.at_level(logging.INFO, "gensim"):
        model.save("s3://dummy:dummy-password@models/private")
    assert "s3://models/private" in caplog.text
    assert "dummy-password" not in caplog.text
    assert b"dummy-password" not in s3.get_object(Bucket="models", Key="private")["Body"].read()


# Resuming


@pytest.fixture(scope="module")
def long_stream():
    """Long enough for recent rows to expire, with words that come late and words that stop."""
    corpus = planted_stream(2600, length=60).corpus
    return [[*bow, (400 + i // 10, 1)] if i % 50 else [] for i, bow in enumerate(corpus)]


@pytest.mark.parametrize(
    "options",
    [
        {"num_topics": 40},
        {"num_topics": 5, "half_life": 3, "max_keys": 2, "alpha": "asymmetric", "eta": 0.1},
        {"num_topics": 150, "topic_dependency": 4, "word_dependency": 0.3},
        {"num_topics": 3, "eta": np.arange(1.0, 31).reshape(3, 10)},
    ],
    ids=["default", "forgetful", "large", "seeded"],
)
def test_resuming_is_the_same_as_never_stopping(model_class, long_stream, options):
    unbroken = model_class(long_stream, keys=keys_for(long_stream), passes=1, random_state=1, **options)
    model, stops = model_class(passes=1, random_state=1, **options), [0, 0, 1, 2, 33, 700, 2090, 2400, 2600]
    for start, stop in pairwise(stops):
        model.update(long_stream[start:stop], keys=keys_for(long_stream[start:stop], start))
        model = reloaded(model)
    assert_same_model(model, unbroken)
    np.testing.assert_array_equal(model.predict_words(key="bob"), unbroken.predict_words(key="bob"))


def test_every_kind_of_copy_resumes_and_stands_alone(model, planted, round_trip):
    before, twin, rest = saved(model), round_trip(model), planted.corpus[200:400]
    twin.update(rest, keys=keys_for(rest))
    assert_same_model(model, type(model).load(io.BytesIO(before)))
    model.update(rest, keys=keys_for(rest))
    assert_same_model(twin, model)
    assert twin.show_topics(current=True) == model.show_topics(current=True)


def test_tm_lda_resumes(planted, round_trip):
    lda = StreamingLdaModel(planted.corpus[:300], 8, planted.id2word, random_state=0)
    model = TmLdaModel(lda, planted.corpus[:100], keys_for(planted.corpus[:100]))
    twin, rest = round_trip(model), planted.corpus[100:200]
    np.testing.assert_array_equal(twin.trace(rest, keys_for(rest)).forecast, model.trace(rest, keys_for(rest)).forecast)


def test_a_mapped_model_learns_without_altering_its_file(model, planted, tmp_path):
    served = mapped(model, tmp_path)
    before = (tmp_path / "mapped").read_bytes()
    assert isinstance(served.alignment.current().long_run.base.base.obj, MemoryMap)
    served.update(planted.corpus[200:300])
    assert (tmp_path / "mapped").read_bytes() == before

    other = type(model).load(tmp_path / "mapped", mmap="r")
    if sys.platform == "win32":
        with pytest.raises(PermissionError, match="mmap"):
            served.save(tmp_path / "mapped")
    else:
        served.save(tmp_path / "mapped")
    assert_same_model(other, model)
    assert_same_model(type(model).load(tmp_path / "mapped"), model if sys.platform == "win32" else served)


def test_a_compressed_file_cannot_be_mapped(model, tmp_path):
    model.save(tmp_path / "a.gz")
    with pytest.raises(OSError, match="mmap=None"):
        type(model).load(tmp_path / "a.gz", mmap="r")


# What travels with a model


def test_options_and_the_users_attributes_travel(model_class, round_trip):
    model = model_class(num_topics=2, per_word_topics=True, dtype=np.float64, half_life=50)
    model.source = {"feed": "news"}
    twin = round_trip(model)
    assert (twin.per_word_topics, twin.dtype, twin.half_life, twin.source) == (True, np.float64, 50, {"feed": "news"})


def test_callbacks_that_refer_to_their_model_refer_to_the_copy(model_class, planted, tmp_path):
    metric = PerplexityMetric(planted.corpus[:5])
    model = model_class(planted.corpus[:50], 4, planted.id2word, callbacks=[metric])
    metric.model = model
    for way in "file", "pickle", "deepcopy":
        twin = ROUND_TRIPS[way](model, tmp_path)
        assert twin.callbacks[0].model is twin


def test_a_dictionary_copied_beside_its_model_is_still_shared(model_class, lee):
    dictionary, corpus, _ = lee
    model = model_class(corpus[:20], 3, dictionary)
    for duplicate in copy.deepcopy, lambda pair: pickle.loads(pickle.dumps(pair)):
        for order in 1, -1:
            new_dictionary, twin = duplicate([dictionary, model][::order])[::order]
            assert twin.id2word is new_dictionary is not dictionary
            assert_same_model(twin, model)


def test_a_hash_dictionary_travels(model_class, lee, round_trip):
    dictionary = HashDictionary(id_range=500)
    model = model_class([dictionary.doc2bow(text) for text in lee[2][:10]], 3, dictionary)
    assert round_trip(model).show_topics() == model.show_topics()


def test_a_model_saved_without_its_dictionary_takes_it_back(model_class, lee):
    dictionary, corpus, _ = lee
    model = model_class(corpus[:50], 3, dictionary)
    dictionary.filter_extremes(no_below=10)
    assert b"government" in saved(model)
    assert b"government" not in saved(model, ignore="id2word")
    twin = reloaded(model, ignore=["state", "id2word"])
    assert model.id2word is dictionary
    assert twin.show_topic(0)[0][0].isdigit()
    twin.id2word = dictionary
    assert twin.show_topics() == model.show_topics()


def test_what_cannot_be_pickled_fails_with_advice_and_replaces_nothing(model, tmp_path):
    model.save(tmp_path / "a")
    model.log = sys.stdout
    with pytest.raises(TypeError, match="ignore="):
        model.save(tmp_path / "a")
    assert os.listdir(tmp_path) == ["a"]
    assert not hasattr(type(model).load(tmp_path / "a"), "log")
    assert reloaded(model, ignore="log").log is None


def test_checkpoints_do_not_pile_up_in_the_lifecycle_events(model):
    for _ in range(3):
        model = reloaded(model)
    assert [event["event"] for event in model.lifecycle_events] == ["created", "saving", "loaded"]


# Among gensim's objects


@pytest.mark.parametrize("load", [LdaModel.load, utils.SaveLoad.load, utils.unpickle])
def test_gensims_own_loaders_say_what_to_use(model, tmp_path, load):
    model.save(tmp_path / "a")
    with pytest.raises(ModelFileError, match=r"StreamingLdaModel\.load"):
        load(str(tmp_path / "a"))


def test_a_model_travels_inside_a_gensim_object(model, tmp_path):
    holder = utils.SaveLoad()
    holder.model, holder.id2word = model, Dictionary()
    attributes = set(vars(model))
    holder.save(str(tmp_path / "holder"), ignore=["id2word", "state"], sep_limit=1)
    twin = utils.SaveLoad.load(str(tmp_path / "holder"), mmap="r").model
    assert set(vars(model)) == attributes
    assert_same_model(twin, model)
    assert twin.id2word == model.id2word


def test_load_reads_a_pickled_model_whole(model, tmp_path):
    utils.pickle(model, str(tmp_path / "a.pickle"))
    assert_same_model(type(model).load(tmp_path / "a.pickle"), model)


# Files that are not right


def test_another_class_is_named(planted):
    with pytest.raises(ModelFileError, match=r"CopulaLdaModel\.load"):
        StreamingLdaModel.load(io.BytesIO(saved(CopulaLdaModel(num_topics=2))))
    with pytest.raises(ModelFileError, match=r"StreamingLdaModel\.load"):
        TmLdaModel.load(io.BytesIO(saved(StreamingLdaModel(num_topics=2))))


def test_a_newer_version_asks_for_an_upgrade(model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(storage, "VERSION", storage.VERSION + 1)
        data = saved(model)
    with pytest.raises(ModelFileError, match="Upgrade"):
        type(model).load(io.BytesIO(data))


@pytest.mark.parametrize("data", [b"", b"topics,words\n1,2\n", pickle.dumps({"not": "a model"}), bytes(100)])
def test_other_files_are_refused(model_class, tmp_path, data):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(ModelFileError, match=r"not a saved model|empty"):
        model_class.load(tmp_path / "a")


def test_bytes_that_read_as_a_huge_length_are_refused(model_class, tmp_path):
    (tmp_path / "a").write_bytes(pickle.BINBYTES8 + (2**62).to_bytes(8, "little") + bytes(100))
    with pytest.raises(ModelFileError, match="damaged"):
        model_class.load(tmp_path / "a")


def test_a_missing_class_is_named(model, monkeypatch):
    module = types.ModuleType("newsroom")
    module.Desk = type("Desk", (str,), {"__module__": "newsroom"})
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "newsroom", module)
        model.observe([(0, 1)], key=module.Desk("sport"))
        data = saved(model)
    with pytest.raises(ModelFileError, match=r"newsroom\.Desk, which this program must define"):
        type(model).load(io.BytesIO(data), trusted=True)


def places_in(data):
    return [*range(1, storage.PREFIX.size + 2), *np.linspace(100, len(data) - 1, 60, dtype=int)]


@pytest.mark.parametrize(
    ("name", "mmap"), [("a", "r"), *((f"a{end}", None) for end in ("", ".gz", ".bz2", ".xz", ".zst"))]
)
def test_a_file_cut_or_changed_anywhere_is_refused_or_unharmed(model_class, planted, tmp_path, name, mmap):
    model = model_class([[(word % 30, count) for word, count in bow] for bow in planted.corpus[:80]], 3)
    model.save(tmp_path / name)
    data = (tmp_path / name).read_bytes()
    cut = [data[:place] for place in places_in(data)]
    changed = [data[:place] + bytes([data[place] ^ 0x10]) + data[place + 1 :] for place in places_in(data)]
    refused = 0
    for damaged in cut + changed:
        (tmp_path / name).unlink()
        (tmp_path / name).write_bytes(damaged)
        try:  # Padding, and a compressor's own header and trailer, hold nothing of the model.
            assert_same_model(model_class.load(tmp_path / name, mmap), model)
        except ModelFileError as error:
            assert name in str(error)
            refused += 1
    assert refused > 0.9 * len(cut + changed)


def test_a_compressed_file_under_a_plain_name_is_refused(model, tmp_path):
    (tmp_path / "a").write_bytes(gzip.compress(saved(model)))
    with pytest.raises(ModelFileError, match="If it is compressed"):
        type(model).load(tmp_path / "a")


def with_first(array, value):
    array = array.copy()
    (array[array.dtype.names[0]] if array.dtype.names else array).flat[0] = value
    return array


@pytest.mark.parametrize("name", ["long_run", "words", "recent", "recent_words", "links", "totals", "clock", "alpha"])
def test_arrays_are_checked_though_their_checksums_hold(model, name):
    values, arrays = storage.read(io.BytesIO(saved(model)))
    array = arrays[name]
    wrong = [array[:-1], array[None], with_first(array, 10**6 if name == "recent_words" else -1)]
    if array.dtype.kind == "f":
        wrong += [with_first(array, np.nan), with_first(array, np.inf), array.astype(np.float16)]
    for others in [arrays | {name: array} for array in wrong] + [{n: a for n, a in arrays.items() if n != name}]:
        file = io.BytesIO()
        storage.write(file, values, others)
        with pytest.raises(ModelFileError, match="not a valid model"):
            type(model).load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize("slot", [-1, 1, 10**6])
def test_a_key_cannot_point_outside_its_own_row(model, slot):
    values, arrays = storage.read(io.BytesIO(saved(model)))
    values["state"]["slots"] = [(key, place or slot) for key, place in values["state"]["slots"]]
    file = io.BytesIO()
    storage.write(file, values, arrays)
    with pytest.raises(ModelFileError, match="keys do not match"):
        type(model).load(io.BytesIO(file.getvalue()))


def test_a_saved_or_loaded_model_is_freed_as_soon_as_it_is_dropped(model_class, planted, tmp_path):
    gc.disable()
    try:
        model = model_class(planted.corpus[:50], 3, planted.id2word)
        model.save(tmp_path / "model")
        references = [weakref.ref(model), weakref.ref(model_class.load(tmp_path / "model"))]
        del model
        assert [reference() for reference in references] == [None, None]
    finally:
        gc.enable()
