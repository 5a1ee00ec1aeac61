"""A planted news feed: routine subjects, into which tests put events, copies and sources."""

from collections import Counter
from typing import NamedTuple

import numpy as np

SUBJECTS, SUBJECT_WORDS, RARE_WORDS = 40, 12, 3000
FIRST_DAY = np.datetime64("2020-01-01T00:00:00")


class Post(NamedTuple):
    day: float
    tokens: list
    source: str
    label: str


def post(random, day, label, source=None):
    """Five of its subject's words, and three that anything may have."""
    own = [f"{label}{word}" for word in random.choice(SUBJECT_WORDS, 5, replace=False)]
    rare = [f"rare{word}" for word in random.integers(RARE_WORDS, size=3)]
    return Post(day, own + rare, source or f"desk{random.integers(8)}", label)


def routine(days=100, per_day=40, seed=0):
    random = np.random.default_rng(seed)
    return [post(random, day, f"s{random.integers(SUBJECTS)}_") for day in random.uniform(0, days, days * per_day)]


def event(label, day, size, days=2.0, source=None):
    """It breaks on `day`, and dies down by a factor of e in `days`."""
    random = np.random.default_rng(size)
    return [post(random, day + delay, label, source) for delay in random.exponential(days, size)]


class Feed:
    def __init__(self, *parts):
        self.posts = sorted(post for part in parts for post in part)
        ids = {}
        self.corpus = [
            [(ids.setdefault(word, len(ids)), count) for word, count in Counter(post.tokens).items()]
            for post in self.posts
        ]
        self.id2word = dict(enumerate(ids))
        self.times = FIRST_DAY + np.array([post.day * 86_400 for post in self.posts]).astype("timedelta64[s]")
        self.keys = [post.source for post in self.posts]
        self.labels = np.array([post.label for post in self.posts])

    def rows(self, label):
        return np.flatnonzero(self.labels == label).tolist()
