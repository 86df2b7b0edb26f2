from dsh_lark.core.text import Text

WORKSPACES = Text("工作区", "Workspaces")
REVIEW = Text("审阅与交付", "Review and ship")
SESSIONS = Text("会话", "Sessions")
HELP_CD = Text("切换工作区；不带路径则查看当前工作区", "work in another folder; alone, show the current one")
HELP_WS = Text("列出已保存的工作区", "list the saved workspaces")
HELP_WS_SAVE = Text("保存当前目录并命名", "save the current folder under a name")
HELP_WS_USE = Text("切换到已保存的工作区", "go to a saved workspace")
HELP_WS_REMOVE = Text("删除已保存的名称，文件保持不变", "forget a name; its files stay")
HELP_WORKTREE = Text("查看在哪里工作，并列出工作树", "show where the work happens, and list the worktrees")
HELP_WORKTREE_ON = Text("在独立的工作树中工作", "work in a worktree of this chat's own")
HELP_WORKTREE_OFF = Text("直接在原目录中工作", "work in place, in the folder itself")
HELP_WORKTREE_CLEAN = Text("删除已合并的工作树", "remove the worktrees whose work is merged")
HELP_WORKTREE_SHARE = Text(
    "让群成员直接在工作区里工作，不用本群自己的目录",
    "let a group's members work in its workspace, not a folder of its own",
)
HELP_BRING = Text("把留在原目录的文件带到工作树", "copy what stayed behind in the original into this worktree")
HELP_SETUP = Text(
    "每个新工作树运行一次的命令，如 `npm ci`；也可以用 `off`、`again`",
    "the command that runs once in each new worktree, such as `npm ci`; also `off`, `again`",
)
HELP_DIFF = Text("查看全部改动，或某个文件、目录的改动", "show the changes, or those in one file or folder")
HELP_UNDO = Text("撤销上一次改动，对话一并回退", "take back the last turn that changed files, and rewind to before it")
HELP_COMMIT = Text("提交全部改动；默认用任务内容作说明", "commit every change; the message defaults to the task")
HELP_MERGE = Text("把这里的提交合并到基础分支", "merge this chat's commits into the base branch")
HELP_SYNC = Text("把基础分支的新提交合并到这个工作树", "merge the base branch's new commits into this worktree")
HELP_PUSH = Text("推送分支，并给出发起 PR 的链接", "push the branch, and link to a new pull request")
HELP_DISCARD = Text("丢弃尚未合并的全部改动", "drop all the work that is not merged")
HELP_RESUME = Text("查看最近的对话，或回到以前的会话", "show recent messages, or go back to an earlier session")
HELP_FORK = Text("在会话的副本上继续，原会话保留", "continue in a copy of this session, and keep the original")
HELP_PARALLEL = Text("在独立的话题和工作树中并行运行任务", "run a task alongside, in its own thread and worktree")
HELP_CONCURRENCY = Text("这里最多同时运行几个任务", "how many tasks may run here at once")
HELP_ISOLATION = Text("会话按群、话题还是成员划分", "one session for the group, for each topic or for each member")
HELP_NEWG = Text("新建一个群，从全新的会话开始", "create a group with a fresh session")
HELP_TASKS = Text("运行中、等你处理和失败的任务", "what is running, waiting for you or failed")

PATH = Text("{path:code}", "{path:code}")
WORKSPACE = Text("当前工作区：{path:code}", "Workspace: {path:code}")
MOVED = Text("已切换到 {path:code}。", "Now working in {path:code}.")
MOVED_BACK = Text(
    "已切换到 {path:code}，继续这里之前的会话。", "Now working in {path:code}, where its session resumes."
)
NO_SUCH_FOLDER = Text(
    "没有 {path:code} 这个目录。请检查路径；相对路径从当前工作区算起。",
    "There is no folder {path:code}. Check the path; a relative one starts from the current workspace.",
)
OUTSIDE_ROOTS = Text(
    "你只能在 {roots} 之内工作。如需其他目录，请管理员切换，或把它加入 `DSH_LARK_WORKSPACE_ROOTS`。",
    "You may work only within {roots}. For another folder, ask an admin to go there, or to add it to "
    "`DSH_LARK_WORKSPACE_ROOTS`.",
)
SAVED_HINT = Text(
    "`/ws save 名称` 保存当前目录，`/ws use 名称` 切换，`/ws remove 名称` 删除。",
    "`/ws save NAME` saves this folder, `/ws use NAME` goes to one, and `/ws remove NAME` forgets it.",
)
ALSO_SAVED = Text("还有：{names}", "Also saved: {names}")
SAVED = Text("已把 {path:code} 保存为 {name}。", "Saved {path:code} as {name}.")
BAD_NAME = Text(
    "名称最多 40 个字符，只能包含文字、数字、点、下划线和连字符。请换一个。",
    "A name has up to 40 letters, digits, dots, underscores and hyphens. Choose another.",
)
NAME_TAKEN = Text(
    "{name} 已经指向另一个目录。请换个名称，或先发送 /ws remove {name}。",
    "{name} already stands for another folder. Choose another name, or send /ws remove {name} first.",
)
TOO_MANY_SAVED = Text(
    "最多保存 {limit} 个工作区。请先用 /ws remove 删除一个。",
    "At most {limit} workspaces can be saved. Forget one with /ws remove first.",
)
NO_SUCH_NAME = Text(
    "没有你能用的工作区 {name}。发送 /ws 查看列表。", "You have no saved workspace {name}. Send /ws for the list."
)
NOT_YOUR_NAME = Text("只有保存它的人或管理员可以删除。", "Only the person who saved it, or an admin, can remove it.")
NAME_REMOVED = Text("已删除名称 {name}，文件保持不变。", "Forgot {name}. Its files are unchanged.")

WORKTREES = Text("工作树", "Worktrees")
WORKTREE_HERE = Text(
    "在独立的工作树 {path:code} 中工作，分支 {branch:code}。用 /merge 把改动合并回原目录。",
    "Working in a worktree of its own, {path:code}, on branch {branch:code}. /merge brings the work back.",
)
WORKTREE_PENDING = Text(
    "下一个任务会在 {path:code} 的独立工作树中进行。", "The next task gets a worktree of its own, from {path:code}."
)
WORKTREE_LINE = Text("{branch:code} {state}  \n{origin:code}", "{branch:code} {state}  \n{origin:code}")
WORKTREE_HINT = Text(
    "也可以发送 `/worktree on`、`/worktree off` 或 `/worktree clean`。",
    "Or send `/worktree on`, `/worktree off` or `/worktree clean`.",
)
WORK_IN_PLACE = Text("改在原目录工作", "Work in place")
USE_WORKTREE = Text("改用工作树", "Use a worktree")
CLEAN = Text("清理已合并的", "Clean merged")
FILES_STAY = Text("对话继续；已有的改动留在原处。", "The conversation carries on; earlier changes stay where they are.")
ALL_MERGED = Text("已全部合并", "all merged")
CLEAN_TITLE = Text("删除这些工作树？", "Remove these worktrees?")
LOSES_IGNORED = Text(
    "⚠️ 这些被 git 忽略的文件会一并删除，无法找回：{paths}", "⚠️ Its ignored files are deleted for good: {paths}"
)
CLEAN_LATER = Text("还有 {count} 个，请之后再清理一次。", "Clean again afterwards for the other {count}.")
CLEANED = Text("删除了 {removed} 个工作树，保留 {kept} 个。", "Worktrees removed: {removed}. Kept: {kept}.")

ADMIN_OPENS_FOLDER = Text(
    "这样群成员就能改动原目录，因此需要管理员来操作。请联系管理员。",
    "That would let this group's members change the original folder, so it takes an admin. Ask one.",
)
SHARED = Text(
    "该群现在直接在 {path:code} 中工作，群成员可以读写其中的所有文件。在群里发送 `/worktree on` 可恢复。",
    "The group now works in {path:code}, where its members can read and change every file. `/worktree on` there undoes "
    "this.",
)
NOT_A_MEMBERS_GROUP = Text(
    "这只适用于授权群。请先在那个群里发送 /invite group。",
    "That is only for an allowed group. Send /invite group there first.",
)
NOTHING_STAYS_IN_PLACE = Text(
    "这个聊天没有使用工作树，不需要带任何文件。发送 /worktree 查看。",
    "This chat uses no worktree, so there is nothing to bring. See /worktree.",
)
NOTHING_LEFT_BEHIND = Text("原目录里的文件这里都有了。", "This worktree lacks nothing that the original has.")
BRING_TITLE = Text("把这些带到工作树？", "Copy these into the worktree?")
BRING_WARNING = Text(
    "能在这里使用机器人的人都将能读到它们。只要其中一个，可发送 `/worktree bring 路径`；"
    "写进原目录的 `.worktreeinclude`，以后每个工作树都会自动带上。",
    "Whoever may use the bot here can then read them. `/worktree bring PATH` copies one, and every new worktree gets "
    "those that the original's `.worktreeinclude` lists.",
)
BROUGHT = Text("已带过来：{paths}", "Now in this worktree: {paths}")
NOT_BROUGHT = Text(
    "{paths} 在这里已有不同的内容，没有覆盖。可以在原目录提交后发送 /sync。",
    "Not replaced, since this worktree has other content there: {paths}. Commit in the original, then send /sync.",
)
SETUP = Text(
    "{path:code} 的初始化命令：{command:code}\n每个工作树会在下一个任务之前，在沙箱里运行它一次。",
    "Set-up command of {path:code}: {command:code}\nEach worktree runs it once, in the sandbox, before its next task.",
)
IN_DIRECT_CHAT = Text("（已设置，请在私聊里查看）", "(set; ask in a direct chat to see it)")
NO_SETUP = Text(
    "{path:code} 没有初始化命令。可以这样设置：/worktree setup npm ci",
    "{path:code} has no set-up command. Give it one like this: /worktree setup npm ci",
)
SETUP_AGAIN = Text("下一个任务之前会重新运行初始化命令。", "The set-up command runs again before the next task.")
SETUP_TOO_LONG = Text(
    "初始化命令最多 {limit} 个字符。请把它写成仓库里的脚本。",
    "A set-up command has up to {limit} characters. Put it in a script in the repository.",
)
NOT_MERGED = Text("尚未合并的改动", "Changes not yet merged")
NOT_COMMITTED = Text("尚未提交的改动", "Changes not yet committed")
SINCE_FIRST = Text("这个聊天开始工作以来的改动", "Changes since this chat began work")
OF_TURN = Text("#{number} 的改动", "Changes made by #{number}")
NO_CHANGES = Text("没有改动。", "There are no changes.")
NO_CHANGES_IN = Text(
    "{path:code} 没有改动。发送 /diff 查看全部。", "There are no changes in {path:code}. Send /diff to see all."
)
OUTSIDE_WORKSPACE = Text(
    "{path:code} 不在工作区内。请使用相对于工作区的路径。",
    "{path:code} is not in the workspace. Give a path relative to the workspace.",
)
NOT_TEXT = Text("二进制文件、空文件，或只改了权限。", "A binary or empty file, or only its mode changed.")
IN_PATCH = Text(
    "完整内容见随后的补丁文件；也可以用 `/diff 路径` 只看一个文件。",
    "The patch file that follows has all of it. `/diff PATH` shows one file.",
)

LOOK_AGAIN = Text(
    "**还没有执行。** 确认码不对，或情况已有变化，请核对后再确认。",
    "**Nothing was done yet.** That code is wrong or things have changed since, so look again and confirm.",
)
NOTHING_TO_UNDO = Text(
    "这个会话里没有可撤销的任务。更早的任务可以用 `/undo 编号` 撤销，编号见 /jobs。",
    "There is no turn to undo in this session. For an earlier one, send `/undo N` with its number from /jobs.",
)
TURN_GONE = Text(
    "#{number} 已被撤销、已过期，或不属于当前的聊天和工作区。发送 /diff 或 /undo 处理当前的改动。",
    "#{number} is already undone, too old, or from another chat or workspace. /diff and /undo act on the current work.",
)
UNDO_TITLE = Text("撤销 #{number}？", "Undo #{number}?")
QUOTE = Text("> {text}", "> {text}")
LATER_TURNS = Text("它之后的 {count} 轮也会一并撤销。", "This also undoes the {count:turn|turns} after it.")
WILL_REWIND = Text("对话将回退到这一轮之前。", "The conversation goes back to before that turn.")
WILL_REVERT = Text("文件将这样变动：", "Undoing it changes these files:")
NO_FILES_CHANGE = Text("不会改动任何文件。", "No file will change.")
NOT_IGNORED = Text("被 git 忽略且未跟踪的文件不会恢复。", "Ignored files are not restored, unless git tracks them.")
CLASHES = Text(
    "⚠️ {paths} 之后又被改过，与撤销冲突，保持原样。",
    "⚠️ Left as it is, because a later edit clashes with the undo: {paths}",
)
UNDONE = Text("已撤销 #{number}，恢复了 {count} 个文件。", "Undid #{number}. Files restored: {count}.")
REWOUND = Text("对话已回退到这一轮之前。", "The conversation is back to before that turn.")
NOT_REWOUND = Text(
    "这个会话无法回退，智能体仍记得那一轮。如需让它忘掉，请发送 /new。",
    "This session cannot be rewound, so the agent still remembers that turn. Send /new to make it forget.",
)

COMMIT_TITLE = Text("连同其他改动一起提交？", "Commit the other changes too?")
NOT_THE_AGENTS = Text(
    "⚠️ {paths} 里有不是这个聊天的任务做的改动，也会一并提交。如果不想提交，请先在本机移走或贮藏（stash）它们。",
    "⚠️ The commit would also hold changes that this chat's tasks did not make, in {paths}. To leave them out, move or "
    "stash them on the machine first.",
)
MESSAGE_TOO_LONG = Text(
    "这次提交需要确认，说明最多 {limit} 个字符。请缩短后重试。",
    "This commit has to be confirmed, so its message can have up to {limit} characters. Shorten it and try again.",
)
COMMITTED = Text(
    "已提交 {commit:code} 到 {branch:code}：{subject}", "Committed {commit:code} on {branch:code}: {subject}"
)
COMMITS = Text("**{count} 个提交**", "**{count:commit|commits}**")
COMMIT_LINE = Text("{subject}", "{subject}")
MERGE = Text("合并", "Merge")
PUSH = Text("推送", "Push")
SYNC = Text("同步到工作树", "Sync")
RESOLVE = Text(
    "已把 {branch:code} 合并到这个工作树，{paths} 有冲突。请让智能体解决冲突，然后发送 /commit 和 /merge。\n\n"
    "二进制文件和被一方删除的文件没有冲突标记，请确认留下的版本。",
    "Merged {branch:code} into this worktree, with conflicts in {paths}. Ask the agent to resolve them, then send "
    "/commit and /merge.\n\nA binary file, or one that a side deleted, has no markers: check the version that is left.",
)
MERGE_TITLE = Text("合并到 {branch}？", "Merge into {branch}?")
MERGE_INTO = Text("合并到 {path:code} 的 {branch:code} 分支。", "Into {branch:code}, in {path:code}.")
MERGED = Text(
    "已合并到 {branch:code}（{commit:code}）：{totals}", "Merged into {branch:code} ({commit:code}): {totals}"
)
NO_BRANCH_TO_MERGE = Text(
    "这个聊天直接在原目录工作，没有单独的分支需要合并。请用 /commit 提交。",
    "This chat works in place, so it has no branch of its own to merge. Use /commit.",
)
PUSH_TITLE = Text("推送这个分支？", "Push this branch?")
PUSH_TO = Text("把 {branch:code} 推送到 {remote:code}。", "Push {branch:code} to {remote:code}.")
NOT_PUSHED = Text(
    "⚠️ {count} 个文件的改动尚未提交，不会推送。", "⚠️ Uncommitted changes to {count:file|files} will not be pushed."
)
PUSHED = Text("已把 {branch:code} 推送到 {remote:code}。", "Pushed {branch:code} to {remote:code}.")
OPEN_REQUEST = Text("发起 Pull Request", "Open a pull request")
NO_BRANCH_TO_PUSH = Text(
    "这里还没有提交，或不在任何分支上。请先 /commit，或发送 `/worktree on` 获得一个分支。",
    "There is no commit here, or no branch. Send /commit first, or `/worktree on` to get a branch.",
)
DISCARD_TITLE = Text("丢弃这些改动？", "Discard this work?")
DISCARD_WORKTREE = Text(
    "这个工作树将回到基础分支的最新状态，原目录不受影响。",
    "This worktree starts again from the base branch as it is now. The original folder is not touched.",
)
DISCARD_IN_PLACE = Text(
    "⚠️ {path:code} 里所有未提交的改动都会丢弃，**包括手动做的**。",
    "⚠️ Every uncommitted change in {path:code} is dropped, **those made by hand too**.",
)
DISCARDED = Text(
    "已丢弃。如需找回，在 git 清理之前可以从提交 {commit:code} 取出。",
    "Discarded. Until git next tidies up, commit {commit:code} holds what was dropped.",
)
NOTHING_TO_RETURN_TO = Text(
    "这个仓库还没有提交，没有可以回到的状态。请改用 /undo。",
    "This repository has no commit to go back to. Use /undo instead.",
)

RECENT = Text("最近的对话", "Recent messages")
EXCHANGE = Text("🧑 {task}  \n🤖 {answer}", "🧑 {task}  \n🤖 {answer}")
SESSION_LINE = Text(
    "**{number}** · {title}  \n{time} · {folder:code}", "**{number}** · {title}  \n{time} · {folder:code}"
)
CURRENT = Text("当前会话", "The current session")
RESUME = Text("继续", "Resume")
RESUME_HINT = Text("也可以发送 `/resume 序号`。文件不会改变。", "Or send `/resume N`. Files do not change.")
RESUMED = Text("已回到会话「{title}」，工作区 {path:code}。", 'Resumed "{title}", in {path:code}.')
NO_SUCH_SESSION = Text("这里没有这个会话。发送 /resume 查看列表。", "No such session here. Send /resume for the list.")
NO_SESSION_YET = Text("这里还没有会话。请先发一个任务。", "There is no session here yet. Send a task first.")
FORKED = Text(
    "已分叉：下一条消息在副本上继续，文件是共用的。发送 /resume 可回到原会话。",
    "Forked: your next message continues in a copy, with the same files. /resume leads back to the original.",
)
PARALLEL_TASK = Text("🔀 并行任务：{task}", "🔀 In parallel: {task}")
PARALLEL_THREAD = Text(
    "这个话题有自己的会话和工作树，从原聊天现在的文件开始。在这里回复可以继续，完成后在这里 /commit 和 /merge。",
    "This thread has its own session and worktree, which starts from the chat's files as they are now. Reply here to "
    "continue, then /commit and /merge here.",
)
PARALLEL_SHARES = Text(
    "这个话题有自己的会话，在这里回复可以继续。{path:code} 没有已提交的文件，建不了工作树，文件与原聊天共用。",
    "This thread has its own session; reply here to continue. {path:code} has nothing committed to make a worktree "
    "from, so the files are shared with the chat.",
)
NO_THREAD = Text(
    "飞书没有在这里创建话题，任务未运行。请改用 /queue，或用 /newg 新建一个群。",
    "The platform opened no thread here, so the task did not run. Use /queue, or /newg for a new group.",
)
NO_SLOT = Text(
    "这里已有 {limit} 个任务在运行。请等一个结束，或用 /concurrency 调高上限。",
    "{limit:task is|tasks are} running here already. Wait for one to end, or raise the limit with /concurrency.",
)
CONCURRENCY = Text("这里最多同时运行 {limit} 个任务。", "Up to {limit:task|tasks} may run here at once.")
BAD_CONCURRENCY = Text("请输入 1 到 {most} 之间的数字，或 default。", "Give a number from 1 to {most}, or default.")
ISOLATIONS = {
    "group": Text("隔离方式：group。整个群共用一个会话。", "Isolation: group. The whole chat shares one session."),
    "topic": Text("隔离方式：topic。每个话题有自己的会话。", "Isolation: topic. Each thread has its own session."),
    "member": Text(
        "隔离方式：member。每位成员有自己的会话，消息仍然全群可见。",
        "Isolation: member. Each member has their own session, though everyone still sees the messages.",
    ),
}
BAD_GROUP_NAME = Text("群名称须为 1 到 {limit} 个字符，请换一个。", "Give the group a name of 1 to {limit} characters.")
GROUP_CREATED = Text("已创建群「{name}」，你是群主。", 'Created the group "{name}", with you as its owner.')
GROUP_WELCOME = Text(
    "@ 我就能派任务。工作区是 {path:code}，可以用 /cd 切换。",
    "Mention me to start a task. The workspace is {path:code}; /cd changes it.",
)
OPEN_CHAT = Text("打开聊天", "Open the chat")

TASKS = Text("任务", "Tasks")
WAITING_FOR_YOU = Text("**等你处理（{count}）**", "**Waiting for you ({count})**")
RUNNING = Text("**运行和排队中（{count}）**", "**Running and queued ({count})**")
FAILED = Text("**一天内失败的（{count}）**", "**Failed in the last day ({count})**")
PROMPT_LINE = Text("{title} · {id:code}  \n{subject:code}", "{title} · {id:code}  \n{subject:code}")
SHOW_PROMPT = Text("查看并处理", "Review")
RUN = Text("运行", "Run")
NO_TASKS = Text("没有运行中、等你处理或失败的任务。", "Nothing is running, waiting for you or failed.")
TASKS_HINT = Text(
    "也可以发送 `/tasks show 编号`、`/stop N`，或 `/jobs run N`、`/jobs cancel N`、`/jobs retry N`。",
    "Or send `/tasks show ID`, `/stop N`, `/jobs run N`, `/jobs cancel N` or `/jobs retry N`.",
)
THIS_GROUP_ONLY = Text(
    "这里只显示本群的任务。私聊发送 /tasks 可查看全部。",
    "This shows only this group. Send /tasks in a direct chat for every chat.",
)
ANSWER_HINT = Text(
    "在这个聊天里打字回答时，请以 {line:code} 开头。", "To answer by typing in this chat, begin with {line:code}."
)
