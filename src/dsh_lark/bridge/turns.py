"""One job's way through its turn: hooks, session, prompt and ledger."""

from collections.abc import Sequence
from pathlib import Path

import anyio

from dsh_lark.bridge import texts
from dsh_lark.bridge.hooks import Plan, TurnHook
from dsh_lark.bridge.journal import JobJournal, turn_of
from dsh_lark.bridge.prompting import assemble, downloads_dir
from dsh_lark.bridge.services import Services
from dsh_lark.bridge.sessions import open_session
from dsh_lark.cards import kit
from dsh_lark.config.load import check_workspace
from dsh_lark.core.agent import Capability, Options, PermissionMode, Prompt, Question, Route
from dsh_lark.core.chat import AccessLevel, Json, Person
from dsh_lark.core.confinement import Reach
from dsh_lark.core.events import Ended, FinalText
from dsh_lark.core.state import RunState
from dsh_lark.core.text import UserError
from dsh_lark.run.conversation import Conversation
from dsh_lark.run.guard import Rights
from dsh_lark.run.policy import confinement_for
from dsh_lark.run.turn import Run
from dsh_lark.store.jobs import Job
from dsh_lark.store.scopes import ScopeSettings
from dsh_lark.system.logs import contained, explain

AGENT_COMMAND = "agent-command"
"""The `Message.kind` of a job whose text is one of the agent's own slash commands."""
QUESTION = "question"
"""The `Message.kind` of a job that first asks its text, and then prompts with the answer."""
_COMMAND_TURN_WAIT = 0.3
_PERSONA = (
    "You are reached through a Feishu/Lark chat, often on a phone. The user sees your replies as Markdown, but not "
    "your terminal or files. Reply in the user's language, and keep it short."
)


def permission_for(chosen: ScopeSettings, person: Person) -> PermissionMode:
    return "full" if person.level is AccessLevel.ADMIN and chosen.full_access_for == person.id else chosen.permission


class JobTurn(JobJournal):
    def __init__(
        self, services: Services, hooks: Sequence[TurnHook], conversation: Conversation, job: Job, chosen: ScopeSettings
    ) -> None:
        super().__init__(services, job)
        workspace = services.workspace(chosen)
        route = Route(chosen.provider, chosen.model, chosen.effort)
        self.job = job
        self.run = conversation.run = Run(turn_of(services, job, chosen))
        self.plan = Plan(job, self.run, chosen, workspace, workspace, workspace, route=route, persona=[_PERSONA])
        self._hooks, self._conversation = hooks, conversation
        self._prepared: list[TurnHook] = []
        self._ready = anyio.Event()
        self.run.tools_wait_for.append(self._ready)

    async def perform(self) -> None:
        if not self.job.number:
            with contained("turn_not_recorded"):
                await self._services.store.jobs.add(self.job)
            self.run.turn = turn_of(self._services, self.job, self.plan.chosen)
        await self.settle(lambda: self._conversation.perform(self.run, self._start, self))

    async def ended(self, state: RunState) -> Sequence[Json]:
        self._ready.set()
        await super().ended(state)
        extras: list[Json] = []
        for hook in self._prepared:
            try:
                extras += await hook.finish(self.plan, state)
            except Exception as error:
                extras.append(kit.note(explain(error, "hook_failed")))
        return extras

    async def open(self) -> Options:
        """Gets the session ready for this turn's asker."""
        plan = self.plan
        await self._prepare()
        await open_session(self._services, self._conversation, plan)
        return await self._conversation.entitle(
            await self._rights(), Options(plan.route, persona="\n\n".join(plan.persona))
        )

    async def prompt_for(self, job: Job) -> Prompt:
        return await assemble(self._services, job, self.plan)

    async def _start(self) -> None:
        if not self.plan.prompted:
            await self._prepare()
            return
        services, conversation = self._services, self._conversation
        await services.turnstile.enter(self.run, services.tasks)
        options = await self.open()
        prompt = await self.prompt_for(self.job)
        if conversation.session and not conversation.session.alive:
            await open_session(services, conversation, self.plan)  # Its runtime died while the files were fetched.
        assert self.plan.session
        await services.store.jobs.update(
            self.job, state="running", is_turn=True, to=self.job.to, session=self.plan.session.id
        )
        if self.job.message.kind == AGENT_COMMAND:
            await self._command(options)
        elif self.job.message.kind == QUESTION:
            if answers := await conversation.ask([Question("question", self.job.message.text)]):
                await conversation.prompt(
                    Prompt(f"{prompt.text}\n\nThe user's answer to that: {answers[0].custom}"), options
                )
        else:
            await conversation.prompt(prompt, options)

    async def _prepare(self) -> None:
        plan = self.plan
        if self.run.turn.asker.level is AccessLevel.STRANGER:
            raise UserError(texts.NO_LONGER_ALLOWED)
        if not plan.workspace.is_dir():
            raise UserError(texts.WORKSPACE_GONE(path=plan.workspace))
        check_workspace(plan.workspace.resolve(), self._services.settings)
        for hook in self._hooks:
            self._prepared.append(hook)
            await hook.prepare(plan)
        self._ready.set()

    async def _command(self, options: Options) -> None:
        """If the command starts a turn, as `/plan <task>` and `/goal` do, this run goes on to show it."""
        session, run = self._conversation.session, self.run
        assert session
        self._services.adapter.require(Capability.COMMANDS)
        reply = await session.command(self.job.message.text, options)
        if not await run.changed.until(lambda: run.state.turn_started, _COMMAND_TURN_WAIT):
            ours = texts.AGENT_COMMAND_REPLIES.get(self.job.message.text)
            run.apply(FinalText("" if ours else reply))
            run.apply(Ended("done", ours))

    async def _rights(self) -> Rights:
        settings, plan, asker = self._services.settings, self.plan, self.run.turn.asker
        scope, root, sandbox = plan.job.to.scope, plan.cwd.resolve(), await self._services.adapter.sandbox()
        readable = (downloads_dir(settings, scope), settings.dsh_dir / "skills")
        rules: dict[Path, Reach] = {**plan.rules, **dict.fromkeys(readable, "read")}
        confinement = await anyio.to_thread.run_sync(confinement_for, settings, scope, sandbox, root, plan.top, rules)
        briefing = "\n\n".join(plan.briefing)
        return Rights(asker, root, confinement, permission_for(plan.chosen, asker), plan.tools, readable, briefing)
