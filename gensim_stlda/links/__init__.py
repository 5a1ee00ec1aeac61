"""How a document's mixture depends on the previous one's.

Each link's module has `STRENGTHS`, its grid of λ; `make_link`, which builds its compiled part for the engine; and
`Steps`, its part of the paper's sampler.
"""

from . import dirichlet, frank

LINKS = {"dirichlet": dirichlet, "frank": frank}
