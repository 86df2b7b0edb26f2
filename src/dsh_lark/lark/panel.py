"""The panel that the platform shows when someone types a slash."""

from collections.abc import Collection, Mapping

import anyio

from dsh_lark.core.text import Locale, Text, clip
from dsh_lark.lark.api import Api

_COMMANDS = "/application/v7/app_slash_commands"
_PAUSE = 0.05
_DESCRIPTION_LIMIT = 100


async def sync_panel(api: Api, wanted: Mapping[str, Text], retired: Collection[str], locale: Locale) -> None:
    """Updates the panel's entries that differ. Those that someone else added stay."""
    listed = {item["command"]: item for item in (await api.call(f"GET {_COMMANDS}")).get("items") or ()}
    for name in listed.keys() & retired:
        await api.call(f"DELETE {_COMMANDS}/{{}}", listed[name]["command_id"])
        await anyio.sleep(_PAUSE)
    for name, text in wanted.items():
        zh, en = (clip(text.plain(language), _DESCRIPTION_LIMIT) for language in ("zh", "en"))
        description = {"default_value": zh if locale == "zh" else en, "i18n": {"zh_cn": zh, "en_us": en}}
        if name not in listed:
            await api.call(f"POST {_COMMANDS}", body={"command": name, "description": description})
        elif listed[name].get("description") != description:
            await api.call(f"PATCH {_COMMANDS}/{{}}", listed[name]["command_id"], body={"description": description})
        else:
            continue
        await anyio.sleep(_PAUSE)
