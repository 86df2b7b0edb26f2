"""Admission, scopes, queues, sessions and prompt assembly."""
