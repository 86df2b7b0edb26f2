"""What a card offers when the model service refuses, and going back a turn."""

from harness import MEMBER

from dsh_lark.demo.model import Step


async def history(room, by=None):
    await room.ask(task := room.bot.model.script("Fine."), by)
    return (await room.bot.asked(task)).text


async def test_going_back_drops_the_refused_turns_and_only_those(bot):
    group = bot.group()
    await group.ask(good := bot.model.script("Good."), MEMBER)
    refused = [bot.model.script(Step(status=400)) for _ in range(2)]
    card, _ = [await group.ask(task, MEMBER) for task in refused]
    assert set(card.buttons) == {"Go back a turn"}
    await group.click(card, "Go back a turn", MEMBER)
    await group.sees("Went back 2 turns")
    assert "nothing changed" in await group.click(card, "Go back a turn", MEMBER)
    assert "nothing changed" in (await group.command("/rewind", MEMBER)).text
    sent = await history(group, MEMBER)
    assert good in sent and not any(task in sent for task in refused)


async def test_each_rewind_goes_one_turn_further_back(bot):
    room = bot.direct()
    for task in (tasks := [bot.model.script("Good.") for _ in range(3)]):
        await room.ask(task)
    for _ in range(2):
        assert "Went back 1 turn" in (await room.command("/rewind")).text
    sent = await history(room)
    assert [task in sent for task in tasks] == [True, False, False]


async def test_going_back_from_a_refused_first_turn_starts_afresh(bot):
    room = bot.direct()
    await room.ask(refused := bot.model.script(Step(status=400)))
    await room.command("/rewind")
    assert "no turn to go back" in (await room.command("/rewind")).text
    assert refused not in await history(room)


async def test_an_outage_of_the_model_service_advises_a_retry_and_not_a_new_session(bot):
    card = await bot.direct().ask(bot.model.script(Step(status=503)))
    assert "Retry" in card.buttons and "retry in a while" in card.text and "/new" not in card.text
