"""Copies of the configuration with which the bot last connected, for the guardian to use if the files break."""

import json
from pathlib import Path
from typing import Literal

from dsh_lark.config.file import read_json
from dsh_lark.core.chat import Json
from dsh_lark.core.text import UserError
from dsh_lark.system.files import write_private
from dsh_lark.system.logs import contained

Part = Literal["settings", "dotenv", "access"]


def read(state_dir: Path, part: Part) -> Json:
    """Empty if there is no usable copy."""
    try:
        return read_json(_path(state_dir, part))
    except UserError:
        return {}


def write(state_dir: Path, part: Part, content: Json) -> None:
    """If it fails there is no copy, since an outdated one might admit somebody who was removed."""
    with contained("last_good_not_saved"):
        if read(state_dir, part) != content:
            _path(state_dir, part).unlink(missing_ok=True)
            write_private(_path(state_dir, part), json.dumps(content))


def _path(state_dir: Path, part: Part) -> Path:
    return state_dir / "last-good" / f"{part}.json"
