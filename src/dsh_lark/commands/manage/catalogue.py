"""What the commands for providers, their models and their keys share."""

import re
import unicodedata

from dsh_lark.bridge.manage.registry import Registry
from dsh_lark.bridge.manage.routes import Routes
from dsh_lark.commands.arguments import suggestion
from dsh_lark.commands.manage.texts import providers as texts
from dsh_lark.commands.record import Call
from dsh_lark.config.providers import BUILT_IN, Provider, clean_key
from dsh_lark.core.text import Text, UserError, fold, join


def with_caveat(call: Call, text: Text) -> Text:
    settings = call.services.settings
    return join(" ", [text, texts.ANOTHER_AGENT]) if settings.web_url or settings.acp_command else text


async def find_provider(call: Call, typed: str) -> tuple[str, Provider]:
    """The error does not repeat the word, which may be a misplaced key."""
    known = await registry_of(call).providers()
    name = BUILT_IN if fold(typed) == "deepseek" else fold(typed)
    if name not in known:
        raise UserError(texts.NO_SUCH_PROVIDER(known=", ".join(known), hint=suggestion(name[:40], known)))
    return name, known[name]


def model_id(typed: str) -> str:
    model = unicodedata.normalize("NFKC", typed)
    if model.startswith("sk-") or not re.fullmatch(r"[\w@][\w.:@/+-]{0,79}", model, re.ASCII):
        raise UserError(texts.BAD_MODEL_ID)
    return model


def form_key(call: Call) -> str:
    return clean_key(str(call.request.form.get("key") or ""))


def registry_of(call: Call) -> Registry:
    return Registry(call.services.settings, call.hook(Routes))
