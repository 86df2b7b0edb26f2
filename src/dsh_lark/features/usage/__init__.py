"""Tokens, platform calls and each session's context."""
