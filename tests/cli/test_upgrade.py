"""Copies installed outside the checkout, and their upgrades."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path

import pytest
from aiohttp import web

from dsh_lark import __version__
from dsh_lark.core.text import UserError
from dsh_lark.demo.serving import serving
from dsh_lark.lifecycle import source

pytestmark = [pytest.mark.anyio, pytest.mark.timeout(400)]
ROOT = Path(__file__).parents[2]
# pip reads this one the wrong way round: 0 turns isolation off.
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


def run(*argv, **variables):
    done = subprocess.run(argv, env={**os.environ, **variables}, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


class Upstream:
    """A git repository with this project in it."""

    def __init__(self, path):
        self.path, self.package = path, path / "src/dsh_lark"
        shutil.copytree(ROOT / "src/dsh_lark", self.package, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, path)
        self.git("init", "--initial-branch=main")
        self.release(__version__)

    def git(self, *arguments):
        return run("git", "-C", self.path, "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments)

    def release(self, version):
        (self.package / "__init__.py").write_text(f'__version__ = "{version}"\n')
        self.git("add", "--all")
        self.git("commit", "--no-gpg-sign", "--message", version)
        return self.git("rev-parse", "HEAD")[:8]


@pytest.fixture
def upstream(folder):
    return Upstream(folder / "upstream repo")


@pytest.fixture(scope="module")
def environment(scratch):
    """A virtual environment that borrows the dependencies of ours, but not our copy of the project."""
    run(sys.executable, "-m", "venv", venv := scratch / "installed")
    run(venv / "bin/python", "-m", "pip", "install", "hatchling", "editables")
    (site,) = venv.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return venv


@pytest.fixture
def pip(environment, machine):
    machine.program = [environment / "bin/dsh-lark"]
    machine.settings |= {**OFFLINE, "PYTHONPATH": None}
    yield lambda *arguments: run(environment / "bin/python", "-m", "pip", *arguments, **OFFLINE)
    run(environment / "bin/python", "-m", "pip", "uninstall", "--yes", "dsh-lark")


async def running_version(machine):
    return json.loads(await machine.succeeds("status", "--json"))["daemon"]["version"]


async def test_a_copy_from_a_wheel_answers_and_trusts_no_index_by_name(machine, pip, upstream, folder):
    pip("wheel", "--no-deps", "--wheel-dir", folder, upstream.path)
    pip("install", *folder.glob("*.whl"))
    await machine.start(machine.program)
    await machine.answers()
    assert "came from the file" in (await machine.cli("upgrade", "--check"))[1]
    assert "somebody else's" in (await machine.cli("upgrade", "--yes", "--package", "dsh-lark"))[1]
    assert "No earlier version" in (await machine.cli("upgrade", "--yes", "--rollback"))[1]


async def test_a_copy_from_git_answers_upgrades_and_rolls_back(machine, pip, upstream):
    pip("install", f"git+{upstream.path.as_uri()}")
    await machine.succeeds("start", upgrade_check=True, upgrade_check_interval_ms=300, upgrade_notify=True)
    await machine.answers()
    assert "is the newest" in await machine.succeeds("upgrade")

    (upstream.package / "store/migrations/999_later.sql").write_text("CREATE TABLE later (id INTEGER)")
    await machine.admin.sees(f"available ({upstream.release('9.0.0')})")
    assert "Add --yes" in (await machine.cli("upgrade"))[1]
    await machine.succeeds("upgrade", "--yes", "--restart")
    assert await running_version(machine) == "9.0.0"
    assert '"version": "9.0.0"' in await machine.succeeds("logs", "--guardian")

    assert "database is back" in await machine.succeeds("upgrade", "--rollback", "--yes", "--restart")
    assert await running_version(machine) == __version__
    with closing(sqlite3.connect(next(machine.state.glob("state.db.newer-*[0-9]")))) as newer:
        assert newer.execute("PRAGMA user_version").fetchone() == (999,)

    (upstream.package / "daemon/wiring.py").write_text("raise RuntimeError('a bad release')")
    upstream.release("9.0.1")
    code, output = await machine.cli("upgrade", "--yes")
    assert (code, "a bad release" in output, f"{__version__} is back in place" in output) == (1, True, True)
    assert __version__ in await machine.succeeds("--version")
    await machine.answers()
    assert len([post for post in machine.admin.posts if "A new dsh-lark" in post.text]) <= 2


async def test_a_checkout_is_fast_forwarded_unless_it_has_changes(machine, pip, upstream, folder):
    run("git", "clone", upstream.path, clone := folder / "clone")
    pip("install", "--editable", clone)
    upstream.release("9.0.0")
    (clone / "README.md").write_text("Mine.")
    assert "uncommitted changes" in (await machine.cli("upgrade", "--yes", dsh_command="/bin/false"))[1]
    run("git", "-C", clone, "checkout", "README.md")
    await machine.succeeds("upgrade", "--yes", dsh_command="/bin/false")
    assert "9.0.0" in await machine.succeeds("--version")
    await machine.succeeds("upgrade", "--yes", "--rollback")
    assert __version__ in await machine.succeeds("--version")


async def test_a_copy_from_an_index_asks_only_the_index_that_is_named(machine, folder):
    (record := folder / "site/dsh_lark-0.1.0.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Name: dsh-lark\nVersion: 0.1.0\n")
    assert "UPGRADE_REGISTRY" in (await machine.cli("upgrade", "--check", PYTHONPATH=record.parent))[1]

    async def page(_request):
        links = [("", "9.10.0"), ("", "9.9.0"), ("", "10.0.0rc1"), (' data-yanked=""', "11.0.0")]
        return web.Response(text="".join(f'<a href="x"{more}>dsh_lark-{v}-py3-none-any.whl</a>' for more, v in links))

    (index := web.Application()).router.add_get("/simple/dsh-lark/", page)
    async with serving(index) as url:
        output = await machine.succeeds(
            "upgrade", "--check", PYTHONPATH=record.parent, upgrade_registry=f"{url}/simple"
        )
    assert "9.10.0 is available" in output


def test_a_named_source_is_a_url_or_a_path_and_never_an_option(folder):
    assert source.named("https://example.com/a.git@v1").target == ("dsh-lark @ git+https://example.com/a.git@v1",)
    assert source.named(f"dsh-lark @ {folder}").target == (f"dsh-lark @ {folder.as_uri()}",)
    for spec in ("", "dsh-lark==1.0", "--index-url=https://example.com"):
        with pytest.raises(UserError, match="--package takes"):
            source.named(spec)
