"""The provider wizard's cards. Each button carries the minute in which the wizard began."""

import re
import time
import unicodedata
from collections.abc import Mapping, Sequence

from dsh_lark.cards import kit
from dsh_lark.config.providers import Provider, clean_key
from dsh_lark.core.chat import Card, Json
from dsh_lark.core.redact import redact
from dsh_lark.core.text import Text, UserError
from dsh_lark.extension import Call
from dsh_lark.features.providers import texts

_LIFE_MINUTES = 30


def minute() -> int:
    return int(time.time() // 60)


def has_expired(began: int) -> bool:
    return minute() - began > _LIFE_MINUTES


def protocol_step(protocols: Sequence[str]) -> Card:
    buttons = [kit.button(protocol, f"/provider step {minute()} {protocol}") for protocol in protocols]
    return _card(texts.STEP(number=1), None, kit.markdown(texts.ASK_PROTOCOL), *buttons, hint=texts.TYPE_IT)


def address_step(protocol: str, began: int, answers: Mapping[str, str], problem: Text | None = None) -> Card:
    prompts = {"id": texts.ASK_ID, "url": texts.ASK_URL, "models": texts.ASK_MODELS}
    fields = [kit.text_input(name, text, default=redact(answers.get(name, ""))) for name, text in prompts.items()]
    form = kit.form(fields, texts.NEXT, f"/provider step {began} {protocol}")
    chosen = kit.markdown(texts.PROTOCOL(protocol=protocol))
    return _card(texts.STEP(number=2), problem, chosen, form, hint=texts.TYPE_IT)


def last_step(name: str, provider: Provider, began: int, problem: Text | None = None) -> Card:
    line = f"/provider finish {began} {name} {provider.protocol} {provider.base_url} {','.join(provider.models)}"
    asking = kit.markdown(texts.KEY_GOES_TO(id=name, url=provider.base_url or texts.DSH_ADDRESS))
    return _card(texts.STEP(number=3), problem, asking, _password(line), hint=texts.TYPE_IT)


def key_form(name: str, began: int, problem: Text | None = None) -> Card:
    form = _password(f"/key enter {began} {name}")
    return _card(texts.KEY_TITLE(id=name), problem, form, hint=texts.TYPE_THE_KEY(id=name))


def _password(line: str) -> Json:
    return kit.form([kit.text_input("key", texts.ASK_KEY, password=True)], texts.TRY_AND_SAVE, line)


def _card(title: Text, problem: Text | None, *body: Json, hint: Text) -> Card:
    trouble = kit.markdown(problem) if problem else None
    return kit.card(trouble, *body, kit.note(hint), title=title, colour="orange" if problem else "blue")


def model_id(typed: str) -> str:
    model = unicodedata.normalize("NFKC", typed)
    if model.startswith("sk-") or not re.fullmatch(r"[\w@][\w.:@/+-]{0,79}", model, re.ASCII):
        raise UserError(texts.BAD_MODEL_ID)
    return model


def form_key(call: Call) -> str:
    return clean_key(str(call.request.form.get("key") or ""))
