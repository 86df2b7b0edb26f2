"""The models that a provider offers."""

import re
import unicodedata

from dsh_lark.bridge.manage.routes import Routes
from dsh_lark.bridge.requests import Reply
from dsh_lark.commands.manage.catalogue import find_provider, model_id, registry_of, with_caveat
from dsh_lark.commands.manage.models import match
from dsh_lark.commands.manage.texts import providers as texts
from dsh_lark.commands.record import Call, Command
from dsh_lark.config.providers import BUILT_IN, ModelEntry
from dsh_lark.core.chat import AccessLevel
from dsh_lark.core.text import UserError, fold


async def add_model(call: Call) -> Reply:
    typed, _, model = unicodedata.normalize("NFKC", call.args[0]).partition("/")
    name, before = await find_provider(call, typed if model else BUILT_IN)
    model, options = model_id(model or typed), call.options
    if name == BUILT_IN and options:
        raise UserError(texts.BUILT_IN_OPTIONS)
    entry = ModelEntry(
        images="images" in options,
        reasoning="reasoning" in options,
        context=_tokens(options.get("context")),
        max_tokens=_tokens(options.get("max-tokens")),
    )
    await registry_of(call).save(name, before.model_copy(update={"models": {**before.models, model: entry}}))
    return with_caveat(call, texts.MODEL_ADDED(name=f"{name}/{model}"))


async def remove_model(call: Call) -> Reply:
    catalogue = await call.hook(Routes).refresh()
    model = match(catalogue.models(), call.args[0])
    if model.provider != BUILT_IN and len(catalogue.providers[model.provider].models) == 1:
        raise UserError(texts.LAST_MODEL(id=model.provider))
    await registry_of(call).remove_model(model.provider, model.id)
    return texts.MODEL_REMOVED(name=f"{model.provider}/{model.id}")


def _tokens(typed: str | None) -> int | None:
    if typed is None:
        return None
    if not (number := re.fullmatch(r"([1-9]\d{0,7})(k?)", fold(typed).replace(",", ""))):
        raise UserError(texts.BAD_TOKENS)
    return int(number[1]) * (1000 if number[2] else 1)


COMMANDS = (
    Command(
        "model add",
        AccessLevel.ADMIN,
        add_model,
        texts.HELP_ADD_MODEL,
        "<provider/id>",
        direct_only=True,
        options=("--images", "--reasoning", "--context N", "--max-tokens N"),
    ),
    Command("model remove", AccessLevel.ADMIN, remove_model, texts.HELP_REMOVE_MODEL, "<model>"),
)
