"""The card of a job that has not started. When it does, its run takes the card over, so no button is left dead."""

import time

from dsh_lark.bridge import texts
from dsh_lark.bridge.services import Services
from dsh_lark.cards import kit
from dsh_lark.core.chat import Card
from dsh_lark.core.text import Text, duration
from dsh_lark.store.jobs import Job


async def queued(services: Services, job: Job, place: int) -> None:
    text = texts.QUEUED(place=place)
    cancel = kit.button(texts.CANCEL, f"/jobs cancel {job.number}")
    await _show(services, job, kit.card(kit.markdown(text), cancel, summary=text))


async def held(services: Services, job: Job) -> None:
    text = texts.OLD_MESSAGE(age=duration(time.time() - job.message.created_at), number=job.number)
    run = kit.button(texts.RUN_NOW, f"/jobs run {job.number}", "primary")
    buttons = kit.row(run, kit.button(texts.SKIP, f"/jobs cancel {job.number}"))
    await _show(services, job, kit.card(kit.markdown(text), buttons, title=texts.RUN_IT_NOW, colour="orange"))


async def close(services: Services, job: Job, reason: Text) -> None:
    if job.card_id:
        await _show(services, job, kit.card(kit.markdown(reason), summary=reason))
    else:
        await services.lark.say(job.to, reason, key=f"{job.id}:closed")


async def _show(services: Services, job: Job, content: Card) -> None:
    card = await services.lark.live_card(job.to.scope, job.card_id)
    await services.store.jobs.update(job, card_id=card.id)
    await card.replace(content, insist=True)
    if not job.reply_id:
        await services.store.jobs.update(job, reply_id=(await card.show(job.to, job.id)).message_id)
