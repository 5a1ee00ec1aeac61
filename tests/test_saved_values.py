"""Keys and attributes of ordinary types come back as they were, and none of them is pickled."""

import io
import pickle
import re
from collections import Counter, OrderedDict, defaultdict, deque
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from gensim.corpora import Dictionary, HashDictionary
from gensim.test.utils import common_corpus, common_texts
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from streams import assert_same_model

from gensim_stlda import CopulaLdaModel, StreamingLdaModel
from gensim_stlda.saving import pickles, storage

PLAIN_VALUES = [
    *(None, True, -(10**30), -0.0, float("inf"), "話\0\ud800", b"\xff\0", 1j, range(3), (), ["tuple", ["items"]]),
    *({1, (2, "b")}, frozenset("ab"), {(1, 2): [], None: {}}, OrderedDict(b=1, a=2), Counter("aab")),
    *(defaultdict(list, a=[1]), Decimal("1.50"), Fraction(1, 3), UUID(int=7), Path("a/b"), re.compile("a+", re.I)),
    *(date(2020, 2, 29), time(1, 2, tzinfo=UTC), timedelta(-1, 2, 3), datetime(2020, 1, 1, 0, 0, 0, 5)),
    datetime(2020, 10, 25, 2, 30, tzinfo=ZoneInfo("Europe/Paris"), fold=1),
    datetime(2020, 1, 1, tzinfo=timezone(timedelta(hours=9), "JST")),
    *(np.float32(0.1), np.int64(3), np.True_, np.str_("é"), np.str_(""), np.datetime64("2020-01"), np.float32),
    *(np.dtype(">i2"), np.arange(6).reshape(2, 3).T, np.array(2.0), np.empty((0, 3)), np.array(["ab", "c"])),
    np.ones(2, [("a", "i1"), ("b", "f8", (2,))]),
    # Long sequences of one type are stored as arrays.
    *([str(i) for i in range(99)], [""] * 99, ["a\0b"] * 99, list(range(99)), [2**63] * 99, [True] * 99, [0.1] * 99),
    *(list(np.arange(99)), [(str(i), i) for i in range(99)], dict.fromkeys(range(99), "\ud800")),
]


def reloaded(value):
    file = io.BytesIO()
    storage.write(file, {"value": value}, {}, owner=file)
    return storage.read(io.BytesIO(file.getvalue()))[0]["value"]


def assert_alike(found, value):
    assert type(found) is type(value)
    np.testing.assert_equal(found, value)
    assert isinstance(value, set | frozenset) or repr(found) == repr(value)


@pytest.fixture
def no_pickling(monkeypatch):
    monkeypatch.setattr(pickles.Pickler, "dump", lambda _, value: pytest.fail(f"{value!r} was pickled"))


@pytest.mark.parametrize("value", PLAIN_VALUES, ids=lambda value: type(value).__name__)
def test_a_plain_value_comes_back_without_pickling(value, no_pickling):
    assert_alike(reloaded(value), value)


def test_a_pickle_of_ordinary_values_needs_no_trust():
    for value in [*PLAIN_VALUES, deque([1], 3), np.array([None, "a"])]:
        assert_alike(pickles.Unpickler(io.BytesIO(pickle.dumps(value)), trusted=False).load(), value)


LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary() | st.dates()


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(LEAVES, inner)))
def test_any_nesting_comes_back(value):
    assert repr(reloaded([value, [value] * 70])) == repr([value, [value] * 70])


def test_an_object_that_is_held_twice_or_holds_itself_stays_one_object():
    words, loop = Dictionary(common_texts), []
    loop.append(loop)
    first, ids, queue, loop = reloaded([words, words.token2id, deque([words]), loop])
    assert first.token2id is ids and queue[0] is first and loop[0] is loop


@pytest.mark.parametrize("bits", [np.random.MT19937, np.random.PCG64, np.random.Philox])
@pytest.mark.parametrize("kind", [np.random.RandomState, np.random.Generator])
def test_a_generator_goes_on_with_the_same_draws(kind, bits, no_pickling):
    random = kind(bits(5))
    random.standard_normal(3)
    twins = reloaded(random), pickles.Unpickler(io.BytesIO(pickle.dumps(random)), trusted=False).load()
    expected = random.standard_normal(4).tolist()
    assert [twin.standard_normal(4).tolist() for twin in twins] == [expected] * 2


def test_a_sparse_matrix_comes_back(no_pickling):
    matrix = sparse.csr_array(np.eye(3, 4))
    assert_alike(reloaded(matrix).toarray(), matrix.toarray())


@pytest.mark.parametrize("cls", [Dictionary, HashDictionary])
def test_a_dictionary_comes_back_whole(cls, lee, no_pickling):
    words = cls(lee[2][:20])
    assert vars(reloaded(words)) == vars(words)
    assert words[next(iter(words.token2id.values()))]
    assert vars(reloaded(words)) == vars(words)


def test_a_model_that_another_holds_shares_its_dictionary_still(tmp_path, no_pickling):
    words = Dictionary(common_texts)
    model = StreamingLdaModel(common_corpus, 2, words, keys=[UUID(int=i) for i in range(9)])
    model.rival = CopulaLdaModel(common_corpus, 3, words)
    model.rival.rival = model
    model.save(tmp_path / "both")
    twin = StreamingLdaModel.load(tmp_path / "both")
    assert twin.rival.id2word is twin.id2word and twin.rival.rival is twin
    assert_same_model(twin, model)
    assert_same_model(twin.rival, model.rival)


def test_keys_from_a_data_frame_need_no_trust():
    pandas = pytest.importorskip("pandas")
    times = pandas.to_datetime(["2020-01-31 09:30"])
    keys = [times[0], times.tz_localize("Asia/Tokyo")[0], times.tz_localize("UTC")[0], times[0] - times[0]]
    keys += [times.to_period(unit)[0] for unit in ("h", "D", "W", "M", "Q", "Y")]
    assert reloaded(keys) == keys
