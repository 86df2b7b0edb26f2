from dsh_lark.core.text import Text

SECTION = Text("对话记录与归档", "Transcripts and archives")
HELP_RETENTION = Text("这里保留多少条消息；0 表示不限", "how many messages are kept here; 0 means all")
HELP_ARCHIVE = Text("立即归档这里的对话", "archive this transcript now")
HELP_LIST = Text("最近的归档", "the latest archives")
HELP_SEND = Text("把归档发到聊天里，默认最新一份", "send an archive to the chat; by default the latest")
HELP_CLEAN = Text("清理超出数量或期限的归档", "prune the archives that are too many or too old")
RETENTION = Text(
    "这里最多保留 {limit} 条消息（现有 {length} 条），超出后较早的会被归档。智能体的记忆不受影响。",
    "Up to {limit:message is|messages are} kept here ({length} now); past that, the older ones are archived. The "
    "agent's own memory is not affected.",
)
NO_RETENTION = Text("这里保留全部消息（现有 {length} 条）。", "Every message is kept here ({length} now).")
ARCHIVED = Text("已归档", "Archived")
LINE = Text("{title}  \n{time} · {id:code}", "{title}  \n{time} · {id:code}")
SEND = Text("发到聊天", "Send it here")
NO_ARCHIVES = Text("这里还没有归档。发送 /archive 创建一份。", "There are no archives here. Send /archive to make one.")
NO_SUCH_ARCHIVE = Text(
    "这里没有这份归档。发送 /archive list 查看。", "There is no such archive here. See /archive list."
)
CLEANED = Text(
    "已清理 {count} 份归档。这里最多保留 {most} 份、{days} 天。",
    "Archives pruned: {count}. Up to {most} are kept here, for {days:day|days}.",
)
NOTHING_TO_ARCHIVE = Text("这里还没有可归档的对话。", "There is no conversation to archive here yet.")
ARCHIVE_TITLE = Text("截至任务 #{last} 的对话", "Transcript up to job #{last}")
