"""Workspaces, worktrees, sessions and the card of tasks."""

import shutil

import anyio
from harness import ADMIN, MEMBER, OTHER, USER, has_ended
from work_helpers import (
    LINES,
    commit,
    confirm,
    contents,
    edits,
    git,
    press,
    put,
    repository,
    room_in,
    room_with_worktree,
    worktree_of,
    writes,
)

from dsh_lark.demo.model import Step, call


async def test_cd_keeps_a_user_within_the_roots(bot, folder):
    inside = bot.folder()
    (inside / "项目 一").mkdir()
    (inside / "way out").symlink_to(folder)
    refusals = {
        str(folder): "only within",
        f"{folder}/missing": "only within",
        f"{inside.name}/way out": "only within",
        "..": "only within",
        "missing": "no folder",
        "x" * 300: "no folder",
        f"“{inside.name}／项目 一”": f"Now working in {inside}/项目 一",
    }
    for typed, reply in refusals.items():
        assert reply in (await bot.direct(USER).command(f"/cd {typed}")).text
    assert str(bot.home) in (refusal := await bot.direct().command("/cd ~")).text and "Now" not in refusal.text


async def test_going_back_to_a_saved_workspace_resumes_its_session(bot):
    first, second = bot.folder(), bot.folder()
    room, other = await room_in(bot, first, USER), await room_in(bot, second, OTHER)
    await room.ask(earlier := bot.model.script("Noted."))
    await room.command("/ws save Ａlpha")
    assert "already stands for" in (await other.command("/ws save alpha")).text
    await other.command("/ws save 乙")
    card = await room.command("/ws")
    assert card.text.index("乙") < card.text.index("alpha")
    await room.click(card, "乙")
    await room.ask(elsewhere := bot.model.script("Elsewhere."))
    assert "its session resumes" in await room.click(card, "alpha")
    await room.ask(back := bot.model.script("Back."))
    assert earlier not in (await bot.asked(elsewhere)).text
    assert earlier in (await bot.asked(back)).text and elsewhere not in (await bot.asked(back)).text
    listed = (await bot.direct().command("/ws list")).text
    assert listed.index("alpha") < listed.index("乙")
    assert "Only the person" in (await other.command("/ws remove alpha")).text
    for name in ("alpha", "乙"):
        assert "Forgot" in (await bot.direct().command(f"/ws remove {name}")).text


async def test_a_group_is_shown_no_saved_path_outside_the_roots(bot, folder):
    room = await room_in(bot, folder)
    await room.command("/ws save outside")
    in_private, in_group = (await room.command("/ws")).buttons, (await bot.group().command("/ws")).text
    await room.command("/ws remove outside")
    assert "outside" in in_private and str(folder) not in in_group


async def test_a_thread_stays_in_its_workspace_when_its_chat_moves(bot):
    first, second = bot.folder(), bot.folder()
    room = await room_in(bot, first)
    root = await room.command("/cd")
    await room.ask(earlier := bot.model.script("Noted."), parent=root, in_thread=True)
    await room.command(f"/cd {second}")
    await room.ask(later := writes(bot, "new", "1"), parent=root, in_thread=True)
    assert contents(first) == {"new": b"1"} and earlier in (await bot.asked(later)).text


async def test_the_rest_of_a_worktree_is_not_private(bot, folder):
    group, repo = bot.group(), repository(folder, {"app/a": "1", "shared/b": "shared words"})
    await group.command(f"/cd {repo}/app")
    sibling = call("read", file_path="../shared/b")
    await group.ask(task := bot.model.script(sibling, "Read."), USER)
    assert "shared words" in bot.model.asked(task)[-1].tool_results[0]
    message = group.say(task := bot.model.script(sibling, "Read."), MEMBER)
    await group.click(await group.sees("Approval needed: read"), "Reject")
    await group.ending(message)
    assert "did not allow" in bot.model.asked(task)[-1].tool_results[-1]


async def test_in_place_a_commit_asks_before_it_takes_the_users_own_work(bot, folder):
    room = await room_in(bot, repo := repository(folder))
    await room.command("/worktree off")
    await room.ask(edits(bot, "line 2\n", "agent\n"))
    assert "Committed" in (await room.command("/commit")).text
    put(repo, {"app.txt": "half done", "notes": "mine"})
    question = await press(room, await room.ask(writes(bot, "new", "1")), "Commit")
    assert "did not make, in `app.txt`, `notes`." in question.text and git(repo, "rev-list", "--count", "HEAD") == "2"
    assert "Committed" in await confirm(room, await room.command("/commit All of it\n\nWith my notes"))
    assert git(repo, "log", "-1", "--format=%B") == "All of it\n\nWith my notes"
    assert git(repo, "show", "--name-only", "--format=").split() == ["app.txt", "new", "notes"]


async def test_a_subfolder_on_a_detached_head_and_a_deleted_worktree(bot, folder):
    repo = repository(folder / "仓库", {"sub/app.txt": LINES, "other": "1"})
    git(repo, "checkout", "--detach")
    room = await room_with_worktree(bot, repo / "sub")
    cwd = worktree_of(await room.ask(edits(bot, "line 2\n", "new\n")), repo) / "sub"
    assert cwd.name == "sub" and cwd.parent.parent == bot.rig.folder / "dsh-lark-worktrees"
    assert "+new" in (await room.command("/diff app.txt")).text
    await room.command("/commit")
    assert "on no branch" in (await room.command("/merge")).text
    shutil.rmtree(cwd.parent)
    assert "✅ Done" in (await room.ask(writes(bot, "more", "2"))).text
    assert contents(cwd) == {"app.txt": LINES.replace("line 2\n", "new\n").encode(), "more": b"2"}


async def test_an_empty_repository_is_worked_in_place_also_after_its_first_commit(bot, folder):
    git(folder, "init", "-b", "main")
    room = await room_in(bot, folder)
    assert "Working in place" in (await room.ask(writes(bot, "first", "1"))).text
    assert "Committed" in (await room.command("/commit Begin")).text
    await room.ask(writes(bot, "second", "2"))
    assert git(folder, "log", "--format=%s") == "Begin" and git(folder, "status", "--porcelain") == "?? second"


async def test_working_in_place_and_cleaning(bot):
    repo = repository(bot.folder())
    room = await room_in(bot, repo, USER)
    worktree = worktree_of(await room.ask(earlier := writes(bot, "new", "1")), repo)
    card = await room.command("/worktree")
    assert "has unmerged work" in card.text
    assert "Working in place" in await room.click(card, "Work in place")
    put(repo, {"staged": "1", "app.txt": "unstaged"})
    git(repo, "add", "staged")
    before = git(repo, "status", "--porcelain"), git(repo, "for-each-ref")
    await room.ask(in_place := writes(bot, "here", "2"))
    assert (repo / "here").exists() and earlier in (await bot.asked(in_place)).text
    await confirm(room, await room.command("/undo"))
    assert (git(repo, "status", "--porcelain"), git(repo, "for-each-ref")) == before
    await room.command("/worktree on")
    await room.command("/commit")
    assert "removed: 0. Kept: 1" in (await room.command("/worktree clean")).text
    await confirm(room, await room.command("/merge"))
    put(repo, {".git/info/exclude": "*.log"})
    question = await room.command("/worktree clean")
    put(worktree, {"report.log": "hours of work"})
    await room.click(question, "Confirm")
    await bot.until(lambda: "deleted for good: `report.log`" in question.text)
    assert worktree.exists() and "removed: 1. Kept: 0" in await confirm(room, question)
    assert not worktree.exists() and git(repo, "branch", "--format=%(refname:short)") == "main"
    assert (worktree_of(await room.ask(writes(bot, "again", "3")), repo) / "new").exists()


async def test_a_folder_that_its_repository_ignores_still_has_undo(bot, folder):
    put(repository(folder, {".gitignore": "scratch/\n"}), {"scratch/play/old": "1"})
    room = await room_in(bot, folder / "scratch" / "play")
    assert "`new` +1 (new)" in (await room.ask(writes(bot, "new", "2"))).text


async def test_fork_and_resume(bot):
    room = bot.direct()
    await room.ask(shared := bot.model.script("Trunk."))
    await room.command("/fork")
    await room.ask(forked := bot.model.script("Branch."))
    card = await room.command("/resume")
    assert "Branch." in card.text and "Resumed" in await room.click(card, "Resume")
    await room.ask(back := bot.model.script("Back."))
    assert shared in (await bot.asked(forked)).text and forked not in (await bot.asked(back)).text
    assert (await bot.asked(back)).session == (await bot.asked(shared)).session
    assert "No such session" in (await bot.direct().command(f"/resume {(await bot.asked(back)).session}")).text


async def test_parallel_runs_a_fork_in_its_own_thread_and_worktree(bot, folder):
    room, go_on = await room_with_worktree(bot, repo := repository(folder)), anyio.Event()
    main = worktree_of(await room.ask(earlier := writes(bot, "first", "1")), repo)
    commit(main, {"first": "1"})
    await room.command("/concurrency 1")
    room.say(f"/parallel {(task := writes(bot, 'side', '2', Step('Aside.', hold=go_on)))}")
    card = await room.sees("Aside.")
    assert card.thread_id and earlier in (await bot.asked(task)).text
    assert sorted(contents(worktree_of(card, repo))) == ["app.txt", "first", "side"] and not (main / "side").exists()
    assert "running here already" in (await room.command("/parallel more")).text
    room.say(waiting := bot.model.script("My turn."))
    held = await room.sees("This starts when")
    assert bot.model.asked(waiting) == []
    go_on.set()
    await bot.until(lambda: has_ended(held) and has_ended(card))
    assert "My turn." in held.text
    assert "`side`" in (await room.command("/commit", parent=card, in_thread=True)).text


async def test_parallel_in_an_uncommitted_subfolder_shares_its_files(bot, folder):
    put(repository(folder), {"draft/old": "1"})
    room = await room_in(bot, folder / "draft")
    await room.ask(f"/parallel {writes(bot, 'side', '2')}")
    assert (folder / "draft" / "side").exists()


async def test_parallel_in_a_plain_folder_says_that_files_are_shared(bot):
    group = bot.group(mode="topic")
    message = group.say(f"/parallel {bot.model.script('Aside.')}")
    card = await group.sees("Aside.")
    assert (await group.sees("files are shared")).thread_id == card.thread_id != message.thread_id


async def test_isolation_by_member_and_a_new_group(bot):
    group = bot.group()
    assert "admin role" in (await group.command("/isolation member", USER)).text
    await group.command("/isolation member")
    await group.ask(mine := bot.model.script("Mine."), USER)
    await group.ask(theirs := bot.model.script("Theirs."), OTHER)
    assert mine not in (await bot.asked(theirs)).text
    card = await bot.direct(USER).command("/newg 发布 小组")
    chat = next(chat for chat in bot.world.chats.values() if chat.name == "发布 小组")
    assert list(chat.members) == [USER] and "Mention me" in chat.posts[0].text
    assert card.buttons["Open the chat"]["behaviors"][0]["default_url"].endswith(chat.id)


async def test_tasks_gathers_what_the_asker_may_see(bot):
    busy, asking, broken, desk = (bot.direct(OTHER) for _ in range(4))
    running = busy.say(long := bot.model.script(Step("Busy", hold=anyio.Event())))
    asked = asking.say(question := bot.model.script(call("lark_ask_user", question="Which?", kind="text"), "Thanks."))
    await broken.ask(failing := bot.model.script(Step(status=400)))
    await busy.sees("Busy")
    await asking.sees(lambda post: "Submit" in post.buttons)
    card = await desk.command("/tasks")
    assert all(text in card.text for text in (long, "Which?", failing))
    assert long in (await bot.direct(ADMIN).command("/tasks")).text
    for room, person in ((bot.direct(USER), USER), (bot.group(), OTHER)):
        hidden = (await room.command("/tasks", person)).text
        assert not any(text in hidden for text in (long, "Which?", failing))
    await desk.click(card, "Review")
    await desk.click(await desk.sees("begin with"), "Submit", form={"text0": "The blue one"})
    await asking.ending(asked)
    assert "The blue one" in (await bot.asked(question, 2)).text
    await desk.click(card, "Stop")
    assert "⏹ Stopped" in (await busy.ending(running)).text
    await desk.click(card, "Retry")
    await bot.until(lambda: sum(map(has_ended, broken.posts)) == 2)
    assert (await desk.command("/tasks")).text.count(failing) == 1
