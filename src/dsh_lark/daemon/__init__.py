"""Wiring and the task tree of `dsh-lark run`."""
