import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dsh_lark.cli import texts
from dsh_lark.cli.common import with_settings
from dsh_lark.core.text import UserError, verbatim

if TYPE_CHECKING:
    from dsh_lark.config.settings import Settings

_LONGEST_TEXT = 20_000
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("text", required=False)
@click.option("--to", metavar="ID", help="A chat (oc_…) or a person (ou_…).  [default: every admin]")
@click.option("--file", "files", multiple=True, type=_FILE, help="A file or picture to send.")
@with_settings()
def send(settings: "Settings", text: str | None, to: str | None, files: tuple[Path, ...]) -> None:
    """Send a message or files from a script. With TEXT as -, read it from standard input."""
    import anyio

    from dsh_lark.config.access import Access
    from dsh_lark.config.load import app_secret
    from dsh_lark.core.chat import Address, Scope
    from dsh_lark.core.redact import redact
    from dsh_lark.lark.client import FILE_LIMIT, Lark
    from dsh_lark.run.delivery import send_document
    from dsh_lark.system import logs
    from dsh_lark.system.files import decode

    logs.silence()
    words = decode(sys.stdin.buffer.read()) if text == "-" else text
    if not (words and words.strip()) and not files:
        raise UserError(texts.NOTHING_TO_SEND)
    lark = Lark(settings, app_secret(settings))
    if not (targets := [to] if to else sorted(Access(settings).lists["admins"])):
        raise UserError(texts.NOBODY_TO_SEND_TO)

    async def deliver() -> None:
        async with lark.api.http:
            for address in (Address(Scope(target)) for target in targets):
                if words and len(words) > _LONGEST_TEXT:
                    await send_document(lark, address, "message.txt", redact(words))
                elif words:
                    await lark.say(address, verbatim(words.replace("\r\n", "\n").strip()))
                for path in files:
                    async with await anyio.open_file(path, "rb") as file:
                        await lark.send_file(address, path.name, await file.read(FILE_LIMIT + 1))

    anyio.run(deliver)
