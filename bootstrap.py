"""Installs dsh-lark into `.venv`, then runs it with the given arguments, or runs `test` or `benchmark`."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# The folder to run in, then a module and its arguments.
TOOLS = {"test": (".", "pytest", "--numprocesses", "3"), "benchmark": ("tests", "benchmark")}


def install(for_tests: bool) -> None:
    wanted = "".join((ROOT / name).read_text("utf-8") for name in ("pyproject.toml", "constraints.txt"))
    stamp = VENV / ("installed-for-tests" if for_tests else "installed")
    if stamp.exists() and stamp.read_text("utf-8") == wanted:
        return
    print("Installing into .venv. dsh is a large download, so the first time takes a while.", flush=True)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "pip>=25.1"], check=True)  # For --group.
    groups = ["--group", "dev"] if for_tests else []
    subprocess.run([*pip, "--constraint", "constraints.txt", "--editable", ".", *groups], cwd=ROOT, check=True)
    stamp.write_text(wanted, "utf-8")


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("dsh-lark needs Python 3.11 or later.")
    tool = TOOLS.get(arguments[0] if arguments else "")
    try:
        install(for_tests=bool(tool))
    except subprocess.CalledProcessError:
        sys.exit("The installation failed for the reason above. Fix that, and run this again.")
    if tool:
        os.chdir(ROOT / tool[0])
    module = [*tool[1:], *arguments[1:]] if tool else ["dsh_lark", *arguments]
    command = [str(PYTHON), "-m", *module]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
