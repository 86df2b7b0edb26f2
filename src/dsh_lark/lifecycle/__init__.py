"""Locks, service units, upgrades, and finding the processes of a bot."""
