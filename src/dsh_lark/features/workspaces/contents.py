"""What a worktree is given: the files that stayed behind, and the set-up command."""

from dataclasses import dataclass, replace
from functools import partial

from dsh_lark.cards import kit
from dsh_lark.core.chat import Card
from dsh_lark.core.text import UserError, clip, fold, join
from dsh_lark.extension import Call, Chats, Reply, unconfirmed
from dsh_lark.extension.arguments import unquote
from dsh_lark.extension.cards import outcome
from dsh_lark.features.workspaces import texts
from dsh_lark.features.workspaces.locator import Location, Locator
from dsh_lark.features.workspaces.readiness import is_hidden
from dsh_lark.git import filling
from dsh_lark.git.checkout import Checkout
from dsh_lark.git.inventory import Inventory
from dsh_lark.git.texts import some

_LISTED = 40
_LONGEST_COMMAND = 2000
# A phone's keyboard curls quotes, and joins two hyphens into a dash.
_AS_MEANT = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "—": "--", "\u3000": " ", "\xa0": " ", "\r": ""})


@dataclass(frozen=True, slots=True)
class ContentCommands:
    locator: Locator
    chats: Chats

    async def bring(self, call: Call) -> Card:
        """Takes one path, or the code that confirms the whole list."""
        typed, hidden = unquote(call.args[0]), partial(is_hidden, call.settings)

        def work(place: Location, own: Checkout, original: Checkout) -> Card:
            if not place.worktree:
                raise UserError(texts.NOTHING_STAYS_IN_PLACE)
            wanted = filling.left_behind(own, original, hidden)
            if not wanted.paths:
                raise UserError(texts.NOTHING_LEFT_BEHIND)
            if named := [path for path in wanted.paths if fold(path).rstrip("/") == fold(typed).rstrip("/")]:
                wanted = filling.LeftBehind(
                    *([p for p in part if p in named] for part in (wanted.ignored, wanted.edited))
                )
            else:
                shown, rest = kit.first(wanted.paths, _LISTED)
                listing = kit.markdown(join("  \n", [*(texts.PATH(path=clip(path, 100)) for path in shown), *rest]))
                body = (kit.markdown(texts.BRING_WARNING), listing)
                if card := unconfirmed(typed, wanted.paths, texts.BRING_TITLE, *body, line="/worktree bring"):
                    return card
            stayed = set(filling.bring(own, original, wanted, hidden).paths)
            done, clashing = ([path for path in wanted.paths if (path in stayed) == stays] for stays in (False, True))
            lines = [texts.BROUGHT(paths=some(done))] if done else []
            return outcome(join("\n\n", [*lines, *([texts.NOT_BROUGHT(paths=some(clashing))] if clashing else [])]))

        return await self.locator.with_held_checkout(self.chats, call, work)

    async def turn_bring(self, call: Call) -> Reply:
        await call.post(await self.bring(call))
        return None

    async def setup(self, call: Call) -> Reply:
        place, store, typed = await self.locator.of(call), self.locator.store, call.args[0].translate(_AS_MEANT)
        if len(typed) > _LONGEST_COMMAND:
            raise UserError(texts.SETUP_TOO_LONG(limit=f"{_LONGEST_COMMAND:,}"))
        if typed and fold(typed) != "again":
            command = "" if fold(typed) == "off" else typed[1:-1] if typed[0] == typed[-1] == "`" else typed
            await store.save_setup_command(place.workspace, command)
            await call.audit("set", f"setup {command or 'off'}")
        if not (command := await store.setup_command(place.workspace)):
            return texts.NO_SETUP(path=place.workspace)
        if typed and place.worktree and not place.pending:
            await self.locator.with_checkout(
                place, lambda own, _: replace(Inventory.of(own.repository), setup_command="").save(own.repository)
            )
        if fold(typed) == "again":
            return texts.SETUP_AGAIN
        # It may hold a registry's token.
        shown = texts.IN_DIRECT_CHAT if call.scope.is_group and not typed else command
        return texts.SETUP(path=place.workspace, command=shown)
