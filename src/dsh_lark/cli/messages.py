from dsh_lark.core.text import Text

DISABLED = Text("已设置 DSH_LARK_DISABLED，机器人保持停止。", "DSH_LARK_DISABLED is set, so the bot stays stopped.")
NOTHING_TO_SEND = Text(
    "没有可发送的文字。请给出 TEXT，或用 --file 发送文件。",
    "There is no text to send. Give TEXT, or send a file with --file.",
)
NOBODY_TO_SEND_TO = Text("还没有管理员。请用 --to 指定会话。", "There is no admin yet. Name a chat with --to.")

ASK_WORKSPACE = Text("智能体在哪个目录工作", "Which folder should the agent work in")
BAD_WORKSPACE = Text(
    "无法使用目录 {path}：{detail}。请换一个。", "Cannot use the folder {path}: {detail}. Choose another."
)
SCAN = Text(
    "请用飞书或 Lark 扫码创建机器人，或打开链接（10 分钟内有效）：\n{link}",
    "Scan this with Feishu or Lark to create the bot, or open the link within 10 minutes:\n{link}",
)
NEEDS_APP_SECRET = Text(
    "请用 --app-secret 或 DSH_LARK_APP_SECRET 提供该应用的密钥。",
    "Give that app's secret with --app-secret or DSH_LARK_APP_SECRET.",
)
APP_OK = Text("✓ 应用可用：{name}（{id}）", "✓ The app works: {name} ({id})")
IN_KEYRING = Text("✓ 密钥已存入系统钥匙串。", "✓ Secrets are in the system keyring.")
IN_FILE = Text(
    "✓ 没有可用的钥匙串，密钥已存入仅本人可读的 {path}",
    "✓ No keyring is usable, so secrets are in {path}, which only you can read.",
)
PEOPLE_CLEARED = Text(
    "! 应用已更换，旧的用户 ID 不再有效，名单已清空。",
    "! People's ids differ from app to app, so the old app's lists were cleared.",
)
SCOPES_UNKNOWN = Text(
    "! 无法读取应用的权限列表，请在开发者后台核对。",
    "! The app's scopes could not be read. Check them in the developer console.",
)
SCOPES_MISSING = Text(
    "✗ 缺少必需权限：{scopes}。请在开发者后台开通并发布新版本。",
    "✗ Required scopes are missing: {scopes}. Grant them in the developer console and publish a new version.",
)
SCOPE_OPTIONAL = Text("! 没有 {scope} 权限：{loss}。", "! Without the {scope} scope, {loss}.")
RECALL_EVENT = Text(
    "  若应用未订阅 im.message.recalled_v1 事件，撤回消息不会取消排队中的任务。",
    "  Unless the app subscribes to im.message.recalled_v1, recalling a message does not cancel its queued task.",
)
USE_FOUND_KEY = Text("使用 ~/.dsh 里的 DeepSeek 密钥（…{ending}）", "Use the DeepSeek key found in ~/.dsh (…{ending})")
ASK_KEY = Text("DeepSeek API 密钥（留空则稍后设置）", "DeepSeek API key (empty to set it later)")
KEY_SAVED = Text("✓ 模型密钥已保存。", "✓ The model key is saved.")
NO_KEY = Text(
    "! 还没有模型密钥。可在私聊里发送 /key set，或带 --model-key 重新运行。",
    "! There is no model key yet. Send /key set in a direct chat, or run this again with --model-key.",
)
SANDBOX_OK = Text("✓ 沙箱可用。", "✓ The sandbox works.")
NO_ADMIN_YET = Text(
    "! 还没有管理员。启动后把日志里的认领码发给机器人。",
    "! There is no admin yet. Once the bot runs, send it the claim code from its log.",
)
START_IT = Text("配置完成。运行 `dsh-lark run` 启动机器人。", "All set. Start the bot with `dsh-lark run`.")
