"""The provider wizard's cards. Each button carries the minute in which the wizard began."""

import hashlib
import re
import time
import unicodedata
from collections.abc import Mapping, Sequence

from dsh_lark.cards import kit
from dsh_lark.config.providers import BUILT_IN, Provider, clean_key
from dsh_lark.core.chat import Card, Json
from dsh_lark.core.redact import holds_model_key, redact
from dsh_lark.core.text import Text, UserError
from dsh_lark.extension import Call
from dsh_lark.features.providers import texts

_LIFE_MINUTES = 30
FIELDS = ("id", "url", "models")


def minute() -> int:
    return int(time.time() // 60)


def has_expired(began: int) -> bool:
    return minute() - began > _LIFE_MINUTES


def version_of(provider: Provider | None) -> str:
    """Lets a button tell whether the provider is still as it was when its card was made."""
    return hashlib.sha256(provider.model_dump_json().encode()).hexdigest()[:8] if provider else "new"


def carried(name: str, provider: Provider) -> str:
    """The answers to `FIELDS`, as arguments."""
    return f"{name} {provider.base_url} {','.join(provider.models)}"


def protocol_step(protocols: Sequence[str], answers: str = "") -> Card:
    buttons = [kit.button(name, f"/provider step {minute()} {name} {answers}".strip()) for name in protocols]
    return _card(texts.STEP(number=1), None, kit.markdown(texts.ASK_PROTOCOL), *buttons, hint=texts.TYPE_IT)


def address_step(
    protocol: str, began: int, answers: Mapping[str, str], problem: Text | None = None, kept: str = ""
) -> Card:
    """`kept` are the answers that a step back takes along."""
    prompts = {"id": texts.ASK_ID, "url": texts.ASK_URL, "models": texts.ASK_MODELS}
    fields = [kit.text_input(name, text, default=redact(answers.get(name, ""))) for name, text in prompts.items()]
    form = kit.form(fields, texts.NEXT, f"/provider step {began} {protocol}")
    chosen = kit.markdown(texts.PROTOCOL(protocol=protocol))
    back = kit.button(texts.BACK, f"/provider back {kept}".strip())
    return _card(texts.STEP(number=2), problem, chosen, form, back, hint=texts.TYPE_IT)


def last_step(name: str, before: Provider | None, provider: Provider, began: int, problem: Text | None = None) -> Card:
    answers = f"{provider.protocol} {carried(name, provider)}"
    form = _password(f"/provider finish {began} {version_of(before)} {answers}")
    # The earlier steps add a provider, and would refuse one that exists.
    back = kit.button(texts.BACK, f"/provider step {began} {answers}") if not before or name == BUILT_IN else None
    asking = kit.markdown(texts.KEY_GOES_TO(id=name, url=provider.base_url or texts.DSH_ADDRESS))
    return _card(texts.STEP(number=3), problem, asking, form, back, hint=texts.TYPE_IT)


def key_form(name: str, began: int, problem: Text | None = None) -> Card:
    form = _password(f"/key enter {began} {name}")
    return _card(texts.KEY_TITLE(id=name), problem, form, hint=texts.TYPE_THE_KEY(id=name))


def _password(line: str) -> Json:
    return kit.form([kit.text_input("key", texts.ASK_KEY, password=True)], texts.TRY_AND_SAVE, line)


def _card(title: Text, problem: Text | None, *body: Json | None, hint: Text) -> Card:
    trouble = kit.markdown(problem) if problem else None
    return kit.card(trouble, *body, kit.note(hint), title=title, colour="orange" if problem else "blue")


def model_id(typed: str) -> str:
    model = unicodedata.normalize("NFKC", typed)
    if model.startswith("sk-") or holds_model_key(model):
        raise UserError(texts.KEY_AS_MODEL)
    if not re.fullmatch(r"[\w@][\w.:@/+-]{0,79}", model, re.ASCII):
        raise UserError(texts.BAD_MODEL_ID)
    return model


def form_key(call: Call) -> str:
    return clean_key(str(call.request.form.get("key") or ""))
