"""Finds where a notice for a named scope or chat goes."""

import re

from dsh_lark.bridge import texts
from dsh_lark.bridge.services import Services
from dsh_lark.core.chat import Address, Scope
from dsh_lark.core.text import UserError, clip


async def find_target(services: Services, name: str) -> Address:
    if re.fullmatch(r"oc_\w{1,64}", name):
        return Address(Scope(name))
    if job := await services.store.jobs.one("scope = ? ORDER BY number DESC", name):
        return job.to if job.to.in_thread else Address(job.to.scope)
    raise UserError(texts.NO_SUCH_TARGET(name=clip(name, 80)))
