"""How honest `Trace.effects` is on the State of the Union: with random groups, a new seed, and shortened documents."""

import common  # noqa: F401  # isort: skip

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from gensim_stlda import StreamingLdaModel, Vectorizer
from gensim_stlda.experiments.stream import state_of_the_union

TOPICS = 40
table, random = state_of_the_union(), np.random.default_rng(0)
counts, modern = Vectorizer().fit_transform(table.texts), (table.frame.date >= "1900").to_numpy()
models = [StreamingLdaModel(counts, TOPICS, random_state=seed) for seed in range(4)]
traces = [model.trace(counts, table.keys, learn=False) for model in models]

speakers, names = traces[0].key_codes()
for size in len(names) // 2, 6:
    groups = [(random.permutation(len(names)) < size)[speakers] for _ in range(200)]
    significant = np.mean([traces[0].effects(group).p_value < 0.05 for group in groups])
    print(f"{size} of {len(names)} presidents at random: {significant:.1%} of topics have p < 0.05")

inside = []
for turn in range(4):
    first, fourth, *others = traces[turn:] + traces[:turn]
    partners = linear_sum_assignment(np.corrcoef(first.topics.T, fourth.topics.T)[:TOPICS, TOPICS:], maximize=True)[1]
    effects, estimates = first.effects(modern, other_seeds=others), fourth.effects(modern).estimate.to_numpy()[partners]
    inside += ((effects.low <= estimates) & (estimates <= effects.high))[effects.recurs].tolist()
print(f"a fourth seed is inside for {np.mean(inside):.0%} of the {len(inside) / 4:.0f} topics that recur")

long, whole = counts.sum(axis=1) >= 60, None
for kept in 1, 0.3, 0.1:
    thinned = counts[long]
    thinned.data = random.binomial(thinned.data, kept)
    trace = models[0].trace(thinned, learn=False)
    found = np.array([each.effects(modern[long]).estimate for each in (trace, replace(trace, prior_tokens=None))])
    whole = found if whole is None else whole
    corrected, plain = (found * whole).sum(axis=1) / (whole**2).sum(axis=1)
    print(f"{trace.tokens.mean():.0f} tokens: {corrected:.0%} of the effect is kept, and {plain:.0%} uncorrected")
