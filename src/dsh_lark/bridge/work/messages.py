from dsh_lark.core.text import Text

IN_WORKTREE = Text(
    "在独立的分支 {branch:code} 上工作，详见 /worktree。",
    "Working on a separate branch, {branch:code}. See /worktree.",
)
IN_PLACE = Text("直接在 {path:code} 中工作。", "Working in place, in {path:code}.")
NOTHING_COMMITTED = Text(
    "{path:code} 里还没有已提交的文件，因此直接在其中工作。",
    "Working in place, in {path:code}, since none of its files is committed yet.",
)
LEFT_BEHIND = Text(
    "{path:code} 里有 {count} 个文件的改动尚未提交，没有带过来。如需基于它们工作，请发送 `/worktree off`。",
    "Uncommitted changes to {count:file|files} stayed behind in {path:code}. To work on those, send `/worktree off`.",
)
NOT_IN_WORKTREE = Text(
    "这个聊天的工作树里没有 {path:code} 目录。请发送 `/worktree off` 直接在原目录工作，或用 /cd 换一个目录。",
    "This chat's worktree has no folder {path:code}. Send `/worktree off` to work in place, or /cd to another.",
)
NO_REPOSITORY = Text(
    "{path:code} 不在 git 仓库中。这里可以用 /diff 和 /undo；也可以让智能体运行 `git init`，或用 /cd 进入一个仓库。",
    "{path:code} is not in a git repository. /diff and /undo work here. For the rest, ask the agent to run "
    "`git init`, or /cd to a repository.",
)
NO_WORK_YET = Text(
    "这个聊天还没有在此仓库中做过改动。请先发一个任务。",
    "This chat has done no work in this repository yet. Send a task first.",
)
WAITING_FOR_SLOT = Text(
    "已有 {limit} 个任务在运行，空出名额后开始。可用 /concurrency 调整。",
    "This starts when a running task ends: the limit is {limit} at once. /concurrency changes it.",
)
NO_CHECKPOINT = Text(
    "本轮没有检查点，文件改动无法撤销。{reason}",
    "This turn has no checkpoint, so its changes cannot be undone. {reason}",
)
CAVEATS = {
    "shared": Text(
        "⚠️ 期间另一个聊天也在这个目录工作，其中可能有它的改动。",
        "⚠️ Another chat worked in this folder meanwhile, and some of these changes may be its own.",
    ),
    "crashed": Text(
        "⚠️ 机器人曾中途退出，重启之前的手动改动也算在其中。",
        "⚠️ The bot went down during the turn, so edits made by hand before it came back are among these.",
    ),
    "missing": Text(
        "⚠️ 有一轮没有检查点，它改动的文件不会恢复。",
        "⚠️ One turn had no checkpoint, so the files that it changed are not restored.",
    ),
}
FILES = Text("**{count} 个文件** +{added} −{removed}", "**{count:file|files}** +{added} −{removed}")
CHANGED_FILE = Text("{path:code} +{added} −{removed}", "{path:code} +{added} −{removed}")
NEW_FILE = Text("{path:code} +{added}（新建）", "{path:code} +{added} (new)")
DELETED_FILE = Text("{path:code} −{removed}（删除）", "{path:code} −{removed} (deleted)")
DIFF = Text("查看改动", "Diff")
UNDO = Text("撤销", "Undo")
COMMIT = Text("提交", "Commit")
OR_TYPE = Text("也可以发送 {lines}", "Or send {lines}")
