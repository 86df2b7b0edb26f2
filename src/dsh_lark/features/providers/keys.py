"""Providers' keys."""

from dataclasses import dataclass

import anyio

from dsh_lark.cards import kit
from dsh_lark.config.providers import BUILT_IN, clean_key, forget_key, key_report
from dsh_lark.core.text import UserError, join
from dsh_lark.extension import Call, Reply
from dsh_lark.extension.cards import outcome
from dsh_lark.features.providers import forms, texts
from dsh_lark.features.providers.registry import Registry


@dataclass(frozen=True, slots=True)
class KeyCommands:
    registry: Registry

    async def list_keys(self, call: Call) -> Reply:
        return await anyio.to_thread.run_sync(key_report, call.settings)

    async def set_key(self, call: Call) -> Reply:
        typed, key = call.args
        known = await self.registry.providers()
        if not typed and len(known) > 1:
            buttons = [kit.button(name, f"/key set {name}") for name in known]
            return kit.card(*buttons, kit.note(texts.WHOSE_KEY_HINT), title=texts.WHOSE_KEY)
        name, provider = await self.registry.find(typed or BUILT_IN)
        if not key:
            return forms.key_form(name, forms.minute())
        await self.registry.save(name, provider, clean_key(key))
        return join(" ", [self.registry.with_caveat(texts.KEY_SAVED(id=name)), texts.RECALL_IT])

    async def enter_key(self, call: Call) -> Reply:
        began = int(call.args[0])
        if forms.has_expired(began):
            return outcome(texts.EXPIRED)
        name, provider = await self.registry.find(call.args[1])
        try:
            await self.registry.save(name, provider, forms.form_key(call))
        except UserError as error:
            return forms.key_form(name, began, error.text)
        return outcome(self.registry.with_caveat(texts.KEY_SAVED(id=name)))

    async def remove_key(self, call: Call) -> Reply:
        return await self.registry.routes.apply(lambda: forget_key(call.settings, call.args[0]))
