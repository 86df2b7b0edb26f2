"""Adding, changing and removing providers."""

from typing import get_args

import anyio

from dsh_lark.bridge.manage.endpoints import KeyRejected, normalise_url
from dsh_lark.bridge.manage.registry import BUILT_IN_MODEL
from dsh_lark.bridge.requests import Reply
from dsh_lark.cards import kit
from dsh_lark.commands import texts as shared
from dsh_lark.commands.arguments import listed, suggestion
from dsh_lark.commands.cards import outcome
from dsh_lark.commands.manage import forms, keys, provider_models
from dsh_lark.commands.manage.catalogue import find_provider, form_key, model_id, registry_of, with_caveat
from dsh_lark.commands.manage.texts import providers as texts
from dsh_lark.commands.record import Call, Command, Section
from dsh_lark.config.providers import BUILT_IN, ModelEntry, Protocol, Provider, clean_key, key_sources, provider_id
from dsh_lark.core.agent import Capability
from dsh_lark.core.chat import AccessLevel
from dsh_lark.core.text import UserError, clip, fold, join

_PROTOCOLS: tuple[Protocol, ...] = get_args(Protocol)


async def list_providers(call: Call) -> Reply:
    sources = await anyio.to_thread.run_sync(key_sources, call.services.settings)
    lines = [
        texts.PROVIDER_LINE(
            id=name,
            protocol=provider.protocol,
            url=clip(provider.base_url, 100) or texts.DSH_ADDRESS,
            models=clip(", ".join(provider.models), 100) or texts.DSH_MODELS,
            key=sources[name],
        )
        for name, provider in (await registry_of(call).providers()).items()
    ]
    add_one = [kit.button(texts.ADD, "/provider add")] * (call.person.level is AccessLevel.ADMIN)
    return kit.card(kit.markdown(join("\n\n", lines)), *add_one, kit.note(texts.LIST_HINT), title=texts.SECTION)


async def add(call: Call) -> Reply:
    if not any(call.args):
        return forms.protocol_step(_PROTOCOLS)
    return await _save(call, *await _draft(call, *call.args), call.options.get("key", ""))


async def step(call: Call) -> Reply:
    """Each card of the wizard carries the earlier answers in its button, so a restart loses nothing."""
    began, protocol = int(call.args[0]), call.args[1]
    if forms.has_expired(began):
        return outcome(texts.EXPIRED)
    answers = {name: str(value or "").strip() for name, value in call.request.form.items()}
    if not answers:
        return forms.address_step(protocol, began, {})
    typed, url, models = (answers.get(field, "") for field in ("id", "url", "models"))
    try:
        name, provider = await _draft(call, typed, protocol, url, models)
        return await _save(call, name, provider, "", began)
    except UserError as error:
        return forms.address_step(protocol, began, answers, error.text)


async def finish(call: Call) -> Reply:
    """The form with the password field, for a new provider or a changed one."""
    began, typed, protocol, url, models = int(call.args[0]), *call.args[1:]
    if forms.has_expired(began):
        return outcome(texts.EXPIRED)
    name = provider_id(typed)
    provider = _changed(name, (await registry_of(call).providers()).get(name, Provider()), protocol, url, models)
    try:
        return await _save(call, name, provider, form_key(call), began)
    except UserError as error:
        return forms.last_step(name, provider, began, error.text)


async def update(call: Call) -> Reply:
    name, before = await find_provider(call, call.args[0])
    if not call.options:
        raise UserError(texts.NOTHING_TO_CHANGE)
    provider = _changed(name, before, *(call.options.get(option, "") for option in ("protocol", "url", "models")))
    return await _save(call, name, provider, call.options.get("key", ""))


async def remove(call: Call) -> Reply:
    name, provider = await find_provider(call, call.args[0])
    if name == BUILT_IN and not provider.base_url:
        raise UserError(texts.BUILT_IN_STAYS)
    await registry_of(call).remove(name)
    return (texts.BUILT_IN_RESTORED if name == BUILT_IN else texts.REMOVED)(id=name)


async def _draft(call: Call, typed: str, protocol: str, url: str, models: str) -> tuple[str, Provider]:
    name = provider_id(typed)
    if name != BUILT_IN and name in await registry_of(call).providers():
        raise UserError(texts.EXISTS(id=name))
    if not (protocol and url and (listed(models) or name == BUILT_IN)):
        raise UserError(texts.INCOMPLETE)
    return name, _changed(name, Provider(), protocol, url, models)


def _changed(name: str, before: Provider, protocol: str, url: str, models: str) -> Provider:
    """What is empty stays as it was."""
    wanted = fold(protocol) or before.protocol
    if not (chosen := next((known for known in _PROTOCOLS if known == wanted), None)):
        raise UserError(texts.NO_SUCH_PROTOCOL(known=", ".join(_PROTOCOLS), hint=suggestion(wanted, _PROTOCOLS)))
    if name == BUILT_IN and chosen != "deepseek":
        raise UserError(texts.BUILT_IN_PROTOCOL)
    address = url or before.base_url
    entries = {model: before.models.get(model, ModelEntry()) for model in map(model_id, listed(models))}
    return Provider(
        protocol=chosen, base_url=address and normalise_url(address, chosen), models=entries or before.models
    )


async def _save(call: Call, name: str, provider: Provider, key: str, began: int = 0) -> Reply:
    try:
        await registry_of(call).save(name, provider, key and clean_key(key))
    except KeyRejected:
        if key or not provider.base_url:
            raise
        return forms.last_step(name, provider, began or forms.minute())
    first = next(iter(provider.models), BUILT_IN_MODEL)
    saved = with_caveat(call, texts.SAVED(id=name, url=provider.base_url or texts.DSH_ADDRESS))
    verb = "use" if Capability.MODELS in call.services.adapter.capabilities else "default"
    return kit.card(
        kit.markdown(join(" ", [saved, *[texts.RECALL_IT] * ("key" in call.options)])),
        kit.button(texts.USE_IT(name=first), line := f"/model {verb} {name}/{first}", "primary"),
        kit.note(shared.OR_TYPE(line=line)),
        summary=saved,
    )


SECTION = Section(
    texts.SECTION,
    (
        Command(
            "providers", AccessLevel.USER, list_providers, texts.HELP_LIST, aliases=("provider list",), direct_only=True
        ),
        Command(
            "provider add",
            AccessLevel.ADMIN,
            add,
            texts.HELP_ADD,
            "[id] [protocol] [url] [models…]",
            secret=True,
            direct_only=True,
            options=("--key KEY",),
        ),
        Command(
            "provider update",
            AccessLevel.ADMIN,
            update,
            texts.HELP_UPDATE,
            "<id>",
            secret=True,
            direct_only=True,
            options=("--url URL", "--protocol NAME", "--models CSV", "--key KEY"),
        ),
        Command("provider remove", AccessLevel.ADMIN, remove, texts.HELP_REMOVE, "<id>"),
        Command(
            "provider step", AccessLevel.ADMIN, step, texts.HELP_STEP, "<N> <protocol>", hidden=True, direct_only=True
        ),
        Command(
            "provider finish",
            AccessLevel.ADMIN,
            finish,
            texts.HELP_STEP,
            "<N> <id> <protocol> <url> [models]",
            hidden=True,
            direct_only=True,
        ),
        *provider_models.COMMANDS,
        *keys.COMMANDS,
    ),
)
