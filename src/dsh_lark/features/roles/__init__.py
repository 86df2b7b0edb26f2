"""Roles: a persona, rules, a model and a tool list under one name."""
