"""Prompts that run on a timetable."""
