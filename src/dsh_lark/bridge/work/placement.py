"""Puts a turn in its place, and tells the user and the agent where that is."""

from dsh_lark.bridge.hooks import Plan
from dsh_lark.bridge.work.places import Place, Places

_PERSONA = (
    "You work in {cwd}, a git worktree of {origin} made for this chat. Leave the original alone. The sandbox keeps you "
    "from committing here, so leave your changes uncommitted: to get a commit made, tell the user to send "
    "`/commit <message>`, and suggest the message. They also have /diff, /undo, /merge and /push, and /sync, which "
    "merges the base branch in and leaves any conflict markers for you to resolve."
)


async def place_turn(places: Places, plan: Plan) -> Place:
    place = await places.locate(plan.job.to.scope, plan.chosen, for_turn=True)
    plan.cwd = place.cwd
    for notice in place.notices:
        plan.run.tell(notice)
    if place.worktree:
        plan.worktree = place.top
        plan.persona.append(_PERSONA.format(cwd=place.cwd, origin=place.workspace))
    return place
