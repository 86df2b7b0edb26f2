"""Commit, merge, sync, push and discard."""
