"""The copula model by brute force, written from its definition and sharing no code with the package."""

from functools import reduce

import numpy as np
from scipy.stats import gamma
from streams import Planted, as_bow, numbered_words


def frank_density(strength, u, v):
    """The derivative of the paper's Eq. 8, over a common factor exp(-λ(u + v)) so that large λ is safe."""
    if not strength:
        return np.ones(np.broadcast(u, v).shape)
    gap, middle = strength * (u - v) / 2, strength * (u + v) / 2
    return -strength * np.expm1(-strength) / (2 * np.cosh(gap) - np.exp(-middle) - np.exp(middle - strength)) ** 2


class Quadrature:
    """A joint distribution over two or three topics' Gamma variables, on a grid of their quantiles."""

    def __init__(self, alpha, points=200):
        edges = 1 - np.linspace(1, 0, points + 1) ** 2  # Finer in the upper tail, where T changes fastest.
        self.u, self.widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
        variables = np.array(np.meshgrid(*[gamma.ppf(self.u, shape) for shape in alpha], indexing="ij"))
        self.mixtures = variables / variables.sum(axis=0)
        self.independent = reduce(np.multiply.outer, [self.widths] * len(alpha))

    def after_point(self, strength, previous_u):
        return reduce(np.multiply.outer, [frank_density(strength, u, self.u) * self.widths for u in previous_u])

    def after(self, strength, joint):
        transitions = frank_density(strength, self.u[:, None], self.u) * self.widths
        transitions /= transitions.sum(axis=1, keepdims=True)
        joint = joint / joint.sum()
        for _ in range(joint.ndim):
            joint = np.tensordot(joint, transitions, (0, 0))
        return joint

    def likelihood(self, topic_counts):
        """Up to a constant."""
        logs = np.tensordot(topic_counts, np.log(self.mixtures), 1)
        return np.exp(logs - logs.max())

    def mean_mixture(self, joint):
        return np.tensordot(self.mixtures, joint, joint.ndim) / joint.sum()


def next_quantiles(random, strength, u):
    """A draw from the copula given u, by inverting the conditional distribution."""
    p = random.random(len(u))
    if not strength:
        return p
    stay = np.log1p(-p) - strength * u
    return (np.logaddexp(stay, np.log(p)) - np.logaddexp(stay, np.log(p) - strength)) / strength


def copula_stream(documents=1500, num_topics=20, num_terms=1000, length=40, alpha=0.1, strengths=(20,), seed=0):
    """Documents drawn from ST-LDA-C, each with a λ chosen from `strengths`."""
    random = np.random.default_rng(seed)
    topics = random.dirichlet(np.full(num_terms, 0.05), num_topics)
    chosen = random.choice(strengths, documents)
    quantiles = [random.random(num_topics)]
    for strength in chosen[1:]:
        quantiles.append(next_quantiles(random, strength, quantiles[-1]))
    variables = gamma.ppf(quantiles, alpha)
    mixtures = variables / variables.sum(axis=1, keepdims=True)
    corpus = [as_bow(random.multinomial(length, mixture @ topics)) for mixture in mixtures]
    return Planted(corpus, numbered_words(num_terms), topics, mixtures, chosen)


def separate_topics(num_topics, words_each):
    """Topics that share no word, so that a document's topic counts are known."""
    return np.kron(np.eye(num_topics), np.full(words_each, 1 / words_each))
