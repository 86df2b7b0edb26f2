"""Slash commands and their cards."""
