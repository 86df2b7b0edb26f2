"""The start of a shell command, for a grant that covers the commands which start like it."""

import re
import shlex
from pathlib import PurePosixPath

# One command, with nothing that the shell would expand, chain or redirect, other than errors into the output.
_SIMPLE = re.compile(r"""(?:[\w@%+=:,./ -]|'[^'\n]*'|"[^"\n$`\\!]*")+?(?: 2>&1)?""")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*", re.ASCII)
# What these do is decided by the word that follows.
_NEEDS_NEXT_WORD = re.compile(
    r"python[\d.]*|node|deno|bun|bunx|ruby|perl|php|java|bash|sh|zsh|-m|run|exec|dlx|x|compose"
    r"|npm|npx|pnpm|yarn|pip3?|pipx|uv|uvx|poetry|pdm|bundle|cargo|go|git|gh|docker|podman|kubectl"
)
# They run, or can be told to run, any other command.
_RUNS_ANYTHING = re.compile(
    r"sudo|doas|su|env|eval|command|builtin|source|\.|time|timeout|nohup|nice|setsid|stdbuf|watch|xargs|parallel"
    r"|find|[gm]?awk|sed|ssh|dash|fish|ksh|busybox|trap"
)


def prefix_of(command: str) -> str:
    """Such as `npm test` or `python -m pytest`. Empty if its start does not tell what the command runs."""
    if len(command) > 2000 or not _SIMPLE.fullmatch(command.strip()):
        return ""
    words = shlex.split(command.strip().removesuffix(" 2>&1"))
    length = 1
    while length <= len(words):
        word = words[length - 1]
        name = PurePosixPath(word).name or word
        if "=" in word or (word.startswith("-") and word != "-m") or _RUNS_ANYTHING.fullmatch(name):
            return ""
        if not _NEEDS_NEXT_WORD.fullmatch(name):
            has_subcommand = length == 1 and len(words) > 1 and _SUBCOMMAND.fullmatch(words[1])
            return shlex.join(words[: 2 if has_subcommand else length])
        length += 1
    return ""
