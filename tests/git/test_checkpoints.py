"""Checkpoints on awkward folders."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from work_helpers import (
    Killed,
    contents,
    failing_rename,
    git,
    put,
    repository,
)

from dsh_lark.core.text import UserError
from dsh_lark.git.checkpoints import Checkpoints
from dsh_lark.git.journal import Journal, cut_short

NAMES = ["a", "a/b", "a/b/c", "-rf", "*", ":(top)x", "新 文件", "tab\there", "line\nbreak", "nested/.gitattributes"]


STATES = st.dictionaries(st.sampled_from(NAMES), st.sampled_from([b"", b"* text\r\n", b"\0\xff", b"x\n"]), max_size=5)


def turn(store, action):
    began, before = time.time(), store.begin()
    action()
    return store.close(before, began)


def undo(store, *turns):
    reversal = store.reversal([(work.first_tree, work.last_tree) for work in reversed(turns)])
    with Journal(store.git.directory).whole() as journal:
        store.revert(journal, reversal)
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
    assert [change.path for change in made.changes] == [".gitignore", "key", "log"]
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
    store.keep_only([last.first_tree, last.last_tree])
    assert store.git.attempt("cat-file", "-e", old.last_tree)[0] == 1
    assert undo(store, last) == [] and store.take().tree == kept.last_tree


@pytest.mark.parametrize(
    ("script", "kept", "undone"),
    [
        ("mv data datasets; echo 1 > new", ["datasets/a", "datasets/b"], ["new"]),
        ("mv data datasets; echo 1 >> datasets/b", ["datasets/a", "datasets/b"], []),
        ("mv data/a a; mv app.txt renamed", ["a"], ["app.txt", "renamed"]),
        ("mv data/a app.txt", ["app.txt"], []),
        ("tar cf data.tar data; rm -r data", ["data.tar"], []),
        ("cp -rp data copy", [], ["copy/a", "copy/b"]),
        ("rm -r node_modules; echo 1 > new", [], ["new"]),
    ],
)
def test_undo_leaves_the_only_copy_of_an_ignored_file(place, store, script, kept, undone):
    put(place, {".gitignore": "data/\n", "data/a": "A", "data/b": "B", "app.txt": "app", "node_modules/x": "x"})
    work = turn(store, lambda: subprocess.run(script, shell=True, cwd=place, check=True))
    assert (work.rescued, [change.path for change in work.changes]) == (kept, undone)
    undo(store, work)
    assert all((place / path).exists() for path in kept)


@pytest.mark.parametrize("rule", ["exclude", "global", "global, in a plain folder"])
@pytest.mark.parametrize("stored_earlier", [False, True])
def test_a_change_is_what_git_status_would_show(folder, place, store, monkeypatch, rule, stored_earlier):
    if "plain" not in rule:
        repository(place)
    put(place, {".env": "old"})
    first = (store if stored_earlier else Checkpoints(folder / "checkpoints", place)).begin().tree
    if not stored_earlier:
        store.git.index.unlink()
    if rule == "exclude":
        put(place, {".git/info/exclude": ".env\n"})
    else:
        put(folder, {"ignore": ".env\n", "config": f"[core]\nexcludesFile = {folder / 'ignore'}\n"})
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder / "config"))
    store = Checkpoints(folder / "checkpoints", place)
    work = turn(store, lambda: put(place, {".env": "secret", "new": "1"}))
    assert [change.path for change in work.changes] == ["new"]
    assert store.git("diff-tree", "-r", "--name-only", *store.since(first)).split() == ["new"]


def test_a_split_index_still_tells_which_ignored_files_are_tracked(place, store):
    put(repository(place, {"app.log": "old"}), {".gitignore": "*.log\n"})
    git(place, "update-index", "--split-index")
    assert [change.path for change in turn(store, lambda: put(place, {"app.log": "new"})).changes] == ["app.log"]


@pytest.mark.parametrize("is_killed", [True, False], ids=["kill", "full"])
def test_an_undo_that_fails_at_any_rename_changes_nothing(place, store, monkeypatch, is_killed):
    put(place, {"edited": "old", "removed": "old"})

    def work():
        (place / "removed").unlink()
        put(place, {"edited": "new", "added/file": "new"})

    made = turn(store, work)
    after, reversal = contents(place), store.reversal([(made.first_tree, made.last_tree)])
    for fails_at in count():
        with suppress(Killed, UserError, OSError), failing_rename(monkeypatch, fails_at, is_killed=is_killed):
            with Journal(store.git.directory).whole() as journal:
                store.revert(journal, reversal)
            break
        assert not any(Journal.read(file).recover() for file in cut_short(store.git.directory))
        assert contents(place) == after
    assert fails_at > 2 and contents(place) == {"edited": b"old", "removed": b"old"}
