"""Providers, their models and their keys."""

import re
import unicodedata
from typing import get_args

import anyio

from dsh_lark.bridge.manage.endpoints import KeyRejected, normalise_url
from dsh_lark.bridge.manage.registry import BUILT_IN_MODEL, Registry
from dsh_lark.bridge.manage.routes import Routes
from dsh_lark.bridge.requests import Reply
from dsh_lark.cards import kit
from dsh_lark.commands import messages as shared
from dsh_lark.commands.arguments import listed, suggestion
from dsh_lark.commands.cards import outcome
from dsh_lark.commands.manage import forms
from dsh_lark.commands.manage.messages import providers as messages
from dsh_lark.commands.manage.models import match
from dsh_lark.commands.record import Call, Command, Section
from dsh_lark.config.providers import (
    BUILT_IN,
    ModelEntry,
    Protocol,
    Provider,
    clean_key,
    forget_key,
    key_report,
    key_sources,
    provider_id,
)
from dsh_lark.core.agent import Capability
from dsh_lark.core.chat import Role
from dsh_lark.core.text import Text, UserError, clip, fold, join

_PROTOCOLS: tuple[Protocol, ...] = get_args(Protocol)


async def list_providers(call: Call) -> Reply:
    sources = await anyio.to_thread.run_sync(key_sources, call.services.settings)
    lines = [
        messages.PROVIDER_LINE(
            id=name,
            protocol=provider.protocol,
            url=clip(provider.base_url, 100) or messages.DSH_ADDRESS,
            models=clip(", ".join(provider.models), 100) or messages.DSH_MODELS,
            key=sources[name],
        )
        for name, provider in (await _registry(call).providers()).items()
    ]
    add_one = [kit.button(messages.ADD, "/provider add")] * (call.person.role is Role.ADMIN)
    return kit.card(kit.markdown(join("\n\n", lines)), *add_one, kit.note(messages.LIST_HINT), title=messages.SECTION)


async def add(call: Call) -> Reply:
    if not any(call.args):
        _require_direct(call)
        return forms.protocol_step(_PROTOCOLS)
    return await _save(call, *await _draft(call, *call.args), call.options.get("key", ""))


async def step(call: Call) -> Reply:
    """Each card of the wizard carries the earlier answers in its button, so a restart loses nothing."""
    began, protocol = int(call.args[0]), call.args[1]
    _require_direct(call)
    if forms.has_expired(began):
        return outcome(messages.EXPIRED)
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
    _require_direct(call)
    if forms.has_expired(began):
        return outcome(messages.EXPIRED)
    name = provider_id(typed)
    provider = _changed(name, (await _registry(call).providers()).get(name, Provider()), protocol, url, models)
    try:
        return await _save(call, name, provider, _form_key(call), began)
    except UserError as error:
        return forms.last_step(name, provider, began, error.text)


async def update(call: Call) -> Reply:
    name, before = await _known(call, call.args[0])
    if not call.options:
        raise UserError(messages.NOTHING_TO_CHANGE)
    provider = _changed(name, before, *(call.options.get(option, "") for option in ("protocol", "url", "models")))
    return await _save(call, name, provider, call.options.get("key", ""))


async def remove(call: Call) -> Reply:
    name, provider = await _known(call, call.args[0])
    if name == BUILT_IN and not provider.base_url:
        raise UserError(messages.BUILT_IN_STAYS)
    await _registry(call).remove(name)
    return (messages.BUILT_IN_RESTORED if name == BUILT_IN else messages.REMOVED)(id=name)


async def add_model(call: Call) -> Reply:
    typed, _, model = unicodedata.normalize("NFKC", call.args[0]).partition("/")
    name, before = await _known(call, typed if model else BUILT_IN)
    model, options = _model_id(model or typed), call.options
    if name == BUILT_IN and options:
        raise UserError(messages.BUILT_IN_OPTIONS)
    entry = ModelEntry(
        images="images" in options,
        reasoning="reasoning" in options,
        context=_tokens(options.get("context")),
        max_tokens=_tokens(options.get("max-tokens")),
    )
    await _registry(call).save(name, before.model_copy(update={"models": {**before.models, model: entry}}))
    return _saved(call, messages.MODEL_ADDED(name=f"{name}/{model}"))


async def remove_model(call: Call) -> Reply:
    catalogue = await call.hook(Routes).refresh()
    model = match(catalogue.models(), call.args[0])
    if model.provider != BUILT_IN and len(catalogue.providers[model.provider].models) == 1:
        raise UserError(messages.LAST_MODEL(id=model.provider))
    await _registry(call).remove_model(model.provider, model.id)
    return messages.MODEL_REMOVED(name=f"{model.provider}/{model.id}")


async def list_keys(call: Call) -> Reply:
    return await anyio.to_thread.run_sync(key_report, call.services.settings)


async def set_key(call: Call) -> Reply:
    typed, key = call.args
    known = await _registry(call).providers()
    if call.scope.is_group and (key or (typed and fold(typed) not in ("deepseek", *known))):
        raise UserError(shared.KEY_IN_GROUP)
    _require_direct(call)
    if not typed and len(known) > 1:
        buttons = [kit.button(name, f"/key set {name}") for name in known]
        return kit.card(*buttons, kit.note(messages.WHOSE_KEY_HINT), title=messages.WHOSE_KEY)
    name, provider = await _known(call, typed or BUILT_IN)
    if not key:
        return forms.key_form(name, forms.minute())
    await _registry(call).save(name, provider, clean_key(key))
    return join(" ", [_saved(call, messages.KEY_SAVED(id=name)), messages.RECALL_IT])


async def enter_key(call: Call) -> Reply:
    began = int(call.args[0])
    _require_direct(call)
    if forms.has_expired(began):
        return outcome(messages.EXPIRED)
    name, provider = await _known(call, call.args[1])
    try:
        await _registry(call).save(name, provider, _form_key(call))
    except UserError as error:
        return forms.key_form(name, began, error.text)
    return outcome(_saved(call, messages.KEY_SAVED(id=name)))


async def remove_key(call: Call) -> Reply:
    return await call.hook(Routes).apply(lambda: forget_key(call.services.settings, call.args[0]))


async def _draft(call: Call, typed: str, protocol: str, url: str, models: str) -> tuple[str, Provider]:
    name = provider_id(typed)
    if name != BUILT_IN and name in await _registry(call).providers():
        raise UserError(messages.EXISTS(id=name))
    if not (protocol and url and (listed(models) or name == BUILT_IN)):
        raise UserError(messages.INCOMPLETE)
    return name, _changed(name, Provider(), protocol, url, models)


def _changed(name: str, before: Provider, protocol: str, url: str, models: str) -> Provider:
    """What is empty stays as it was."""
    wanted = fold(protocol) or before.protocol
    if not (chosen := next((known for known in _PROTOCOLS if known == wanted), None)):
        raise UserError(messages.NO_SUCH_PROTOCOL(known=", ".join(_PROTOCOLS), hint=suggestion(wanted, _PROTOCOLS)))
    if name == BUILT_IN and chosen != "deepseek":
        raise UserError(messages.BUILT_IN_PROTOCOL)
    address = url or before.base_url
    entries = {model: before.models.get(model, ModelEntry()) for model in map(_model_id, listed(models))}
    return Provider(
        protocol=chosen, base_url=address and normalise_url(address, chosen), models=entries or before.models
    )


async def _save(call: Call, name: str, provider: Provider, key: str, began: int = 0) -> Reply:
    try:
        await _registry(call).save(name, provider, key and clean_key(key))
    except KeyRejected:
        if key or not provider.base_url:
            raise
        _require_direct(call)
        return forms.last_step(name, provider, began or forms.minute())
    first = next(iter(provider.models), BUILT_IN_MODEL)
    saved = _saved(call, messages.SAVED(id=name, url=provider.base_url or messages.DSH_ADDRESS))
    verb = "use" if Capability.MODELS in call.services.adapter.capabilities else "default"
    return kit.card(
        kit.markdown(join(" ", [saved, *[messages.RECALL_IT] * ("key" in call.options)])),
        kit.button(messages.USE_IT(name=first), line := f"/model {verb} {name}/{first}", "primary"),
        kit.note(shared.OR_TYPE(line=line)),
        summary=saved,
    )


def _saved(call: Call, text: Text) -> Text:
    settings = call.services.settings
    return join(" ", [text, messages.ANOTHER_AGENT]) if settings.web_url or settings.acp_command else text


async def _known(call: Call, typed: str) -> tuple[str, Provider]:
    """The error does not repeat the word, which may be a misplaced key."""
    known = await _registry(call).providers()
    name = BUILT_IN if fold(typed) == "deepseek" else fold(typed)
    if name not in known:
        raise UserError(messages.NO_SUCH_PROVIDER(known=", ".join(known), hint=suggestion(name[:40], known)))
    return name, known[name]


def _model_id(typed: str) -> str:
    model = unicodedata.normalize("NFKC", typed).strip("\"'“”‘’")
    if model.startswith("sk-") or not re.fullmatch(r"[\w@][\w.:@/+-]{0,79}", model, re.ASCII):
        raise UserError(messages.BAD_MODEL_ID)
    return model


def _tokens(typed: str | None) -> int | None:
    if typed is None:
        return None
    if not (number := re.fullmatch(r"([1-9]\d{0,7})(k?)", fold(typed).replace(",", ""))):
        raise UserError(messages.BAD_TOKENS)
    return int(number[1]) * (1000 if number[2] else 1)


def _form_key(call: Call) -> str:
    return clean_key(str(call.request.form.get("key") or ""))


def _require_direct(call: Call) -> None:
    if call.scope.is_group:
        raise UserError(messages.DIRECT_ONLY)


def _registry(call: Call) -> Registry:
    return Registry(call.services.settings, call.hook(Routes))


SECTION = Section(
    messages.SECTION,
    (
        Command("providers", Role.USER, list_providers, messages.HELP_LIST, aliases=("provider list",)),
        Command(
            "provider add",
            Role.ADMIN,
            add,
            messages.HELP_ADD,
            "[id] [protocol] [url] [models…]",
            secret=True,
            options=("--key KEY",),
        ),
        Command(
            "provider update",
            Role.ADMIN,
            update,
            messages.HELP_UPDATE,
            "<id>",
            secret=True,
            options=("--url URL", "--protocol NAME", "--models CSV", "--key KEY"),
        ),
        Command("provider remove", Role.ADMIN, remove, messages.HELP_REMOVE, "<id>"),
        Command("provider step", Role.ADMIN, step, messages.HELP_STEP, "<N> <protocol>", hidden=True),
        Command(
            "provider finish",
            Role.ADMIN,
            finish,
            messages.HELP_STEP,
            "<N> <id> <protocol> <url> [models]",
            hidden=True,
        ),
        Command(
            "model add",
            Role.ADMIN,
            add_model,
            messages.HELP_ADD_MODEL,
            "<provider/id>",
            options=("--images", "--reasoning", "--context N", "--max-tokens N"),
        ),
        Command("model remove", Role.ADMIN, remove_model, messages.HELP_REMOVE_MODEL, "<model>"),
        Command("key set", Role.ADMIN, set_key, messages.HELP_SET_KEY, "[provider] [key…]", secret=True),
        Command("key enter", Role.ADMIN, enter_key, messages.HELP_STEP, "<N> <provider>", hidden=True),
        Command("key remove", Role.ADMIN, remove_key, messages.HELP_REMOVE_KEY, "<provider>", secret=True),
        Command("key list", Role.USER, list_keys, messages.HELP_LIST_KEYS, secret=True),
    ),
)
