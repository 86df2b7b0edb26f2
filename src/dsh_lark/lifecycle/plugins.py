"""What the bot's dsh loads. Listing it needs no working dsh."""

from pathlib import Path

from dsh_lark.core.text import Text, clip, join
from dsh_lark.lifecycle import texts
from dsh_lark.lifecycle.presence import read_note

_MOST_LINES = 30


def describe_plugins(home: Path) -> Text:
    lines = []
    for manifest in sorted(home.glob("profiles/*/package.json")):
        if not (package := read_note(manifest)):
            lines.append(texts.DAMAGED_LINE(path=manifest))
            continue
        names = [*package.get("dsh", {}).get("profile", {}).get("bundles", ()), *package.get("dependencies", ())]
        lines.append(texts.PROFILE_LINE(name=manifest.parent.name, plugins=clip(", ".join(dict.fromkeys(names)), 500)))
    patches = (*home.glob("cordis.patch.yml"), *sorted(home.glob("profiles/*/cordis.patch.yml")))
    lines += [texts.PATCH_LINE(path=path) for path in patches]
    return join("\n\n", lines[:_MOST_LINES]) if lines else texts.NO_PROFILES(path=home)
