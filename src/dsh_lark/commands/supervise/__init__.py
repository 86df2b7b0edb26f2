"""Approvals, questions, plans, permissions and notices."""
