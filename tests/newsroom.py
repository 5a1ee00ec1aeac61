"""A small made-up feed with known topics, one event and one rising topic."""

from itertools import product

import numpy as np
import pandas as pd

THEMES = {
    "sport": "goal striker keeper league stadium referee coach penalty trophy derby",
    "money": "bank loan profit shares market bond lender credit investor dividend",
    "farms": "wheat harvest tractor cattle barley drought acre orchard dairy grain",
    "space": "rocket orbit comet lunar telescope galaxy satellite crater launch planet",
}
NAMES = ["".join(letters) for letters in product("bdfgklmnpr", "aeiou", "vxzj", ["ak", "ul"])]
EVENT_WORDS = "volcano lava eruption ash evacuated island"
EVENT_DAY = pd.Timestamp("2021-04-11")


def newsroom(size=1600):
    """Eight texts a day from 2021 on. The north desk favours sport, and space is rare until the last 15%."""
    random, rows = np.random.default_rng(0), []
    for row in range(size):
        time, author = pd.Timestamp("2021-01-01") + pd.Timedelta(hours=3 * row), int(random.integers(12))
        weights = np.array([3 if author < 6 else 1, 2, 2, 6 if row >= 0.85 * size else 0.5])
        theme = random.choice(list(THEMES), p=weights / weights.sum())
        words = THEMES[theme]
        if 0 <= (time - EVENT_DAY).days < 4 and row % 4:
            theme, words = "event", f"{EVENT_WORDS} {EVENT_WORDS} {words}"
        text = "The " + " and ".join(random.choice(words.split(), 8))
        text += f", say {' and '.join(random.choice(NAMES, 4))}."
        rows.append((time, f"writer {author}", "north" if author < 6 else "south", theme, text))
    return pd.DataFrame(rows, columns=["date", "author", "desk", "theme", "text"])


def topic_of(result, word):
    return next(topic for topic, words in enumerate(result.model.topic_words(10)) if word in words)
