"""The temporary folders and package caches that sandboxed commands write to, in place of the owner's. It all blocks."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from dsh_lark.dsh.hidden import data_home
from dsh_lark.system.files import decode, private_dir, remove_tree, write_private
from dsh_lark.system.tasks import DAY

TEMPORARY_DAYS, CACHE_DAYS = 7, 30
MOST_GIGABYTES = 20
_FOLDER_VARIABLES = {
    "npm_config_cache": "npm",
    "npm_package_config_node_gyp_devdir": "node-gyp",
    "COREPACK_HOME": "corepack",
    "YARN_CACHE_FOLDER": "yarn",
    "YARN_GLOBAL_FOLDER": "yarn-global",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "UV_TOOL_DIR": "uv-tools",
    "PRE_COMMIT_HOME": "pre-commit",
    "CARGO_HOME": "cargo",
    "GOPATH": "go",
    "GOMODCACHE": "go/pkg/mod",
    "GOCACHE": "go-build",
}
_NPM_SECRET = re.compile(r"(?im)^.*(?:_auth|_password|://[^/\s]*@).*$|^\s*key\s*=.*$")


def environment(project: Path, temporary: Path, caches: Path, npm_settings: Path, pnpm_store: Path) -> dict[str, str]:
    """Points each package manager at our caches. The owner's choice of mirror carries over, and their logins do not."""
    _copy_npm_settings(npm_settings)
    _link_cargo_settings(caches / "cargo")
    pnpm = {"store_dir": pnpm_store, "cache_dir": caches / "pnpm-cache", "state_dir": caches / "pnpm-state"}
    # Before version 11 pnpm reads npm's variables, and npm warns of each one that it does not know.
    prefixes = ("pnpm", "npm") if (project / "pnpm-lock.yaml").exists() else ("pnpm",)
    # The Pythons that the owner has installed with uv stay in use, and only they can add to those.
    has_pythons = "UV_PYTHON_INSTALL_DIR" in os.environ or (data_home() / "uv" / "python").is_dir()
    return {
        **({} if has_pythons else {"UV_PYTHON_INSTALL_DIR": str(caches / "uv-python"), "UV_PYTHON_INSTALL_BIN": "0"}),
        **{name: str(caches / folder) for name, folder in _FOLDER_VARIABLES.items()},
        **{f"{prefix}_config_{name}": str(folder) for prefix in prefixes for name, folder in pnpm.items()},
        **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(temporary)),
        "PNPM_HOME": str(pnpm_store.parent),
        "NPM_CONFIG_USERCONFIG": str(npm_settings),
        "UV_LINK_MODE": "copy",  # A hard link cannot cross from one mount to another.
    }


def owners_pnpm_store() -> Path:
    return Path(os.environ.get("PNPM_HOME") or data_home() / "pnpm") / "store"


def use(folder: Path) -> Path:
    """Makes the folder, and keeps it from being pruned."""
    os.utime(private_dir(folder))
    return folder


def prune(parent: Path, days: int) -> None:
    """Removes the folders unused for that long, and then the longest unused while all together are too large."""
    room = MOST_GIGABYTES * 2**30
    for used_at, folder in sorted(((folder.lstat().st_mtime, folder) for folder in parent.glob("*")), reverse=True):
        idle = time.time() - used_at
        room -= 0 if idle > days * DAY else _size(folder)
        if idle > days * DAY or (room < 0 and idle > 3600):
            remove_tree(folder)


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        with suppress(OSError):
            total += sum(os.lstat(f"{parent}/{name}").st_size for name in names)
    return total


def _copy_npm_settings(copy: Path) -> None:
    original, text = Path(os.environ.get("NPM_CONFIG_USERCONFIG") or Path.home() / ".npmrc"), ""
    with suppress(OSError):
        text = _NPM_SECRET.sub("", decode(original.read_bytes()) or "")
    if not copy.exists() or copy.read_text("utf-8") != text:
        write_private(copy, text, durable=False)


def _link_cargo_settings(cargo_home: Path) -> None:
    theirs = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    for name in ("config.toml", "config"):
        # The agent can write here, and so could have made the folder a link to somewhere else.
        if (theirs / name).is_file() and not cargo_home.is_symlink():
            with suppress(OSError):
                cargo_home.mkdir(exist_ok=True)
                (cargo_home / name).symlink_to(theirs / name)
