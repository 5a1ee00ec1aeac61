"""What a model remembers of each key's previous document."""

from libc.string cimport memset

import logging
from collections import OrderedDict

import numpy as np

from ...limits import MAX_KEY_BYTES

cdef enum:
    BYTES_PER_KEY = 200  # A short string, and its place in `slots`.
    WATCHED_KEYS = 65536


cdef class Keys:
    """One row of `width` floats for each of the `max_keys` most recently used keys, or as many as fit in memory.

    `slots` maps each key to its place in `rows`, the least recently used first.
    """

    def __cinit__(self, Py_ssize_t width, max_keys, slots=(), rows=None):
        if max_keys is None:
            max_keys = max(MAX_KEY_BYTES // (4 * width + BYTES_PER_KEY), 1)
        self.width, self.max_keys = width, max_keys
        self.slots = OrderedDict(slots)
        self.adopt(np.zeros((0, width), np.float32) if rows is None else np.array(rows, np.float32, order="C"))
        if not (
            width > 0
            and len(self.slots) <= max_keys > 0
            and self.rows.shape == (len(self.slots), width)
            and sorted(self.slots.values()) == list(range(len(self.slots)))
        ):
            raise ValueError("the keys do not match their rows")

    def contents(self):
        """The `slots` and `rows` that would make these keys again."""
        return list(self.slots.items()), self.rows[:len(self.slots)]

    def __reduce__(self):
        return Keys, (self.width, self.max_keys, *self.contents())

    def __len__(self):
        return len(self.slots)

    cdef int adopt(self, rows) except -1:
        cdef float[:, ::1] view = rows
        self.rows, self.data = rows, &view[0, 0] if view.size else NULL
        return 0

    cpdef assign(self, Chunk chunk):
        """Give each document of the chunk its key's row. An empty document only looks, and may find none."""
        cdef Py_ssize_t d
        cdef int slot = -1
        previous_key = self
        for d in range(chunk.size):
            key = None if chunk.keys is None else chunk.keys[d]
            if chunk.spans[d].size == 0:
                chunk.spans[d].slot = self.slots.get(key, -1)
                continue
            slot = (slot if slot >= 0 else ~slot) if key is previous_key else self.slot_for(key)
            chunk.spans[d].slot, previous_key = slot, key
        if chunk.size == 1 and slot < 0 and chunk.spans[0].size:
            # If Ctrl-C comes before the document is learned, its key must not inherit another's link.
            memset(self.data + ~slot * self.width, 0, self.width * sizeof(float))

    cdef int slot_for(self, key) except? -1:
        slot = self.slots.get(key)
        if slot is not None:
            self.slots.move_to_end(key)
            return slot
        slot = len(self.slots)
        if slot == self.max_keys:
            slot = self.replace_oldest(key)
        elif slot == len(self.rows):
            rows = np.zeros((min(2 * slot + 1, self.max_keys), self.width), np.float32)
            rows[:slot] = self.rows
            self.adopt(rows)
        self.slots[key] = slot
        return ~slot

    cdef int replace_oldest(self, key) except -1:
        """Drop a key, and return its row. That costs a link only if the key comes back, which is then logged, once."""
        if not self.num_dropped:
            self.dropped = np.full(WATCHED_KEYS, -1, np.intp)  # No hash is -1.
        cdef Py_ssize_t code = hash(key)
        if self.dropped[<size_t>code % WATCHED_KEYS] == code and not self.warned:
            self.warned = True
            logging.getLogger("gensim_stlda").warning(
                "only the latest %s keys are remembered, and one that was dropped has come back, so its document "
                "starts afresh. Raise max_keys to keep such links", f"{self.max_keys:,}"
            )
        oldest, slot = self.slots.popitem(last=False)
        code, self.num_dropped = hash(oldest), self.num_dropped + 1
        # A watched key is seldom replaced, since it may be long in coming back.
        if self.dropped[<size_t>code % WATCHED_KEYS] == -1 or self.num_dropped % 64 == 0:
            self.dropped[<size_t>code % WATCHED_KEYS] = code
        return slot
