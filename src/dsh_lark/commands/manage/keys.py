"""Providers' keys."""

import anyio

from dsh_lark.bridge.manage.routes import Routes
from dsh_lark.bridge.requests import Reply
from dsh_lark.cards import kit
from dsh_lark.commands.cards import outcome
from dsh_lark.commands.manage import forms
from dsh_lark.commands.manage.catalogue import find_provider, form_key, registry_of, with_caveat
from dsh_lark.commands.manage.texts import providers as texts
from dsh_lark.commands.record import Call, Command
from dsh_lark.config.providers import BUILT_IN, clean_key, forget_key, key_report
from dsh_lark.core.chat import AccessLevel
from dsh_lark.core.text import UserError, join


async def list_keys(call: Call) -> Reply:
    return await anyio.to_thread.run_sync(key_report, call.services.settings)


async def set_key(call: Call) -> Reply:
    typed, key = call.args
    known = await registry_of(call).providers()
    if not typed and len(known) > 1:
        buttons = [kit.button(name, f"/key set {name}") for name in known]
        return kit.card(*buttons, kit.note(texts.WHOSE_KEY_HINT), title=texts.WHOSE_KEY)
    name, provider = await find_provider(call, typed or BUILT_IN)
    if not key:
        return forms.key_form(name, forms.minute())
    await registry_of(call).save(name, provider, clean_key(key))
    return join(" ", [with_caveat(call, texts.KEY_SAVED(id=name)), texts.RECALL_IT])


async def enter_key(call: Call) -> Reply:
    began = int(call.args[0])
    if forms.has_expired(began):
        return outcome(texts.EXPIRED)
    name, provider = await find_provider(call, call.args[1])
    try:
        await registry_of(call).save(name, provider, form_key(call))
    except UserError as error:
        return forms.key_form(name, began, error.text)
    return outcome(with_caveat(call, texts.KEY_SAVED(id=name)))


async def remove_key(call: Call) -> Reply:
    return await call.hook(Routes).apply(lambda: forget_key(call.services.settings, call.args[0]))


COMMANDS = (
    Command(
        "key set", AccessLevel.ADMIN, set_key, texts.HELP_SET_KEY, "[provider] [key…]", secret=True, direct_only=True
    ),
    Command(
        "key enter", AccessLevel.ADMIN, enter_key, texts.HELP_STEP, "<N> <provider>", hidden=True, direct_only=True
    ),
    Command("key remove", AccessLevel.ADMIN, remove_key, texts.HELP_REMOVE_KEY, "<provider>", secret=True),
    Command("key list", AccessLevel.USER, list_keys, texts.HELP_LIST_KEYS, secret=True),
)
