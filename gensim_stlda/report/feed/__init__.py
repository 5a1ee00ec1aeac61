"""`gensim-stlda follow`: lines of JSON in, lines of JSON out, and a checkpoint to resume from."""

from .follower import Follower
from .loop import follow
from .records import RecordReader

__all__ = ["Follower", "RecordReader", "follow"]
