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
GROUP_FOLDER = Text(
    "本群在自己的目录 {folder:code} 中工作，看不到 {path:code}。管理员发送 `/worktree share` 可改为共用后者。",
    "This group works in a folder of its own, {folder:code}, and cannot see {path:code}. An admin can send "
    "`/worktree share` to use that one instead.",
)
WAITING_FOR_FOLDER = Text(
    "另一个聊天正在这个目录里工作，等它结束后开始。不想等的话，可以停止后发送 `/worktree on`。",
    "Another chat is working in this folder, and this starts when it ends. Not to wait, stop and send `/worktree on`.",
)
REDIRECTION_SET_ASIDE = Text(
    "⚠️ 出现了 `.git/commondir`，它会让你的 git 改用别处的配置和钩子。已改名为 {path:code}，请在本机检查。",
    "⚠️ A `.git/commondir` appeared, which would have your git take its settings and hooks from elsewhere. It is now "
    "{path:code}; check it on the machine.",
)
FILLING = Text("正在准备工作树…", "Preparing the worktree…")
LEFT_BEHIND = Text(
    "{path:code} 里这些被忽略或未提交的内容没有带到工作树：{paths}。管理员可以点下方按钮，或发送 `/worktree bring`。",
    "Ignored or uncommitted, these stayed behind in {path:code}: {paths}. An admin can use the button, or send "
    "`/worktree bring`.",
)
BRING = Text("带过来", "Bring them along")
SETTING_UP = Text("正在运行初始化命令…", "Running the set-up command…")
SET_UP = Text("初始化命令已完成。", "The set-up command has run.")
SETUP_FAILED = Text(
    "⚠️ 初始化命令失败（退出码 {code}），依赖可能不全。可以让智能体修复，或由管理员用 `/worktree setup` 修改。",
    "⚠️ The set-up command failed with exit code {code}, so dependencies may be missing. Ask the agent to fix that, or "
    "an admin to change it with `/worktree setup`.",
)
SETUP_TOO_SLOW = Text(
    "⚠️ 初始化命令 {minutes} 分钟仍未结束，已终止。请管理员用 `/worktree setup` 修改。",
    "⚠️ The set-up command was stopped after {minutes} minutes. An admin can change it with `/worktree setup`.",
)
SETUP_NEEDS_SANDBOX = Text(
    "⚠️ 本机没有完整的沙箱，初始化命令没有运行。请让智能体安装依赖；`dsh-lark doctor` 会说明如何启用沙箱。",
    "⚠️ The set-up command did not run, since this machine has no full sandbox. Ask the agent to install the "
    "dependencies; `dsh-lark doctor` says how to get the sandbox.",
)
SETUP_OUTPUT = Text("初始化命令的输出", "Output of the set-up command")
AGENT_HAS_OUTPUT = Text(
    "群里不显示输出。智能体已经看到，可以问它。", "A group is not shown it. The agent has it, so ask."
)
SET_UP_AGAIN = Text("下个任务前重新初始化", "Set up again before the next task")
UNMERGED = Text("有未合并的改动", "has unmerged work")
IN_USE = Text("正在使用", "in use")
REMOVED = Text("已删除", "removed")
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
