"""Roles: a persona, rules, a model and a tool list under one name."""

import re

from dsh_lark.bridge.manage.routes import Routes, needs
from dsh_lark.bridge.requests import Reply
from dsh_lark.cards import kit
from dsh_lark.commands.arguments import listed, suggestion, unquote
from dsh_lark.commands.manage.models import match
from dsh_lark.commands.manage.texts import roles as texts
from dsh_lark.commands.record import Call, Command, Section
from dsh_lark.core.agent import Model
from dsh_lark.core.chat import AccessLevel
from dsh_lark.core.text import Text, UserError, clip, fold, join
from dsh_lark.run.guard import STOCK_TOOLS
from dsh_lark.store.roles import AgentRole

_MOST_ROLES, _LONGEST_NAME, _SHOWN = 30, 40, 1000


async def list_roles(call: Call, reach: Text | str = "") -> Reply:
    roles, current = await call.hook(Routes).roles.all(), (await call.chosen()).role
    if not roles:
        return texts.NO_ROLES
    buttons = [
        kit.button(f"{role.name} ({role.id})", f"/role set {role.id}", "primary" if role.id == current else "default")
        for role in roles.values()
    ]
    return kit.card(
        kit.markdown(join("", [texts.CURRENT(id=current) if current else texts.NONE_CHOSEN, reach])),
        *buttons,
        *[kit.button(texts.CLEAR, "/role clear")] * bool(current),
        kit.note(texts.LIST_HINT),
        title=texts.SECTION,
    )


async def show(call: Call) -> Reply:
    if not (typed := call.args[0] or (await call.chosen()).role):
        return texts.NONE_CHOSEN
    role = await _find(call, typed)
    facts = texts.FACTS(
        model=f"{role.provider}/{role.model}" if role.model else texts.ANY_MODEL,
        tools=texts.ALL_TOOLS if role.tools is None else clip(", ".join(role.tools), _SHOWN) or texts.NO_TOOLS,
    )
    written = ((texts.PERSONA, role.persona), (texts.RULES, role.rules))
    parts = [(kit.markdown(label), kit.code_block(clip(text, 3 * _SHOWN))) for label, text in written if text]
    title = texts.TITLE(name=role.name, id=role.id)
    return kit.card(kit.markdown(facts), *(element for part in parts for element in part), title=title)


async def set_role(call: Call) -> Reply:
    role = await _find(call, call.args[0])
    for capability in needs(role):
        call.services.adapter.require(capability)
    reach = await call.restrict(role=role.id)
    outranked = [texts.MODEL_OUTRANKED] * bool(role.model and (await call.chosen()).model)
    done = join("", [texts.SET(name=role.name), reach])
    return join(" ", [done, *outranked]) if call.request.message else await list_roles(call, reach)


async def clear(call: Call) -> Reply:
    reach = await call.restrict(role="")
    return join("", [texts.NONE_CHOSEN, reach]) if call.request.message else await list_roles(call, reach)


async def save(call: Call) -> Reply:
    routes, options = call.hook(Routes), call.options
    identifier, name = fold(call.args[0]), " ".join(call.args[1].split())
    if not re.fullmatch(r"\w[\w-]{0,31}", identifier) or not 0 < len(name) <= _LONGEST_NAME:
        raise UserError(texts.BAD_NAME(limit=_LONGEST_NAME))
    if len({*await routes.roles.all(), identifier}) > _MOST_ROLES:
        raise UserError(texts.TOO_MANY(limit=_MOST_ROLES))
    model = match(await routes.models(), options["model"]) if "model" in options else Model("", "")
    tools = _tools(options["tools"]) if "tools" in options else None
    persona, rules = options.get("persona", ""), options.get("rules", "")
    await routes.roles.save(AgentRole(identifier, name, persona, rules, model.provider, model.id, tools))
    warnings: list[Text] = [
        texts.UNKNOWN_TOOL(name=clip(tool, 40), hint=suggestion(tool[:40], STOCK_TOOLS))
        for tool in tools or ()
        if tool not in STOCK_TOOLS
    ]
    return join("\n", [texts.SAVED(name=name, id=identifier), *warnings[:5]])


async def remove(call: Call) -> Reply:
    role = await _find(call, call.args[0])
    await call.hook(Routes).roles.remove(role)
    if (await call.chosen()).role == role.id:
        await call.choose(role="")
    return texts.REMOVED(name=role.name)


def _tools(typed: str) -> list[str]:
    """A plugin's tools keep their letter case."""
    names = listed(typed)
    return [] if fold(typed) == "none" else [fold(name) if fold(name) in STOCK_TOOLS else name for name in names]


async def _find(call: Call, typed: str) -> AgentRole:
    roles, wanted = await call.hook(Routes).roles.all(), fold(unquote(typed)[:100])
    if wanted not in roles:
        raise UserError(texts.NO_SUCH_ROLE(id=clip(typed, 40), hint=suggestion(wanted, roles)))
    return roles[wanted]


SECTION = Section(
    texts.SECTION,
    (
        Command("role list", AccessLevel.USER, list_roles, texts.HELP_LIST, aliases=("role", "roles", "角色")),
        Command("role show", AccessLevel.USER, show, texts.HELP_SHOW, "[id]"),
        Command("role set", AccessLevel.USER, set_role, texts.HELP_SET, "<id>"),
        Command("role clear", AccessLevel.USER, clear, texts.HELP_CLEAR),
        Command(
            "role save",
            AccessLevel.ADMIN,
            save,
            texts.HELP_SAVE,
            "<id> <name…>",
            options=("--persona TEXT", "--model ID", "--tools CSV", "--rules TEXT"),
        ),
        Command("role remove", AccessLevel.ADMIN, remove, texts.HELP_REMOVE, "<id>"),
    ),
)
