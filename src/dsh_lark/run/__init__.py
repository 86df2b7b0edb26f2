"""One turn: its card, its watchdog and the prompts it puts to people."""
