"""Loading runs nothing that a file names, unless the file is trusted. The stand-in for harm is making a folder."""

import io
import os
import pickle
import sys
import zlib
from dataclasses import dataclass

import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import LdaModel
from gensim.test.utils import common_corpus, common_dictionary, datapath
from streams import assert_same_model

from gensim_stlda import ModelFileError, StreamingLdaModel, TmLdaModel
from gensim_stlda.saving import storage


@dataclass(frozen=True)
class Desk:
    name: str


class Reduces:
    def __init__(self, *recipe):
        self.recipe = recipe

    def __reduce__(self):
        return self.recipe


@pytest.fixture
def harm(tmp_path):
    yield Reduces(os.mkdir, (str(tmp_path / "ran"),))
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def model():
    return StreamingLdaModel(common_corpus, 2, common_dictionary, passes=1, keys=[Desk("sport")] * 9)


@pytest.fixture
def lda():
    return LdaModel(common_corpus, 2, common_dictionary, random_state=0)


def write_version_1(model, path):
    values, arrays = model.__getstate__()
    index = [(name, np.lib.format.dtype_to_descr(a.dtype), a.shape, zlib.crc32(a)) for name, a in arrays.items()]
    header = pickle.dumps((values, index))
    data = storage.PREFIX.pack(storage.MAGIC, 1, len(header), zlib.crc32(header)) + header
    for array in arrays.values():
        data += bytes(-len(data) % 64) + array.tobytes()
    path.write_bytes(data)


WRITERS = {
    "version 2": StreamingLdaModel.save,
    "version 1": write_version_1,
    "pickle": lambda model, path: path.write_bytes(pickle.dumps(model)),
}
writers = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


@writers
def test_a_class_of_the_users_is_named_and_opens_when_trusted(model, write, tmp_path):
    write(model, tmp_path / "a")
    with pytest.raises(ModelFileError, match=r"test_trust\.Desk.*trusted=True"):
        StreamingLdaModel.load(tmp_path / "a")
    assert_same_model(StreamingLdaModel.load(tmp_path / "a", trusted=True), model)


def test_saving_warns_only_if_loading_will_need_trust(model, caplog):
    plain = StreamingLdaModel(common_corpus, 2, passes=1)
    plain.last = plain.trace(common_corpus)
    plain.save(file := io.BytesIO())
    assert "trusted" not in caplog.text
    assert len(StreamingLdaModel.load(io.BytesIO(file.getvalue())).last) == 9
    model.save(io.BytesIO())
    assert "trusted=True, since it holds test_trust.Desk" in caplog.text


@writers
def test_an_attribute_runs_nothing(harm, write, tmp_path):
    model = StreamingLdaModel(num_topics=2)
    model.note = harm
    write(model, tmp_path / "a")
    with pytest.raises(ModelFileError, match="mkdir"):
        StreamingLdaModel.load(tmp_path / "a")


def test_a_named_module_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "never_imported.py").write_text("class Desk: pass", "utf-8")
    (tmp_path / "a").write_bytes(b"cnever_imported\nDesk\n.")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ModelFileError, match=r"never_imported\.Desk"):
        TmLdaModel.load(tmp_path / "a")
    assert "never_imported" not in sys.modules


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (Reduces(LdaModel, ()), "constructor of LdaModel"),
        (Reduces(getattr, (Dictionary, "load")), "getattr"),
        (Reduces(np.dtype, ("V8", False, True), (3, "|", None, ("a",), {"a": (np.dtype("O"), 0)}, 8, 1, 0)), "dtype"),
    ],
)
def test_an_admitted_name_serves_only_its_usual_purpose(value, cause, tmp_path):
    (tmp_path / "a").write_bytes(pickle.dumps(value))
    with pytest.raises(ModelFileError, match=cause):
        StreamingLdaModel.load(tmp_path / "a")


def test_an_admitted_class_cannot_be_changed(tmp_path):
    (tmp_path / "a").write_bytes(b"cgensim.utils\nFakeDict\n(N(dVchanged\nI1\nstb.")
    with pytest.raises(ModelFileError, match=r"a change to .*FakeDict"):
        StreamingLdaModel.load(tmp_path / "a")


@pytest.mark.parametrize("suffix", ["", ".state", ".id2word", ".expElogbeta.npy", ".state.sstats.npy"])
def test_none_of_gensims_files_runs_anything(lda, harm, suffix, tmp_path):
    lda.save(str(tmp_path / "lda"), sep_limit=1)
    assert (tmp_path / f"lda{suffix}").exists()
    if suffix.endswith(".npy"):
        np.save(tmp_path / f"lda{suffix}", np.array([harm]))
    else:
        (tmp_path / f"lda{suffix}").write_bytes(pickle.dumps(harm))
    with pytest.raises(ModelFileError, match=f"lda{suffix}: .*(mkdir|allow_pickle)"):
        StreamingLdaModel.load(tmp_path / "lda")


@pytest.mark.parametrize("name", ["lda", "lda.gz"])
def test_a_gensim_model_with_the_users_class_opens_when_trusted(lda, name, tmp_path):
    lda.desk = Desk("sport")
    lda.save(str(tmp_path / name), sep_limit=1)
    with pytest.raises(ModelFileError, match="trusted=True"):
        StreamingLdaModel.load(tmp_path / name)
    model = StreamingLdaModel.load(tmp_path / name, trusted=True)
    np.testing.assert_allclose(model.get_topics(), lda.get_topics(), rtol=1e-5)


@pytest.mark.parametrize("name", ["ldamodel_python_2_7", "ldamodel_python_3_5", "lda_3_0_1_model", "pre_0_13_2_model"])
def test_gensims_own_old_files_need_no_trust(name):
    model, lda = StreamingLdaModel.load(datapath(name)), LdaModel.load(datapath(name))
    np.testing.assert_allclose(model.get_topics(), lda.get_topics(), rtol=1e-4)
    assert dict(model.id2word.items()) == dict(lda.id2word.items())


def test_a_gensim_model_without_its_dictionary_names_words_by_id(lda, tmp_path):
    lda.save(str(tmp_path / "lda"), ignore=["id2word"])
    assert StreamingLdaModel.load(tmp_path / "lda").show_topic(0)[0][0].isdigit()
