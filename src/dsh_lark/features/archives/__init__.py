"""Transcripts and their archives."""
