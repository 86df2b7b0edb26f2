"""Approvals, questions, plans, permissions and the audit log."""
