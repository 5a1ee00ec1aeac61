"""gensim's own tests of `LdaModel`, run on both our classes."""

import numpy as np
import pytest
from gensim.corpora import MmCorpus
from gensim.test import test_ldamodel as theirs
from gensim.test.utils import datapath

from gensim_stlda import CopulaLdaModel, StreamingLdaModel


class TestStreamingLdaModel(theirs.TestLdaModel):
    class_ = StreamingLdaModel

    def setUp(self):
        np.random.seed(0)  # Their tests leave most models unseeded.
        self.corpus = MmCorpus(datapath("testcorpus.mm"))
        self.model = self.class_(theirs.corpus, id2word=theirs.dictionary, num_topics=2, passes=100)

    @pytest.mark.skip(reason="wants expElogbeta to be a numpy.memmap; we map the topics and compute it from them")
    def test_large_mmap(self):
        super().test_large_mmap()

    @pytest.mark.skip(reason="wants gensim's variational mixture to five digits; ours comes from collapsed inference")
    def test_dtype_backward_compatibility(self):
        super().test_dtype_backward_compatibility()


class TestCopulaLdaModel(TestStreamingLdaModel):
    class_ = CopulaLdaModel
