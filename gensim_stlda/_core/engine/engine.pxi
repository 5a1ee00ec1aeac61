# Stochastic collapsed variational inference (SCVB0) for Streaming-LDA, one document at a time.
#
# The model. Document d has a mixture θ whose prior is Dirichlet(α), shifted by a link to the previous document with
# the same key, at a strength λ. Its words come from topics that blend long-run and recent counts, by a weight w.
#
# Learning a document:
#
#     1. The link offers a Dirichlet prior for each λ on a grid.                   links/
#     2. Each word's probability under each topic is read from the tables.         model/topic_view.pxi
#     3. One sweep from left to right gives the posteriors of λ and w.             inference/dependencies.pxi
#     4. With θ integrated out, CVB0 and then Gibbs sweeps assign the words.       inference/sweeps.pxi, learning.pxi
#     5. Each word's row takes a step towards its responsibilities.                model/tables.pxi
#
# In a single pass, training/new_themes.py also moves topics to themes that arrive late, between documents.
#
# `Worker.fit_documents` and `Worker.commit`, in threads/worker.pxi, run these steps. Each equation stands beside the
# code that computes it, and the step-size schedule is in `Tables.tick`.
#
# It differs from SCVB0 in two ways. Each word has its own step size, so a document touches only its own words' rows.
# And the responsibilities that it learns are conditioned on Gibbs draws for the other words, which keeps topics sharp.
#
# Sources:
#
#     Amoualian, Clausel, Gaussier and Amini (2016). Streaming-LDA: A Copula-based Approach to Modeling Topic
#         Dependencies in Document Streams. KDD. The model, and both links.
#     Asuncion, Welling, Smyth and Teh (2009). On Smoothing and Inference for Topic Models. UAI. CVB0.
#     Foulds, Boyles, DuBois, Smyth and Welling (2013). Stochastic Collapsed Variational Bayesian Inference for Latent
#         Dirichlet Allocation. KDD. SCVB0.
#     Mimno, Hoffman and Blei (2012). Sparse Stochastic Inference for Latent Dirichlet Allocation. ICML. Gibbs sweeps
#         within a document, inside stochastic updates of the topics.
#
# The files are included, not imported, so that the whole engine is compiled, and inlined, for each instruction set.

cimport cython
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.limits cimport INT_MAX, INT_MIN
from libc.math cimport INFINITY, exp, exp2, expm1, fabsf, log, log1p, sqrtf
from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from ..io.chunk cimport Chunk, Entry, Span, next_random, prefetch, prefetch_for
from ..io.keys cimport Keys
from ..io.occurrence cimport Occurrence

import numpy as np
from scipy.special.cython_special import psi

from ... import tuning as tuning_module

# Rows of floats.
include "vectors/lanes.pxi"
include "vectors/selection.pxi"
include "vectors/scratch.pxi"

# What is learned, and the probabilities that follow from it.
include "model/tuning.pxi"
include "model/tables.pxi"
include "model/window.pxi"
include "model/topic_view.pxi"
include "model/grid.pxi"
include "links/link.pxi"

# One document.
include "inference/noise.pxi"
include "inference/fit.pxi"
include "inference/seed_words.pxi"
include "inference/shortlist.pxi"
include "inference/dependencies.pxi"
include "inference/sweeps.pxi"
include "inference/seeding.pxi"
include "inference/learning.pxi"

# Many documents, on any number of threads.
include "threads/worker.pxi"
include "threads/job.pxi"

# Whole topics: reading them, their history, their overlaps, and taking tokens back.
include "topics/top_k.pxi"
include "topics/reader.pxi"
include "topics/periods.pxi"
include "topics/overlaps.pxi"
include "topics/unlearning.pxi"

# The clustering with which the search for topics starts.
include "search/clusters.pxi"

include "calls.pxi"
