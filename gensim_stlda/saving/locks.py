"""Locks that a fork waits for, so that the child gets every model between two changes, and unlocked."""

import os
import threading
import weakref

PATIENCE_SECONDS = 1.0

_locks: set[weakref.ref] = set()  # Unlike a WeakSet, it can be copied while other threads add to it.
_forking = threading.local()


def new_lock() -> threading.RLock:
    lock = threading.RLock()
    _locks.add(weakref.ref(lock, _locks.discard))
    return lock


def _acquire_all() -> None:
    held = _forking.held = set()
    while waiting := {lock for reference in _locks.copy() if (lock := reference())} - held:
        for lock in waiting:
            if not lock.acquire(timeout=PATIENCE_SECONDS):
                # Its holder may need one of ours. Let them go, and start again from this one.
                _release_all()
                lock.acquire()
            held.add(lock)


def _release_all() -> None:
    while _forking.held:
        _forking.held.pop().release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_acquire_all, after_in_parent=_release_all, after_in_child=_release_all)
