"""The tuned numbers of evaluation, each with its reason and the measurement behind it."""

# A document is folded in until a sweep moves less than this share of its mixture, or for this many sweeps.
# On the State of the Union with 40 topics, the perplexity is then within 0.003% of that at a tolerance of 1e-6.
FOLD_IN_TOLERANCE = 1e-4
MOST_FOLD_IN_SWEEPS = 1000
