"""The watchdog and safe mode, in a process of their own."""
