"""`dsh-lark demo`: the real daemon between the stand-ins, in a folder that goes when it ends."""

import os
import signal
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import anyio
import click

from dsh_lark.core.text import Locale, Text, UserError
from dsh_lark.demo import project, texts
from dsh_lark.demo.drawing import OWNER, PEOPLE
from dsh_lark.demo.page import Page
from dsh_lark.demo.platform.server import StandInPlatform
from dsh_lark.demo.rig import PROGRAM, Rig
from dsh_lark.demo.serving import serving
from dsh_lark.demo.tour import Tour
from dsh_lark.system.files import private_dir
from dsh_lark.system.processes import Child, Command, spawn

_GRACE_SECONDS = 15
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
_WAY_TO_THE_MODEL = ("DEEPSEEK_BASE_URL", "NODE_EXTRA_CA_CERTS", *_PROXIES, *map(str.lower, _PROXIES))


@dataclass(frozen=True, slots=True)
class Options:
    locale: Locale
    port: int
    key: str = field(repr=False)
    """The real model's; empty for the scripted one."""
    opens_browser: bool

    def tell(self, text: Text) -> None:
        click.echo(text.render(self.locale))


def run(options: Options) -> None:
    with suppress(KeyboardInterrupt):
        anyio.run(_until_signalled, options)


async def _until_signalled(options: Options) -> None:
    if sys.platform == "win32":
        return await _serve(options)  # Its event loop has no signal handlers; Ctrl+C cancels the tree.
    # The receiver outlasts the tasks, so that a second Ctrl+C cannot cut the cleaning short.
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_serve, options)
            await anext(signals)
            tasks.cancel_scope.cancel()
    return None


async def _serve(options: Options) -> None:
    async with AsyncExitStack() as stack:
        platform = await stack.enter_async_context(StandInPlatform.serve())
        platform.scanner = None
        names = {person: name.render(options.locale) for person, name in PEOPLE.items()}
        platform.world.add_chat("p2p", {OWNER: names[OWNER]})
        group = platform.world.add_chat("group", names)
        page = Page(platform, options.locale, is_scripted=not options.key)
        try:
            address = await stack.enter_async_context(serving(page.app(), options.port))
        except OSError as error:
            raise UserError(texts.NO_PORT(port=options.port, detail=error.strerror)) from None
        rig = Rig(stack.enter_context(_scratch()), platform, Tour(options.locale))
        await stack.enter_async_context(rig.model.serve())
        options.tell(texts.STARTING(folder=rig.folder))
        settings = {"locale": options.locale, "proxy": "off", "stop_grace_ms": 1000}
        environment = rig.environment(admins=OWNER, allowed_chats=group.id, **settings)
        # dsh unpacks libraries into the temporary folder, and leaves them there.
        environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(private_dir(rig.folder / "tmp")))
        await project.create(rig, environment)
        if options.key:
            del environment["DEEPSEEK_BASE_URL"]
            environment |= {name: os.environ[name] for name in _WAY_TO_THE_MODEL if name in os.environ}
            environment["DEEPSEEK_API_KEY"] = options.key
        command = Command([*PROGRAM, "run"], environment, rig.folder, str(rig.folder), _GRACE_SECONDS)
        async with spawn(command) as daemon, anyio.create_task_group() as tasks:
            tasks.start_soon(_watch, daemon)
            await platform.world.changed.until(lambda: platform.events.sockets)
            options.tell(page.label)
            options.tell(texts.READY(link=address + page.path))
            if options.opens_browser:
                # Opening a terminal's browser blocks until that is closed.
                threading.Thread(target=webbrowser.open, args=[address + page.one_time_path()], daemon=True).start()


@contextmanager
def _scratch() -> Iterator[Path]:
    """The demo's temporary folder. It is not under /tmp, which the sandbox replaces with an empty folder."""
    is_hidden = tempfile.gettempdir() == "/tmp" and os.access("/var/tmp", os.W_OK)
    with tempfile.TemporaryDirectory(prefix="dsh-lark-demo-", dir="/var/tmp" if is_hidden else None) as folder:
        yield Path(folder).resolve()


async def _watch(daemon: Child) -> None:
    async for _ in daemon.lines():
        pass
    await daemon.process.wait()
    raise UserError(texts.BOT_EXITED(detail="\n".join(daemon.last_words.splitlines()[-3:])))
