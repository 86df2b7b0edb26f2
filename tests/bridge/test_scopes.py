"""Each scope is its own conversation."""


async def test_threads_and_topics_have_their_own_sessions_and_keep_their_replies(bot):
    group, topics = bot.group(), bot.group(mode="topic")
    tasks = [bot.model.script("Fine.") for _ in range(5)]
    root = await group.ask(tasks[0])
    in_thread = await group.ask(tasks[1], parent=root, in_thread=True)
    opener = topics.say(tasks[2], deliver=False)
    bot.events.deliver(opener, omit=["thread_id"])
    first_topic = await topics.ending(opener)
    second_topic = await topics.ask(tasks[3])
    await topics.ask(tasks[4], parent=opener)
    sessions = [(await bot.asked(task)).session for task in tasks]
    assert in_thread.thread_id == root.thread_id != ""
    assert opener.thread_id == first_topic.thread_id != second_topic.thread_id
    assert len(set(sessions)) == 4
    assert sessions[2] == sessions[4]


async def test_a_quote_reply_is_not_a_thread(bot):
    room, first, second = bot.direct(), bot.model.script("Fine."), bot.model.script("Fine.")
    await room.ask(second, parent=await room.ask(first))
    assert (await bot.asked(first)).session == (await bot.asked(second)).session
