"""Notices, questions and files: from an admin, and from the agent."""
