"""Checkpoints and shipping on awkward folders, and on ones that an agent has tampered with."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from work_helpers import (
    LINES,
    commit,
    confirm,
    contents,
    git,
    put,
    repository,
    room_in,
    room_with_worktree,
    worktree_of,
    writes,
)

from dsh_lark.core.text import UserError
from dsh_lark.git import remotes, shipping, trees
from dsh_lark.git.checkout import Checkout
from dsh_lark.git.checkpoints import Checkpoints
from dsh_lark.git.repository import Redirected, repository_at
from dsh_lark.git.worktrees import Worktree

HOOKS = ("pre-commit", "post-commit", "post-checkout", "post-merge", "post-index-change", "reference-transaction")
NAMES = ["a", "a/b", "a/b/c", "-rf", "*", ":(top)x", "新 文件", "tab\there", "line\nbreak", "nested/.gitattributes"]
STATES = st.dictionaries(st.sampled_from(NAMES), st.sampled_from([b"", b"* text\r\n", b"\0\xff", b"x\n"]), max_size=5)


def booby_trap(directory, alarm):
    """Makes every program that a repository can name touch `alarm`."""
    program = alarm.with_name("program")
    program.write_text(f'#!/bin/sh\necho "$0 $*" >> {alarm}\n')
    program.chmod(0o755)
    (directory / "hooks").mkdir(exist_ok=True)
    for hook in (*HOOKS, "pre-push", "pre-receive", "post-receive", "update"):
        shutil.copy(program, directory / "hooks" / hook)
    keys = "core.fsmonitor core.sshCommand core.alternateRefsCommand diff.external diff.trap.textconv gpg.program"
    for key in (*keys.split(), "merge.trap.driver", "filter.trap.clean", "filter.trap.smudge", "remote.o.receivepack"):
        git(directory, "config", "--file", "config", key, program)
    for key in ("commit.gpgSign", "log.showSignature"):
        git(directory, "config", "--file", "config", key, "true")


def turn(store, action):
    before = store.take()
    action()
    return store.close(before)


def undo(store, *turns):
    reversal = store.reversal([(before, after) for before, after, _ in reversed(turns)])
    store.revert(reversal)
    return reversal.clashes


@pytest.fixture
def place(folder):
    (folder / "place").mkdir()
    return folder / "place"


@pytest.fixture
def store(folder, place):
    return Checkpoints(folder / "checkpoints", place)


def worktree_for(repo):
    with Checkout.open(repository_at(repo), repo.parent) as original:
        worktree = replace(
            Worktree.planned(repo.parent / "trees", repo.parent, "a", repo), base="main", start=original.head
        )
        worktree.create(original, repo.parent)
    return worktree


def commit_in(worktree, files):
    put(worktree.path, files)
    with worktree.open(worktree.origin.parent) as (own, _):
        return shipping.commit(own, "Work")


def merge(worktree):
    with worktree.open(worktree.origin.parent) as (own, original):
        return shipping.merge(own, original, shipping.plan_merge(own, original, "main"))


async def test_nothing_that_the_agent_wrote_runs_through_our_git(bot, folder):
    alarm, remote, decoy = folder / "alarm", folder / "remote.git", repository(folder / "decoy")
    attributes = "* diff=trap merge=trap\n*.secret filter=trap\n"
    repo = repository(folder / "repo", {"app.txt": LINES, "a.secret": "1", ".gitattributes": attributes})
    repository(repo / "module", {"b.secret": "1", ".gitattributes": attributes})
    git(repo, "add", "module")
    git(repo, "commit", "-m", "Add a nested repository")
    git(folder, "clone", "--bare", repo, remote)
    git(repo, "remote", "add", "o", remote)
    put(repo, {"module/b.secret": "2"})
    for directory in (repo / ".git", repo / "module" / ".git", remote, decoy / ".git"):
        booby_trap(directory, alarm)
    decoy_before = contents(decoy / ".git"), contents(decoy)

    room, other = await room_with_worktree(bot, repo), await room_in(bot, repo)
    card = await room.ask(writes(bot, "one", "1"))
    worktree = worktree_of(card, repo)
    assert "did not pass through their git filter" in card.text and "Submodules are empty" in card.text
    put(worktree, {".git": f"gitdir: {decoy}/.git\n", "app.txt": f"top\n{LINES}", "new.secret": "plain"})
    assert "+top" in (await room.command("/diff")).text
    assert "new.secret must pass through a git filter" in (await room.command("/commit")).text
    (worktree / "new.secret").unlink()
    await other.command("/worktree off")
    await other.ask(writes(bot, "two", "2"))
    put(repo, {"app.txt": f"{LINES}bottom\n"})
    assert "Committed" in await confirm(other, await other.command("/commit"))
    assert "Committed" in (await room.command("/commit")).text
    assert "up to date" in (await room.command("/sync")).text
    assert "Merged" in await confirm(room, await room.command("/merge"))
    assert "Pushed" in await confirm(other, await other.command("/push"))
    assert (repo / "app.txt").read_text() == f"top\n{LINES}bottom\n"
    assert (contents(decoy / ".git"), contents(decoy)) == decoy_before
    assert not alarm.exists(), alarm.read_text()
    subprocess.run(["git", "status"], cwd=repo, capture_output=True)
    assert alarm.exists()


@pytest.mark.parametrize(
    "how", ["file", "link", "commondir", "forged worktree", "log", "objects", "alternates", "index"]
)
def test_a_git_directory_that_leads_elsewhere_is_refused(folder, place, how):
    other, own = repository(folder / "other") / ".git", repository(place) / ".git"
    if how in ("file", "link", "forged worktree"):
        shutil.rmtree(own)
    match how:
        case "file":
            own.write_text(f"gitdir: {other}")
        case "link":
            own.symlink_to(other)
        case "commondir":
            put(own, {"commondir": str(other)})
        case "forged worktree":
            put(place, {".git": "gitdir: x/worktrees/y"})
            put(place / "x/worktrees/y", {"gitdir": str(own), "commondir": str(other), "HEAD": "ref: refs/heads/main"})
        case "log":
            (own / "logs" / "HEAD").unlink()
            (own / "logs" / "HEAD").symlink_to(other / "description")
        case "objects":
            (own / "objects" / "00").symlink_to(other)
        case "alternates":
            put(own, {"objects/info/alternates": str(other / "objects")})
        case "index":
            put(own, {"index": (own / "index").read_bytes().replace(b"app.txt", b"../else")})
    with pytest.raises(Redirected), Checkout.open(repository_at(place), folder) as checkout:
        shipping.commit(checkout, "Never")


def test_a_users_own_worktree_and_a_submodule_are_repositories(folder, place):
    repo = repository(place)
    git(repo, "worktree", "add", folder / "linked")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", repository(folder / "library"), "library")
    for top in (folder / "linked", repo / "library"):
        put(top, {"new": "1"})
        with Checkout.open(repository_at(top), folder) as checkout:
            assert shipping.commit(checkout, "Work") == git(top, "rev-parse", "HEAD")
        assert git(top, "status", "--porcelain") == ""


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


@pytest.mark.parametrize("work", ["edited", "staged", "untracked", "ignored"])
def test_a_merge_that_would_touch_uncommitted_work_changes_nothing(place, work):
    worktree = worktree_for(repository(place))
    commit_in(worktree, {"app.txt": "theirs", "new": "theirs", "harmless": "1"})
    name = "app.txt" if work in ("edited", "staged") else "new"
    put(place, {name: "mine", ".git/info/exclude": "new" * (work == "ignored")})
    if work == "staged":
        git(place, "add", name)
        put(place, {name: LINES})
    before = contents(place), git(place, "for-each-ref"), git(place, "ls-files", "--stage")
    with pytest.raises(UserError, match=name):
        merge(worktree)
    assert (contents(place), git(place, "for-each-ref"), git(place, "ls-files", "--stage")) == before


def test_a_merge_leaves_another_branch_that_the_user_is_on(folder, place):
    worktree = worktree_for(repository(place))
    made = commit_in(worktree, {"new": "1"})
    git(place, "switch", "-c", "elsewhere")
    git(place, "worktree", "add", folder / "linked", "main")
    with pytest.raises(UserError, match="another worktree"):
        merge(worktree)
    git(place, "worktree", "remove", folder / "linked")
    assert merge(worktree) == made == git(place, "rev-parse", "main")
    assert not (place / "new").exists() and git(place, "status", "--porcelain") == ""


def test_a_file_in_a_submodules_folder_is_unmerged_work(folder, place):
    repository(repository(place) / "library")
    git(place, "add", "library")
    git(place, "commit", "-m", "Add a submodule")
    worktree = worktree_for(place)
    assert worktree.leftovers(folder) == []
    put(worktree.path, {"library/.hidden": "work"})
    assert worktree.leftovers(folder) is None


@pytest.mark.parametrize("ending", ["keep ours", "discard"])
def test_a_sync_in_conflict_can_end_with_no_change_or_be_discarded(folder, place, ending):
    worktree = worktree_for(repository(place))
    ours = commit_in(worktree, {"app.txt": "ours\n"})
    commit(place, {"app.txt": "theirs\n"})
    base = git(place, "rev-parse", "main")
    with worktree.open(folder) as (own, original):
        assert shipping.sync(own, original, "main") == ["app.txt"]
    if ending == "discard":
        with worktree.open(folder) as (own, _):
            shipping.discard(own, base)
    commit_in(worktree, {"app.txt": "ours\n"})
    assert git(worktree.path, "log", "-1", "--format=%P").split() == ([base] if ending == "discard" else [ours, base])
    assert "nothing to commit, working tree clean" in git(worktree.path, "status")


def test_only_a_worktree_with_no_work_of_its_own_catches_up(folder, place):
    put(repository(place), {"AGENTS.md": "Rules"})
    worktree = worktree_for(place)

    def catches_up():
        commit(place, {"app.txt": git(place, "rev-parse", "main")})
        with worktree.open(folder) as (own, original):
            (notice,) = worktree.catch_up(own, original)
        moved = contents(worktree.path)["app.txt"] == contents(place)["app.txt"]
        assert ("up to date" if moved else "/sync") in notice.plain("en")
        return moved

    assert catches_up()
    put(worktree.path, {"draft": "1"})
    assert not catches_up()
    commit_in(worktree, {})
    assert not catches_up()


def test_lent_instructions_count_only_once_they_are_edited(place):
    put(repository(place), {"AGENTS.md": "Rules"})
    worktree = worktree_for(place)
    assert worktree.leftovers(place.parent) == []
    commit_in(worktree, {"new": "1"})
    assert git(worktree.path, "ls-tree", "--name-only", "HEAD").split() == ["app.txt", "new"]
    assert git(worktree.path, "status", "--porcelain") == ""
    commit_in(worktree, {"AGENTS.md": "Better rules"})
    put(worktree.path, {"AGENTS.md": "Rules"})
    with worktree.open(place.parent) as (own, _):
        assert [change.path for change in own.uncommitted] == ["AGENTS.md"]


def test_instructions_that_link_outside_are_not_copied(folder, place):
    put(folder, {"private": "secret"})
    (repository(place) / "AGENTS.md").symlink_to(folder / "private")
    assert list(contents(worktree_for(place).path)) == ["app.txt"]


def test_in_place_a_subfolder_commits_and_discards_only_itself(folder, place):
    repository(place, {"sub/a": "1", "other": "1"})
    put(place, {"sub/a": "2", "other": "staged"})
    git(place, "add", "other")
    with Checkout.open(repository_at(place), folder, "sub") as checkout:
        shipping.commit(checkout, "Only sub")
    put(place, {"sub/a": "3", "sub/b": "3", "loose": "3"})
    with Checkout.open(repository_at(place), folder, "sub") as checkout:
        assert "+3" in trees.patch(checkout.git, checkout.committed, checkout.working, "sub/b")
        shipping.discard(checkout, checkout.head)
    assert contents(place) == {"sub/a": b"2", "other": b"staged", "loose": b"3"}
    assert git(place, "status", "--porcelain").splitlines() == ["M  other", "?? loose"]


@pytest.mark.parametrize("served", [False, True], ids=["a folder", "a server"])
def test_a_push_is_never_forced(folder, place, served, monkeypatch):
    worktree = worktree_for(repository(place))
    git(folder, "init", "--bare", remote := folder / "remote.git")
    # Stands in for ssh, and runs the remote command here.
    monkeypatch.setenv("GIT_SSH_COMMAND", """sh -c 'sh -c "$2"' ssh""")
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    git(place, "remote", "add", "origin", f"localhost:{remote}" if served else "../remote.git")

    def push():
        with worktree.open(folder) as (own, _):
            remotes.push(own, remotes.remote_of(own, "main"), place)

    for content in ("1", "2"):
        pushed = commit_in(worktree, {"new": content})
        push()
    git(remote, "fsck", "--full")
    git(worktree.path, "commit", "--amend", "-m", "Rewritten")
    with pytest.raises(UserError, match=r"rejected|not here"):
        push()
    assert git(remote, "rev-parse", worktree.branch) == pushed == git(place, "rev-parse", f"origin/{worktree.branch}")


@pytest.mark.parametrize(
    ("url", "link"),
    [
        ("git@github.com:me/app.git", "https://github.com/me/app/pull/new/dsh-lark/x"),
        ("https://token@gitee.com/me/app/", "https://gitee.com/me/app/compare/main...dsh-lark/x"),
        (
            "ssh://git@gitlab.example.com:2222/a/b/app.git",
            "https://gitlab.example.com/a/b/app/-/merge_requests/new?merge_request%5Bsource_branch%5D=dsh-lark/x",
        ),
        ("https://example.com/app.git", ""),
        ("/srv/github/app.git", ""),
    ],
)
def test_the_link_to_a_pull_request(url, link):
    remote = remotes.Remote("origin", url)
    assert remote.request_link("dsh-lark/x", "main") == link and "token" not in remote.shown
