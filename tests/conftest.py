import signal

import pytest
from streams import lee_articles, planted_stream

from gensim_stlda import CopulaLdaModel, StreamingLdaModel


@pytest.fixture(params=[StreamingLdaModel, CopulaLdaModel], ids=["dirichlet", "copula"])
def model_class(request):
    """Runs a test on both streaming models."""
    return request.param


@pytest.fixture(scope="session")
def planted():
    """A stream of 1,500 documents over 8 planted topics. Tests must not change it."""
    return planted_stream()


@pytest.fixture
def lee():
    """The 300 news articles that gensim ships, as (dictionary, corpus, texts)."""
    return lee_articles()


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_interrupts():
    """A shell's background job starts with Ctrl-C ignored, and several tests press it."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)
