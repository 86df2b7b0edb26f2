"""Checkpoints on awkward folders."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from work_helpers import (
    contents,
    put,
    repository,
)

from dsh_lark.core.text import UserError
from dsh_lark.git.checkpoints import Checkpoints

NAMES = ["a", "a/b", "a/b/c", "-rf", "*", ":(top)x", "新 文件", "tab\there", "line\nbreak", "nested/.gitattributes"]


STATES = st.dictionaries(st.sampled_from(NAMES), st.sampled_from([b"", b"* text\r\n", b"\0\xff", b"x\n"]), max_size=5)


def turn(store, action):
    before = store.take()
    action()
    return store.close(before)


def undo(store, *turns):
    reversal = store.reversal([(before, after) for before, after, _ in reversed(turns)])
    store.revert(reversal)
    return reversal.clashes


@pytest.fixture
def store(folder, place):
    return Checkpoints(folder / "checkpoints", place)


@settings(max_examples=20)
@given(st.lists(STATES, min_size=2, max_size=3))
def test_undoing_turns_gives_back_the_first_state(scratch, states):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    place, store = folder / "place", Checkpoints(folder / "checkpoints", folder / "place")

    def become(state):
        shutil.rmtree(place, ignore_errors=True)
        put(place, {"nested/.git/HEAD": "ref: refs/heads/main", "nested/.git/refs/a": "", "nested/.git/objects/a": ""})
        put(place, {name: data for name, data in state.items() if not any(o.startswith(f"{name}/") for o in state)})

    become(states[0])
    first = contents(place)
    assert undo(store, *[turn(store, lambda state=state: become(state)) for state in states[1:]]) == []
    assert contents(place) == first


def test_undo_writes_through_no_link(folder, place, store):
    put(place, {"dir/file": "inside", "file": "inside"})
    put(outside := folder / "outside", {"file": "outside"})

    def plant(name, target):
        (shutil.rmtree if name == "dir" else os.unlink)(place / name)
        (place / name).symlink_to(target)

    assert undo(store, turn(store, lambda: (plant("dir", outside), plant("file", outside / "file")))) == []
    assert contents(place) == {"dir/file": b"inside", "file": b"inside"} and not (place / "dir").is_symlink()
    edit = turn(store, lambda: (place / "dir" / "file").unlink())
    plant("dir", outside)
    assert undo(store, edit) == ["dir/file"]
    shutil.rmtree(place)
    place.symlink_to(outside)
    with pytest.raises(UserError, match="replaced by a link"):
        undo(store, edit)
    assert contents(outside) == {"file": b"outside"}


def test_undo_spares_ignored_files_and_private_modes(place, store):
    put(place, {".gitignore": ".env\ncache/\n", ".env": "secret", "cache/data": "1", "key": "old", "log": "old"})
    (place / "key").chmod(0o600)
    made = turn(store, lambda: (put(place, {".gitignore": "log\n", "key": "new"}), (place / "log").unlink()))
    assert [change.path for change in made[2]] == [".gitignore", "key", "log"]
    put(place, {"log": "by hand"})
    assert undo(store, made) == ["log"]
    assert contents(place) == {
        ".gitignore": b".env\ncache/\n",
        ".env": b"secret",
        "cache/data": b"1",
        "key": b"old",
        "log": b"by hand",
    }
    assert (place / "key").stat().st_mode & 0o777 == 0o600


def test_undo_restores_files_that_are_tracked_though_ignored(place, store):
    repository(place, {"app.log": "old", "dist/app.js": "old", "dist/empty": "", "node_modules/patched": "old"})
    put(place, {".gitignore": "*.log\ndist/\n", "dist/built": "old"})
    first = contents(place)
    edited = dict.fromkeys(("app.log", "dist/built", "dist/empty", "node_modules/patched"), "new")
    assert undo(store, turn(store, lambda: (put(place, edited), (place / "dist" / "app.js").unlink()))) == []
    assert contents(place) == {**first, "dist/built": b"new"}


def test_pruning_drops_only_what_no_turn_needs(place, store):
    old, kept = (turn(store, lambda text=text: put(place, {"file": text})) for text in ("old", "kept"))
    last = turn(store, lambda: put(place, {"file": "last"}))
    for file in store.git.objects.rglob("*"):
        os.utime(file, (1, 1))
    store.keep_only(last[:2])
    assert store.git.attempt("cat-file", "-e", old[1])[0] == 1
    assert undo(store, last) == [] and store.take().tree == kept[1]
