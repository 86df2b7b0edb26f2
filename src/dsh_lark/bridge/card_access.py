"""Whether a person may act in the scope that a clicked card was made for."""

from dsh_lark.core.chat import AccessLevel, Click, Person
from dsh_lark.core.text import split_command
from dsh_lark.run.prompt import COMMAND
from dsh_lark.store import Scopes

_CHECK_THE_OWNER = {COMMAND, "stop", "jobs", "tasks"}
"""These commands name one job or prompt, and check whose it is. Any other acts on the card's scope as a whole."""


async def may_click(click: Click, person: Person, scopes: Scopes) -> bool:
    """A button gives nobody but an admin a way into a scope that their typing would not reach."""
    word, _ = split_command(click.line) or ("", "")
    if person.level is AccessLevel.ADMIN or word in _CHECK_THE_OWNER:
        return True
    if click.scope.member:
        return click.scope.member == person.id
    # A card from before `/isolation member` is for the whole chat, whose settings every member starts from.
    return not (await scopes.isolated(click.scope, person.id)).member
