"""The models that a provider offers."""

import re
import unicodedata
from dataclasses import dataclass

from dsh_lark.config.providers import BUILT_IN, ModelEntry
from dsh_lark.core.text import UserError, fold
from dsh_lark.extension import Call, Reply
from dsh_lark.features.models import Routes, match
from dsh_lark.features.providers import texts
from dsh_lark.features.providers.forms import model_id
from dsh_lark.features.providers.registry import Registry


@dataclass(frozen=True, slots=True)
class ProviderModelCommands:
    routes: Routes
    registry: Registry

    async def add_model(self, call: Call) -> Reply:
        typed, _, model = unicodedata.normalize("NFKC", call.args[0]).partition("/")
        name, before = await self.registry.find(typed if model else BUILT_IN)
        model, options = model_id(model or typed), call.options
        if name == BUILT_IN and options:
            raise UserError(texts.BUILT_IN_OPTIONS)
        entry = ModelEntry(
            images="images" in options,
            reasoning="reasoning" in options,
            context=_tokens(options.get("context")),
            max_tokens=_tokens(options.get("max-tokens")),
        )
        await self.registry.save(name, before.model_copy(update={"models": {**before.models, model: entry}}))
        return self.registry.with_caveat(texts.MODEL_ADDED(name=f"{name}/{model}"))

    async def remove_model(self, call: Call) -> Reply:
        catalogue = await self.routes.refresh()
        model = match(catalogue.models(), call.args[0])
        if model.provider != BUILT_IN and len(catalogue.providers[model.provider].models) == 1:
            raise UserError(texts.LAST_MODEL(id=model.provider))
        await self.registry.remove_model(model.provider, model.id)
        return texts.MODEL_REMOVED(name=f"{model.provider}/{model.id}")


def _tokens(typed: str | None) -> int | None:
    if typed is None:
        return None
    if not (number := re.fullmatch(r"([1-9]\d{0,7})(k?)", fold(typed).replace(",", ""))):
        raise UserError(texts.BAD_TOKENS)
    return int(number[1]) * (1000 if number[2] else 1)
