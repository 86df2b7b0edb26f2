"""Adding, changing and removing providers."""

from dataclasses import dataclass
from typing import get_args

import anyio

from dsh_lark.cards import kit
from dsh_lark.config.providers import BUILT_IN, ModelEntry, Protocol, Provider, clean_key, key_sources, provider_id
from dsh_lark.core.agent import Adapter, Capability
from dsh_lark.core.text import UserError, clip, fold, join
from dsh_lark.extension import ADMIN, USER, Call, Command, Feature, Reply
from dsh_lark.extension import texts as shared_texts
from dsh_lark.extension.arguments import listed, suggestion
from dsh_lark.extension.cards import outcome
from dsh_lark.features.models import Routes
from dsh_lark.features.providers import forms, texts
from dsh_lark.features.providers.endpoints import KeyRejected, normalise_url
from dsh_lark.features.providers.forms import form_key, model_id
from dsh_lark.features.providers.keys import KeyCommands
from dsh_lark.features.providers.models import ProviderModelCommands
from dsh_lark.features.providers.registry import BUILT_IN_MODEL, Registry

_PROTOCOLS: tuple[Protocol, ...] = get_args(Protocol)


@dataclass(frozen=True, slots=True)
class Providers:
    registry: Registry
    adapter: Adapter
    routes: Routes

    def feature(self) -> Feature:
        keys, models = KeyCommands(self.routes, self.registry), ProviderModelCommands(self.routes, self.registry)
        commands = [
            Command(
                "providers",
                USER,
                self.list_providers,
                texts.HELP_LIST,
                aliases=("provider list",),
                direct_only=True,
            ),
            Command(
                "provider add",
                ADMIN,
                self.add,
                texts.HELP_ADD,
                "[id] [protocol] [url] [models…]",
                secret=True,
                direct_only=True,
                options=("--key KEY",),
            ),
            Command(
                "provider update",
                ADMIN,
                self.update,
                texts.HELP_UPDATE,
                "<id>",
                secret=True,
                direct_only=True,
                options=("--url URL", "--protocol NAME", "--models CSV", "--key KEY"),
            ),
            Command("provider remove", ADMIN, self.remove, texts.HELP_REMOVE, "<id>"),
            Command(
                "provider step",
                ADMIN,
                self.step,
                texts.HELP_STEP,
                "<N> <protocol>",
                hidden=True,
                direct_only=True,
            ),
            Command(
                "provider finish",
                ADMIN,
                self.finish,
                texts.HELP_STEP,
                "<N> <id> <protocol> <url> [models]",
                hidden=True,
                direct_only=True,
            ),
            Command(
                "model add",
                ADMIN,
                models.add_model,
                texts.HELP_ADD_MODEL,
                "<provider/id>",
                direct_only=True,
                options=("--images", "--reasoning", "--context N", "--max-tokens N"),
            ),
            Command("model remove", ADMIN, models.remove_model, texts.HELP_REMOVE_MODEL, "<model>"),
            Command(
                "key set",
                ADMIN,
                keys.set_key,
                texts.HELP_SET_KEY,
                "[provider] [key…]",
                secret=True,
                direct_only=True,
            ),
            Command(
                "key enter",
                ADMIN,
                keys.enter_key,
                texts.HELP_STEP,
                "<N> <provider>",
                hidden=True,
                direct_only=True,
            ),
            Command("key remove", ADMIN, keys.remove_key, texts.HELP_REMOVE_KEY, "<provider>", secret=True),
            Command("key list", USER, keys.list_keys, texts.HELP_LIST_KEYS, secret=True),
        ]

        return Feature(texts.SECTION, commands)

    async def list_providers(self, call: Call) -> Reply:
        sources = await anyio.to_thread.run_sync(key_sources, call.settings)
        lines = [
            texts.PROVIDER_LINE(
                id=name,
                protocol=provider.protocol,
                url=clip(provider.base_url, 100) or texts.DSH_ADDRESS,
                models=clip(", ".join(provider.models), 100) or texts.DSH_MODELS,
                key=sources[name],
            )
            for name, provider in (await self.registry.providers()).items()
        ]
        add_one = kit.button(texts.ADD, "/provider add") if call.person.level is ADMIN else None
        return kit.card(kit.markdown(join("\n\n", lines)), add_one, kit.note(texts.LIST_HINT), title=texts.SECTION)

    async def add(self, call: Call) -> Reply:
        if not any(call.args):
            return forms.protocol_step(_PROTOCOLS)
        return await self._save(call, *await self._draft(call, *call.args), call.options.get("key", ""))

    async def step(self, call: Call) -> Reply:
        """Each card of the wizard carries the earlier answers in its button, so a restart loses nothing."""
        began, protocol = int(call.args[0]), call.args[1]
        if forms.has_expired(began):
            return outcome(texts.EXPIRED)
        answers = {name: str(value or "").strip() for name, value in call.request.form.items()}
        if not answers:
            return forms.address_step(protocol, began, {})
        typed, url, models = (answers.get(field, "") for field in ("id", "url", "models"))
        try:
            name, provider = await self._draft(call, typed, protocol, url, models)
            return await self._save(call, name, provider, "", began)
        except UserError as error:
            return forms.address_step(protocol, began, answers, error.text)

    async def finish(self, call: Call) -> Reply:
        """The form with the password field, for a new provider or a changed one."""
        began, typed, protocol, url, models = int(call.args[0]), *call.args[1:]
        if forms.has_expired(began):
            return outcome(texts.EXPIRED)
        name = provider_id(typed)
        provider = _changed(name, (await self.registry.providers()).get(name, Provider()), protocol, url, models)
        try:
            return await self._save(call, name, provider, form_key(call), began)
        except UserError as error:
            return forms.last_step(name, provider, began, error.text)

    async def update(self, call: Call) -> Reply:
        name, before = await self.registry.find(call.args[0])
        if not call.options:
            raise UserError(texts.NOTHING_TO_CHANGE)
        provider = _changed(name, before, *(call.options.get(option, "") for option in ("protocol", "url", "models")))
        return await self._save(call, name, provider, call.options.get("key", ""))

    async def remove(self, call: Call) -> Reply:
        name, provider = await self.registry.find(call.args[0])
        if name == BUILT_IN and not provider.base_url:
            raise UserError(texts.BUILT_IN_STAYS)
        await self.registry.remove(name)
        return (texts.BUILT_IN_RESTORED if name == BUILT_IN else texts.REMOVED)(id=name)

    async def _draft(self, call: Call, typed: str, protocol: str, url: str, models: str) -> tuple[str, Provider]:
        name = provider_id(typed)
        if name != BUILT_IN and name in await self.registry.providers():
            raise UserError(texts.EXISTS(id=name))
        if not (protocol and url and (listed(models) or name == BUILT_IN)):
            raise UserError(texts.INCOMPLETE)
        return name, _changed(name, Provider(), protocol, url, models)

    async def _save(self, call: Call, name: str, provider: Provider, key: str, began: int = 0) -> Reply:
        try:
            await self.registry.save(name, provider, key and clean_key(key))
        except KeyRejected:
            if key or not provider.base_url:
                raise
            return forms.last_step(name, provider, began or forms.minute())
        first = next(iter(provider.models), BUILT_IN_MODEL)
        saved = self.registry.with_caveat(texts.SAVED(id=name, url=provider.base_url or texts.DSH_ADDRESS))
        verb = "use" if Capability.MODELS in self.adapter.capabilities else "default"
        return kit.card(
            kit.markdown(join(" ", [saved, texts.RECALL_IT if "key" in call.options else None])),
            kit.button(texts.USE_IT(name=first), line := f"/model {verb} {name}/{first}", "primary"),
            kit.note(shared_texts.OR_TYPE(line=line)),
            summary=saved,
        )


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
