"""Safe mode: a core-only dsh in a home of its own, on the daemon's run pipeline."""

import secrets
import shutil
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import anyio
from anyio.abc import TaskGroup, TaskStatus

from dsh_lark.agents import create_adapter
from dsh_lark.cards.run import View
from dsh_lark.config.file import ConfigFile
from dsh_lark.config.providers import ProviderFile
from dsh_lark.config.settings import Settings
from dsh_lark.core.agent import Adapter, Capability, Options, Prompt, SessionSpec
from dsh_lark.core.chat import Address, Decision, Message, Person, Scope
from dsh_lark.core.confinement import Reach
from dsh_lark.core.prompt_card import PromptCard
from dsh_lark.core.signal import Signal
from dsh_lark.core.text import Text, UserError, join
from dsh_lark.dsh import policy
from dsh_lark.dsh.launch import Launch
from dsh_lark.guardian import texts
from dsh_lark.guardian.credentials import CredentialCache
from dsh_lark.guardian.trial import Trial
from dsh_lark.lark.client import Lark
from dsh_lark.lifecycle.presence import PROGRAM
from dsh_lark.run import typed_keys
from dsh_lark.run.broker import Broker, Records
from dsh_lark.run.conversation import Conversation, Runtime
from dsh_lark.run.guard import Rights
from dsh_lark.run.open_cards import OpenCardJournal, OpenCards
from dsh_lark.run.policy import confinement_for
from dsh_lark.run.run import Run
from dsh_lark.system.files import private_dir
from dsh_lark.system.logs import contained, explain, log
from dsh_lark.system.processes import reap, spawn
from dsh_lark.system.programs import shown

_PROFILE_SECONDS = 30
_PERSONA = """\
You are the safe mode of dsh-lark, a bridge between Feishu/Lark chats and dsh. Its daemon or its dsh is broken, and \
you are here to find out why and repair it. The user is probably on a phone: reply in their language, and briefly.
- Logs: {state}/logs (daemon.jsonl, and daemon.out for a crash), and {dsh}/logs
- Configuration: {home}/config.json; model providers: {providers}; database: {database}
- The broken dsh's home: {dsh}, with cordis.patch.yml and profiles/*/cordis.patch.yml
- The installed program: {package}; its health check: {doctor}
Copy a file aside before you change it, and delete nothing. Never print a secret. Do not start the daemon, which \
would end this conversation: when the repair is done, tell the user to send /safemode exit."""


class _LogRecords(Records):
    """Needs no database."""

    def __init__(self, cards: OpenCards) -> None:
        self._cards = cards

    async def save_card(self, card: PromptCard) -> None:
        if card.message_id:
            await self._cards.opened(card.key, "prompt", card.to.scope, card.message_id)

    async def forget_card(self, key: str) -> None:
        await self._cards.closed(key)

    async def record(self, decision: Decision) -> None:
        log.info("decision", verdict=decision.verdict, decider=decision.decider, subject=decision.subject)


class SafeMode:
    def __init__(self, credentials: CredentialCache, lark: Lark, tasks: TaskGroup) -> None:
        self.status: Text = texts.BOOTING
        self.has_failed = False
        self._cards = OpenCards(credentials.settings.state_dir)
        self.broker = Broker(lark, _LogRecords(self._cards), tasks)
        self._credentials, self._lark, self._tasks = credentials, lark, tasks
        self._settings = credentials.settings
        self._folder = self._settings.state_dir / "safe"
        self._adapter: Adapter | None = None
        self._waiting: dict[Scope, tuple[Message, Person]] = {}
        self._conversations: dict[Scope, Conversation] = {}
        self._runs: set[Run] = set()
        self._changed = Signal()

    async def serve(self, to: Address) -> None:
        async with anyio.create_task_group() as telling:
            telling.start_soon(self._say, to, self.status)
            booted = await self._boot()
        if self._adapter:
            self._tasks.start_soon(self._say, to, booted)
            self.status = booted
            while self._waiting:
                self._begin(*self._waiting.popitem()[1])
        else:
            await self._say(to, booted)
            await self.finish()
            self.has_failed = True

    def submit(self, message: Message, person: Person) -> Text | None:
        message, advice = typed_keys.from_message(message)
        if advice:
            self._tasks.start_soon(self._say, message.address(), advice)
        scope = message.scope
        if message.attachments or not message.text or message.kind not in ("text", "post"):
            return texts.TEXT_ONLY
        if self.broker.settle_typed(scope, person, message):
            return None
        if scope in self._waiting or self._running(scope):
            return texts.BUSY
        if self.status is texts.BOOTING:
            self._waiting[scope] = message, person
            return texts.WAITING
        self._begin(message, person)
        return None

    def stop(self, scope: Scope, person: Person, run_id: str) -> Text:
        if not run_id and scope in self._waiting:
            del self._waiting[scope]
            return texts.STOPPED
        run = self._running(scope)
        if not run or run_id not in ("", run.view.run_id):
            return texts.NOTHING_RUNNING
        if not person.controls(run.asker.id):
            return texts.NOT_YOURS
        run.cut("stopped")
        return texts.STOPPED

    def recall(self, message_id: str) -> None:
        self._waiting = {scope: waiter for scope, waiter in self._waiting.items() if waiter[0].id != message_id}

    async def finish(self) -> None:
        """Closes every card, and tells those who were still waiting."""
        for run in self._runs:
            run.cut("interrupted", texts.ENDED)
        while self._waiting:
            await self._say(self._waiting.popitem()[1][0].address(), texts.NEVER_RAN)
        await self._changed.until(lambda: not self._runs)

    async def _boot(self) -> Text:
        chosen, failure = self._settings.guardian_safe_adapter, texts.BOOTING
        await self._credentials.refresh()
        for name in ("sdk", "headless") if chosen == "auto" else (chosen,):
            try:
                self._adapter = await self._tasks.start(self._keep, name)
            except Exception as error:
                failure = explain(error, "safe_boot_failed")
            else:
                withheld = texts.KEY_WITHHELD if self._credentials.withholds_key else None
                return join(" ", [texts.READY(adapter=name), withheld])
        return texts.BOOT_FAILED(reason=failure)

    async def _keep(self, name: str, task_status: TaskStatus[Adapter]) -> None:
        launch = await self._provision(name)
        adapter = create_adapter(name, self._settings, launch)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(adapter.serve)
            # An adapter that keeps no dsh running shows nothing until it takes a turn.
            await (adapter.models() if Capability.MODELS in adapter.capabilities else Trial().run(adapter, launch))
            task_status.started(adapter)

    async def _provision(self, stock_profile: str) -> Launch:
        """Borrows only keys and providers. The home's patch, its plugins or another dsh may be what broke."""
        borrowed = await anyio.to_thread.run_sync(self._credentials.launch, abandon_on_cancel=True)
        keys = {"id": "credentials", "disabled": False, "config": {"path": str(borrowed.home / ".credentials.yaml")}}
        launch = replace(
            borrowed,
            home=self._folder / "dsh",
            scratch=self._folder / "runtime",
            owner=str(self._folder),
            program=(),
            profile=self._settings.guardian_profile,
            overlay=(*borrowed.overlay, keys),
            grace=1,
        )
        await reap(launch.owner)
        await anyio.to_thread.run_sync(partial(shutil.rmtree, launch.home, ignore_errors=True))
        create = ("--from-default-profile", stock_profile, "--dump-config")
        async with spawn(await anyio.to_thread.run_sync(launch.command, launch.profile, (), create)) as child:
            with anyio.fail_after(_PROFILE_SECONDS):
                async for _line in child.lines():
                    pass
                if await child.process.wait():
                    raise UserError(texts.NO_PROFILE(detail=child.last_words[-600:]))
        return launch

    def _running(self, scope: Scope) -> Run | None:
        return next((run for run in self._runs if run.to.scope == scope and (run.must_halt or not run.state.end)), None)

    def _begin(self, message: Message, person: Person) -> None:
        assert self._adapter
        scope, settings = message.scope, self._settings
        if scope not in self._conversations:
            runtime = Runtime(self._lark, self._adapter, self.broker)
            self._conversations[scope] = Conversation(runtime, partial(self._go_on, scope))
        # Logs and configuration are not for a whole group to see, unless the owner chose that.
        is_private = not scope.is_group or "guardian_card_density" in settings.model_fields_set
        view = View(secrets.token_hex(3), settings.guardian_card_density if is_private else "standard", scope.is_group)
        idle_limit = settings.guardian_safe_timeout_ms / 1000
        self._start(Run(message.id, message.address(), person, view, settings.streaming, idle_limit), message.text)

    def _go_on(self, scope: Scope) -> None:
        self._start(replace(self._conversations[scope].current, key=secrets.token_hex(16)), "")

    def _start(self, run: Run, text: str) -> None:
        conversation = self._conversations[run.to.scope]
        conversation.run = run
        self._runs.add(run)

        async def perform() -> None:
            with contained("safe_turn_failed"):
                async with conversation.shown(run, OpenCardJournal(self._cards, run)):
                    await conversation.drive(run, partial(self._prompt, conversation, text))
                await self._cards.closed(run.key)
            self._runs.discard(run)
            self._changed.notify()

        self._tasks.start_soon(perform)

    async def _prompt(self, conversation: Conversation, text: str) -> None:
        if not text:
            return
        settings = self._settings
        # A repair leaves the working folder, and so is put to a person. Where nobody can be asked, only dsh's
        # home can be repaired, and the access lists stay out of reach.
        can_ask = Capability.APPROVALS in conversation.runtime.adapter.capabilities
        cwd = private_dir(self._folder / "work" if can_ask else settings.dsh_dir)
        await conversation.open(SessionSpec(cwd, conversation.session.id if conversation.session else ""))
        sandbox, scope = await conversation.runtime.adapter.sandbox(), conversation.current.to.scope
        confinement = await anyio.to_thread.run_sync(
            lambda: confinement_for(
                settings, scope, conversation.current.asker, sandbox, cwd, cwd, _repair_rules(settings)
            )
        )
        persona = _PERSONA.format(
            home=settings.home,
            state=settings.state_dir,
            providers=ProviderFile(settings).path,
            database=settings.database_file,
            dsh=settings.dsh_dir,
            package=Path(__file__).parents[1],
            doctor=shown(*PROGRAM, "doctor", *settings.flags),
        )
        rights = Rights(conversation.current.asker, cwd, confinement)
        await conversation.prompt(Prompt(text), await conversation.entitle(rights, Options(persona=persona)))

    async def _say(self, to: Address, text: Text) -> None:
        with suppress(UserError):  # The client has logged it.
            await self._lark.say(to, text)


def _repair_rules(settings: Settings) -> dict[Path, Reach]:
    """Logs and configuration can be read. Keys, and what people said to the bot, stay hidden."""
    dsh, config = settings.dsh_dir, ConfigFile(settings.home).path
    readable = [settings.state_dir / "logs", ProviderFile(settings).path, dsh]
    with suppress(OSError):
        readable += [] if b"appSecret" in config.read_bytes() else [config]  # dsh-lark-bot keeps the secret there.
    private = (".credentials.yaml", ".env", "sessions", "attachments", "storages", policy.FOLDER)
    return {**dict.fromkeys(readable, "read"), **{dsh / name: "hidden" for name in private}}
