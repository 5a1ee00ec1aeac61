"""Real kills, a full disk and Ctrl-C."""

import copy
import errno
import itertools
import os
import select
import signal
import subprocess
import sys
import time
import traceback
from contextlib import contextmanager

import numpy as np
import pytest
from streams import assert_same_model

from gensim_stlda import CopulaLdaModel
from gensim_stlda.data import spool
from gensim_stlda.saving import locations
from gensim_stlda.training import learning

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs fork, POSIX signals or resource limits")
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="other systems replace a file that is open")

# Python warns of forking while threads run. These children touch nothing that another thread can hold.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture
def versions(model_class, planted):
    """An older and a newer model."""
    old = model_class(planted.corpus[:50], 8, planted.id2word, random_state=0)
    new = copy.deepcopy(old)
    new.update(planted.corpus[50:100])
    return old, new


def fork(work):
    child = os.fork()
    if child == 0:
        try:
            work()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return child


def exit_code(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def saved_version(path, versions):
    """Which of the versions the file holds, bit for bit."""
    model = type(versions[0]).load(path)
    number = [version.num_updates for version in versions].index(model.num_updates)
    assert_same_model(model, versions[number])
    return number


def save_until(step, stop, model, path):
    """Save, and call `stop` before the save's `step`th call that acts on a file."""
    steps = itertools.count()

    def watch(frame, event, function):
        acts = ("open", "lockf", "chown", "chmod", "write", "close", "fsync", "replace", "unlink")
        if event == "c_call" and function.__name__ in acts and next(steps) == step:
            stop()

    sys.setprofile(watch)
    try:
        model.save(path)
    finally:
        sys.setprofile(None)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


@posix_only
def test_a_kill_at_each_step_of_a_save_leaves_the_old_model_or_the_new(versions, tmp_path):
    path, found = tmp_path / ("a.gz" if isinstance(versions[0], CopulaLdaModel) else "a.model"), []
    versions[0].save(path)
    for step in itertools.count():
        code = exit_code(fork(lambda step=step: save_until(step, die, versions[1], path)))
        found.append(saved_version(path, versions))
        assert len(os.listdir(tmp_path)) <= 2
        if code == 0:
            break
        assert code == -signal.SIGKILL
        for partial in tmp_path.glob(".*"):  # So that every save takes the same steps.
            partial.unlink()
    assert found == sorted(found)
    assert found.count(0) > 10 and found.count(1) > 1


@posix_only
def test_kills_at_random_moments_leave_a_model_and_no_pile_of_files(versions, tmp_path):
    path = tmp_path / "a.model"
    versions[0].save(path)

    def save_for_ever():
        for model in itertools.cycle(versions[::-1]):
            model.save(path)

    for delay in np.random.default_rng(0).uniform(0.005, 0.04, 15):
        child = fork(save_for_ever)
        time.sleep(delay)
        os.kill(child, signal.SIGKILL)
        assert exit_code(child) == -signal.SIGKILL
        saved_version(path, versions)
        assert len(os.listdir(tmp_path)) <= 2


@posix_only
def test_a_save_clears_up_after_killed_saves_under_any_name(versions, tmp_path):
    (tmp_path / ".other.partial").touch()
    exit_code(fork(lambda: save_until(10, die, versions[0], tmp_path / "monday")))
    assert len(os.listdir(tmp_path)) == 2
    versions[1].save(tmp_path / "tuesday")
    assert sorted(os.listdir(tmp_path)) == [".other.partial", "tuesday"]


PAUSED_SAVE = """
import os, sys
from gensim_stlda import StreamingLdaModel

os.fsync = lambda descriptor: (print("written", flush=True), input())
StreamingLdaModel([[(0, 1), (1, 2)]], 2, passes=1).save(sys.argv[1])
"""


def test_a_partial_file_is_removed_once_its_process_is_dead_and_not_before(planted, tmp_path, monkeypatch):
    model = CopulaLdaModel(planted.corpus[:50], 8, planted.id2word, passes=1)
    model.save(tmp_path / "a")
    monkeypatch.setattr(locations, "ABANDONED_SECONDS", -60)
    command = [sys.executable, "-c", PAUSED_SAVE, tmp_path / "a"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline().strip() == b"written"
            model.save(tmp_path / "b")
            assert len(os.listdir(tmp_path)) == 3
        finally:
            child.kill()
    assert_same_model(CopulaLdaModel.load(tmp_path / "a"), model)
    model.save(tmp_path / "b")
    assert sorted(os.listdir(tmp_path)) == ["a", "b"]


@windows_only
def test_a_save_waits_for_a_reader_and_refuses_if_it_stays(versions, tmp_path, monkeypatch):
    path = tmp_path / "a"
    versions[0].save(path)
    with open(path, "rb") as reader:
        monkeypatch.setattr(time, "sleep", lambda seconds: None)
        with pytest.raises(PermissionError, match="another name"):
            versions[1].save(path)
        assert saved_version(path, versions) == 0
        assert os.listdir(tmp_path) == ["a"]
        monkeypatch.setattr(time, "sleep", lambda seconds: reader.close())
        versions[1].save(path)
    assert saved_version(path, versions) == 1


def test_two_saves_at_once_do_not_disturb_each_other(versions, tmp_path):
    path = tmp_path / "a.model"
    for step in range(12):
        save_until(step, lambda: versions[0].save(path), versions[1], path)
        assert saved_version(path, versions) == 1
        assert os.listdir(tmp_path) == ["a.model"]


@posix_only
def test_a_save_in_another_process_leaves_a_partial_file_that_is_in_use(versions, tmp_path):
    def save_elsewhere():
        assert exit_code(fork(lambda: (locations._being_written.clear(), versions[0].save(tmp_path / "b")))) == 0

    save_until(10, save_elsewhere, versions[1], tmp_path / "a")
    assert [saved_version(tmp_path / name, versions) for name in "ab"] == [1, 0]


def test_ctrl_c_at_each_step_of_a_save_leaves_one_whole_file(versions, tmp_path):
    path = tmp_path / "a.model"
    versions[0].save(path)
    for step in range(20):
        with pytest.raises(KeyboardInterrupt):
            save_until(step, lambda: signal.raise_signal(signal.SIGINT), versions[1], path)
        assert saved_version(path, versions) == 0
        assert os.listdir(tmp_path) == ["a.model"]


@contextmanager
def room_for(size):
    """The system refuses to grow any file past this size, as it does on a full disk."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@posix_only
@pytest.mark.parametrize("name", ["a.model", "a.gz", "a.bz2"])
def test_a_disk_that_fills_at_any_byte_leaves_the_old_model(versions, tmp_path, name, monkeypatch):
    path = tmp_path / name
    versions[0].save(path)
    for size in np.linspace(0, path.stat().st_size - 200, 8, dtype=int):
        monkeypatch.setattr(locations, "IN_MEMORY_BYTES", [1, 2**24][size % 2])
        with pytest.raises(OSError, match=name) as caught, room_for(size):
            versions[1].save(path)
        assert caught.value.errno == errno.EFBIG
        assert saved_version(path, versions) == 0
        assert os.listdir(tmp_path) == [name]
    versions[1].save(path)
    assert saved_version(path, versions) == 1


def test_a_full_disk_reported_only_on_sync_leaves_the_old_model(versions, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    versions[0].save(tmp_path / "a")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        versions[1].save(tmp_path / "a")
    assert saved_version(tmp_path / "a", versions) == 0


@posix_only
def test_no_room_for_the_spool_leaves_the_model_as_it_was(versions, planted, monkeypatch):
    model, before = versions[0], copy.deepcopy(versions[0])
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 1000)
    with pytest.raises(OSError, match="TMPDIR"), room_for(50_000):
        model.update(planted.corpus, passes=2)
    assert_same_model(model, before)


def documents_learned(error):
    return int(error.__notes__[-1].split()[-2].replace(",", ""))


@pytest.mark.parametrize("call", ["update", "trace"])
def test_ctrl_c_within_a_chunk_leaves_exactly_the_documents_that_it_reports(model_class, planted, monkeypatch, call):
    corpus, maintain = planted.corpus * 3, learning.maintain
    keys = [i // 3 for i in range(len(corpus))]
    model, expected = (model_class(None, 8, planted.id2word, random_state=0, max_keys=5, passes=1) for _ in range(2))

    def maintain_and_interrupt(state, *args):
        if state.numdocs > 100:
            signal.raise_signal(signal.SIGINT)
        maintain(state, *args)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as caught:
        patch.setattr(learning, "maintain", maintain_and_interrupt)
        getattr(model, call)(corpus, keys=keys)
    learned = documents_learned(caught.value)
    assert 100 < learned < len(corpus)
    expected.update(corpus[:learned], keys=keys[:learned])
    assert_same_model(model, expected)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


ENDLESS_TRAINING = """
import itertools, sys
import gensim_stlda

name, path = sys.argv[1:]
bows = [[(word, 1) for word in range(start, 3000, 7)] for start in range(7)]
for options in {}, {"workers": 2}, {"passes": 10**9}:
    model = getattr(gensim_stlda, name)(bows, 100, **options | {"passes": 1})
    try:
        print("training", flush=True)
        model.update(bows * 100 if "passes" in options else itertools.cycle(bows), passes=options.get("passes", 1))
    except KeyboardInterrupt:
        model.save(path)
        print("stopped", flush=True)
    input()
"""


@posix_only
def test_ctrl_c_stops_an_endless_update_and_leaves_a_usable_model(model_class, tmp_path):
    command = [sys.executable, "-c", ENDLESS_TRAINING, model_class.__name__, tmp_path / "a"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
        try:
            for _ in range(3):
                assert child.stdout.readline() == b"training\n"
                time.sleep(0.2)
                child.send_signal(signal.SIGINT)
                assert select.select([child.stdout], [], [], 60)[0], "Ctrl-C was ignored"
                assert child.stdout.readline() == b"stopped\n"
                model = model_class.load(tmp_path / "a")
                np.testing.assert_allclose(model.get_topics().sum(axis=1), 1, rtol=1e-3)
                assert model.observe([(0, 1), (7, 2)]).topics.sum() == pytest.approx(1, abs=1e-4)
                child.stdin.write(b"\n")
        finally:
            child.kill()
