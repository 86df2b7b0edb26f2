"""Makes a worktree ready to run before its first turn, and tells the user and the agent what it lacks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import anyio

from dsh_lark.cards import kit
from dsh_lark.config.settings import Settings
from dsh_lark.core.chat import Json
from dsh_lark.core.events import Preparing
from dsh_lark.core.redact import one_line
from dsh_lark.core.text import Text, join
from dsh_lark.dsh.sandbox import try_sandbox
from dsh_lark.extension import Turn
from dsh_lark.extension.confirmation import confirmation_code
from dsh_lark.features.workspaces import setup, texts
from dsh_lark.features.workspaces.locator import Location, Locator
from dsh_lark.git import filling
from dsh_lark.git.inventory import Inventory
from dsh_lark.git.texts import NAMED, some
from dsh_lark.run.policy import confinement_for

_LEFT_BEHIND = (
    "These ignored or uncommitted paths of the original were not copied here: {paths}. Install dependencies here if "
    "you need them. For the rest, such as a .env, say that an admin can send `/worktree bring`."
)
_SETUP_FAILED = "The project's set-up command failed here, so dependencies may be missing. It ended with:\n{output}"


async def make_ready(locator: Locator, place: Location, turn: Turn) -> list[Json]:
    """Returns elements for the turn's final card."""
    assert place.worktree
    repository, elements = await anyio.to_thread.run_sync(place.worktree.repository), []
    inventory, left = Inventory.of(repository), filling.LeftBehind()
    if not inventory.is_filled:
        turn.run.apply(Preparing(texts.FILLING))
        left = await _fill(locator, place, turn)
        inventory = Inventory.of(repository)
    command = await locator.store.setup_command(place.workspace)
    if command and command != inventory.setup_command:
        elements += await _set_up(locator.settings, place, turn, command, inventory)
        inventory = replace(Inventory.of(repository), setup_command=command, setup_failure=inventory.setup_failure)
        inventory.save(repository)
    turn.run.apply(Preparing(None))
    # What the set-up command has installed is no longer missing.
    installed = {path for path in {*left.ignored, *inventory.left_behind} if path.endswith("/")}
    installed = {path for path in installed if (place.top / path).exists()}
    if lacking := [path for path in inventory.left_behind if path not in installed]:
        turn.briefing.append(_LEFT_BEHIND.format(paths=", ".join(lacking)))
    if command and inventory.setup_failure:
        turn.briefing.append(_SETUP_FAILED.format(output=inventory.setup_failure))
    return [*elements, *_offer([path for path in left.paths if path not in installed], place.workspace)]


def is_hidden(settings: Settings, path: Path) -> bool:
    return any(map(path.is_relative_to, settings.sandbox_hide))


async def _fill(locator: Locator, place: Location, turn: Turn) -> filling.LeftBehind:
    record = await locator.record_of(turn.scope, place)
    assert record
    inherited: Sequence[str] = ()
    if record.seed and (parent := await locator.parent_of(turn.scope, turn.scope_settings, turn.run.asker)):
        inherited = Inventory.of(parent.worktree.repository()).brought if parent.worktree else ()
    fill = partial(
        filling.fill,
        start=record.start,
        seed=record.seed,
        inherited=inherited,
        is_hidden=partial(is_hidden, locator.settings),
    )
    left = await locator.with_checkout(place, fill)
    if record.seed:
        await locator.store.save_worktree(replace(record, seed=""))
    return left


async def _set_up(settings: Settings, place: Location, turn: Turn, command: str, inventory: Inventory) -> list[Json]:
    run = turn.run
    if (await anyio.to_thread.run_sync(try_sandbox)).level != "full":
        inventory.setup_failure = texts.SETUP_NEEDS_SANDBOX.en
        return [kit.markdown(texts.SETUP_NEEDS_SANDBOX)]

    def progress(output: str) -> None:
        last_line = one_line(output.rpartition("\n")[2], 80) if run.view.shows_data else ""
        run.apply(Preparing(join(" ", filter(None, [texts.SETTING_UP, last_line]))))

    progress("")
    confinement = await anyio.to_thread.run_sync(
        confinement_for, settings, turn.scope, "full", place.cwd, place.top, turn.rules
    )
    code, output = await setup.run_setup(settings, confinement, place.cwd, command, progress)
    inventory.setup_failure = "" if code == 0 else output or f"exit code {code}"
    if code == 0:
        run.tell(texts.SET_UP)
        return []
    failure: Text = texts.SETUP_TOO_SLOW(minutes=setup.MINUTES) if code is None else texts.SETUP_FAILED(code=code)
    run.tell(failure)
    detail = kit.code_block(output) if output and run.view.shows_data else kit.note(texts.AGENT_HAS_OUTPUT)
    again = kit.button(texts.SET_UP_AGAIN, "/worktree setup again")
    return [kit.panel(texts.SETUP_OUTPUT, detail, expanded=True), again]


def _offer(paths: Sequence[str], origin: Path) -> list[Json]:
    """One tap is enough only if the card names everything that it would copy."""
    if not paths:
        return []
    line = f"/turn bring {confirmation_code(list(paths)) if len(paths) <= NAMED else ''}".strip()
    return [kit.note(texts.LEFT_BEHIND(paths=some(paths), path=origin)), kit.button(texts.BRING, line)]
