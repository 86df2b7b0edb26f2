"""The work behind the commands that manage the bot."""
